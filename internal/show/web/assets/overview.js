// The findings, the table of locks and the worst waits.

const shownFindings = 6;
const shownWaits = 8;

function overview(view) {
  const hasWaits = view.all.length > 0;
  return [
    !leadsWithFlow() && flow(view),
    findingCards(view),
    hasWaits ? [lockTable(view), worstWaits(view)] : nobodyWaited(view),
    view.isWholeModel && blocked(),
  ];
}

function findingCards(view) {
  if (!view.isWholeModel) {
    const lacks = "findings, gains, causes and counts of instances";
    return note(`A saved page has ${lacks} only for the whole trace. ${askElsewhere(view)}`);
  }
  const told = Math.max(model.hangs, Number(model.told));
  const isCovered = ({ kind }) => kind === "negligible" || (model.hangs > 0 && kind === "still-waiting");
  const findings = model.findings.slice(told).filter((finding) => !isCovered(finding));
  function findingCard(finding) {
    const gain = model.locks.find((lock) => lock.name === finding.lock)?.sentence;
    return html("section", { class: "card finding", "data-key": finding.kind, "data-value": finding.wait_ns }, [
      html("h2", {}, finding.title, " ", finding.wait_ns > 0 && faint(duration(finding.wait_ns))),
      html("p", {}, finding.evidence),
      html("p", {}, finding.advice),
      gain && html("p", { class: "gain" }, gain),
    ]);
  }
  const chosen = findings.filter((finding) => !view.isNarrowed || view.isChosen(finding.lock));
  return html("div", { class: "findings" }, chosen.slice(0, shownFindings).map(findingCard));
}

function askElsewhere(view) {
  return `For this range, use "lcttrace view", or the flags --from ${view.from}ns --to ${view.to}ns.`;
}

// worstOf returns the longest waits, with only one of each queue that formed. Those of a hang come first.
function worstOf(waits, limit) {
  const worst = [];
  const isHung = (wait) => Number(wait.isOpen && model.verdict.kind === "hang");
  for (const wait of waits.toSorted((a, b) => isHung(b) - isHung(a) || b.length - a.length || a.end - b.end)) {
    const overlaps = (other) => other.instance === wait.instance && other.start < wait.end && wait.start < other.end;
    if (worst.length === limit) {
      break;
    }
    if (!worst.some(overlaps)) {
      worst.push(wait);
    }
  }
  return worst;
}

function worstWaits(view) {
  function waitRow(wait, i) {
    const canShow = base.served || episodeOf(wait);
    const link = canShow ? button({ class: "plain link", id: `worst-${i}` }, () => showWait(wait), "Timeline") : "";
    const remarks = [wait.uncut && `cut: ${duration(wait.length)} in the range`, wait.isOpen && "still waiting"];
    const remark = (text) => html("div", { class: "under faint" }, text);
    return html("tr", { "data-key": wait.instance }, [
      numberCell([duration(wait.uncut || wait.length), remarks.filter(Boolean).map(remark)], wait.length),
      numberCell([duration(wait.start), " ", faint(clockTime(wait.start, true))]),
      codeCell(wait.instance),
      codeCell(short(frameOf(wait.waiter).join(" "))),
      codeCell(short(frameOf(wait.holder).join(" ")), wait.isCut && faint(" over the whole wait")),
      numberCell(link || faint("no timeline in a saved page")),
    ]);
  }
  const head = [numberHeading("Wait"), numberHeading("At"), ["Instance", "Waiter", "Mostly behind", ""].map(heading)];
  return card(html("h2", {}, "Worst waits"), table("worst", head, worstOf(view.waits, shownWaits).map(waitRow)));
}

// showWait opens the timeline of a wait. If the page has none, a server makes one for the time around it.
function showWait(wait) {
  const margin = Math.ceil((wait.end - wait.start) / 2) + 1;
  const range = episodeOf(wait) ? {} : { from: wait.start - margin, to: wait.end + margin };
  change({ ...noTimeline, ...range, tab: "timeline", at: "top", instance: wait.instance, wait: idOf(wait) });
}

function idOf(wait) {
  return `${wait.goroutine}@${wait.end}`;
}

// The findings, the table of locks and the worst waits.

const shownFindings = 6;
const shownWaits = 8;

function overview(view) {
  return [findingCards(view), lockTable(view), worstWaits(view)];
}

// findingsFor returns those of the chosen range, or null if the page does not have them.
function findingsFor(view) {
  if (view.isWholeModel) {
    const isCovered = (finding) => model === base && base.hangs > 0 && finding.kind === "still-waiting";
    return model.findings.slice(model === base ? base.hangs : 0).filter((finding) => !isCovered(finding));
  }
  const isInside = (stall) => view.from <= stall.start && stall.end <= view.to;
  const stall = model.stalls.filter(isInside).sort((a, b) => b.wait_ns - a.wait_ns)[0];
  return stall && stall.wait_ns >= 0.95 * view.nanos ? stall.findings : null;
}

function findingCards(view) {
  const findings = findingsFor(view);
  if (findings === null) {
    return note(`A saved page has findings only for the whole trace and for single stalls. ${askElsewhere(view)}`);
  }
  function findingCard(finding) {
    const gain = view.isWholeModel && model.locks.find((lock) => lock.name === finding.lock)?.sentence;
    return html("section", { class: "card finding", "data-key": finding.kind, "data-value": finding.wait_ns }, [
      html("h2", {}, finding.title, " ", faint(duration(finding.wait_ns))),
      html("p", {}, finding.evidence),
      html("p", {}, finding.advice),
      gain && html("p", { class: "gain" }, gain),
    ]);
  }
  const chosen = findings.filter((finding) => view.lock === null || finding.lock === view.lock);
  return html("div", { class: "findings" }, chosen.slice(0, shownFindings).map(findingCard));
}

function askElsewhere(view) {
  return `For this range, use "lcttrace view", or the flags --from ${view.from}ns --to ${view.to}ns.`;
}

// worstOf returns the longest waits, with only one of each queue that formed.
function worstOf(waits, limit) {
  const worst = [];
  for (const wait of waits.toSorted((a, b) => b.length - a.length || a.end - b.end)) {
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
    const show = () => change({ ...noTimeline, tab: "timeline", instance: wait.instance, wait: idOf(wait) });
    return html("tr", { "data-key": wait.instance }, [
      numberCell(duration(wait.length), wait.length),
      numberCell([duration(wait.start), " ", faint(clockTime(wait.start, true))]),
      codeCell(wait.instance),
      codeCell(short(frameOf(wait.waiter).join(" "))),
      codeCell(short(frameOf(wait.holder).join(" ")), wait.isCut && faint(" over the whole wait")),
      numberCell(button({ class: "plain link", id: `worst-${i}` }, show, "Timeline")),
    ]);
  }
  const head = [numberHeading("Wait"), numberHeading("At"), ["Instance", "Waiter", "Mostly behind", ""].map(heading)];
  return card(html("h2", {}, "Worst waits"), table("worst", head, worstOf(view.waits, shownWaits).map(waitRow)));
}

function idOf(wait) {
  return `${wait.goroutine}@${wait.end}`;
}

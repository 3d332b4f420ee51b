// The verdict, and whatever else is hung. They come before everything else.

function verdict(view) {
  const { kind, lock, site, headline, cost, gain, advice, evidence } = model.verdict;
  const isHang = kind === "hang";
  const sentences = [evidence, cost, gain, advice];
  const link = (name, text, go) => button({ class: "plain link", id: `verdict-${name}` }, go, text);
  const stage = !lock && model.flow.nodes.find((node) => node.limit && node.kind === "stage");
  const at = site ? placeOf(site) : "top";
  const links = [
    model.sections.some((section) => section.lock === lock) &&
      link("source", "Source", () => chooseLock(lock, { tab: "source", at })),
    stage && link("source", "Source", () => choosePart(stage, { tab: null, at })),
    (lock || model.moments.length > 0) &&
      kind !== "all-clear" &&
      link("timeline", "Timeline", () => chooseLock(lock ?? null, { tab: "timeline", at: "top" })),
  ].filter(Boolean);
  const attributes = { id: "verdict", class: `card verdict ${kind}`, role: isHang && "alert" };
  return [
    html("section", attributes, [
      html("h2", {}, headline),
      sentences.filter(Boolean).map((text) => html("p", { class: text === gain && "gain" }, text)),
      model.hangs > 0 && cycleOf(model.findings[0]),
      links.length > 0 && bar(links),
      !view.isWholeModel && html("p", { class: "faint" }, "This verdict is on the whole trace, and not on the range."),
    ]),
    model.findings.slice(1, model.hangs).map(hangCard),
  ];
}

function hangCard(finding) {
  return html("section", { class: "card finding hang", role: "alert", "data-key": finding.kind }, [
    html("h2", {}, finding.title),
    html("p", {}, finding.evidence),
    html("p", {}, finding.advice),
    cycleOf(finding),
  ]);
}

function cycleOf(finding) {
  const involves = (cycle) => cycle.steps.some((step) => step.wants.lock === finding.lock);
  const cycle = finding.kind === "deadlock" && model.cycles.find(involves);
  return cycle && drawCycle(cycle);
}

// blocked says where the goroutines were as the trace ended, if nothing else explains the program.
function blocked() {
  const isExplained = ["fix", "capacity", "stage", "cpus"].includes(model.verdict.kind) || model.hangs > 0;
  const row = ({ goroutines, on, function: name, line }) =>
    html("tr", {}, numberCell(count(goroutines), goroutines), html("td", {}, on), codeCell(short(`${name} ${line}`)));
  const head = [numberHeading("Goroutines"), heading("Blocked on"), heading("At")];
  const title = html("h2", {}, "Goroutines as the trace ended");
  return !isExplained && model.blocked.length > 0 && card(title, table("blocked", head, model.blocked.map(row)));
}

// drawCycle puts each goroutine above the lock that it waits for, which the next one holds.
function drawCycle(cycle) {
  const pitch = 330;
  const boxWidth = 270;
  const middleOf = (i) => (i % cycle.steps.length) * pitch + boxWidth / 2;
  function box(i, y, kind, lines) {
    const shape = { x: i * pitch + 1, y, width: boxWidth, height: 42, rx: kind === "idle" ? 16 : 4 };
    const text = (line, n) => svg("text", { x: i * pitch + 12, y: y + 17 + 15 * n }, cutStart(line, 36));
    return svg("g", { class: "node" }, svg("rect", { ...shape, style: { fill: `var(--${kind})` } }), lines.map(text));
  }
  function drawStep({ wants }, i) {
    const next = cycle.steps[(i + 1) % cycle.steps.length];
    const x = middleOf(i);
    const side = i * pitch + boxWidth;
    const isLast = i === cycle.steps.length - 1;
    const toNext = isLast ? `M${side} 125h20V6H${middleOf(0)}V18` : `M${side} 125h26V42h30`;
    return [
      box(i, 22, "waiter", [`goroutine ${wants.goroutine}`, siteText(wants.site)]),
      svg("path", { class: "arrow", d: `M${x} 64V100` }),
      svg("text", { x: x + 8, y: 87 }, "waits for"),
      box(i, 104, "idle", [
        wants.instance,
        next.holds ? `held by goroutine ${next.holds.goroutine}` : "behind a writer",
      ]),
      svg("path", { class: "arrow", d: toNext }),
    ];
  }
  const head = { id: "head", markerWidth: 8, markerHeight: 8, refX: 4, refY: 4, orient: "auto" };
  const style = { width: `${cycle.steps.length * pitch}px` };
  const picture = svg("svg", { class: "cycle", height: 150, style, role: "img", "aria-label": "The cycle of waits" }, [
    svg("marker", head, svg("path", { d: "M0 1L6 4L0 7z" })),
    cycle.steps.map(drawStep),
  ]);
  return html("div", { class: "scroll" }, picture);
}

// cutStart keeps the end of a text that is too long.
function cutStart(text, room) {
  return text.length > room ? `…${text.slice(1 - room)}` : text;
}

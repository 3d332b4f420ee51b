// The flow: who waits for whom, and what the limit is. Choosing a part narrows the page to the locks on its way.

const flowBox = { height: 58, pitch: 76, gap: 74, least: 210, most: 290 };

// leadsWithFlow reports whether the flow is the page's first picture.
function leadsWithFlow() {
  return !base.flow.nodes.some((node) => node.kind === "request");
}

function idOfPart({ kind, name, started }) {
  return [kind, name, started].filter(Boolean).join(":");
}

function chosenPart() {
  return [...model.flow.nodes, ...base.flow.nodes].find((node) => idOfPart(node) === state.get("part"));
}

function choosePart(node, others = {}) {
  chooseLock(null, { ...others, part: idOfPart(node) });
}

// locksOfPart returns the locks and queues on a part's path, and those that are joined to it.
function locksOfPart(part) {
  const { nodes, edges } = model.flow.nodes.includes(part) ? model.flow : base.flow;
  const joined = edges.filter(({ from, to }) => nodes[from] === part || nodes[to] === part);
  const classes = joined.flatMap(({ from, to }) => [nodes[from], nodes[to]]).filter((node) => node.kind === "class");
  const steps = part.parts ?? kindOfPart(part)?.parts ?? [];
  return new Set([...classes.map((node) => node.name), ...steps.map((step) => step.lock)].filter(Boolean));
}

function kindOfPart(part) {
  return part.kind === "request" ? model.requests.find((kind) => kind.name === part.name) : undefined;
}

// flowEdges returns those of the model, and those from a lock to the kinds of request that have held it.
function flowEdges() {
  const { nodes, edges } = model.flow;
  function holdersOf(node, from) {
    const rows = node.kind === "class" ? wholeRowsOf(node.name) : [];
    const edge = ({ key, nanos }) => {
      const to = nodes.findIndex((other) => other.kind === "request" && other.name === key);
      return { from, to, share: nanos / nanosOf(rows) };
    };
    const isMutual = ({ to, share }) => share < 0.5 && edges.some((e) => e.from === to && e.to === from);
    return groupBy(rows, "holder-request")
      .map(edge)
      .filter((e) => e.to >= 0 && e.share >= 0.05 && !isMutual(e));
  }
  return [...edges, ...nodes.flatMap(holdersOf)];
}

// levelsOf returns how many steps each node is from the end of its longest way. The edges that would close a circle,
// which are the last to come, have no say in that.
function levelsOf(nodes, edges) {
  const next = nodes.map(() => []);
  const reaches = (from, to, seen = new Set()) =>
    from === to || (!seen.has(from) && seen.add(from) && next[from].some((i) => reaches(i, to, seen)));
  for (const { from, to } of edges) {
    if (!reaches(to, from)) {
      next[from].push(to);
    }
  }
  const levels = [];
  const levelOf = (i) => (levels[i] ??= Math.max(-1, ...next[i].map(levelOf)) + 1);
  return nodes.map((_, i) => levelOf(i));
}

// placeNodes returns a box for each node. Waiters are on the left, and each is level with what it waits for if it can be.
function placeNodes(nodes, edges, fullWidth) {
  const levels = levelsOf(nodes, edges);
  const last = Math.max(...levels);
  const width = Math.min(flowBox.most, Math.max(flowBox.least, (fullWidth - 6 - flowBox.gap * last) / (last + 1)));
  const boxes = [];
  const free = new Array(last + 1).fill(0);
  function place(i, level, wanted) {
    const row = Math.max(free[level], wanted);
    const column = last - level;
    boxes[i] = { row, column, x: 3 + column * (width + flowBox.gap), y: 16 + row * flowBox.pitch, width };
    free[level] = row + 1;
  }
  const isJoined = (i) => edges.some(({ from, to }) => from === i || to === i);
  const rowAhead = (i) => boxes[edges.find(({ from, to }) => from === i && levels[to] < levels[i])?.to]?.row ?? 0;
  for (const level of free.keys()) {
    const members = [...nodes.keys()].filter((i) => levels[i] === level && isJoined(i));
    for (const i of members.sort((a, b) => rowAhead(a) - rowAhead(b))) {
      place(i, level, rowAhead(i));
    }
  }
  for (const i of [...nodes.keys()].filter((i) => !isJoined(i))) {
    place(i, free.lastIndexOf(Math.min(...free)), 0);
  }
  return boxes;
}

function arrowHead() {
  const shape = { markerWidth: 9, markerHeight: 9, refX: 8, refY: 4.5, markerUnits: "userSpaceOnUse" };
  return svg("marker", { id: "point", orient: "auto", ...shape }, svg("path", { d: "M0 0L9 4.5L0 9z" }));
}

function describeEdge({ from, to, share, input }) {
  const [waiter, other] = [model.flow.nodes[from], model.flow.nodes[to]];
  if (waiter.kind === "class" || waiter.kind === "other") {
    return `${percent(share, 1)} of the waiting for ${waiter.name} is behind ${other.name}.`;
  }
  const what = input ? `the next item or answer of ${other.name}` : other.name;
  return `${waiter.name} waits ${percent(share, 1)} of its time for ${what}.`;
}

function skipsColumn({ from, to }, boxes) {
  return Math.abs(boxes[to].column - boxes[from].column) > 1;
}

// flowEdge draws the edge that has that turn among its waiter's. One that skips a column passes between two rows, since
// behind a box it would seem to end there.
function flowEdge(edge, boxes, turn) {
  const [from, to] = [boxes[edge.from], boxes[edge.to]];
  const isForward = to.x > from.x;
  const side = isForward ? 1 : -1;
  const [x0, x1] = isForward ? [from.x + from.width, to.x] : [from.x, to.x + to.width];
  const [y0, y1] = isForward ? [from.y + 14 + 12 * (turn % 3), to.y + 22] : [from.y + 50, to.y + 50];
  const curve = (xa, ya, xb, yb) => `C${xa + 44 * side} ${ya} ${xb - 34 * side} ${yb} ${xb} ${yb}`;
  const lane = Math.max(from.y, to.y - flowBox.pitch) + flowBox.height + 3 + 2 * (turn % 3);
  const [enter, leave] = [x0 + flowBox.gap * side, x1 - flowBox.gap * side];
  const way = skipsColumn(edge, boxes)
    ? `${curve(x0, y0, enter, lane)}H${leave}${curve(leave, lane, x1, y1)}`
    : curve(x0, y0, x1, y1);
  const d = `M${x0} ${y0}${way}`;
  const attributes = { class: edge.input ? "edge input" : "edge", d, "stroke-width": 1 + 2.5 * edge.share };
  const anchor = isForward ? "start" : "end";
  return svg("g", { role: "img", "aria-label": describeEdge(edge), tip: () => describeEdge(edge) }, [
    svg("path", attributes),
    svg("text", { class: "caption", x: x0 + 4 * side, y: y0 - 3, "text-anchor": anchor }, percent(edge.share, 1)),
  ]);
}

function flowNode(view, node, i, { x, y, width }) {
  const isClass = node.kind === "class";
  const isChosen = isClass ? view.lock === node.name : view.part && idOfPart(view.part) === idOfPart(node);
  function pick() {
    if (isClass || isChosen) {
      chooseLock(isChosen ? null : node.name);
    } else {
      choosePart(node);
    }
  }
  const fill = `var(--${{ request: "waiter", stage: "holder", goroutines: "holder" }[node.kind] ?? "idle"})`;
  const room = Math.floor((width - 18) / letterWidth);
  const attributes = {
    id: `part-${i}`,
    class: ["node", node.limit && "limit", isChosen && "chosen"].filter(Boolean).join(" "),
    role: "button",
    "aria-pressed": Boolean(isChosen),
    tabindex: 0,
    onclick: pick,
    onkeydown: (event) => event.key === "Enter" && pick(),
    tip: () => [html("div", { class: "code" }, node.name), node.text],
  };
  return svg("g", attributes, [
    svg("rect", { class: "box", x, y, width, height: flowBox.height, rx: isClass ? 16 : 4, style: { fill } }),
    svg("text", { x: x + 10, y: y + 20 }, cutStart(node.name, room)),
    svg("text", { x: x + 10, y: y + 37 }, node.text),
    svg("rect", { class: "meter", x: x + 10, y: y + 45, width: (width - 20) * node.busy, height: 4 }),
    node.limit && svg("text", { class: "caption", x: x + 10, y: y - 5 }, "the limit"),
  ]);
}

function flow(view) {
  const { nodes } = model.flow;
  const edges = flowEdges();
  if (edges.length === 0 && !nodes.some((node) => node.limit)) {
    return false;
  }
  const boxes = placeNodes(nodes, edges, plotWidth());
  const depthOf = (edge) => (skipsColumn(edge, boxes) ? boxes[edge.from].row + 0.5 : 0) + boxes[edge.to].row;
  const downward = edges.toSorted((a, b) => depthOf(a) - depthOf(b));
  const turnOf = (edge) => downward.filter(({ from }) => from === edge.from).indexOf(edge);
  const style = { width: `${Math.max(...boxes.map(({ x, width }) => x + width)) + 3}px` };
  const height = Math.max(...boxes.map(({ y }) => y)) + flowBox.height + 10;
  const picture = svg("svg", { id: "flow", height, style, role: "group", "aria-label": "Who waits for whom" }, [
    arrowHead(),
    edges.map((edge) => flowEdge(edge, boxes, turnOf(edge))),
    nodes.map((node, i) => flowNode(view, node, i, boxes[i])),
  ]);
  const scope = view.isWholeModel ? "" : " It is of the whole trace, and not of the range.";
  const key = `An arrow has the share of the waiter's time, and is dashed for its input. Choose a part for its lines.`;
  return card(
    html("h2", {}, "Who waits for whom"),
    html("div", { class: "scroll" }, rove(picture, ".node")),
    html("p", { class: "faint" }, key, scope),
    partDetail(view),
  );
}

// revealLimit scrolls a flow that is too wide to the part that is chosen, or else to its limit.
function revealLimit() {
  const box = page.querySelector("#flow .chosen") ?? page.querySelector("#flow .limit");
  const frame = box?.closest(".scroll");
  frame?.scrollBy(Math.max(0, box.getBoundingClientRect().right - frame.getBoundingClientRect().right + 8), 0);
}

function partDetail(view) {
  if (view.lock !== null) {
    const link = (tab, text) =>
      button({ class: "plain link", id: `part-${tab}` }, () => change({ tab, at: "top" }), text);
    const sentence = model.locks.find((lock) => lock.name === view.lock)?.sentence;
    return bar(html("b", {}, view.lock), sentence, link("source", "Source"), link("timeline", "Timeline"));
  }
  const steps = view.part?.parts ?? (view.part && kindOfPart(view.part)?.parts) ?? [];
  const total = view.part?.total_ns ?? (view.part && kindOfPart(view.part)?.total_ns);
  const shown = steps.filter((step) => step.ns > 0);
  const costOf = ({ ns, cause, place }) => ({
    amount: percent(ns, total),
    kind: cause,
    part: ns / total,
    isAimed: place === state.get("at"),
  });
  const row = (step, i) =>
    html("tr", {}, [
      numberCell(percent(step.ns, total), step.ns),
      html(
        "td",
        {},
        step.lock ? behindLock(view.part, step, `part-${i}`) : [step.text, snippetOf(step.place, costOf(step))],
      ),
    ]);
  const head = [numberHeading("Share"), heading(`Where the time of ${view.part?.name} went`)];
  return shown.length > 0 && table("part", head, shown.map(row));
}

// The wait-for chains: waiter, lock, holder and, where the holder was held up, on to the root.

const chainNodes = 8;
const chainGap = 46;
const chainPitch = 52;

// linksOf returns the locks between a row's holder and its root, with the holders between those.
function linksOf(row) {
  const chain = keyOf(row, "chain");
  return chain === "" || isPseudo(chain) ? [] : chain.split(" ⇢ ");
}

function isPassedOn(row) {
  return linksOf(row).length > 0 || keyOf(row, "root") !== keyOf(row, "holder");
}

// layersFor returns the columns of the picture. A row reaches those that have a key for it.
function layersFor(rows) {
  const direct = (aspect, title, isLock) => ({ aspect, title, isLock, key: (row) => keyOf(row, aspect) });
  const layers = [direct("waiter", "Waiter"), direct("lock", "waits for", true), direct("holder", "held by")];
  const links = rows.reduce((most, row) => Math.max(most, linksOf(row).length), 0);
  for (let i = 0; i < links; i++) {
    const isLock = i % 2 === 0;
    const title = isLock ? "which waits for" : "held by";
    layers.push({ aspect: `link-${i}`, title, isLock, key: (row) => linksOf(row)[i] });
  }
  if (rows.some(isPassedOn)) {
    const key = (row) => isPassedOn(row) && keyOf(row, "root");
    layers.push({ aspect: "root", title: "in the end because of", key });
  }
  return layers;
}

function chains(view, fullWidth) {
  const layers = layersFor(view.rows);
  const width = Math.max(150, (fullWidth - chainGap * (layers.length - 1)) / layers.length);
  const columns = layers.map((layer, i) => chainColumn(view, layer, i, width));
  const size = { width: `${layers.length * (width + chainGap) - chainGap + 2}px` };
  const height = 20 + chainPitch * Math.max(...columns.map((column) => column.length));
  const picture = svg("svg", { id: "chains", height, style: size }, [
    layers.map(({ title }, i) => svg("text", { x: i * (width + chainGap) + 2, y: 12 }, title)),
    chainEdges(view, columns, width),
    columns.flat().map((node) => chainBox(view, node, width)),
  ]);
  const ending = "No holder in this selection is known to have waited itself, so every chain ends at the holder.";
  const cycles = model.cycles.map((cycle) =>
    card(html("h2", {}, "These chains close into a deadlock"), drawCycle(cycle)),
  );
  const isDirect = !view.rows.some(isPassedOn) && cycles.length === 0;
  const links = html("div", { class: "scroll" }, rove(picture, ".node"));
  return [card(links, isDirect && html("p", { class: "faint" }, ending)), cycles];
}

// chainColumn returns the nodes of one layer, placed.
function chainColumn(view, layer, i, width) {
  const nodes = group(view.rows.filter(layer.key), layer.key);
  if (nodes.length > chainNodes + 1 && !state.getAll("open").includes(layer.aspect)) {
    const rest = nodes.splice(chainNodes);
    nodes.push({
      key: `(${rest.length} more)`,
      rows: rest.flatMap(({ rows }) => rows),
      nanos: nanosOf(rest),
      isRest: true,
    });
  }
  return nodes.map((node, j) => ({ ...node, layer, x: i * (width + chainGap), y: 24 + j * chainPitch }));
}

function nameOf(node) {
  return node.layer.isLock ? node.key : short(node.key);
}

// chainEdges joins each node to the next ones that its rows reach.
function chainEdges(view, columns, width) {
  const homes = columns.map((column) => new Map(column.flatMap((node) => node.rows.map((row) => [row, node]))));
  function edge(from, { key: to, nanos }) {
    const x = from.x + width;
    const middle = (x + to.x) / 2;
    const d = `M${x} ${from.y + 20}C${middle} ${from.y + 20} ${middle} ${to.y + 20} ${to.x} ${to.y + 20}`;
    const tip = () => `${nameOf(from)} → ${nameOf(to)}: ${duration(nanos)}`;
    return svg("path", { class: "edge", d, "stroke-width": 1 + (24 * nanos) / view.nanos, tip });
  }
  function edgesFrom(node, i) {
    const next = (row) =>
      homes
        .slice(i + 1)
        .find((home) => home.has(row))
        ?.get(row);
    return group(node.rows.filter(next), next).map((target) => edge(node, target));
  }
  return columns.map((column, i) => column.map((node) => edgesFrom(node, i)));
}

function chainBox(view, node, width) {
  const { aspect } = node.layer;
  const isLock = node.layer.isLock && !isPseudo(node.key);
  function pick() {
    if (node.isRest) {
      toggle("open", aspect);
    } else if (isLock) {
      chooseLock(node.key);
    }
  }
  const side = aspect === "waiter" ? "waiter" : "holder";
  const style = { fill: isLock || isPseudo(node.key) ? "var(--idle)" : `var(--${side})` };
  const attributes = {
    id: `node-${aspect}-${node.key}`,
    class: isLock || node.isRest ? "node lock" : "node",
    "data-aspect": aspect,
    "data-key": node.key,
    "data-value": node.nanos,
    tabindex: 0,
    onclick: pick,
    onkeydown: (event) => event.key === "Enter" && pick(),
    tip: () => html("div", { class: "code" }, unescaped(node.key)),
  };
  return svg("g", attributes, [
    svg("rect", { x: node.x, y: node.y, width, height: 40, rx: isLock ? 14 : 4, style }),
    svg("text", { x: node.x + 10, y: node.y + 17 }, cutStart(nameOf(node), Math.floor((width - 16) / 7))),
    svg("text", { x: node.x + 10, y: node.y + 32 }, `${duration(node.nanos)}, ${percent(node.nanos, view.nanos)}`),
  ]);
}

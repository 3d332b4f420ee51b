// The wait-for chains: waiter, lock, holder and, where the holder was held up, on to the root.

const chainLayers = [["waiter", "Waiter"], ["lock", "waits for"], ["holder", "held by"], ["via", "which waits for"], ["root", "in the end because of"]];
const chainNodes = 8;

function chains(view, full) {
  const passed = row => keyOf(row, "via") !== "(none)" || keyOf(row, "root") !== keyOf(row, "holder");
  const layers = chainLayers.slice(0, view.rows.some(passed) ? 5 : 3);
  const gap = 46, width = (full - gap * (layers.length - 1)) / layers.length, pitch = 52;
  const reaches = (row, i) => i < 3 || passed(row) && keyOf(row, layers[i][0]) !== "(none)";
  const nodes = layers.map(([aspect], i) => {
    const all = groupBy(view.rows.filter(row => reaches(row, i)), aspect), rest = all.splice(chainNodes);
    if (rest.length > 0) all.push({ key: `(${rest.length} more)`, rows: rest.flatMap(g => g.rows), nanos: sum(rest, g => g.nanos) });
    return all.map((node, j) => ({ ...node, aspect, x: i * (width + gap), y: 24 + j * pitch }));
  });
  const homes = nodes.map(layer => new Map(layer.flatMap(node => node.rows.map(row => [row, node]))));
  const edges = nodes.flatMap((layer, i) => layer.flatMap(from =>
    group(from.rows, row => homes.slice(i + 1).find(home => home.has(row))?.get(row)).filter(g => g.key).map(({ key: to, nanos }) => {
      const x = from.x + width, middle = (x + to.x) / 2;
      return svg("path", {
        class: "edge", d: `M${x} ${from.y + 20}C${middle} ${from.y + 20} ${middle} ${to.y + 20} ${to.x} ${to.y + 20}`,
        "stroke-width": 1 + 24 * nanos / view.nanos, tip: () => `${short(from.key)} → ${short(to.key)}: ${duration(nanos)}`,
      });
    })));
  const room = Math.max(6, Math.floor((width - 16) / 7));
  const boxes = nodes.flat().map(node => {
    const isLock = ["lock", "via"].includes(node.aspect) && !isPseudo(node.key), text = short(node.key);
    const pick = () => isLock && change({ lock: node.key });
    return svg("g", {
      class: isLock ? "node lock" : "node", "data-aspect": node.aspect, "data-key": node.key, "data-value": node.nanos, tabindex: 0,
      onclick: pick, onkeydown: e => e.key === "Enter" && pick(), tip: () => html("div", { class: "code" }, node.key),
    },
      svg("rect", { x: node.x, y: node.y, width, height: 40, rx: isLock ? 14 : 4, style: { fill: `var(--${isLock || isPseudo(node.key) ? "idle" : node.aspect === "waiter" ? "waiter" : "holder"})` } }),
      svg("text", { x: node.x + 10, y: node.y + 17 }, text.length > room ? `…${text.slice(1 - room)}` : text),
      svg("text", { x: node.x + 10, y: node.y + 32 }, `${duration(node.nanos)}, ${percent(node.nanos, view.nanos)}`));
  });
  return card(
    svg("svg", { id: "chains", height: 20 + pitch * Math.max(...nodes.map(layer => layer.length)) },
      layers.map(([, title], i) => svg("text", { x: i * (width + gap) + 2, y: 12 }, title)), edges, boxes),
    layers.length === 3 && html("p", { class: "faint" }, "No holder in this selection was itself waiting, so every chain ends at the holder."));
}

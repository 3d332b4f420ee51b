// Two flame graphs. A frame chosen in one narrows the other to its counterpart.

function flames(view) {
  const roots = state.has("roots"), search = state.get("q") ?? "";
  const sides = [
    { name: "waiter", title: "Who waited", stack: 0, path: state.getAll("waiter") },
    { name: "holder", title: roots ? "Who held them up in the end" : "Who held them up", stack: roots ? 2 : 1, path: state.getAll("holder") },
  ];
  const pathOf = (row, side) => {
    const names = framesOf(row.stacks[side.stack]).map(([name]) => name).reverse();
    return names.length > 0 ? names : ["(other)"];
  };
  const graphs = sides.map((side, i) => {
    const other = sides[1 - i];
    const items = view.rows.filter(row => startsWith(pathOf(row, other), other.path)).map(row => ({ nanos: row.nanos, path: pathOf(row, side) }));
    return card(
      html("h2", {}, side.title, other.path.length > 0 && faint(i === 0 ? " behind " : ", for ", short(other.path.at(-1)))),
      flame(side, items, search.toLowerCase()));
  });
  return [
    bar(html("input", { id: "search", type: "search", placeholder: "Search functions  /", "aria-label": "Search functions", value: search, oninput: e => change({ q: e.target.value || null }, true) }),
      button({ id: "roots", "aria-pressed": roots }, () => change({ roots: roots ? null : 1, holder: null }), "Follow chains to the root"),
      button({ id: "unzoom", disabled: sides.every(s => s.path.length === 0) }, () => change({ waiter: null, holder: null }), "Reset"),
      faint("Choose a frame to zoom in, and to see its counterpart on the other side.")),
    html("div", { class: "pair" }, graphs),
  ];
}

const startsWith = (path, prefix) => prefix.every((name, i) => path[i] === name);

function flame(side, all, search) {
  const items = all.filter(item => startsWith(item.path, side.path)), total = sum(items, item => item.nanos);
  if (total === 0) return html("div", { class: "empty" }, "These two frames never met. Reset to start again.");
  const matches = name => search !== "" && name.toLowerCase().includes(search);
  const frames = [];
  let deepest = 0;
  const place = (items, path, left, nanos) => {
    const name = path.at(-1) ?? "all";
    deepest = Math.max(deepest, path.length);
    frames.push(button({
      id: `${side.name}-${frames.length}`, "data-key": name, "data-value": nanos, "aria-pressed": path.length > 0 && path.length === side.path.length,
      class: matches(name) ? "match" : (path.length === 0 || isPseudo(name)) && "idle",
      style: { top: `${21 * path.length}px`, left: `${100 * left / total}%`, width: `${100 * nanos / total}%` },
      tip: () => [html("div", { class: "code" }, name), `${duration(nanos)}, ${percent(nanos, total)}`],
    }, () => change({ [side.name]: path }), short(name), path.length === 0 && ` ${duration(nanos)}`));
    for (const g of group(items.filter(item => item.path.length > path.length), item => item.path[path.length])) {
      if (g.nanos >= total / 300) place(g.rows, [...path, g.key], left, g.nanos);
      left += g.nanos;
    }
  };
  place(items, [], 0, total);
  const found = sum(items.filter(item => item.path.some(matches)), item => item.nanos);
  return [
    html("div", { id: `${side.name}s`, class: `flame ${side.name}`, style: { height: `${21 * (deepest + 1)}px` } }, frames),
    search !== "" && html("p", { class: "faint" }, `The search matches ${duration(found)}, ${percent(found, total)}.`),
  ];
}

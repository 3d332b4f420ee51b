// Two flame graphs. A frame chosen in one narrows the other to its counterpart.

const frameHeight = 21;

const blameSides = new Map([
  ["holder", "Who held them up"],
  ["root", "Who held them up in the end"],
  ["cause", "What the holder was doing"],
]);

function flames(view) {
  const blamed = blameSides.has(state.get("side")) ? state.get("side") : "holder";
  const waiters = { name: "waiter", title: "Who waited", stack: "waiter", path: state.getAll("waiter") };
  const holders = { name: "holder", title: blameSides.get(blamed), stack: blamed, path: state.getAll("holder") };
  for (const side of [waiters, holders]) {
    if (!view.rows.some((row) => startsWith(pathOf(row, side), side.path))) {
      side.path = []; // it was chosen in another range
    }
  }
  function graph(side, other, link) {
    const rows = view.rows.filter((row) => startsWith(pathOf(row, other), other.path));
    const items = rows.map((row) => ({ nanos: row.nanos, path: pathOf(row, side), row }));
    const counterpart = other.path.length > 0 && faint(link, short(other.path.at(-1)));
    return card(html("h2", {}, side.title, counterpart), flame(side, items));
  }
  const isZoomed = waiters.path.length + holders.path.length > 0;
  const controls = bar(
    searchBox("search", "q", "Search functions"),
    choice("The right side", "side", blamed, [...blameSides], (side) => change({ side, holder: null })),
    button({ id: "unzoom", disabled: !isZoomed }, () => change({ waiter: null, holder: null }), "Reset"),
    faint("Choose a frame to zoom in, and to see its counterpart on the other side."),
  );
  return [
    controls,
    blamed === "cause" && model.no_causes && note(model.no_causes),
    html("div", { class: "pair" }, graph(waiters, holders, " behind "), graph(holders, waiters, ", for ")),
  ];
}

// pathOf returns the functions of one of a row's stacks, outermost first.
function pathOf(row, side) {
  const names = framesOf(row.stacks[stackOf[side.stack]])
    .map(([name]) => name)
    .reverse();
  if (side.stack === "cause" && causeKinds.has(keyOf(row, "cause"))) {
    names.push(`(${causeKinds.get(keyOf(row, "cause")).text})`);
  }
  return names.length > 0 ? names : ["(other)"];
}

function startsWith(path, prefix) {
  return prefix.every((name, i) => path[i] === name);
}

function flame(side, all) {
  const items = all.filter((item) => startsWith(item.path, side.path));
  const total = nanosOf(items);
  if (total === 0) {
    return html("div", { class: "empty" }, "These two frames never met. Reset to start again.");
  }
  const search = searcher("q");
  const matches = (name) => search.isSet && [name, unescaped(name), short(name)].some(search);
  const frames = [];
  let deepest = 0;
  function place(members, path, left, nanos) {
    deepest = Math.max(deepest, path.length);
    frames.push(frameButton(side, path, { left, nanos, total, isMatch: path.length > 0 && matches(path.at(-1)) }));
    const deeper = members.filter((item) => item.path.length > path.length);
    for (const child of group(deeper, (item) => item.path[path.length])) {
      if (child.nanos >= total / 300) {
        place(child.rows, [...path, child.key], left, child.nanos);
      }
      left += child.nanos;
    }
  }
  place(items, [], 0, total);
  const style = { height: `${frameHeight * (deepest + 1)}px` };
  const found = nanosOf(items.filter((item) => item.path.some(matches)));
  const largest = group(items, (item) => item.row.stacks[stackOf[side.stack]])[0].key;
  const showStack = () => pin("Stack", [], [{ title: side.title, frames: framesOf(largest) }]);
  return [
    rove(html("div", { id: `${side.name}s`, class: `flame ${side.name}`, style }, frames), "button"),
    search.isSet && html("p", { class: "faint" }, `The search matches ${duration(found)}, ${percent(found, total)}.`),
    html("p", {}, button({ class: "plain link", id: `pin-${side.name}` }, showStack, "Show the largest stack")),
  ];
}

function frameButton(side, path, { left, nanos, total, isMatch }) {
  const name = path.at(-1) ?? "all";
  const isIdle = path.length === 0 || isPseudo(name);
  const attributes = {
    id: `${side.name}-${JSON.stringify(path)}`,
    class: isMatch ? "match" : isIdle && "idle",
    "data-key": name,
    "data-value": nanos,
    "aria-pressed": path.length > 0 && path.length === side.path.length,
    style: {
      top: `${frameHeight * path.length}px`,
      left: `${(100 * left) / total}%`,
      width: `${(100 * nanos) / total}%`,
    },
    tip: () => [html("div", { class: "code" }, unescaped(name)), `${duration(nanos)}, ${percent(nanos, total)}`],
  };
  return button(
    attributes,
    () => change({ [side.name]: path }),
    short(name),
    path.length === 0 && ` ${duration(nanos)}`,
  );
}

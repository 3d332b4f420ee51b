// The model, the view's state, and sums of the one under the other.

const model = JSON.parse(document.getElementById("model").textContent);
const column = new Map(model.aspects.map((name, i) => [name, i]));
const keyOf = (row, aspect) => model.texts[row.keys[column.get(aspect)]];
const framesOf = stack => model.stacks[stack].map(f => model.frames[f].map(t => model.texts[t]));
const timeOf = bin => model.start + (model.end - model.start) * bin / model.bins;

const colored = model.locks.slice(0, 6).map(l => l.name);
const colorOf = lock => colored.includes(lock) ? `var(--c${colored.indexOf(lock)})` : "var(--rest)";

// The state is the URL's fragment, so that a view can be linked to and gone back from.
let state;

function readState() {
  state = new URLSearchParams(location.hash.slice(1));
}

function change(changes, replace) {
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const item of [value ?? []].flat()) state.append(name, item);
  }
  history[replace ? "replaceState" : "pushState"](null, "", `#${state}`);
  draw();
}

function numberIn(name, low, high, otherwise) {
  const n = Math.round(Number(state.get(name) ?? NaN));
  return Number.isNaN(n) ? otherwise : Math.min(high, Math.max(low, n));
}

// select applies the time range and the chosen lock.
function select() {
  const from = numberIn("from", 0, model.bins - 1, 0), to = numberIn("to", from + 1, model.bins, model.bins);
  const lock = state.get("lock"), inRange = ([bin]) => from <= bin && bin < to;
  const rows = model.rows
    .filter(row => lock === null || keyOf(row, "lock") === lock)
    .map(row => ({ ...row, nanos: sum(row.cells.filter(inRange), cell => cell[1]) }))
    .filter(row => row.nanos > 0);
  const locks = model.locks.filter(l => lock === null || l.name === lock).map(l => ({ ...l, waits: l.waits.filter(inRange) }));
  return { from, to, lock, rows, locks, whole: to - from === model.bins, nanos: sum(rows, row => row.nanos) };
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

// group returns the rows by key, largest first.
function group(rows, key) {
  return [...Map.groupBy(rows, key)]
    .map(([key, rows]) => ({ key, rows, nanos: sum(rows, row => row.nanos) }))
    .sort((a, b) => b.nanos - a.nanos || (a.key < b.key ? -1 : 1));
}

const groupBy = (rows, aspect) => group(rows, row => keyOf(row, aspect));

function stackLines(title, stack) {
  const frames = framesOf(stack);
  return frames.length > 0 && [html("h2", {}, title),
    frames.slice(0, 8).map(([name, place]) => html("div", { class: "code" }, short(name), " ", faint(short(place)))),
    frames.length > 8 && faint(`and ${frames.length - 8} more`)];
}

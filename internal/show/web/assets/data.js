// The model, and its sums under the chosen range and lock.

// base is the model of the whole trace. A server gives another for each range.
const base = JSON.parse(document.getElementById("model").textContent);
let model = base;

function keyOf(row, aspect, source = model) {
  return source.texts[row.keys[source.aspects.indexOf(aspect)]];
}

function frameOf(index) {
  return model.frames[index].map((text) => model.texts[text]);
}

// framesOf returns a function and its place for each frame of a stack, innermost first.
function framesOf(stack) {
  return model.stacks[stack].map(frameOf);
}

// The places of a row's stacks.
const stackOf = { waiter: 0, holder: 1, root: 2, cause: 3 };

// timeOf returns when a bin begins.
function timeOf(source, bin) {
  return source.start + Math.trunc(((source.end - source.start) * bin) / source.bins);
}

const colored = base.locks.slice(0, 6).map((lock) => lock.name);

function colorOf(lock) {
  return colored.includes(lock) ? `var(--c${colored.indexOf(lock)})` : "var(--rest)";
}

function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}

function nanosOf(rows) {
  return sum(rows, (row) => row.nanos);
}

// group returns the rows by key, largest first.
function group(rows, keyOfRow) {
  const groups = [...Map.groupBy(rows, keyOfRow)].map(([key, rows]) => ({ key, rows, nanos: nanosOf(rows) }));
  return groups.sort((a, b) => b.nanos - a.nanos || (a.key < b.key ? -1 : 1));
}

function groupBy(rows, aspect) {
  return group(rows, (row) => keyOf(row, aspect));
}

// wholeRows returns the rows of the locks that are wanted, over all of a model's time.
function wholeRows(source, isWanted) {
  const withNanos = (row) => ({ ...row, nanos: sum(row.cells, ([, nanos]) => nanos) });
  return source.rows.filter((row) => isWanted(keyOf(row, "lock", source))).map(withNanos);
}

function wholeRowsOf(lock) {
  return wholeRows(model, (name) => name === lock);
}

// select applies the chosen range, and lock or part, to the model. In the result, "all" has the rows of
// queues too, and "rows" has them only if a queue is what is chosen. "queued" is the
// waiting that "rows" leaves out.
function select() {
  const { from, to } = chosenRange();
  const lock = state.get("lock");
  const part = lock === null ? chosenPart() : undefined;
  const partLocks = part && locksOfPart(part);
  const isChosen = (name) => (part ? partLocks.has(name) : (lock ?? name) === name);
  const isNarrowed = lock !== null || part !== undefined;
  const isWholeTrace = from <= base.start && to >= base.end;
  const isWholeModel = isWholeTrace || model !== base;
  const inRange = ([bin]) => isWholeModel || (from <= timeOf(model, bin) && timeOf(model, bin + 1) <= to);
  const all = model.rows
    .filter((row) => isChosen(keyOf(row, "lock")))
    .map((row) => ({ ...row, nanos: sum(row.cells.filter(inRange), ([, nanos]) => nanos) }))
    .filter((row) => row.nanos > 0);
  const queues = new Set(model.locks.filter((each) => each.queue).map((each) => each.name));
  const counts = (name) => isNarrowed || !queues.has(name);
  const rows = all.filter((row) => counts(keyOf(row, "lock")));
  const waits = waitsIn(from, to).filter((wait) => isChosen(wait.lock));
  const nanos = nanosOf(rows);
  const queued = nanosOf(all) - nanos;
  const choice = { from, to, lock, part, isChosen, isNarrowed, isWholeTrace, isWholeModel };
  return { ...choice, all, rows, waits, counts, nanos, queued };
}

// loadRange makes the model that of the chosen range, if there is a server to ask.
async function loadRange(signal) {
  const { from, to } = chosenRange();
  const isWholeTrace = from <= base.start && to >= base.end;
  if (!base.served || (isWholeTrace && !state.has("instance") && !state.has("goroutine"))) {
    model = base;
    return;
  }
  const focus = Object.fromEntries(["instance", "goroutine", "process"].map((name) => [name, state.get(name) ?? ""]));
  const address = `range?${new URLSearchParams({ from, to, ...focus })}`;
  if (model.address !== address) {
    const response = await fetch(address, { signal });
    if (!response.ok) {
      throw new Error(await response.text());
    }
    model = { ...(await response.json()), address };
  }
}

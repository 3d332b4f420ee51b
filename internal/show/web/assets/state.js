// The state of the view is the URL's fragment, so that it can be linked to and gone back from.

let state;

function readState() {
  state = new URLSearchParams(location.hash.slice(1));
}

// applyChanges sets each name to a value, a list of them, or null. It reports whether that
// changed anything.
function applyChanges(changes) {
  state.sort();
  const before = state.toString();
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const item of [value ?? []].flat()) {
      state.append(name, item);
    }
  }
  state.sort();
  return state.toString() !== before;
}

// change takes a step that Back undoes.
function change(changes) {
  if (applyChanges(changes)) {
    history.pushState(null, "", `#${state}`);
    update();
  }
}

// replaceState makes a change too small for a step of its own.
function replaceState(changes) {
  if (applyChanges(changes)) {
    history.replaceState(null, "", `#${state}`);
    update();
  }
}

function numberIn(name, low, high, otherwise) {
  const n = Math.round(Number(state.get(name) ?? NaN));
  return Number.isNaN(n) ? otherwise : Math.min(high, Math.max(low, n));
}

// A new range or lock makes these mean nothing.
const noTimeline = {
  instance: null,
  wait: null,
  moment: null,
  goroutine: null,
  process: null,
  next: null,
  t0: null,
  t1: null,
};

// A new lock makes the chosen frames mean nothing.
const noFrames = { waiter: null, holder: null };

function chooseRange(from, to, others = {}) {
  const range = snap(from, to);
  const isWhole = range.from <= base.start && range.to >= base.end;
  change({ ...noTimeline, ...others, from: isWhole ? null : range.from, to: isWhole ? null : range.to });
}

function chooseLock(lock, others = {}) {
  change({ ...noTimeline, ...noFrames, part: null, at: null, ...others, lock });
}

// grain is the step in which a range can be chosen.
const grain = () => (base.served ? 1 : (base.end - base.start) / base.bins);

// chosenRange returns the range, in nanoseconds from the trace's start.
function chosenRange() {
  const from = numberIn("from", base.start, base.end - 1, base.start);
  return snap(from, numberIn("to", from + 1, base.end, base.end));
}

// snap widens a range to one that the page can answer for exactly: any, if it has a server,
// and otherwise whole bins.
function snap(from, to) {
  if (base.served) {
    return { from: Math.round(from), to: Math.max(Math.round(to), Math.round(from) + 1) };
  }
  const edges = Array.from({ length: base.bins + 1 }, (_, bin) => timeOf(base, bin));
  const rounding = Math.min(2, (to - from) / 4);
  return {
    from: edges.findLast((t) => t <= from + rounding) ?? base.start,
    to: edges.find((t) => t >= to - rounding) ?? base.end,
  };
}

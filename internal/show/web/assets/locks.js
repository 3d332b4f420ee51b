// The table of locks and queues.

const lockColumns = [
  ["name", "Lock"],
  ["share", "Share"],
  ["nanos", "Waiting"],
  ["count", "Waits"],
  ["p50_ns", "p50"],
  ["p99_ns", "p99"],
  ["max_ns", "Max"],
  ["gain", "Gain"],
];

// locksIn returns the figures of each lock that has waiting in the view, and matches the search.
function locksIn(view) {
  const waits = Map.groupBy(view.waits, (wait) => wait.lock);
  const search = (state.get("find") ?? "").toLowerCase();
  function figuresOf({ key, rows, nanos }) {
    const lock = model.locks.find((each) => each.name === key) ?? { name: key };
    const own = waits.get(key) ?? [];
    const isExact = view.isWholeModel && lock.spread?.count > 0;
    const spread = isExact ? lock.spread : spreadOf(own);
    const gain = (view.isWholeModel && lock.gain) || 0;
    return {
      ...lock,
      ...spread,
      rows,
      nanos,
      share: nanos,
      gain,
      waits: own,
      mark: !isExact && model.sampled ? "≈ " : "",
    };
  }
  const matches = (row) =>
    ["lock", "holder", "waiter"].some((a) => unescaped(keyOf(row, a)).toLowerCase().includes(search));
  return groupBy(view.all, "lock")
    .filter(({ rows }) => rows.some(matches))
    .map(figuresOf);
}

function lockTable(view) {
  const locks = locksIn(view);
  const sort = state.get("sort") ?? "nanos";
  const isDescending = (sort !== "name") !== state.has("reverse");
  const sign = isDescending ? -1 : 1;
  locks.sort((a, b) => sign * (a[sort] < b[sort] ? -1 : Number(a[sort] > b[sort])));
  function sortHeading([key, title], i) {
    const order = isDescending ? "descending" : "ascending";
    const reverse = key === sort && !state.has("reverse") ? 1 : null;
    const arrow = key === sort && (isDescending ? " ▾" : " ▴");
    const sorter = button({ class: "plain", id: `sort-${key}` }, () => change({ sort: key, reverse }), title, arrow);
    return html("th", { scope: "col", class: i > 1 && "number", "aria-sort": key === sort ? order : "none" }, sorter);
  }
  const octaves = [...new Set(view.waits.map(octaveOf))];
  const low = Math.min(...octaves, 64);
  const high = Math.max(...octaves, low);
  const head = [lockColumns.map(sortHeading), heading("Lengths"), heading("Main holder, and what it was doing")];
  const whole = nanosOf(view.all);
  const rows = locks.map((lock, i) => lockRow(lock, i, whole, histogram(lock.name, lock.waits, low, high)));
  return card(
    bar(html("h2", { class: "grow" }, "Locks and queues"), searchBox("find", "find", "Search locks and functions")),
    locks.length > 0 ? table("locks", head, rows) : html("div", { class: "empty" }, "No lock matches the search."),
    model.no_causes && html("p", { class: "faint" }, model.no_causes),
  );
}

function lockRow(lock, i, whole, lengths) {
  const toggle = () => chooseLock(state.has("lock") ? null : lock.name);
  const gain = lock.gain > 0 && html("span", { tip: () => lock.sentence }, `${lock.gain.toFixed(1)}×`);
  return html("tr", { "data-key": lock.name }, [
    html("td", {}, [
      button({ class: "plain link code", id: `lock-${i}` }, toggle, lock.name),
      lock.instances > 1 && faint(` ×${count(lock.instances)}`),
      lock.queue && faint(` ${lock.queue}`),
    ]),
    shareCell(lock.nanos, whole, colorOf(lock.name)),
    numberCell(duration(lock.nanos), lock.nanos),
    numberCell(lock.mark + count(lock.count), lock.count),
    numberCell(lock.mark + duration(lock.p50_ns), lock.p50_ns),
    numberCell(lock.mark + duration(lock.p99_ns), lock.p99_ns),
    numberCell(duration(lock.max_ns), lock.max_ns),
    numberCell(gain || faint("–")),
    html("td", {}, lengths),
    mainHolderCell(lock),
  ]);
}

function mainHolderCell(lock) {
  const holders = groupBy(lock.rows, "holder-line");
  const holder = holders.find(({ key }) => !isPseudo(key)) ?? holders[0];
  const kinds = groupBy(holder.rows, "cause").filter(
    ({ key, nanos }) => causeKinds.has(key) && nanos >= holder.nanos / 20,
  );
  function causeLine({ key, rows, nanos }) {
    const [line] = groupBy(rows, "cause-line");
    const share = percent(nanos, holder.nanos);
    const lineShare = percent(line.nanos, holder.nanos);
    const place = lineShare === share ? short(line.key) : `with ${lineShare} at ${short(line.key)}`;
    return html("div", { class: "under" }, causeLabel(key), ` ${share} `, faint(place));
  }
  return codeCell(short(holder.key), " ", faint(percent(holder.nanos, lock.nanos)), kinds.slice(0, 3).map(causeLine));
}

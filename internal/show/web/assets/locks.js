// The table of locks and queues.

const lockColumns = [
  ["name", "Lock, its main holder, and what that was doing"],
  ["share", "Share"],
  ["nanos", "Waiting"],
  ["count", "Waits"],
  ["p50_ns", "p50"],
  ["p99_ns", "p99"],
  ["max_ns", "Max"],
  ["gain", "Gain"],
];

// locksIn returns the figures of each lock that has waiting in the view.
function locksIn(view) {
  const waits = Map.groupBy(view.waits, (wait) => wait.lock);
  function figuresOf({ key, rows, nanos }) {
    const lock = model.locks.find((each) => each.name === key) ?? { name: key };
    const own = waits.get(key) ?? [];
    const isExact = view.isWholeModel && lock.spread?.count > 0;
    const spread = isExact ? lock.spread : spreadOf(own);
    return {
      gain: 0,
      ...(view.isWholeModel ? lock : { name: key, queue: lock.queue, isCut: true }),
      ...spread,
      rows,
      nanos,
      share: nanos,
      waits: own,
      mark: !isExact && model.sampled ? "≈ " : "",
    };
  }
  return groupBy(view.all, "lock").map(figuresOf);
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
    return html(
      "th",
      { scope: "col", class: i > 1 ? "number" : "wraps", "aria-sort": key === sort ? order : "none" },
      sorter,
    );
  }
  const octaves = [...new Set(view.waits.map(octaveOf))];
  const low = Math.min(...octaves, 64);
  const high = Math.max(...octaves, low);
  const head = [lockColumns.map(sortHeading), heading("Lengths")];
  const whole = nanosOf(view.all);
  const search = searcher("find");
  const fullNames = (lock) => [
    ...groupBy(lock.rows, "holder").map(({ key }) => key),
    ...(lock.causes ?? []).map((cause) => cause.function),
  ];
  const rows = locks
    .map((lock, i) => lockRow(lock, i, whole, histogram(lock.name, lock.waits, low, high)))
    .filter((row, i) => [row.cells[0].textContent, ...fullNames(locks[i]).map(unescaped)].some(search));
  return card(
    bar(html("h2", { class: "grow" }, "Locks and queues"), searchBox("find", "find", "Search this table")),
    rows.length > 0 ? table("locks", head, rows) : html("div", { class: "empty" }, "No lock matches the search."),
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
      mainHolder(lock),
    ]),
    shareCell(lock.nanos, whole, colorOf(lock.name)),
    numberCell(duration(lock.nanos), lock.nanos),
    numberCell(lock.mark + count(lock.count), lock.count),
    numberCell(lock.mark + duration(lock.p50_ns), lock.p50_ns),
    numberCell(lock.mark + duration(lock.p99_ns), lock.p99_ns),
    numberCell(duration(lock.max_ns), lock.max_ns),
    numberCell(gain || faint(lock.isCut ? "not for a range" : "not known")),
    html("td", {}, lengths),
  ]);
}

function mainHolder(lock) {
  const holders = groupBy(lock.rows, lock.queue ? "holder" : "holder-line");
  const holder = holders.find(({ key }) => !isPseudo(key)) ?? holders[0];
  function causeLine(cause) {
    const share = cause.wait_ns > 0 ? percent(cause.wait_ns, holder.nanos) : "seen";
    return html("div", { class: "under" }, causeLabel(cause.cause), ` ${share} `, faint(siteText(cause)));
  }
  const causes = lock.causes ?? [];
  const samples = `from ${plural(lock.samples ?? 0, "sample")}, so ±${lock.margin} points`;
  return html("div", { class: "code" }, short(holder.key), " ", faint(percent(holder.nanos, lock.nanos)), [
    causes.map(causeLine),
    lock.margin > 0 && causes[0]?.wait_ns > 0 && html("div", { class: "under faint" }, samples),
  ]);
}

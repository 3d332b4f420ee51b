// The findings, the table of locks and the worst waits.

function overview(view) {
  const findings = model.findings.filter(f => view.lock === null || f.lock === view.lock).slice(0, 6);
  return [
    html("div", { class: "findings" }, findings.map(f => html("section", { class: "card finding" },
      html("h2", {}, f.title),
      html("p", {}, f.evidence), html("p", {}, f.advice),
      html("p", { class: "faint" }, `${duration(f.wait_ns)}, or ${percent(f.wait_ns, model.total_wait_ns)} of the waiting in the whole trace`)))),
    lockTable(view), worstWaits(view),
  ];
}

const lockColumns = [["name", "Lock"], ["share", "Share"], ["nanos", "Waiting"], ["count", "Waits"], ["p50", "p50"], ["p99", "p99"], ["max", "Max"]];

function lockTable(view) {
  const waiting = new Map(groupBy(view.rows, "lock").map(g => [g.key, g]));
  const locks = view.locks.filter(l => waiting.has(l.name)).map(l => ({ ...l, ...waiting.get(l.name), ...spreadOf(l, view.whole) }));
  const sort = state.get("sort") ?? "nanos", field = sort === "share" ? "nanos" : sort;
  const descending = (sort !== "name") !== state.has("reverse");
  locks.sort((a, b) => (a[field] < b[field] ? -1 : a[field] > b[field]) * (descending ? -1 : 1));
  const sizes = model.locks.flatMap(l => l.waits).reduce(([low, high], [, size]) => [Math.min(low, size), Math.max(high, size)], [64, 0]);
  const head = lockColumns.map(([key, title], i) => html("th", { scope: "col", class: i > 1 && "number", "aria-sort": key === sort ? (descending ? "descending" : "ascending") : "none" },
    button({ class: "plain", id: `sort-${key}` }, () => change({ sort: key, reverse: key === sort && !state.has("reverse") ? 1 : null }),
      title, key === sort && (descending ? " ▾" : " ▴"))));
  return card(html("h2", {}, "Locks"), table("locks",
    [head, heading(`${duration(2 ** (sizes[0] - 1))} to ${duration(2 ** sizes[1])}`), heading("Main holder")],
    locks.map((l, i) => {
      const holders = groupBy(l.rows, "holder-line"), holder = holders.find(h => !isPseudo(h.key)) ?? holders[0];
      return html("tr", { "data-key": l.name },
        html("td", {}, button({ class: "plain link code", id: `lock-${i}` }, () => change({ lock: view.lock === null ? l.name : null }), l.name),
          l.instances > 1 && faint(` ×${count(l.instances)}`)),
        shareCell(l.nanos, view.nanos, colorOf(l.name)), numberCell(duration(l.nanos), l.nanos), numberCell(count(l.count), l.count),
        numberCell(l.bound + duration(l.p50), l.p50), numberCell(l.bound + duration(l.p99), l.p99), numberCell(duration(l.max), l.max),
        html("td", {}, histogram(l, sizes)),
        html("td", { class: "code" }, short(holder.key), " ", faint(percent(holder.nanos, l.nanos))));
    })));
}

// spreadOf has the report's percentiles for the whole trace, and bounds for a part.
function spreadOf(lock, whole) {
  const buckets = [...Map.groupBy(lock.waits, w => w[1])].sort((a, b) => a[0] - b[0])
    .map(([size, waits]) => ({ size, count: sum(waits, w => w[2]), max: Math.max(...waits.map(w => w[3])) }));
  const count = sum(buckets, b => b.count), exact = whole && lock.spread.count > 0;
  const quantile = (q, seen = 0) => buckets.find(b => (seen += b.count) >= q * count)?.max ?? 0;
  return {
    buckets, count, max: buckets.at(-1)?.max ?? 0, bound: exact ? "" : "≤ ",
    p50: exact ? lock.spread.p50_ns : quantile(0.5), p99: exact ? lock.spread.p99_ns : quantile(0.99),
  };
}

function histogram(lock, [low, high]) {
  const step = 150 / (high - low + 1), peak = Math.max(1, ...lock.buckets.map(b => b.count));
  return svg("svg", { class: "histogram", role: "img", "aria-label": `Lengths of the waits for ${lock.name}` },
    svg("line", { class: "grid", x2: 150, y1: 23.5, y2: 23.5 }),
    lock.buckets.map(b => {
      const height = Math.max(2, 23 * b.count / peak);
      return svg("rect", {
        x: (b.size - low) * step, y: 23 - height, width: Math.max(1, step - 1), height, style: { fill: colorOf(lock.name) },
        tip: () => `${count(b.count)} waits of ${duration(2 ** (b.size - 1))} to ${duration(2 ** b.size)}`,
      });
    }));
}

function worstWaits(view) {
  const shown = [...model.worst.entries()]
    .filter(([, w]) => (view.lock === null || w.lock === view.lock) && w.start_ns < timeOf(view.to) && w.start_ns + w.wait_ns > timeOf(view.from))
    .slice(0, 8);
  return shown.length > 0 && card(html("h2", {}, "Worst waits"), table("worst",
    [heading("Wait", true), heading("At", true), heading("Instance"), heading("Waiter"), heading("Mostly behind"), heading("")],
    shown.map(([i, w]) => html("tr", {},
      numberCell(duration(w.wait_ns) + (w.open ? ", open" : ""), w.wait_ns), numberCell(duration(w.start_ns)),
      html("td", { class: "code" }, w.instance), html("td", { class: "code" }, siteText(w.waiter)),
      html("td", { class: "code" }, w.holders.length > 0 && siteText(w.holders[0])),
      html("td", { class: "number" }, button({ class: "plain link", id: `worst-${i}` }, () => change({ tab: "timeline", wait: i, t0: null, t1: null }), "Timeline"))))));
}

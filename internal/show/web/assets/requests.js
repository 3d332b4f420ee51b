// Where the time of each kind of request went, and of its slowest.

function requests(view) {
  if (!view.isWholeModel) {
    return empty(`A saved page counts requests only over the whole trace. ${askElsewhere(view)}`);
  }
  if (model.requests.length === 0 && model.omissions?.some((o) => o.what === "requests")) {
    return empty("This trace cannot tell whether there were requests.");
  }
  if (model.requests.length === 0) {
    const known = "Builds without edits know those of net/http and gRPC";
    return empty(`There are no requests here. ${known}; mark others with contention.Request.`);
  }
  return [
    model.no_paths && note(model.no_paths),
    view.lock !== null && html("p", { class: "faint" }, "These figures are for all locks and queues."),
    model.requests.map(kindCard),
  ];
}

function kindCard(kind, i) {
  const figures = `${count(kind.count)} requests, p50 ${duration(kind.p50_ns)}, p99 ${duration(kind.p99_ns)}`;
  const title = html("h2", {}, kind.name, " ", faint(figures, kind.not_work && ", not counted as work"));
  const head = [numberHeading("All"), numberHeading("Slowest 1%"), heading("Where the time went")];
  const rows = kind.parts.map((part, j) => partRow(kind, part, `${i}-${j}`));
  return html("section", { class: "card request", "data-key": kind.name }, [
    title,
    kind.total_ns === 0 && html("p", { class: "faint" }, "They took too little time to say where it went."),
    kind.total_ns > 0 && [
      pathBar("All", kind.margins[0], kind.parts, (part) => part.ns / kind.total_ns),
      kind.tail_ns > 0 && pathBar("Slowest 1%", kind.margins[1], kind.parts, (part) => part.tail_ns / kind.tail_ns),
      table(`path-${i}`, head, rows),
    ],
    kind.slow.map((one, j) => slowRequest(one, `${i}-${j}`)),
  ]);
}

// colorOfStep gives a lock its own colour. What has no lock is in the paler colour of its cause.
function colorOfStep(step) {
  const cause = causeKinds.get(step.cause)?.color ?? "var(--rest)";
  return step.lock ? colorOf(step.lock) : `color-mix(in srgb, ${cause} 35%, var(--idle))`;
}

function describeStep(step) {
  if (!step.lock) {
    return step.text;
  }
  return [step.lock, step.through && `through ${step.through}`, step.text].filter(Boolean).join(", ");
}

function pathBar(label, margin, steps, shareOf) {
  function piece(step) {
    const style = { width: `${100 * shareOf(step)}%`, background: colorOfStep(step) };
    return shareOf(step) > 0 && html("i", { style, tip: () => `${percent(shareOf(step), 1)} ${describeStep(step)}` });
  }
  const name = faint(label, margin > 0 && ` (±${margin} points)`);
  return html("div", { class: "path" }, name, html("div", { role: "img", "aria-label": label }, steps.map(piece)));
}

function partRow(kind, part, id) {
  const share = (nanos, whole) => numberCell(nanos > 0 && whole > 0 && percent(nanos, whole), nanos);
  const what = part.lock ? behindLock(kind, part, id) : [!model.no_paths && "no lock: ", part.text];
  return html("tr", { "data-key": part.lock ?? part.cause }, [
    share(part.ns, kind.total_ns),
    share(part.tail_ns, kind.tail_ns),
    html("td", {}, swatch(colorOfStep(part)), what),
  ]);
}

function behindLock(kind, part, id) {
  const link = (name, tab, text) =>
    button({ class: "plain link code", id: `${name}-${id}` }, () => chooseLock(part.lock, { tab }), text);
  const endpoints = blockersOf(kind, part.lock).map(({ key, share }) => `${key} (${share})`);
  return [
    link("path-lock", null, part.lock),
    part.through && `, through ${part.through}`,
    html(
      "div",
      { class: "under" },
      part.holder && ["held by ", link("path-source", "source", part.holder), ", "],
      part.text,
    ),
    endpoints.length > 0 && html("div", { class: "under" }, `held for ${endpoints.join(", ")}`),
  ];
}

// blockersOf returns the kinds of request for which a lock was held, while this kind waited for it.
// If that waited only through other goroutines, they are those that all its waiters were behind.
function blockersOf(kind, lock) {
  const all = model.rows
    .filter((row) => keyOf(row, "lock") === lock)
    .map((row) => ({ ...row, nanos: sum(row.cells, ([, nanos]) => nanos) }));
  const own = all.filter((row) => keyOf(row, "request") === kind.name);
  const rows = own.length > 0 ? own : all;
  return groupBy(rows, "holder-request")
    .filter(({ key, nanos }) => !isPseudo(key) && nanos >= nanosOf(rows) / 50)
    .map(({ key, nanos }) => ({ key, share: percent(nanos, nanosOf(rows)) }));
}

function slowRequest(one, id) {
  const isOpen = state.get("slow") === id;
  const clock = base.began ? ` (${clockTime(one.start_ns, true)})` : "";
  const text = `${isOpen ? "▾" : "▸"} One took ${duration(one.latency_ns)}, from ${duration(one.start_ns)}${clock}`;
  const attributes = { class: "plain link", id: `slow-${id}`, "aria-expanded": isOpen };
  return html("div", { class: "slow" }, [
    button(attributes, () => change({ slow: isOpen ? null : id }), text),
    one.trace_id && html("span", { class: "code faint" }, ` trace ID ${one.trace_id}`),
    isOpen && stepTable(one),
  ]);
}

// stepTable lays the steps of one request out in time.
function stepTable(one) {
  let elapsed = 0;
  function stepRow(step) {
    const style = {
      marginLeft: `${(100 * elapsed) / one.latency_ns}%`,
      width: `${(100 * step.ns) / one.latency_ns}%`,
      background: colorOfStep(step),
    };
    const cells = [numberCell(duration(elapsed), elapsed), numberCell(duration(step.ns), step.ns)];
    elapsed += step.ns;
    return html(
      "tr",
      {},
      cells,
      html("td", { class: "when" }, html("i", { style })),
      html("td", {}, describeStep(step)),
    );
  }
  const head = [numberHeading("After"), numberHeading("For about"), heading("Timeline"), heading("Step")];
  return table("steps", head, one.steps.map(stepRow));
}

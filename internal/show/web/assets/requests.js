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
  const isAsked = (kind) => view.part?.kind !== "request" || view.part.name === kind.name;
  return [
    model.no_paths && note(model.no_paths),
    (model.traced.length > 0 || state.has("trace")) &&
      bar(searchBox("trace", "trace", "Find a request by its trace ID")),
    state.has("trace") && tracedCard(),
    view.lock !== null && html("p", { class: "faint" }, "These figures are for all locks and queues."),
    model.requests.map((kind, i) => isAsked(kind) && kindCard(kind, i)),
  ];
}

// tracedCard has the requests with the trace ID that is searched for. That may be a part of one, or a traceparent.
function tracedCard() {
  const asked = state.get("trace").trim().toLowerCase();
  const id = asked.match(/[0-9a-f]{32}/)?.[0] ?? asked;
  const found = model.traced.filter((one) => one.trace_id.includes(id)).sort((a, b) => b.latency_ns - a.latency_ns);
  const missing = `This page has no request with that trace ID. "lcttrace requests --trace-id" says if the trace has.`;
  const more = found.splice(shownWaits).length;
  return html("section", { id: "traced", class: "card request" }, [
    found.length === 0 && html("p", {}, missing),
    found.map((one, i) => slowRequest(one, `traced-${i}`, one.name, found.length === 1)),
    more > 0 && html("p", { class: "faint" }, `There are ${plural(more, "quicker one")} too.`),
  ]);
}

function streamCard(kind, i) {
  const row = (part, j) =>
    html("tr", {}, numberCell(percent(part.ns, kind.total_ns)), html("td", {}, behindLock(kind, part, `${i}-${j}`)));
  const waited = kind.total_ns > 0 ? `waited ${duration(kind.total_ns)}` : "was not seen to wait";
  return html("section", { class: "card request", "data-key": kind.name }, [
    html("h2", {}, kind.name, " ", faint(`${waited} for locks and queues`)),
    kind.parts.length > 0 && table(`path-${i}`, [numberHeading("Share"), heading("Behind")], kind.parts.map(row)),
  ]);
}

function kindCard(kind, i) {
  if (kind.stream) {
    return streamCard(kind, i);
  }
  const figures = `${plural(kind.count, "request")}, p50 ${duration(kind.p50_ns)}, p99 ${duration(kind.p99_ns)}`;
  const title = html("h2", {}, kind.name, " ", faint(figures, kind.not_work && ", not counted as work"));
  const head = [numberHeading("All"), numberHeading("Slowest 1%"), heading("Where the time went")];
  const rows = kind.parts.map((part, j) => partRow(kind, part, `${i}-${j}`));
  return html("section", { class: "card request", "data-key": kind.name }, [
    title,
    kind.long_poll && html("p", {}, "They wait for something to happen, as long polls do, so none counts as slow."),
    kind.total_ns === 0 && html("p", { class: "faint" }, "They took too little time to say where it went."),
    kind.total_ns > 0 && [
      pathBar("All", kind.margins[0], kind.parts, (part) => part.ns / kind.total_ns),
      kind.tail_ns > 0 && pathBar("Slowest 1%", kind.margins[1], kind.parts, (part) => part.tail_ns / kind.tail_ns),
      table(`path-${i}`, head, rows),
    ],
    kind.slow.map((one, j) => slowRequest(one, `${i}-${j}`, "One")),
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
    button({ class: "plain link code", id: `${name}-${id}` }, () => chooseLock(part.lock, { tab, at }), text);
  const at = part.place ?? "top";
  const endpoints = kind ? blockersOf(kind, part.lock).map(({ key, share }) => `${key} (${share})`) : [];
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
  const all = wholeRowsOf(lock);
  const own = all.filter((row) => keyOf(row, "request") === kind.name);
  const rows = own.length > 0 ? own : all;
  return groupBy(rows, "holder-request")
    .filter(({ key, nanos }) => !isPseudo(key) && nanos >= nanosOf(rows) / 50)
    .map(({ key, nanos }) => ({ key, share: percent(nanos, nanosOf(rows)) }));
}

function slowRequest(one, id, name, isAlone) {
  const isOpen = (state.get("slow") === id) !== Boolean(isAlone);
  const text = `${isOpen ? "▾" : "▸"} ${name} took ${duration(one.latency_ns)}, from ${instant(one.start_ns)}`;
  const attributes = { class: "plain link", id: `slow-${id}`, "aria-expanded": isOpen };
  const show = momentLink(one.g, one.start_ns, one.start_ns + one.latency_ns, one.process);
  return html("div", { class: "slow" }, [
    button(attributes, () => change({ slow: state.get("slow") === id ? null : id }), text),
    one.trace_id && html("span", { class: "code faint" }, ` trace ID ${one.trace_id}`),
    show && [faint(" · "), button({ class: "plain link", id: `moment-${id}` }, show, "Timeline")],
    isOpen && stepTable(one, id),
    isOpen && !show && model.moments.length > 0 && faint(`"lcttrace view" has its timeline too.`),
  ]);
}

// stepTable lays the steps of one request out in time.
function stepTable(one, id) {
  function stepRow(step, i) {
    const elapsed = step.after_ns ?? 0;
    const style = {
      marginLeft: `${(100 * elapsed) / one.latency_ns}%`,
      width: `${(100 * step.ns) / one.latency_ns}%`,
      background: colorOfStep(step),
    };
    const cells = [numberCell(duration(elapsed), elapsed), numberCell(duration(step.ns), step.ns)];
    return html(
      "tr",
      {},
      cells,
      html("td", { class: "when" }, html("i", { style })),
      html("td", {}, step.lock ? behindLock(null, step, `${id}-step-${i}`) : step.text),
    );
  }
  const head = [numberHeading("After"), numberHeading("For about"), heading("Timeline"), heading("Step")];
  const rest = one.latency_ns - sum(one.steps, (step) => step.ns);
  const shorter =
    rest > one.latency_ns / 100 && html("p", { class: "faint" }, `${duration(rest)} are in shorter steps.`);
  return [table("steps", head, one.steps.map(stepRow)), shorter];
}

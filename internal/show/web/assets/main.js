// The frame of the page, and the keyboard.

const tabs = new Map([
  ["overview", { title: "Overview", draw: overview }],
  ["tree", { title: "Tree", draw: tree }],
  ["flames", { title: "Flame graphs", draw: flames }],
  ["timeline", { title: "Timeline", draw: timeline }],
  ["chains", { title: "Chains", draw: chains }],
  ["source", { title: "Source", draw: source }],
  ["requests", { title: "Requests", draw: requests }],
]);

const themes = [
  ["", "System theme"],
  ["light", "Light"],
  ["dark", "Dark"],
];

const page = document.getElementById("page");
const subject = base.processes.length === 1 ? base.processes[0] : `${base.processes.length} processes`;

function figure(id, value, text, label) {
  return html("div", {}, html("b", { id, "data-value": value }, text), faint(label));
}

function figures(view) {
  const isAll = view.isWholeModel && !view.isNarrowed;
  const spread = view.isWholeModel && model.locks.find((lock) => lock.name === view.lock)?.spread;
  const listed = Math.round(
    sum(
      view.waits.filter((wait) => view.counts(wait.lock)),
      (wait) => wait.weight,
    ),
  );
  const waits = isAll ? model.waits : spread?.count || listed;
  const mark = model.sampled && !isAll && !spread ? "≈ " : "";
  const length = view.isWholeTrace ? base.duration_ns : view.to - view.from;
  const forLocks = view.queued > 0 ? " for locks" : "";
  const wall = percent(model.wall, model.duration_ns);
  const onlyQueues = view.nanos === 0 && view.queued > 0;
  const hasWall = isAll && !onlyQueues;
  return html("div", { class: "figures" }, [
    !onlyQueues && figure("total", view.nanos, duration(view.nanos), `of waiting${forLocks}`),
    view.queued > 0 && figure("queued", view.queued, duration(view.queued), "of waiting in queues"),
    !onlyQueues && figure("waits", waits, mark + count(waits), (waits === 1 ? "wait" : "waits") + forLocks),
    figure("length", length, duration(length), view.isWholeTrace ? "recorded" : "chosen"),
    hasWall && figure("wall", model.wall, wall, `of the time somebody waited${forLocks}`),
    isAll &&
      model.open_waits > 0 &&
      figure("open", model.open_waits, count(model.open_waits), "still waiting at the end"),
  ]);
}

function chip(id, text, clear) {
  return html(
    "span",
    { class: "chip" },
    text,
    button({ class: "plain", id, "aria-label": `Clear ${text}` }, clear, "×"),
  );
}

function header(view) {
  const range = `${duration(view.from)} to ${duration(view.to)}`;
  const attributes = { id: "heading", class: "grow", tabindex: -1, "data-from": view.from, "data-to": view.to };
  return bar(
    html("h1", attributes, "Lock contention ", html("span", {}, subject)),
    view.lock !== null && chip("clear-lock", view.lock, () => chooseLock(null)),
    view.part && chip("clear-part", view.part.name, () => chooseLock(null)),
    !view.isWholeTrace && chip("clear-range", range, () => chooseRange(base.start, base.end)),
    choice("Theme", "theme", state.get("theme") ?? "", themes, (theme) => replaceState({ theme: theme || null })),
  );
}

function currentTab() {
  return tabs.has(state.get("tab")) ? state.get("tab") : "overview";
}

function chooseTab(name) {
  change({ tab: name === "overview" ? null : name, at: null });
}

function nobodyWaited(view) {
  if (base.rows.length > 0) {
    const whom = view.part ? `${view.part.name} waits for no lock or queue.` : "Nobody waited in this selection.";
    return empty(`${whom} Press Escape to clear it.`);
  }
  const unseen = "The runtime's own locks, atomics and shared cache lines were not looked at.";
  return empty(`Nobody waited for a lock in the ${duration(base.duration_ns)} that was recorded. ${unseen}`);
}

function content(view, width) {
  const tab = currentTab();
  const needsWaits = !["overview", "requests"].includes(tab) && (tab !== "timeline" || model.moments.length === 0);
  if (view.all.length === 0 && needsWaits) {
    return nobodyWaited(view);
  }
  const hasOnlyLocks = ["tree", "flames", "chains"].includes(tab);
  if (hasOnlyLocks && view.rows.length === 0) {
    return empty("Only queues had waiters here. Choose one in the overview.");
  }
  const omitsQueues = hasOnlyLocks && view.queued > 0;
  return [
    omitsQueues && html("p", { class: "faint" }, "This view has the locks. For a queue, choose it in the overview."),
    tabs.get(tab).draw(view, width),
  ];
}

function footer(view) {
  const isRough = !view.isWholeModel && (model.sampled || model.thinned);
  return html("footer", { class: "faint" }, [
    model.omitted.map((text) => html("p", { class: "omitted" }, text)),
    isRough &&
      html("p", { class: "omitted" }, `Counts and quantiles of a range are estimates here. ${askElsewhere(view)}`),
    html(
      "p",
      {},
      "Keys: 1 to 7 choose a view, / searches, Escape clears the selection. ",
      "In a chart, + and − zoom and the arrows move.",
    ),
  ]);
}

function body(view, width) {
  if (base.rows.length === 0 && base.filter) {
    return empty("No waiting matches that filter.");
  }
  const tabButton = ([name, { title }]) =>
    button({ id: `tab-${name}`, "aria-current": name === currentTab() }, () => chooseTab(name), title);
  return [
    html("nav", {}, [...tabs].map(tabButton)),
    leadsWithFlow() && currentTab() === "overview" && flow(view),
    base.rows.length > 0 && card(figures(view), chart(view, width)),
    html("main", { id: "content", tabindex: -1 }, content(view, width)),
    footer(view),
  ];
}

function plotWidth() {
  return Math.max(240, page.clientWidth - 74);
}

// aimed is the state for which the page has been scrolled last.
let aimed;

// aim brings into view what a link has led to.
function aim() {
  const wanted = ["at", "tab", "lock", "part", "moment", "wait"].map((name) => state.get(name)).join();
  if (state.has("at") && wanted !== aimed) {
    const line = page.querySelector(".aimed");
    (line ?? page.querySelector("#part, #content"))?.scrollIntoView({ block: line ? "center" : "start" });
  }
  aimed = wanted;
}

// draw replaces the page. The focus goes to the same control, or else to the content.
function draw() {
  const view = select();
  const focused = document.activeElement;
  const hadFocus = page.contains(focused);
  const width = plotWidth();
  document.documentElement.dataset.theme = state.get("theme") ?? "";
  hideTip();
  page.replaceChildren(
    html("div", {}, [
      header(view),
      base.filter && html("p", { id: "filter", class: "note" }, `This is only a part of the trace: ${base.filter}`),
      verdict(view),
      base.caveats.map(note),
      body(view, width),
    ]),
  );
  if (hadFocus) {
    restoreFocus(focused);
  }
  revealLimit();
  aim();
}

function restoreFocus(old) {
  const same = old.id && document.getElementById(old.id);
  const target = same && !same.disabled ? same : document.getElementById("content");
  target?.focus({ preventScroll: true });
  if (target === same && old.type === "search") {
    target.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

// loading can call off the request for a range, once another has been chosen.
let loading;

async function update() {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  page.setAttribute("aria-busy", "true");
  try {
    await loadRange(signal);
    draw();
  } catch (error) {
    if (signal.aborted) {
      return;
    }
    const failure = `That range could not be loaded: ${error.message}. Is "lcttrace view" still running?`;
    page.replaceChildren(
      note(failure),
      button({}, () => chooseRange(base.start, base.end), "Show the whole trace"),
    );
  }
  page.setAttribute("aria-busy", "false");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) {
    return;
  }
  const tab = [...tabs.keys()][event.key - 1];
  const panel = document.getElementById("pinned");
  if (tab) {
    chooseTab(tab);
  } else if (event.key === "Escape" && !panel.hidden) {
    document.getElementById("unpin").click();
  } else if (event.key === "Escape") {
    change({ ...noTimeline, ...noFrames, from: null, to: null, lock: null, part: null });
  } else if (event.key === "/") {
    event.preventDefault();
    focusSearch();
  }
}

async function focusSearch() {
  if (!page.querySelector("input[type=search]")) {
    applyChanges({ tab: "flames" });
    history.pushState(null, "", `#${state}`);
    await update();
  }
  page.querySelector("input[type=search]")?.focus();
}

function start() {
  readState();
  update();
}

addEventListener("keydown", onKey);
addEventListener("popstate", start);
addEventListener("resize", update);
document.title = `Lock contention: ${subject}`;
start();

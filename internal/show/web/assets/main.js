// The frame of the page, and the keyboard.

const tabs = new Map([
  ["overview", ["Overview", overview]], ["tree", ["Tree", tree]], ["flames", ["Flame graphs", flames]],
  ["timeline", ["Timeline", timeline]], ["chains", ["Chains", chains]], ["source", ["Source", source]],
]);
const page = document.getElementById("page");
const subject = model.processes.length === 1 ? model.processes[0] : `${model.processes.length} processes`;
const everything = { from: null, to: null, lock: null };

function figures(view) {
  const figure = (id, value, text, label) => html("div", {}, html("b", { id, "data-value": value }, text), faint(label));
  const waits = sum(view.locks, l => sum(l.waits, w => w[2])), all = view.whole && view.lock === null;
  return html("div", { class: "figures" },
    figure("total", view.nanos, duration(view.nanos), "of waiting"),
    figure("waits", all ? model.waits : waits, count(all ? model.waits : waits), view.whole ? "waits" : "waits ended"),
    figure("length", undefined, duration(view.whole ? model.duration_ns : timeOf(view.to) - timeOf(view.from)), view.whole ? "recorded" : "chosen"),
    all && figure("wall", model.wall, percent(model.wall, model.duration_ns), "of the time somebody waited"),
    all && model.open_waits > 0 && figure("open", model.open_waits, count(model.open_waits), "still waiting at the end"));
}

function header(view) {
  const chip = (id, text, changes) => html("span", { class: "chip" }, text, button({ class: "plain", id, "aria-label": `Clear ${text}` }, () => change(changes), "×"));
  return bar(
    html("h1", { class: "grow" }, "Lock contention ", html("span", {}, subject)),
    view.lock !== null && chip("clear-lock", view.lock, { lock: null }),
    !view.whole && chip("clear-range", `${duration(timeOf(view.from))} to ${duration(timeOf(view.to))}`, { from: null, to: null }),
    choice("Theme", "theme", state.get("theme") ?? "", [["", "System theme"], ["light", "Light"], ["dark", "Dark"]], theme => change({ theme: theme || null }, true)));
}

function body(view, width) {
  if (model.rows.length === 0) {
    return empty(model.filtered ? "No waiting matches the filter that this report was written with."
      : `Nobody waited for a lock in the ${duration(model.duration_ns)} that was recorded. To see hold times too, record in mode all and run "lcttrace holds".`);
  }
  const tab = tabs.has(state.get("tab")) ? state.get("tab") : "overview";
  return [
    card(figures(view), chart(view, width)),
    html("nav", {}, [...tabs].map(([name, [title]]) => button({ id: `tab-${name}`, "aria-current": name === tab }, () => change({ tab: name }), title))),
    html("main", {}, view.nanos > 0 ? tabs.get(tab)[1](view, width) : empty("Nobody waited in this selection. Press Escape to clear it.")),
    html("footer", { class: "faint" },
      model.omitted.map(text => html("p", { class: "omitted" }, text)),
      !view.whole && html("p", {}, "A wait that crosses an edge of the range is counted in proportion."),
      html("p", {}, "Keys: 1 to 6 choose a view, / searches, Escape clears the selection. In a chart, + and − zoom and the arrows move.")),
  ];
}

function draw() {
  const view = select(), { id, selectionStart, selectionEnd } = document.activeElement ?? {};
  document.documentElement.dataset.theme = state.get("theme") ?? "";
  tip.hidden = true;
  page.replaceChildren(html("div", {}, header(view), model.caveats.map(text => html("p", { class: "note" }, text)), body(view, Math.max(300, page.clientWidth - 74))));
  const focused = id && document.getElementById(id);
  if (focused) focused.focus({ preventScroll: true });
  if (focused && selectionStart !== undefined) focused.setSelectionRange(selectionStart, selectionEnd);
}

addEventListener("keydown", e => {
  if (e.ctrlKey || e.metaKey || e.altKey || e.target.matches("input, select")) return;
  const tab = [...tabs.keys()][e.key - 1];
  if (tab) change({ tab });
  if (e.key === "Escape") change(everything);
  if (e.key === "/") {
    e.preventDefault();
    change({ tab: "flames" });
    document.getElementById("search")?.focus();
  }
});
addEventListener("popstate", () => { readState(); draw(); });
addEventListener("resize", draw);
document.title = `Lock contention: ${subject}`;
readState();
draw();

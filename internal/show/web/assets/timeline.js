// One instance of a lock over time, with a lane for each goroutine.

const maxLanes = 48;
const laneHeight = 18;
const laneLeft = 110;

function overlaps(episode, from, to) {
  return episode.start <= to && episode.end >= from;
}

// episodeOf returns the episode that has a wait, if the page has one.
function episodeOf(wait) {
  const hasIt = (episode) => episode.instance === wait.instance && episode.spans.some((span) => isSpanOf(span, wait));
  return model.episodes.find((episode) => overlaps(episode, wait.start, wait.end) && hasIt(episode));
}

function timeline(view, fullWidth) {
  const episodes = model.episodes.filter((e) => view.isChosen(e.lock) && overlaps(e, view.from, view.to));
  const moments = model.moments.filter((moment) => overlaps(moment, view.from, view.to));
  const instance = state.get("instance");
  const candidates = view.waits.filter((wait) => instance === null || wait.instance === instance);
  const asked = candidates.find((wait) => idOf(wait) === state.get("wait"));
  const wait = asked ?? worstOf(candidates, 4 * shownWaits).find(episodeOf);
  const episode = wait && episodeOf(wait);
  const isLockFirst =
    episode &&
    (instance !== null || view.lock !== null || "lock" in model.verdict || model.verdict.kind === "all-clear");
  const moment = moments.find(({ id }) => id === state.get("moment")) ?? (!isLockFirst && usualMoment(moments));
  if (!moment && !episode) {
    const way = base.served ? "Choose its lock and a narrower range." : askElsewhere(view);
    return empty(`This page has no timeline for that. ${way}`);
  }
  const menus = timelineMenus(episodes, moments, moment ? { moment: moment.id } : { instance: wait.instance });
  if (moment) {
    return momentView(view, moment, menus, fullWidth);
  }
  const margin = (wait.end - wait.start) / 2 + 1;
  const first = asked || view.isWholeTrace ? [wait.start - margin, wait.end + margin] : [-Infinity, Infinity];
  const plot = newPlot(view, episode, first, { instance: wait.instance }, laneLeft, fullWidth);
  const follow = momentLink(wait.goroutine, wait.start, wait.end);
  const controls = bar(menus, zoomButtons(plot), [
    follow && button({ id: "follow" }, follow, "Follow the waiter"),
    faint("Drag to zoom. Choose a bar to keep it on show."),
  ]);
  return [controls, card(lanes(episode, wait, plot))];
}

// timelineMenus choose an instance of a lock, or a moment of the goroutines.
function timelineMenus(episodes, moments, chosen) {
  function menu(name, label, options) {
    const none = name in chosen ? [] : [["", `${label}…`]];
    const pick = (value) => change({ ...noTimeline, [name]: value });
    return options.length > 0 && choice(label, name, chosen[name] ?? "", [...none, ...options], pick);
  }
  const instances = [...new Set(episodes.map((each) => each.instance))].map((name) => [name, name]);
  return [
    menu("instance", "A lock", instances),
    menu(
      "moment",
      "Goroutines",
      moments.map(({ id, title, process }) => [id, process ? `${title}, in ${process}` : title]),
    ),
  ];
}

// newPlot returns the stretch of time that is on show, within that of an episode or a moment, and its scale. It begins
// as first. kept is the state that a zoom must keep.
function newPlot(view, { start, end }, first, kept, left, fullWidth) {
  const low = Math.max(start, view.from);
  const high = Math.max(Math.min(end, view.to), low + 1);
  const from = numberIn("t0", low, high - 1, Math.min(high - 1, Math.max(low, first[0])));
  const to = numberIn("t1", from + 1, high, Math.max(from + 1, Math.min(high, first[1])));
  const width = fullWidth - left;
  const xOf = (t) => left + ((Math.min(to, Math.max(from, t)) - from) / (to - from)) * width;
  function stretch(start, nanos, y, inset) {
    const wide = Math.max(1, xOf(start + nanos) - xOf(start));
    return { x: Math.min(xOf(start), fullWidth - 1), y: y + inset, width: wide, height: laneHeight - 2 * inset };
  }
  const shows = (start, nanos) => start <= to && start + nanos >= from;
  const zoom = (t0, t1) => change({ ...kept, t0: Math.round(t0), t1: Math.round(t1) });
  return { view, kept, low, high, from, to, left, width, xOf, stretch, shows, zoom };
}

function zoomButtons({ low, high, from, to, zoom, kept }) {
  return [
    button({ id: "zoom-out", disabled: from <= low && to >= high }, () => zoom(low, high), "Zoom out"),
    button({ id: "use-range" }, () => chooseRange(from, to, kept), "Make this the range"),
  ];
}

// drawLanes returns a plot that can be zoomed, with so many lanes.
function drawLanes(plot, label, lanes, ...children) {
  const { from, to, left, width, zoom } = plot;
  const bottom = lanes * laneHeight;
  const attributes = {
    id: "lanes",
    height: bottom + axisHeight,
    tabindex: 0,
    role: "group",
    "aria-label": label,
    onkeydown: (event) => steer(event, { ...plot, step: 1 }, zoom),
  };
  const picture = rove(svg("svg", attributes, axis(from, to, left, width, 0, bottom), children), ".span");
  return brushable(picture, left, width, (a, b) => zoom(from + a * (to - from), from + b * (to - from)));
}

function laneLabel(text, plot, y) {
  return svg("text", { x: plot.left - 8, y: y + 13, "text-anchor": "end" }, text);
}

// isSpanOf reports whether a span of the timeline is that of a wait.
function isSpanOf(span, wait) {
  return !span.hold && span.g === wait.goroutine && span.t <= wait.start && wait.end <= span.t + span.d;
}

// chooseLanes returns the goroutines to show: the one that has held the chosen wait up most, the waiter, its other
// holders, and then those with most to show.
function chooseLanes(spans, wait, { from, to }) {
  const within = (span, from, to) => Math.max(0, Math.min(to, span.t + span.d) - Math.max(from, span.t));
  const held = ({ rows }) => sum(rows, (span) => (span.hold ? within(span, wait.start - 1, wait.end) : 0));
  const visible = spans.map((span) => ({ ...span, nanos: within(span, from, to) }));
  const all = group(visible, (span) => span.g).sort((a, b) => held(b) - held(a));
  const waiter = all.filter(({ key }) => key === wait.goroutine);
  const others = all.filter(({ key }) => key !== wait.goroutine);
  return others.toSpliced(others.length > 0 && held(others[0]) > 0 ? 1 : 0, 0, ...waiter);
}

function lanes(episode, wait, plot) {
  const spans = episode.spans.filter((span) => plot.shows(span.t, span.d));
  const shown = chooseLanes(spans, wait, plot);
  const hidden = shown.splice(maxLanes);
  function drawLane({ key, rows }, i) {
    const y = i * laneHeight;
    const draw = (span) => drawSpan(span, episode.instance, isSpanOf(span, wait), plot, y);
    const inOrder = rows.toSorted((a, b) => a.t - b.t);
    return svg("g", { "data-key": key }, laneLabel(`goroutine ${key}`, plot, y), inOrder.map(draw));
  }
  const key = (kind, text) => html("span", {}, html("span", { class: `swatch ${kind}` }), text);
  const holds = shown.flatMap(({ rows }) => rows.filter((span) => span.hold));
  const kinds = new Set(holds.flatMap(partsOf).map(({ kind }) => kind));
  return [
    drawLanes(plot, `Waits and holds of ${episode.instance}`, shown.length, shown.map(drawLane)),
    html("div", { class: "bar legend" }, [
      [key("wait", "waiting"), key("handoff", "hand-off"), key("hold", "holding"), [...kinds].map(causeLabel)],
      hidden.length > 0 && faint(`Left out: ${plural(hidden.length, "more goroutine")}.`),
      episode.omitted > 0 && faint(`Left out: ${count(episode.omitted)} of the shortest waits and holds.`),
    ]),
  ];
}

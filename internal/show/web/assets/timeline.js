// One instance of a lock over time, with a lane for each goroutine.

const maxLanes = 48;
const laneHeight = 16;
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
  const episodes = model.episodes.filter((e) => (view.lock ?? e.lock) === e.lock && overlaps(e, view.from, view.to));
  const instance = state.get("instance");
  const candidates = view.waits.filter((wait) => instance === null || wait.instance === instance);
  const asked = candidates.find((wait) => idOf(wait) === state.get("wait"));
  const wait = asked ?? worstOf(candidates, 4 * shownWaits).find(episodeOf);
  if (!wait || !episodeOf(wait)) {
    const way = base.served ? "Choose its lock and a narrower range." : askElsewhere(view);
    return empty(`This page has no timeline for that. ${way}`);
  }
  const episode = episodeOf(wait);
  const low = Math.max(episode.start, view.from);
  const high = Math.max(Math.min(episode.end, view.to), low + 1);
  const margin = (wait.end - wait.start) / 2 + 1;
  const isAround = asked || view.isWholeTrace;
  const from = numberIn("t0", low, high - 1, isAround ? Math.max(low, wait.start - margin) : low);
  const to = numberIn("t1", from + 1, high, isAround ? Math.min(high, wait.end + margin) : high);
  const zoom = (t0, t1) => change({ instance: wait.instance, t0: Math.round(t0), t1: Math.round(t1) });
  const instances = [...new Set(episodes.map((each) => each.instance))].map((name) => [name, name]);
  const controls = bar(
    choice("Instance", "instance", wait.instance, instances, (name) => change({ ...noTimeline, instance: name })),
    button({ id: "zoom-out", disabled: from <= low && to >= high }, () => zoom(low, high), "Zoom out"),
    button({ id: "use-range" }, () => chooseRange(from, to, { instance: wait.instance }), "Make this the range"),
    faint("Drag to zoom. Choose a bar to keep it on show."),
  );
  return [controls, card(lanes(episode, wait, { from, to, low, high, zoom }, fullWidth))];
}

// isSpanOf reports whether a span of the timeline is that of a wait.
function isSpanOf(span, wait) {
  return !span.hold && span.g === wait.goroutine && span.t <= wait.start && wait.end <= span.t + span.d;
}

// chooseLanes returns the goroutines to show: the chosen wait's, those that held it up, and
// then those with most to show.
function chooseLanes(spans, wait, from, to) {
  function rank({ rows }) {
    if (rows.some((span) => isSpanOf(span, wait))) {
      return 0;
    }
    return rows.some((span) => span.hold && span.t < wait.end && span.t + span.d > wait.start) ? 1 : 2;
  }
  const visible = spans.map((span) => ({ ...span, nanos: Math.min(to, span.t + span.d) - Math.max(from, span.t) }));
  return group(visible, (span) => span.g).sort((a, b) => rank(a) - rank(b));
}

function lanes(episode, wait, range, fullWidth) {
  const { from, to } = range;
  const width = fullWidth - laneLeft;
  const xOf = (t) => laneLeft + ((Math.min(to, Math.max(from, t)) - from) / (to - from)) * width;
  const spans = episode.spans.filter((span) => span.t <= to && span.t + span.d >= from);
  const shown = chooseLanes(spans, wait, from, to);
  const hidden = shown.splice(maxLanes);
  function drawLane({ key, rows }, i) {
    const y = i * laneHeight;
    const label = svg("text", { x: laneLeft - 8, y: y + 11, "text-anchor": "end" }, `goroutine ${key}`);
    return svg(
      "g",
      { "data-key": key },
      label,
      rows.toSorted((a, b) => a.t - b.t).map((span) => drawSpan(span, episode.instance, isSpanOf(span, wait), xOf, y)),
    );
  }
  const bottom = shown.length * laneHeight;
  const attributes = {
    id: "lanes",
    height: bottom + axisHeight,
    tabindex: 0,
    role: "group",
    "aria-label": `Waits and holds of ${episode.instance}`,
    onkeydown: (event) => steer(event, { ...range, step: 1 }, range.zoom),
  };
  const plot = rove(svg("svg", attributes, axis(from, to, laneLeft, width, 0, bottom), shown.map(drawLane)), ".span");
  const key = (kind, text) => html("span", {}, html("span", { class: `swatch ${kind}` }), text);
  const kinds = new Set(
    shown.flatMap(({ rows }) =>
      rows
        .filter((span) => span.hold)
        .flatMap(partsOf)
        .map(({ kind }) => kind),
    ),
  );
  return [
    brushable(plot, laneLeft, width, (a, b) => range.zoom(from + a * (to - from), from + b * (to - from))),
    html("div", { class: "bar legend" }, [
      [key("wait", "waiting"), key("handoff", "hand-off"), key("hold", "holding"), [...kinds].map(causeLabel)],
      hidden.length > 0 && faint(`${hidden.length} more goroutines are left out.`),
      episode.omitted > 0 && faint(`The ${count(episode.omitted)} shortest waits and holds are left out.`),
    ]),
  ];
}

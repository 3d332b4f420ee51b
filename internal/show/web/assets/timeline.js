// One instance of a lock over time, with a lane for each goroutine.

const maxLanes = 48;
const laneHeight = 16;
const laneLeft = 110;

function timeline(view, fullWidth) {
  const overlaps = (episode, from, to) => episode.start <= to && episode.end >= from;
  const episodes = model.episodes.filter((e) => (view.lock ?? e.lock) === e.lock && overlaps(e, view.from, view.to));
  const episodeOf = (wait) => episodes.find((e) => e.instance === wait.instance && overlaps(e, wait.start, wait.end));
  const instance = state.get("instance");
  const candidates = view.waits.filter((wait) => instance === null || wait.instance === instance);
  const asked = candidates.find((wait) => idOf(wait) === state.get("wait"));
  const wait = asked ?? worstOf(candidates.filter(episodeOf), 1)[0];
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
    button({ id: "zoom-out" }, () => zoom(low, high), "Zoom out"),
    button({ id: "use-range" }, () => chooseRange(from, to), "Make this the range"),
    faint("Drag to zoom. Click a bar to keep its stacks on show."),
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
  const causes = episode.causes.filter(([t, d]) => t <= to && t + d >= from);
  function drawLane({ key, rows }, i) {
    const y = i * laneHeight;
    const label = svg("text", { x: laneLeft - 8, y: y + 11, "text-anchor": "end" }, `goroutine ${key}`);
    return svg(
      "g",
      { "data-key": key },
      label,
      rows.map((span) => drawSpan(span, isSpanOf(span, wait), causes, xOf, y)),
    );
  }
  const bottom = shown.length * laneHeight;
  const attributes = {
    id: "lanes",
    height: bottom + axisHeight,
    tabindex: 0,
    role: "group",
    "aria-label": `Waits and holds of ${episode.instance}`,
    onkeydown: (event) => steer(event, from, to, range.low, range.high, range.zoom),
  };
  const plot = svg("svg", attributes, axis(from, to, laneLeft, width, 0, bottom), shown.map(drawLane));
  const key = (kind, text) => html("span", {}, html("span", { class: `swatch ${kind}` }), text);
  const kinds = new Set(causes.map(([, , kind]) => model.texts[kind]));
  return [
    brushable(plot, laneLeft, width, (a, b) => range.zoom(from + a * (to - from), from + b * (to - from))),
    html("div", { class: "bar legend" }, [
      [key("wait", "waiting"), key("handoff", "hand-off"), key("hold", "holding"), [...kinds].map(causeLabel)],
      hidden.length > 0 && faint(`${hidden.length} more goroutines are left out.`),
      episode.omitted > 0 && faint(`The ${count(episode.omitted)} shortest waits and holds are left out.`),
    ]),
  ];
}

function drawSpan(span, isChosen, causes, xOf, y) {
  const end = span.t + span.d;
  const stretch = (a, b) => ({ x: xOf(a), y: y + 2, width: Math.max(1, xOf(b) - xOf(a)), height: laneHeight - 4 });
  const stacks = stacksOf(span);
  const kind = span.hold ? "hold" : "wait";
  const tip = () => [describeSpan(span), stacks.map(stackLines)];
  const whole = svg("rect", {
    ...stretch(span.t, end),
    class: isChosen ? `${kind} chosen` : kind,
    tip,
    onclick: () => pin(stacks),
  });
  if (!span.hold) {
    return [whole, span.handoff && svg("rect", { ...stretch(end - span.handoff, end), class: "handoff part" })];
  }
  function part([t, d, cause]) {
    const style = { fill: causeKinds.get(model.texts[cause]).color };
    return svg("rect", { ...stretch(Math.max(t, span.t), Math.min(t + d, end)), class: "part", style });
  }
  return [whole, causes.filter(([t, d]) => t < end && t + d > span.t).map(part)];
}

function stacksOf(span) {
  const [first, second] = span.s.map(framesOf);
  if (span.hold) {
    return [
      { title: "Released at", frames: first },
      { title: "Acquired at", frames: second },
    ];
  }
  const behind = `Mostly behind (${duration(span.behind ?? 0)})`;
  return [
    { title: "Waiter", frames: first },
    { title: behind, frames: second },
  ];
}

function describeSpan(span) {
  const verb = span.hold ? "held it" : "waited";
  const mode = span.read ? " to read" : "";
  const handoff = span.handoff ? ` The last ${duration(span.handoff)} were hand-off.` : "";
  return `Goroutine ${span.g} ${verb}${mode} for ${duration(span.d)}, from ${duration(span.t)}.${handoff}`;
}

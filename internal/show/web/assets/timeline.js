// One lock over time, with a lane for each goroutine.

const maxLanes = 48;

function timeline(view, full) {
  const waits = [...model.worst.entries()].filter(([, w]) => (view.lock === null || w.lock === view.lock) &&
    w.start_ns < timeOf(view.to) && w.start_ns + w.wait_ns >= timeOf(view.from));
  if (waits.length === 0) return empty("Timelines are kept around the worst waits of the worst locks, and none of those is in this selection.");
  const [index, worst] = waits.find(([i]) => String(i) === state.get("wait")) ?? waits[0];
  const episode = model.episodes[worst.episode], end = Math.max(episode.end, episode.start + 1);
  const from = numberIn("t0", episode.start, end - 1, Math.max(episode.start, Math.floor(worst.start_ns - worst.wait_ns / 2)));
  const to = numberIn("t1", from + 1, end, Math.max(from + 1, Math.min(end, Math.ceil(worst.start_ns + worst.wait_ns * 1.5))));
  const zoom = (t0, t1) => change({ wait: index, t0: Math.round(t0), t1: Math.round(t1) });

  const left = 110, width = full - left, x = t => left + (Math.min(to, Math.max(from, t)) - from) / (to - from) * width;
  const spans = episode.spans.filter(s => s.t <= to && s.t + s.d >= from).map(s => ({ ...s, nanos: x(s.t + s.d) - x(s.t) }));
  const lanes = group(spans, s => s.g), rest = lanes.splice(maxLanes);
  const first = lane => lane.rows.reduce((t, s) => Math.min(t, s.t), Infinity);
  lanes.sort((a, b) => first(a) - first(b));
  // Holds are tall, waits are lower and hand-off is thin, so that colour is not the only sign.
  const box = (kind, y, start, stop, height, more) =>
    svg("rect", { class: kind, x: x(start), y: y + (16 - height) / 2, width: Math.max(1.5, x(stop) - x(start)), height, ...more });
  const drawn = lanes.map((lane, i) => [
    svg("text", { x: left - 8, y: 18 * i + 12, "text-anchor": "end" }, `goroutine ${lane.key}`),
    lane.rows.map(s => {
      const stop = s.t + s.d, freed = stop - (s.handoff ?? 0), chosen = !s.hold && s.g === worst.goroutine && s.t === worst.start_ns;
      return svg("g", { "data-kind": s.hold ? "hold" : "wait", tabindex: s.nanos > 20 ? 0 : undefined, tip: () => describe(s) },
        s.hold ? box("hold", 18 * i, s.t, stop, 14) : box(chosen ? "wait chosen" : "wait", 18 * i, s.t, freed, 8),
        freed < stop && box("handoff", 18 * i, freed, stop, 4));
    }),
  ]);
  const plot = svg("svg", {
    id: "lanes", height: 18 * lanes.length + 22, tabindex: 0, role: "group", onkeydown: e => steer(e, from, to, episode.start, end, zoom),
    "aria-label": `Timeline of ${episode.instance}. Plus and minus zoom, and the arrows move.`,
  }, axis(from, to, left, width, 0, 18 * lanes.length), drawn);
  const key = (kind, text) => html("span", {}, html("span", { class: `swatch ${kind}` }), text);
  return card(
    bar(choice("Wait to show", "episode", String(index), waits.map(([i, w]) => [String(i), `${w.instance}: ${duration(w.wait_ns)} at ${duration(w.start_ns)}`]),
      wait => change({ wait, t0: null, t1: null })),
      button({ id: "zoom-out", disabled: from === episode.start && to === end }, () => zoom(episode.start, end), "Zoom out"),
      html("span", { class: "grow" }), key("hold", "holding"), key("wait", "waiting"), key("handoff", "hand-off")),
    brushable(plot, left, width, (a, b) => zoom(from + a * (to - from), from + b * (to - from))),
    html("p", { class: "faint" }, "Drag to zoom. ",
      model.mode_all_ns === 0 && "A hold shows only while somebody waits for it. ",
      model.thinned && "A thinned lock shows only its sampled holds and waits. ",
      rest.length > 0 && `The ${count(rest.length)} least busy goroutines are left out. `,
      episode.omitted > 0 && `The ${count(episode.omitted)} shortest waits and holds are left out.`));
}

function describe(span) {
  const titles = span.hold ? ["Released at", "Acquired at"] : ["Waiter", "Main holder"];
  return [
    `Goroutine ${span.g} ${span.hold ? "held it" : "waited"} for ${duration(span.d)}, to ${span.read ? "read" : "write"}`,
    span.handoff > 0 && `. The last ${duration(span.handoff)} were hand-off.`,
    titles.map((title, i) => stackLines(title, span.s[i])),
  ];
}

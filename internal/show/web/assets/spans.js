// One wait or hold on the timeline: its bar, and what is told of it.

function partsOf(span) {
  const part = ([start, nanos, kind, frame]) => ({ start, nanos, kind: model.texts[kind], frame });
  return (span.parts ?? []).map(part);
}

// laneBar is a stretch of a lane that can be pointed at, and pinned. What it tells is lines of text, and stacks.
function laneBar(attributes, title, { lines, stacks }, then) {
  function keep() {
    then?.();
    pin(title, lines(), stacks());
  }
  return svg("rect", {
    ...attributes,
    tabindex: -1,
    role: "button",
    "aria-label": lines()[0],
    tip: () => [lines().map((line) => html("div", {}, line)), stacks().map(stackLines)],
    onclick: keep,
    onkeydown: (event) => {
      if (event.key === "Enter") {
        event.preventDefault();
        keep();
      }
    },
  });
}

// caption writes on a stretch, if that is wide enough.
function caption({ x, y, width, height }, text) {
  const fits = width >= 8 + letterWidth * Math.min(text.length, 12);
  const shown = cutStart(text, Math.floor((width - 8) / letterWidth));
  return fits && svg("text", { class: "caption", x: x + 12, y: y + height / 2 + 3.5 }, shown);
}

// cutMarks point the way in which a stretch goes on, beyond the picture.
function cutMarks({ x, y, width, height }, before, after) {
  const mark = (text, x) => svg("text", { class: "caption cut", x, y: y + height / 2 + 3.5 }, text);
  return [before && mark("«", x + 1), after && mark("»", x + width - 7)];
}

function drawSpan(span, instance, isChosen, plot, y) {
  const told = { lines: () => describeSpan(span, instance, plot.view), stacks: () => stacksOf(span) };
  const shape = plot.stretch(span.t, span.d, y, 2);
  const classes = `span ${span.hold ? "hold" : "wait"}${isChosen ? " chosen" : ""}`;
  function drawPart({ start, nanos, kind, frame }) {
    const style = { fill: causeKinds.get(kind)?.color ?? "var(--rest)" };
    const inner = plot.stretch(start, nanos, y, span.hold ? 5 : 2); // so that a hold keeps its own colour around it
    return (
      plot.shows(start, nanos) && [
        svg("rect", { ...inner, class: "part", "data-key": kind, style }),
        kind === "lock" && caption(inner, `holds, and waits for ${frameOf(frame)[0]}`),
      ]
    );
  }
  const goesOn = [span.t < plot.from, span.t + span.d > plot.to];
  const isCutOff = [span.uncut && span.t <= model.start, span.uncut && span.t + span.d >= model.end];
  return [
    laneBar({ ...shape, class: classes }, span.hold ? "Hold" : "Wait", told),
    partsOf(span).map(drawPart),
    cutMarks(shape, goesOn[0] || isCutOff[0], goesOn[1] || isCutOff[1]),
  ];
}

function stacksOf(span) {
  const [first, second] = span.s.map(framesOf);
  const titles = span.hold
    ? ["Released at", "Acquired at"]
    : ["Waiter", `Mostly behind (${duration(span.behind ?? 0)})`];
  return [
    { title: titles[0], frames: first },
    { title: titles[1], frames: second },
  ];
}

// describeSpan returns lines of text.
function describeSpan(span, instance, view) {
  const verb = span.hold ? "held" : "waited for";
  const mode = span.read ? " to read" : "";
  const inside = Math.min(view.to, span.t + span.d) - Math.max(view.from, span.t);
  const from = span.uncut && span.t <= model.start ? "" : `, from ${instant(span.t)}`;
  const lines = [
    `Goroutine ${span.g} ${verb} ${instance}${mode} for ${duration(span.each ?? span.uncut ?? span.d)}${from}.`,
    !span.n && (span.uncut || inside < span.d) && `The range cuts it, and has ${duration(inside)} of it.`,
    span.n && `It stands for about ${plural(span.n, "such wait")} in the time of this bar.`,
    span.open && `It still ${span.hold ? "had it" : "waited"} as the trace ended.`,
    span.inferred && "That is inferred from where the goroutine was, and it may have begun earlier.",
    span.handoff && `Of that, ${duration(span.handoff)} were hand-off.`,
  ].filter(Boolean);
  if (!span.hold) {
    return lines;
  }
  function doing({ kind, frame }) {
    const place = frame < 0 ? "" : frameOf(frame).join(" ").trim();
    if (kind === "lock") {
      return `waiting for ${place}`;
    }
    return causeKinds.get(kind).text + (place && !isPseudo(place) ? `, at ${short(place)}` : "");
  }
  return [...lines, ...group(partsOf(span), doing).map(({ key, nanos }) => `${duration(nanos)} ${key}`)];
}

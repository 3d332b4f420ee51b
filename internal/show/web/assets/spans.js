// One wait or hold on the timeline: its bar, and what is told of it.

function partsOf(span) {
  const part = ([start, nanos, kind, frame]) => ({ start, nanos, kind: model.texts[kind], frame });
  return (span.parts ?? []).map(part);
}

function drawSpan(span, instance, isChosen, xOf, y) {
  const stretch = (start, nanos) => {
    const width = Math.max(1, xOf(start + nanos) - xOf(start));
    return { x: xOf(start), y: y + 2, width, height: laneHeight - 4 };
  };
  const keep = () => pin(span.hold ? "Hold" : "Wait", describeSpan(span, instance), stacksOf(span));
  const whole = svg("rect", {
    ...stretch(span.t, span.d),
    class: `span ${span.hold ? "hold" : "wait"}${isChosen ? " chosen" : ""}`,
    tabindex: -1,
    role: "button",
    "aria-label": describeSpan(span, instance)[0],
    tip: () => [describeSpan(span, instance).map((line) => html("div", {}, line)), stacksOf(span).map(stackLines)],
    onclick: keep,
    onkeydown: (event) => {
      if (event.key === "Enter") {
        event.preventDefault();
        keep();
      }
    },
  });
  function drawPart({ start, nanos, kind }) {
    const style = { fill: causeKinds.get(kind)?.color ?? "var(--rest)" };
    const isVisible = xOf(start + nanos) > xOf(start);
    return isVisible && svg("rect", { ...stretch(start, nanos), class: "part", "data-key": kind, style });
  }
  return [whole, partsOf(span).map(drawPart)];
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
function describeSpan(span, instance) {
  const verb = span.hold ? "held" : "waited for";
  const mode = span.read ? " to read" : "";
  const clock = base.began ? ` (${clockTime(span.t, true)})` : "";
  const first = `Goroutine ${span.g} ${verb} ${instance}${mode} for ${duration(span.d)}, from ${duration(span.t)}${clock}.`;
  if (!span.hold) {
    return span.handoff ? [first, `Of that, ${duration(span.handoff)} were hand-off.`] : [first];
  }
  function doing({ kind, frame }) {
    const place = frame < 0 ? "" : frameOf(frame).join(" ").trim();
    if (kind === "lock") {
      return `waiting for ${place}`;
    }
    return causeKinds.get(kind).text + (place && !isPseudo(place) ? `, at ${short(place)}` : "");
  }
  return [first, ...group(partsOf(span), doing).map(({ key, nanos }) => `${duration(nanos)} ${key}`)];
}

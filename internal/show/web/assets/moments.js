// What the goroutines were doing in a moment, from the wait graph: the one that is followed, and then its wakers.

// usualMoment returns the one to show if none is asked for.
function usualMoment(moments) {
  const wanted = model.verdict.kind === "stage" ? "middle" : "end";
  return moments.find(({ id }) => id === wanted) ?? moments[0];
}

// momentLink returns what shows a goroutine over a stretch of time, if the page has that or a server can make it.
function momentLink(goroutine, start, end, process) {
  const id = idOf({ goroutine, end });
  const show = (others) => () => change({ ...noTimeline, tab: "timeline", at: "top", ...others });
  if (model.moments.some((moment) => moment.id === id)) {
    return show({ moment: id });
  }
  const margin = Math.ceil((end - start) / 8) + 1;
  const range = { from: Math.max(base.start, start - margin), to: end + margin };
  return base.served && model.moments.length > 0 && show({ ...range, moment: "lead", goroutine, process });
}

function describeState(lane, doing) {
  const kind = model.texts[doing.k];
  const lock = "lock" in doing && model.texts[doing.lock];
  const what = lock ? `waiting for ${lock}` : (causeKinds.get(kind)?.text ?? "where the trace cannot follow it");
  const length = doing.open ? `since ${instant(doing.t)}` : `for ${duration(doing.d)}, from ${instant(doing.t)}`;
  return [
    `Goroutine ${lane.g} was ${what} ${length}.`,
    doing.open && "It still was as the trace ended.",
    doing.next && `Goroutine ${doing.next} ${kind === "lock" ? "had that" : "ended that"}.`,
    doing.others && `It stands for ${plural(doing.others, "more goroutine")} at that place.`,
  ].filter(Boolean);
}

function drawState(moment, lane, doing, plot, y) {
  const kind = model.texts[doing.k];
  const shape = plot.stretch(doing.t, doing.d, y, 2);
  const style = { fill: causeKinds.get(kind)?.color ?? "var(--idle)" };
  const frames = framesOf(doing.s);
  const told = { lines: () => describeState(lane, doing), stacks: () => [{ title: "At", frames }] };
  const mark = () => replaceState({ moment: moment.id, next: doing.next ?? null });
  const text = "lock" in doing ? model.texts[doing.lock] : short(model.texts[doing.at]);
  return [
    laneBar({ ...shape, id: `state-${lane.g}-${doing.t}`, class: "span state", style }, "State", told, mark),
    text && caption(shape, text),
    cutMarks(shape, doing.t < plot.from, doing.t + doing.d > plot.to),
  ];
}

// wakeArrows lead from the wakers to the ends of the sleeps on the way, where those are wide enough to tell apart.
function wakeArrows({ lanes, lead }, plot) {
  const rowOf = (g) => lanes.findIndex((lane) => lane.g === g);
  function arrow({ t, d, next }, row) {
    const x = plot.xOf(t + d);
    const from = rowOf(next);
    const side = Math.sign(from - row) * 4;
    const ends = { x1: x, x2: x, y1: (from + 0.5) * laneHeight, y2: (row + 0.5) * laneHeight + side };
    return from >= 0 && t + d <= plot.to && x - plot.xOf(t) >= 24 && svg("line", { class: "wake", ...ends });
  }
  return lanes.map((lane, row) => (lane.on_way || !lead) && lane.states.map((doing) => arrow(doing, row)));
}

// followBox asks the server for any goroutine.
function followBox() {
  const onchange = (event) => change({ ...noTimeline, moment: "lead", goroutine: event.target.value || null });
  const label = "Follow goroutine";
  const value = state.get("goroutine") ?? "";
  return html("input", {
    id: "goroutine",
    type: "number",
    min: 1,
    placeholder: label,
    "aria-label": label,
    value,
    onchange,
  });
}

function momentView(view, moment, menus, fullWidth) {
  const left = Math.min(300, Math.max(laneLeft, fullWidth / 4));
  const kept = { moment: moment.id, goroutine: state.get("goroutine"), process: state.get("process") };
  const plot = newPlot(view, moment, [-Infinity, Infinity], kept, left, fullWidth);
  const { lanes } = moment;
  function drawLane(lane, i) {
    const y = i * laneHeight;
    const number = ` ${lane.g}`;
    const name = cutStart(
      short(model.texts[lane.name]) || "goroutine",
      Math.floor((left - 8) / letterWidth) - number.length,
    );
    const states = lane.states.filter(({ t, d }) => plot.shows(t, d)).sort((a, b) => a.t - b.t);
    const isFollowed = String(lane.g) === (state.get("next") ?? String(moment.lead));
    return svg("g", { "data-key": lane.g, class: isFollowed && "followed" }, [
      svg("rect", { class: "row", y, width: fullWidth, height: laneHeight }),
      laneLabel(name + number, plot, y),
      states.map((doing) => drawState(moment, lane, doing, plot, y)),
    ]);
  }
  const kinds = new Set(lanes.flatMap((lane) => lane.states.map(({ k }) => model.texts[k])));
  const omitted = sum(lanes, (lane) => lane.omitted ?? 0);
  const hint = "Drag to zoom. Choose a bar to mark whoever ended it.";
  const controls = bar(menus, base.served && followBox(), zoomButtons(plot), faint(hint));
  if (lanes.length === 0 || (moment.lead && !lanes.some((lane) => lane.g === moment.lead))) {
    return [controls, empty(`No sample has ${moment.lead ? `goroutine ${moment.lead}` : "a goroutine"} in that time.`)];
  }
  const picture = drawLanes(
    plot,
    moment.title,
    lanes.length,
    arrowHead(),
    lanes.map(drawLane),
    wakeArrows(moment, plot),
  );
  const legend = html("div", { class: "bar legend" }, [
    [...kinds].filter((kind) => causeKinds.has(kind)).map(causeLabel),
    faint("An arrow comes from a waker. A bar begins within one sample of the truth, and what no sample has is blank."),
    moment.omits && faint("Further goroutines are left out."),
    omitted > 0 && faint(`Left out: ${count(omitted)} of the shortest bars.`),
  ]);
  return [controls, card(picture, legend)];
}

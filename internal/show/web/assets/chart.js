// Waiting over time, stacked by lock. Dragging over it chooses the time range.

function chart(view, full) {
  const left = 40, top = 8, height = 120, width = full - left, step = width / model.bins;
  const layers = [...colored, "other locks"].map(name => ({ name, bins: new Array(model.bins).fill(0) }));
  for (const row of model.rows) {
    const lock = keyOf(row, "lock");
    if (view.lock !== null && lock !== view.lock) continue;
    const { bins } = layers.at(colored.indexOf(lock));
    for (const [bin, nanos] of row.cells) bins[bin] += nanos;
  }
  const shown = layers.filter(layer => layer.bins.some(Boolean));
  const totals = layers[0].bins.map((_, bin) => sum(shown, layer => layer.bins[bin]));
  const peak = Math.max(1, ...totals), binTime = timeOf(1) - timeOf(0);
  const level = totals.map(() => top + height);
  const areas = shown.map(layer => svg("path", {
    style: { fill: colorOf(layer.name) },
    d: layer.bins.map((nanos, bin) => {
      const tall = nanos / peak * height;
      return nanos ? `M${left + bin * step} ${level[bin] -= tall}h${step + 0.3}v${tall}h${-step - 0.3}z` : "";
    }).join(""),
  }));
  const hover = totals.map((total, bin) => total > 0 && svg("rect", {
    x: left + bin * step, y: top, width: step, height, fill: "transparent",
    tip: () => [`${duration(total)} of waiting from ${duration(timeOf(bin))}`,
      shown.map(l => l.bins[bin] > 0 && html("div", {}, swatch(colorOf(l.name)), `${percent(l.bins[bin], total)} ${l.name}`))],
  }));
  const choose = (from, to) => change(to - from >= model.bins ? { from: null, to: null } : { from, to });
  const plot = svg("svg", {
    id: "chart", height: top + height + 20, tabindex: 0, role: "group", onkeydown: e => steer(e, view.from, view.to, 0, model.bins, choose),
    "aria-label": "Goroutines waiting over time. Plus and minus narrow and widen the range, and the arrows move it.",
  },
    axis(model.start, model.end, left, width, top, top + height),
    svg("line", { class: "grid", x1: left, x2: full, y1: top + height, y2: top + height }),
    svg("text", { x: left - 6, y: top + 8, "text-anchor": "end" }, Number((peak / binTime).toPrecision(2)).toLocaleString("en", { maximumSignificantDigits: 2 })),
    svg("text", { x: left - 6, y: top + height, "text-anchor": "end" }, "0"),
    areas, hover,
    svg("rect", { class: "veil", x: left, y: 0, width: view.from * step, height: top + height }),
    svg("rect", { class: "veil", x: left + view.to * step, y: 0, width: (model.bins - view.to) * step, height: top + height }));
  return [
    brushable(plot, left, width, (from, to) => choose(Math.floor(from * model.bins), Math.ceil(to * model.bins))),
    html("div", { class: "bar legend" },
      shown.map(l => html("span", {}, swatch(colorOf(l.name)), l.name)),
      html("span", { class: "grow" }), faint("Goroutines waiting, on average. Drag to choose a time range.")),
  ];
}

// steer moves or zooms a range within its bounds, by keyboard.
function steer(e, from, to, low, high, choose) {
  const quarter = Math.max(1, Math.floor((to - from) / 4)), narrow = to - from > 2 * quarter ? quarter : 0;
  const left = Math.min(quarter, from - low), right = Math.min(quarter, high - to);
  const next = {
    ArrowLeft: [from - left, to - left], ArrowRight: [from + right, to + right],
    "+": [from + narrow, to - narrow], "-": [Math.max(low, from - 2 * quarter), Math.min(high, to + 2 * quarter)],
  }[e.key === "=" ? "+" : e.key];
  if (next && !e.ctrlKey && !e.metaKey && !e.altKey) {
    e.preventDefault();
    choose(...next);
  }
}

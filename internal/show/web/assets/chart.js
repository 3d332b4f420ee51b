// Waiting over the whole trace, stacked by lock. Dragging over it chooses the time range.

const chartBox = { left: 44, top: 8, height: 110 };

// layersOf returns the waiting in each bin, for each lock that has a colour and for the rest.
function layersOf(isChosen) {
  const layers = [...colored, "others"].map((name) => ({ name, bins: new Array(base.bins).fill(0) }));
  for (const row of base.rows) {
    const lock = keyOf(row, "lock", base);
    if (isChosen(lock)) {
      const { bins } = layers.at(colored.indexOf(lock));
      for (const [bin, nanos] of row.cells) {
        bins[bin] += nanos;
      }
    }
  }
  return layers.filter((layer) => layer.bins.some(Boolean));
}

// stackedAreas draws each layer on top of those before it.
function stackedAreas(layers, peak, step) {
  const { left, top, height } = chartBox;
  const level = new Array(base.bins).fill(top + height);
  function column(nanos, bin) {
    const tall = (nanos / peak) * height;
    level[bin] -= tall;
    return nanos ? `M${left + bin * step} ${level[bin]}h${step + 0.3}v${tall}h${-step - 0.3}z` : "";
  }
  return layers.map(({ name, bins }) => svg("path", { style: { fill: colorOf(name) }, d: bins.map(column).join("") }));
}

function describeBin(layers, bin) {
  const total = sum(layers, (layer) => layer.bins[bin]);
  const share = ({ name, bins }) => html("div", {}, swatch(colorOf(name)), `${percent(bins[bin], total)} ${name}`);
  const present = layers.filter((layer) => layer.bins[bin] > 0);
  return [`${duration(total)} of waiting from ${duration(timeOf(base, bin))}`, present.map(share)];
}

function chart(view, fullWidth) {
  const { left, top, height } = chartBox;
  const bottom = top + height;
  const width = fullWidth - left;
  const step = width / base.bins;
  const length = base.end - base.start;
  const layers = layersOf(view.isChosen);
  const totals = Array.from({ length: base.bins }, (_, bin) => sum(layers, (layer) => layer.bins[bin]));
  const peak = Math.max(1, ...totals);
  const mostWaiters = (peak / (length / base.bins)).toLocaleString("en", { maximumSignificantDigits: 2 });
  const xOf = (time) => left + ((time - base.start) / length) * width;
  const veil = (x0, x1) => svg("rect", { class: "veil", x: x0, width: Math.max(0, x1 - x0), height: bottom });
  function target(total, bin) {
    const shape = { x: left + bin * step, y: top, width: step, height, fill: "transparent" };
    return total > 0 && svg("rect", { ...shape, tip: () => describeBin(layers, bin) });
  }
  const attributes = {
    id: "chart",
    height: bottom + axisHeight,
    tabindex: 0,
    role: "group",
    "aria-label": "Goroutines waiting over time. Plus and minus narrow and widen the range, and the arrows move it.",
    onkeydown: (event) => steer(event, { ...view, low: base.start, high: base.end, step: grain() }, chooseRange),
  };
  const plot = svg("svg", attributes, [
    axis(base.start, base.end, left, width, top, bottom),
    svg("line", { class: "grid", x1: left, x2: fullWidth, y1: bottom, y2: bottom }),
    svg("text", { x: left - 6, y: top + 8, "text-anchor": "end" }, totals.some(Boolean) && mostWaiters),
    svg("text", { x: left - 6, y: bottom, "text-anchor": "end" }, "0"),
    stackedAreas(layers, peak, step),
    totals.map(target),
    veil(left, xOf(view.from)),
    veil(xOf(view.to), fullWidth),
  ]);
  const legend = html("div", { class: "bar legend" }, [
    layers.map(({ name }) => html("span", {}, swatch(colorOf(name)), name)),
    html("span", { class: "grow" }),
    faint("Goroutines waiting, on average. Drag to choose a time range."),
  ]);
  const pick = (from, to) => chooseRange(base.start + from * length, base.start + to * length);
  return [brushable(plot, left, width, pick), legend];
}

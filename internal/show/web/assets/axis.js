// The time axis of a plot, and choosing a range on it by pointer or keyboard.

const axisHeight = base.began ? 33 : 20;

// letterWidth is more than a letter of a picture takes, on average.
const letterWidth = 7;

// axis marks round times between from and to, and the clock's time below each.
function axis(from, to, left, width, top, bottom) {
  const rough = ((to - from) * 140) / width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, power * [1, 2, 5, 10].find((n) => n * power >= rough));
  const [size, unit] = unitFor(to);
  const digits = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const marks = [];
  let free = 0;
  for (let t = Math.ceil(from / step) * step; t <= to && marks.length < 60; t += step) {
    const x = left + ((t - from) / (to - from)) * width;
    const texts = [`${(t / size).toFixed(digits)} ${unit}`, clockTime(t, step < 1e9)];
    const half = (letterWidth * Math.max(...texts.map((text) => text.length))) / 2;
    const middle = Math.min(Math.max(x, half), left + width - half);
    marks.push(svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom + 3 }));
    if (middle - half >= free) {
      const label = (text, i) => svg("text", { class: "time", x: middle, y: bottom + 15 + 13 * i }, text);
      marks.push(texts.map(label));
      free = middle + half;
    }
  }
  return marks;
}

// brushable lets a drag over plot, from left for width pixels, pick two fractions of that.
function brushable(plot, left, width, pick) {
  const band = svg("rect", { class: "brush", height: "100%" });
  function fractionAt(event) {
    return Math.min(1, Math.max(0, (event.clientX - plot.getBoundingClientRect().left - left) / width));
  }
  function begin(down) {
    const drag = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { signal: drag.signal, capture: true });
    const range = (event) => [fractionAt(down), fractionAt(event)].sort((a, b) => a - b);
    function cancel() {
      drag.abort();
      band.removeAttribute("width");
    }
    listen("pointermove", (event) => {
      const [from, to] = range(event);
      fill(band, { x: left + from * width, width: (to - from) * width }, []);
    });
    listen("pointerup", (event) => {
      cancel();
      if (Math.abs(event.clientX - down.clientX) > 3) {
        pick(...range(event));
      }
    });
    listen("keydown", (event) => {
      if (event.key === "Escape") {
        event.stopPropagation();
        cancel();
      }
    });
    listen("pointercancel", cancel);
    listen("contextmenu", cancel);
  }
  plot.classList.add("brushable");
  plot.append(band);
  plot.addEventListener("pointerdown", (event) => event.button === 0 && begin(event));
  return plot;
}

// steer moves or zooms a range within its bounds, by keyboard, in whole steps.
function steer(event, { from, to, low, high, step }, choose) {
  const quarter = Math.max(1, Math.round((to - from) / 4 / step)) * step;
  const inward = to - from > 2.5 * step ? quarter : 0;
  const back = Math.min(quarter, from - low);
  const forward = Math.min(quarter, high - to);
  const ranges = {
    ArrowLeft: [from - back, to - back],
    ArrowRight: [from + forward, to + forward],
    "+": [from + inward, to - inward],
    "=": [from + inward, to - inward],
    "-": [Math.max(low, from - 2 * quarter), Math.min(high, to + 2 * quarter)],
  };
  if (ranges[event.key] && event.target === event.currentTarget && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    choose(...ranges[event.key]);
  }
}

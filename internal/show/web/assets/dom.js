// Elements and units. Text reaches the page only as text nodes and attributes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name === "tip") explain(node, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined && (value !== false || name.startsWith("aria-"))) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (attributes, onclick, ...children) => html("button", { ...attributes, onclick }, children);
const card = (...children) => html("section", { class: "card" }, children);
const bar = (...children) => html("div", { class: "bar" }, children);
const faint = (...children) => html("span", { class: "faint" }, children);
const empty = text => card(html("div", { class: "empty" }, text));
const swatch = background => html("span", { class: "swatch", style: { background } });
const numberCell = (text, value) => html("td", { class: "number", "data-value": value }, text);

function choice(label, id, value, options, pick) {
  return html("select", { id, "aria-label": label, onchange: e => pick(e.target.value) },
    options.map(([key, text]) => html("option", { value: key, selected: key === value }, text)));
}

function table(id, head, rows) {
  return html("div", { class: "scroll" }, html("table", { id }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)));
}

const heading = (text, numeric) => html("th", { scope: "col", class: numeric && "number" }, text);

function shareCell(part, whole, background) {
  return html("td", { class: "share" }, html("i", { style: { width: `${64 * part / (whole || 1)}px`, background } }), percent(part, whole));
}

const tip = document.getElementById("tip");

// explain shows what content returns while node has the pointer or the focus.
function explain(node, content) {
  const show = (x, y) => {
    tip.replaceChildren(html("div", {}, content()));
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${Math.max(0, y + 22 + tip.offsetHeight < innerHeight ? y + 18 : y - tip.offsetHeight - 12)}px`;
  };
  node.addEventListener("pointermove", e => show(e.clientX, e.clientY));
  node.addEventListener("focus", () => node.matches(":focus-visible") && show(node.getBoundingClientRect().left, node.getBoundingClientRect().bottom - 12));
  for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => tip.hidden = true);
}

// brushable lets a drag over plot, from left for width pixels, pick two fractions.
function brushable(plot, left, width, pick) {
  const band = svg("rect", { class: "brush", height: "100%" });
  const at = e => Math.min(1, Math.max(0, (e.clientX - plot.getBoundingClientRect().left - left) / width));
  plot.classList.add("brushable");
  plot.append(band);
  plot.addEventListener("pointerdown", down => {
    const anchor = at(down), drag = new AbortController();
    const range = e => [Math.min(anchor, at(e)), Math.max(anchor, at(e))];
    addEventListener("pointermove", e => {
      const [from, to] = range(e);
      fill(band, { x: left + from * width, width: (to - from) * width }, []);
    }, { signal: drag.signal });
    addEventListener("pointerup", e => {
      drag.abort();
      band.removeAttribute("width");
      if (Math.abs(e.clientX - down.clientX) > 3) pick(...range(e));
    }, { signal: drag.signal });
  });
  return plot;
}

// axis marks round times between from and to.
function axis(from, to, left, width, top, bottom) {
  const rough = (to - from) * 110 / width, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, power * [1, 2, 5, 10].find(n => n * power >= rough));
  const [size, unit] = units.find(([size]) => to >= size) ?? units.at(-1);
  const digits = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const marks = [];
  for (let t = Math.ceil(from / step) * step; t <= to && marks.length < 40; t += step) {
    const x = left + (t - from) / (to - from) * width;
    marks.push(svg("line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom + 3 }),
      svg("text", { x, y: bottom + 15, "text-anchor": x > left + width - 30 ? "end" : "middle" }, `${(t / size).toFixed(digits)} ${unit}`));
  }
  return marks;
}

const units = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

function duration(nanos) {
  const [size, unit] = units.find(([size]) => nanos >= size * 0.9995) ?? units.at(-1);
  const value = nanos / size;
  return `${value >= 99.95 || size === 1 ? count(value) : value.toPrecision(3)} ${unit}`;
}

const count = n => Math.round(n).toLocaleString("en");

function percent(part, whole) {
  const share = 100 * part / (whole || 1);
  return share > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
}

// short drops the directories from import paths and file names.
const short = text => text.replace(/(^| )\S*?\/((?:[^\s/]+\/v\d+\.)?[^\s/]+)(?=$| )/g, "$1$2").replaceAll("%2e", ".");
const isPseudo = name => name.startsWith("(");
const siteText = site => short(site.function + (site.file ? ` ${site.file}:${site.line}` : ""));

// Elements. Text reaches the page only as text nodes and attributes.

// fill gives node its attributes and children. "style" takes an object, "tip" a function
// that returns a tooltip, and "on..." a listener. Children that are false are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      Object.assign(node.style, value);
    } else if (name.startsWith("on")) {
      node.addEventListener(name.slice(2), value);
    } else if (name !== "tip" && value !== undefined && (value !== false || name.startsWith("aria-"))) {
      node.setAttribute(name, value);
    }
  }
  if (attributes.tip) {
    addTip(node, attributes.tip);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) {
      node.append(child);
    }
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(attributes, onclick, ...children) {
  return html("button", { ...attributes, onclick }, children);
}

function card(...children) {
  return html("section", { class: "card" }, children);
}

function bar(...children) {
  return html("div", { class: "bar" }, children);
}

function faint(...children) {
  return html("span", { class: "faint" }, children);
}

function note(text) {
  return html("p", { class: "note" }, text);
}

function empty(text) {
  return card(html("div", { class: "empty" }, text));
}

function swatch(background) {
  return html("span", { class: "swatch", style: { background } });
}

// choice is a menu. Each option is a value and its text.
function choice(label, id, value, options, pick) {
  const items = options.map(([key, text]) => html("option", { value: key, selected: key === value }, text));
  return html("select", { id, "aria-label": label, onchange: (event) => pick(event.target.value) }, items);
}

// searchBox keeps its text in the state, under name. A search is one step for Back, however long.
function searchBox(id, name, label) {
  const oninput = (event) => (state.has(name) ? replaceState : change)({ [name]: event.target.value || null });
  const value = state.get(name) ?? "";
  const size = label.length;
  return html("input", { id, type: "search", placeholder: label, "aria-label": label, size, value, oninput });
}

// searcher returns a test of whether a text has what is searched for under name, whatever its spaces.
function searcher(name) {
  const plain = (text) => text.toLowerCase().replace(/\s+/g, " ").trim();
  const wanted = plain(state.get(name) ?? "");
  return Object.assign((text) => plain(text).includes(wanted), { isSet: wanted !== "" });
}

function table(id, head, rows) {
  const parts = [html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)];
  return html("div", { class: "scroll" }, html("table", { id }, parts));
}

function heading(text) {
  return html("th", { scope: "col" }, text);
}

function numberHeading(text) {
  return html("th", { scope: "col", class: "number" }, text);
}

function numberCell(text, value) {
  return html("td", { class: "number", "data-value": value }, text);
}

function codeCell(...children) {
  return html("td", { class: "code" }, children);
}

function shareCell(part, whole, background) {
  const width = `${(64 * part) / (whole || 1)}px`;
  return html("td", { class: "share" }, html("i", { style: { width, background } }), percent(part, whole));
}

// rove makes the items of a container one tab stop, and lets the arrows move among them.
function rove(container, selector) {
  const items = [...container.querySelectorAll(selector)];
  const first = items.find((item) => item.matches(".chosen")) ?? items[0];
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  for (const item of items) {
    item.tabIndex = item === first ? 0 : -1;
  }
  container.addEventListener("keydown", (event) => {
    const next = items[items.indexOf(event.target) + steps[event.key]];
    if (next && items.includes(event.target)) {
      event.preventDefault();
      next.focus();
    }
  });
  return container;
}

// The tooltip, and the panel in which a stack stays to be read and copied.

const tip = document.getElementById("tip");
const tipFrames = 6;

// addTip shows what content returns while node has the pointer or the focus.
function addTip(node, content) {
  node.addEventListener("pointermove", (event) => showTip(content, event.clientX, event.clientY));
  node.addEventListener("pointerleave", hideTip);
  // A listener for focus would make any shape of an SVG a tab stop.
  if (node.matches("button, [tabindex]")) {
    node.addEventListener("focus", () => showTipAt(node, content));
    node.addEventListener("blur", hideTip);
  }
}

function showTipAt(node, content) {
  if (node.matches(":focus-visible")) {
    const box = node.getBoundingClientRect();
    showTip(content, box.left, box.bottom - 12);
  }
}

function showTip(content, x, y) {
  tip.replaceChildren(html("div", {}, content()));
  tip.style.left = "0"; // so that it is measured at its full width
  tip.hidden = false;
  const fitsBelow = y + 22 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, fitsBelow ? y + 18 : y - tip.offsetHeight - 12)}px`;
}

function hideTip() {
  tip.hidden = true;
}

// stackLines is the start of a stack, for a tooltip. A frame is a function and its place.
function stackLines({ title, frames }) {
  const line = ([name, place]) => html("div", { class: "code" }, short(name), " ", faint(short(place)));
  const more = frames.length - tipFrames;
  return (
    frames.length > 0 && [
      html("h2", {}, title),
      frames.slice(0, tipFrames).map(line),
      more > 0 && faint(`and ${more} more`),
    ]
  );
}

// pin keeps stacks on show, whole, below some lines of text. Each has a title and its frames.
function pin(title, lines, stacks) {
  const panel = document.getElementById("pinned");
  const opener = document.activeElement;
  const spell = ({ title, frames }) => [
    `${title}:`,
    ...frames.map(([name, place]) => `${unescaped(name)}\n\t${place}`),
  ];
  const text = [...lines, ...stacks.filter((stack) => stack.frames.length > 0).flatMap(spell)].join("\n");
  const listing = html("pre", { tabindex: 0 }, text);
  const close = () => {
    panel.hidden = true;
    opener?.focus({ preventScroll: true });
  };
  const copy = button({ id: "copy" }, () => copyText(listing, copy), "Copy");
  panel.replaceChildren(
    bar(html("h2", { class: "grow" }, title), copy, button({ id: "unpin" }, close, "Close")),
    listing,
  );
  panel.hidden = false;
  copy.focus({ preventScroll: true });
}

async function copyText(listing, trigger) {
  getSelection().selectAllChildren(listing);
  try {
    await navigator.clipboard.writeText(listing.textContent);
    trigger.textContent = "Copied";
  } catch {
    trigger.textContent = "Selected: copy it with the keyboard";
  }
}

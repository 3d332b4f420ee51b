// Quantities and names, spelled as the command line spells them.

const units = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];

function unitFor(nanos) {
  return units.find(([size]) => nanos >= size * 0.9995) ?? units.at(-1);
}

function duration(nanos) {
  const [size, unit] = unitFor(nanos);
  const value = nanos / size;
  if (value >= 99.95 || size === 1) {
    return `${count(value)} ${unit}`;
  }
  return `${value.toPrecision(3)} ${unit}`;
}

function count(n) {
  return Math.round(n).toLocaleString("en");
}

function plural(n, noun) {
  return `${count(n)} ${noun}${Math.round(n) === 1 ? "" : "s"}`;
}

function percent(part, whole) {
  const share = (100 * part) / (whole || 1);
  return share > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
}

// clockTime spells a time in the trace as the reader's clock showed it, or is "" without a date.
function clockTime(nanos, withMillis) {
  if (!base.began) {
    return "";
  }
  const format = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23", timeZoneName: "short" };
  if (withMillis) {
    format.fractionalSecondDigits = 3;
  }
  return new Date(Date.parse(base.began) + nanos / 1e6).toLocaleTimeString("en", format);
}

// instant spells a time in the trace, and on the clock if that is known.
function instant(nanos) {
  return duration(Math.max(nanos, 0)) + (base.began ? ` (${clockTime(nanos, true)})` : "");
}

// unescaped undoes the linker's escaping of dots.
function unescaped(text) {
  return text.replaceAll("%2e", ".");
}

// short drops the directories from import paths and file names.
function short(text) {
  return unescaped(text.replace(/(^| )\S*?\/((?:[^\s/]+\/v\d+\.)?[^\s/]+)(?=$| )/g, "$1$2"));
}

// spellKey returns a value of an aspect as it is shown. Only functions and files are shortened.
function spellKey(aspect, key) {
  return /^(waiter|holder|root)(-line|-own)?$|^cause-(func|line)$/.test(aspect) ? short(key) : key;
}

// isPseudo reports whether a name, such as "(handoff)", is not that of any code.
function isPseudo(name) {
  return name.startsWith("(");
}

function siteText(site) {
  return short(site.file ? `${site.function} ${site.file}:${site.line}` : site.function);
}

const causeKinds = new Map([
  ["cpu", { text: "computing", color: "var(--c0)" }],
  ["gc", { text: "collecting garbage", color: "var(--c3)" }],
  ["syscall", { text: "in a system call", color: "var(--c5)" }],
  ["cgo", { text: "in C", color: "var(--c7)" }],
  ["network", { text: "on the network", color: "var(--c2)" }],
  ["sleep", { text: "asleep", color: "var(--c4)" }],
  ["channel", { text: "on a channel", color: "var(--c6)" }],
  ["sync", { text: "waiting on sync", color: "var(--c8)" }],
  ["runnable", { text: "without a CPU", color: "var(--faint)" }],
  ["lock", { text: "waiting for a lock", color: "var(--c9)" }],
  ["stopped", { text: "stopped with the process", color: "var(--rest)" }],
]);

function causeLabel(kind) {
  const { text, color } = causeKinds.get(kind);
  return html("span", { class: "cause" }, swatch(color), text);
}

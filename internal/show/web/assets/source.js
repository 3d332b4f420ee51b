// The source of the critical sections, with the waiting that each line caused.

function source(view) {
  const byFunction = Map.groupBy(view.all, (row) => `${keyOf(row, "lock")} ${keyOf(row, "holder")}`);
  function withRows(section) {
    const line = `${section.function} ${placeOf(section)}`;
    const isIn = (row) => section.pool || keyOf(row, "holder-line") === line; // a pool's holders are whole functions
    const rows = (byFunction.get(`${section.lock} ${section.function}`) ?? []).filter(isIn);
    return { ...section, rows, nanos: nanosOf(rows) };
  }
  const sections = model.sections.map(withRows).filter((section) => section.nanos > 0);
  const whole = nanosOf(view.all);
  const rest = whole - nanosOf(sections);
  sections.sort((a, b) => b.nanos - a.nanos);
  const at = state.get("at");
  const hasLine = (section) => section.rows.some((row) => `${section.file}:${lineOf(section, row)}` === at);
  const aimed = at && (sections.find((section) => placeOf(section) === at) ?? sections.find(hasLine) ?? sections[0]);
  return [
    sections.map((section) => sectionCard(section, whole, section === aimed)),
    rest > 0 && html("p", { class: "faint" }, `${percent(rest, whole)} is hand-off, unknown, or in smaller sections.`),
  ];
}

function placeOf({ file, line }) {
  return `${file}:${line}`;
}

// lineOf returns the line of a section that a row's cause is under, or 0 if that is in another function. Where it is
// not known, it returns the line that ends the section.
function lineOf(section, row) {
  const frames = keyOf(row, "via") === "(none)" ? framesOf(row.stacks[stackOf.cause]) : [];
  const frame = frames.find(([name, place]) => name === section.function && place.startsWith(`${section.file}:`));
  const isElsewhere = frames.some(([, place]) => place !== "");
  return frame ? Number(frame[1].slice(section.file.length + 1)) : isElsewhere ? 0 : section.line;
}

// leftOutLines lists the main causes of the rows, each with the source around it if the page has that.
function leftOutLines(rows, whole, isAimed) {
  function cause({ key, rows, nanos }, i) {
    const kind = groupBy(rows, "cause")[0].key;
    const cost = { amount: duration(nanos), kind, part: nanos / whole, isAimed: isAimed && i === 0 };
    const listing = snippetOf(key.slice(key.indexOf(" ") + 1), cost);
    const line = [duration(nanos), " ", causeKinds.has(kind) && causeLabel(kind), " ", short(key)];
    return [html("p", { class: cost.isAimed && !listing ? "code aimed" : "code" }, line), listing];
  }
  return groupBy(rows, "cause-line").slice(0, 3).map(cause);
}

// snippetOf returns the source around a place, with the cost of that, if the page has it.
function snippetOf(place, cost) {
  const snippet = Object.hasOwn(model.snippets, place) && model.snippets[place];
  const line = (text, i) =>
    sourceLine(snippet.first_line + i, text, snippet.first_line + i === snippet.line ? cost : {});
  return snippet && html("pre", { class: "listing" }, snippet.source.map(line));
}

// sourceLine is one of a listing. What it has cost is an amount as text, a kind of cause, and a part of the whole.
function sourceLine(number, text, { amount, kind, part, nanos, isAimed } = {}) {
  const style = {
    background: `color-mix(in srgb, var(--c1) ${amount ? 10 + Math.round(26 * part) : 0}%, transparent)`,
  };
  const classes = [amount && "hot", isAimed && "aimed"].filter(Boolean).join(" ");
  return html("div", { class: classes, style, "data-key": number, "data-value": nanos }, [
    html("span", { class: "amount" }, amount),
    html("span", { class: "kind" }, causeKinds.has(kind) && causeLabel(kind)),
    html("span", { class: "line" }, number),
    text,
  ]);
}

function sectionCard(section, whole, isAimed) {
  const title = `${duration(section.nanos)} of waiting for ${section.lock} `;
  const place = html("p", { class: "code faint" }, unescaped(`${section.function} ${placeOf(section)}`));
  const costs = group(section.rows, (row) => lineOf(section, row));
  const numbers =
    section.source?.map((_, i) => section.first_line + i) ??
    costs
      .map(({ key }) => key)
      .filter(Boolean)
      .sort((a, b) => a - b);
  const shown = costs.filter(({ key }) => numbers.includes(key));
  const isAsked = ({ key }) => key !== section.line && `${section.file}:${key}` === state.get("at");
  const aim = isAimed && (shown.find(isAsked) ?? costs[0]);
  function line(number, i) {
    const cost = shown.find(({ key }) => key === number);
    const kind = cost && groupBy(cost.rows, "cause")[0].key;
    const figures = cost && { amount: duration(cost.nanos), nanos: cost.nanos, part: cost.nanos / section.nanos };
    return sourceLine(number, section.source?.[i], { ...figures, kind, isAimed: cost && cost === aim });
  }
  const leftOut = costs.filter((cost) => !shown.includes(cost)).flatMap(({ rows }) => rows);
  return card(html("h2", {}, title, faint(percent(section.nanos, whole))), place, [
    html("pre", { class: "listing" }, numbers.map(line)),
    !section.source && note("Its source was left out, was not at hand, or has changed since the build: see --source."),
    leftOut.length > 0 && note(`${duration(nanosOf(leftOut))} are in lines that are left out, most of all:`),
    leftOutLines(leftOut, section.nanos, isAimed && !shown.includes(aim)),
    leftOut.length === 0 &&
      section.lines_left_out &&
      note(`It is long, and has ${plural(section.lines_left_out, "more line")}.`),
  ]);
}

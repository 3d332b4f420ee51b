// The source of the critical sections, with the waiting that each line caused.

function source(view) {
  const byFunction = Map.groupBy(view.rows, (row) => `${keyOf(row, "lock")} ${keyOf(row, "holder")}`);
  function withRows(section) {
    const line = `${section.function} ${section.file}:${section.line}`;
    const isIn = (row) => section.pool || keyOf(row, "holder-line") === line; // a pool's holders are whole functions
    const rows = (byFunction.get(`${section.lock} ${section.function}`) ?? []).filter(isIn);
    return { ...section, rows, nanos: nanosOf(rows) };
  }
  const sections = model.sections.map(withRows).filter((section) => section.nanos > 0);
  const rest = view.nanos - nanosOf(sections);
  sections.sort((a, b) => b.nanos - a.nanos);
  return [
    sections.map((section) => sectionCard(view, section)),
    rest > 0 &&
      html("p", { class: "faint" }, `${percent(rest, view.nanos)} is hand-off, unknown, or in smaller sections.`),
  ];
}

// lineOf returns the line of a section that a row's cause is under, or else the one that ends it.
function lineOf(section, row) {
  const frames = keyOf(row, "via") === "(none)" ? framesOf(row.stacks[stackOf.cause]) : [];
  const frame = frames.find(([name, place]) => name === section.function && place.startsWith(`${section.file}:`));
  const line = frame ? Number(frame[1].slice(section.file.length + 1)) : section.line;
  const isShown = !section.source || (section.first_line <= line && line < section.first_line + section.source.length);
  return isShown ? line : section.line;
}

function sectionCard(view, section) {
  const title = html(
    "h2",
    {},
    `${duration(section.nanos)} of waiting for ${section.lock} `,
    faint(percent(section.nanos, view.nanos)),
  );
  const place = html("p", { class: "code faint" }, unescaped(`${section.function} ${section.file}:${section.line}`));
  const heat = new Map(group(section.rows, (row) => lineOf(section, row)).map((line) => [line.key, line]));
  function sourceLine(number, text) {
    const line = heat.get(number);
    const kind = line && groupBy(line.rows, "cause")[0].key;
    const strength = line ? 12 + Math.round((48 * line.nanos) / section.nanos) : 0;
    const style = { background: `color-mix(in srgb, var(--c1) ${strength}%, transparent)` };
    return html("div", { class: line && "hot", style, "data-key": number, "data-value": line?.nanos }, [
      html("span", { class: "amount" }, line && duration(line.nanos)),
      html("span", { class: "kind" }, causeKinds.has(kind) && causeLabel(kind)),
      html("span", { class: "line" }, number),
      text,
    ]);
  }
  const lines = section.source
    ? section.source.map((text, i) => sourceLine(section.first_line + i, text))
    : [...heat.keys()].sort((a, b) => a - b).map((number) => sourceLine(number, ""));
  return card(title, place, html("pre", { class: "listing" }, lines), [
    !section.source && note("Its source was left out, was not at hand, or has changed since the build: see --source."),
    section.lines_left_out && note(`The section is long: ${section.lines_left_out} more lines are left out.`),
  ]);
}

// The source of the critical sections that caused the waiting.

function source(view) {
  const waiting = new Map(group(view.rows, row => `${keyOf(row, "lock")} ${keyOf(row, "holder-line")}`).map(g => [g.key, g.nanos]));
  const sections = model.sections
    .map(s => ({ ...s, nanos: waiting.get(`${s.lock} ${s.function} ${s.file}:${s.line}`) }))
    .filter(s => s.nanos > 0).sort((a, b) => b.nanos - a.nanos);
  if (sections.length === 0) {
    return empty('This report has no source for these holders. Write it again where the code is unchanged since the build, or with "--source DIR".');
  }
  return sections.map(s => card(
    html("h2", {}, `${duration(s.nanos)} of waiting for ${s.lock} `, faint(percent(s.nanos, view.nanos))),
    html("p", { class: "code faint" }, `${s.function} ${s.file}:${s.line}`),
    html("pre", {}, s.source.map((text, i) => html("div", { class: s.first_line + i === s.line && "hot" }, html("span", {}, s.first_line + i), text)))));
}

// The drill-down tree, by aspects that the reader picks and orders.

const treeBranches = 25;

function tree(view) {
  const given = (state.get("by") ?? "").split(",").filter(name => column.has(name));
  const aspects = given.length > 0 ? [...new Set(given)] : ["lock", "holder-line", "waiter-line"];
  const toggled = state.getAll("fold");
  const use = list => change({ by: list.join(","), fold: null });
  const chips = aspects.map((name, i) => html("span", { class: "chip" },
    i > 0 && button({ class: "plain", id: `earlier-${name}`, "aria-label": `Move ${name} earlier` }, () => use(aspects.toSpliced(i - 1, 2, name, aspects[i - 1])), "‹"),
    name,
    aspects.length > 1 && button({ class: "plain", id: `remove-${name}`, "aria-label": `Remove ${name}` }, () => use(aspects.toSpliced(i, 1)), "×")));
  const more = model.aspects.filter(name => !aspects.includes(name)).map(name => [name, name]);

  // The largest branch starts open and the others shut. The state lists the exceptions.
  const branches = (rows, path, heaviest) => {
    const groups = groupBy(rows, aspects[path.length]), rest = groups.splice(treeBranches);
    const line = (key, nanos, label) => html("tr", { "data-key": key, "data-depth": path.length },
      html("td", { class: "code", style: { paddingLeft: `${8 + 22 * path.length}px` } }, label),
      shareCell(nanos, view.nanos), numberCell(duration(nanos), nanos));
    return [groups.map((g, i) => {
      const here = [...path, g.key], id = here.join("\n"), leaf = here.length === aspects.length;
      const open = !leaf && (heaviest && i === 0) !== toggled.includes(id);
      const text = /^(holder|waiter|root)(-line)?$/.test(aspects[path.length]) ? short(g.key) : g.key;
      const flip = () => change({ fold: toggled.includes(id) ? toggled.filter(t => t !== id) : [...toggled, id] });
      return [
        line(g.key, g.nanos, leaf ? text : button({ class: "plain", id: `fold-${encodeURIComponent(id.toWellFormed())}`, "aria-expanded": open, title: g.key }, flip, open ? "▾ " : "▸ ", text)),
        open && branches(g.rows, here, heaviest && i === 0),
      ];
    }), rest.length > 0 && line("", sum(rest, g => g.nanos), faint(`${count(rest.length)} more`))];
  };
  return card(
    bar(faint("Group by"), chips, choice("Add an aspect", "add-aspect", "", [["", "Add…"], ...more], name => use([...aspects, name]))),
    table("tree", [heading(aspects.join(" › ")), heading("Share"), heading("Waiting", true)], branches(view.rows, [], true)));
}

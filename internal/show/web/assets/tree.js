// The waiting as a tree, by any aspects in any order.

const defaultLevels = ["lock", "holder-line", "waiter-line"];
const shownChildren = 10;

function tree(view) {
  const chosen = state.getAll("by").filter((name) => model.aspects.includes(name));
  const levels = chosen.length > 0 ? chosen : defaultLevels;
  const whole = wholeRows(base, (name) => view.isChosen(name) && view.counts(name));
  const head = [heading(levels.join(" › ")), heading("Share"), numberHeading("Waiting")];
  return [levelBar(levels), card(table("tree", head, branches(view, levels, view.rows, whole, [])))];
}

// levelBar lets the levels be moved, removed and added.
function levelBar(levels) {
  const choose = (by) => change({ by, open: null, toggled: null });
  function chip(name, i) {
    const others = levels.filter((level) => level !== name);
    const earlier = { class: "plain", id: `earlier-${name}`, "aria-label": `Move ${name} up`, disabled: i === 0 };
    const remove = {
      class: "plain",
      id: `remove-${name}`,
      "aria-label": `Remove ${name}`,
      disabled: others.length === 0,
    };
    return html("span", { class: "chip" }, [
      button(earlier, () => choose(others.toSpliced(i - 1, 0, name)), "‹"),
      name,
      button(remove, () => choose(others), "×"),
    ]);
  }
  const unused = model.aspects.filter((name) => !levels.includes(name) && name !== "chain").map((name) => [name, name]);
  const add = choice("Add a level", "add-level", "", [["", "Add a level…"], ...unused], (name) =>
    choose([...levels, name]),
  );
  return bar(levels.map(chip), add);
}

// branches returns the table rows below path. The branch that is largest in the whole trace
// starts unfolded, so that a range changes no fold.
function branches(view, levels, rows, whole, path) {
  const depth = path.length;
  const wholeGroups = group(whole, (row) => keyOf(row, levels[depth], base));
  const groups = groupBy(rows, levels[depth]);
  const id = JSON.stringify(path);
  const isOpen = state.getAll("open").includes(id) || groups.length <= shownChildren + 1;
  const indent = { paddingLeft: `${8 + 20 * depth}px` };
  function branch({ key, rows, nanos }) {
    const own = JSON.stringify([...path, key]);
    const isLeaf = depth + 1 === levels.length;
    const isUnfolded = !isLeaf && (key === wholeGroups[0]?.key) !== state.getAll("toggled").includes(own);
    const attributes = { class: "plain code", id: `branch-${own}`, "aria-expanded": isUnfolded };
    const text = spellKey(levels[depth], key);
    const label = isLeaf ? text : button(attributes, () => toggle("toggled", own), isUnfolded ? "▾ " : "▸ ", text);
    const below = wholeGroups.find((each) => each.key === key)?.rows ?? [];
    const row = html("tr", { "data-depth": depth, "data-key": key }, [
      html("td", { class: "code", style: indent }, label),
      shareCell(nanos, view.nanos),
      numberCell(duration(nanos), nanos),
    ]);
    return [row, isUnfolded && branches(view, levels, rows, below, [...path, key])];
  }
  if (isOpen) {
    return groups.map(branch);
  }
  const rest = groups.splice(shownChildren);
  const more = button({ class: "plain link more", id: `more-${id}` }, () => toggle("open", id), `${rest.length} more`);
  const cells = [html("td", { style: indent }, more), shareCell(nanosOf(rest), view.nanos)];
  return [groups.map(branch), html("tr", {}, cells, numberCell(duration(nanosOf(rest)), nanosOf(rest)))];
}

// toggle adds a value to a list in the state, or takes it out.
function toggle(name, value) {
  const values = state.getAll(name);
  replaceState({ [name]: values.includes(value) ? values.filter((other) => other !== value) : [...values, value] });
}

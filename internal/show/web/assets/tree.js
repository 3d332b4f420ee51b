// The waiting as a tree, by any aspects in any order.

const defaultLevels = ["lock", "holder-line", "waiter-line"];
const shownChildren = 10;

function tree(view) {
  const chosen = state.getAll("by").filter((name) => model.aspects.includes(name));
  const levels = chosen.length > 0 ? chosen : defaultLevels;
  const head = [heading(levels.join(" › ")), heading("Share"), numberHeading("Waiting")];
  return [levelBar(levels), card(table("tree", head, branches(view, levels, view.rows, [])))];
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
  const unused = model.aspects.filter((name) => !levels.includes(name)).map((name) => [name, name]);
  const add = choice("Add a level", "add-level", "", [["", "Add a level…"], ...unused], (name) =>
    choose([...levels, name]),
  );
  return bar(levels.map(chip), add);
}

// branches returns the table rows below path. The largest branch of each level starts unfolded.
function branches(view, levels, rows, path) {
  const depth = path.length;
  const groups = groupBy(rows, levels[depth]);
  const id = JSON.stringify(path);
  const isOpen = state.getAll("open").includes(id) || groups.length <= shownChildren + 1;
  const indent = { paddingLeft: `${8 + 20 * depth}px` };
  function branch({ key, rows, nanos }, i) {
    const own = JSON.stringify([...path, key]);
    const isLeaf = depth + 1 === levels.length;
    const isUnfolded = !isLeaf && (i === 0) !== state.getAll("toggled").includes(own);
    const attributes = { class: "plain code", id: `branch-${own}`, "aria-expanded": isUnfolded };
    const label = isLeaf
      ? short(key)
      : button(attributes, () => toggle("toggled", own), isUnfolded ? "▾ " : "▸ ", short(key));
    const row = html("tr", { "data-depth": depth, "data-key": key }, [
      html("td", { class: "code", style: indent }, label),
      shareCell(nanos, view.nanos),
      numberCell(duration(nanos), nanos),
    ]);
    return [row, isUnfolded && branches(view, levels, rows, [...path, key])];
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

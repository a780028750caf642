"use strict";
{
  const [table, controls, filter, shown, all] =
    ["students", "controls", "filter", "shown", "all"].map((id) => document.getElementById(id));
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent);
    element.hidden = false;
    return { element, cells, text: cells.join(" ").toLowerCase() };
  });
  let limit = Number(table.dataset.first);

  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
    const visible = matching.slice(0, limit);
    body.replaceChildren();
    visible.forEach((row) => body.append(row.element));
    shown.textContent = `Showing ${visible.length} of ${rows.length}`;
    all.hidden = visible.length === matching.length;
  };

  const sortBy = (heading, column) => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const compare = heading.classList.contains("number")
      ? (a, b) => a - b
      : new Intl.Collator(undefined, { numeric: true }).compare;
    // Blank cells go last in both directions: no score is not a low score.
    rows.sort(({ cells: a }, { cells: b }) =>
      (a[column] === "") - (b[column] === "") || sign * compare(a[column], b[column]));
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    show();
  };

  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  filter.addEventListener("input", show);
  all.addEventListener("click", () => {
    limit = Infinity;
    show();
  });
  controls.hidden = false;
  show();
}

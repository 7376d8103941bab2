"use strict";
/** A header sorts by its column. Empty cells stay last. */
function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  const words = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => {
    const isNumeric = header.classList.contains("number");
    header.tabIndex = 0;
    header.onkeydown = (event) => event.key === "Enter" && header.click();
    header.onclick = () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((one) => one.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows].map((row) => {
        const text = row.cells[column].textContent;
        return { row, text, value: isNumeric ? Units.parse(text) : NaN };
      });
      const kind = (one) => (one.text === "" ? 2 : Number.isNaN(one.value) ? 1 : 0);
      rows.sort((a, b) => kind(a) - kind(b) || sign * (a.value - b.value || words.compare(a.text, b.text)));
      table.tBodies[0].append(...rows.map((one) => one.row));
    };
  });
}

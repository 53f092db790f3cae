// A table keeps all its rows in memory and shows only the first matches, so thousands of terms stay quick.
const SHOWN = 200;

for (const browser of document.querySelectorAll(".browser")) {
  const body = browser.querySelector("tbody");
  const search = browser.querySelector("input");
  const headers = [...browser.querySelectorAll("thead th")];
  const rows = [...body.rows];

  const show = () => {
    const words = search ? search.value.toLowerCase().split(/\s+/) : [];
    const found = rows.filter((row) => {
      row.searchText ??= [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      return words.every((word) => row.searchText.includes(word));
    });
    body.replaceChildren(...found.slice(0, SHOWN));
    if (search) {
      const rest = found.length > SHOWN ? `; the first ${SHOWN} are shown, so sort or search for others` : "";
      browser.querySelector("output").textContent = `${found.length} of ${rows.length} rows${rest}`;
    }
  };

  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const collator = new Intl.Collator(undefined, { numeric: true });
      rows.sort((first, second) => {
        const [a, b] = [first.cells[column], second.cells[column]];
        if (!header.classList.contains("number")) return sign * collator.compare(a.textContent, b.textContent);
        const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
        return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y); // missing values go last
      });
      show();
    });
  });
  search?.addEventListener("input", show);
  show();
}

// A table draws its rows as they are scrolled to, so thousands of terms stay quick.
const BATCH = 40;
const [ITEMS_IN_A_CELL, LETTERS_IN_A_CELL] = [4, 60];
const LONG_TEXT = 24;
const collator = new Intl.Collator("en", { numeric: true });

// A bound sorts just beyond its value. A missing value is NaN.
function valueOf(text) {
  const nudge = { "<": 1 - 1e-9, "\u2264": 1 - 1e-9, ">": 1 + 1e-9 }[text[0]] ?? 1;
  return parseFloat(text.replace(/[<>\u2264,%]/g, "").replace("inf", "Infinity")) * nudge;
}

class Browser {
  constructor(box) {
    this.box = box;
    this.columns = data.tables[box.dataset.table];
    this.result = data.results[box.closest("[data-result]").dataset.result];
    this.heading = box.closest("section").firstElementChild.textContent;
    this.scroller = box.querySelector(".scroll");
    this.body = box.querySelector("tbody");
    this.order = [...cellsOf(this.columns[0]).keys()];
    this.pinned = columnNamed(this.columns.slice(0, 2), "name") ?? this.columns[0];
    if (cellsOf(this.pinned).includes("")) this.pinned = this.columns[0];
    this.headers = [...box.querySelectorAll("th")];
    this.headers.forEach((header, index) => {
      const pieces = this.columns[index].name.split(/(?<=_)/).flatMap((piece) => [piece, element("wbr")]);
      header.replaceChildren(element("button", { type: "button", onclick: () => this.sort(index) }, ...pieces));
      header.classList.toggle("pinned", this.columns[index] === this.pinned);
    });
    this.scroller.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      if (scrollTop > 0 && scrollTop + 2 * clientHeight > scrollHeight) this.drawMore();
    };
    this.filter(null);
  }

  rowsMatching(query) {
    const tests = this.columns.flatMap((column) => {
      const cells = cellsOf(column);
      if (column.kind === "text") return (row) => query.fits(cells[row]);
      if (column.kind === "lists") return (row) => places(cells[row]).some((place) => query.words.has(place));
      return [];
    });
    return this.order.filter((row) => tests.some((test) => test(row)));
  }

  filter(query) {
    this.query = query;
    this.rows = query ? this.rowsMatching(query) : this.order;
    this.body.replaceChildren();
    this.scroller.scrollTop = 0;
    this.drawMore();
  }

  sort(index) {
    const [header, column] = [this.headers[index], this.columns[index]];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    this.headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const cells = cellsOf(column);
    const values = cells.map(column.kind === "lists" ? (stored) => places(stored).length : valueOf);
    const isWordy = column.kind === "text" && cells.some((text) => !/^[-<>\u2264\d.,e%]*$/.test(text));
    this.order.sort((a, b) => {
      if (isWordy) return sign * collator.compare(cells[a], cells[b]);
      const missing = isNaN(values[a]) - isNaN(values[b]); // these go last either way
      return missing || sign * (values[a] - values[b]) || a - b;
    });
    this.filter(this.query);
  }

  drawMore() {
    const next = this.rows.slice(this.body.rows.length, this.body.rows.length + BATCH);
    this.body.append(...next.map((row) => element("tr", {}, ...this.columns.map((column) => this.cell(column, row)))));
    oneTabStop(this.scroller);
    this.report();
  }

  report(printing = false) {
    let text = counted(this.order.length, "row");
    if (this.query) text = `\u201c${this.query.text}\u201d is in ${this.rows.length.toLocaleString("en")} of ${text}`;
    if (printing && this.body.rows.length < this.rows.length) text += `; the first ${this.body.rows.length} are printed`;
    this.box.querySelector("output").textContent = text;
  }

  cell(column, row) {
    const value = cellsOf(column)[row];
    const cell = element("td", {}, column.kind === "lists" ? this.listCell(column, row) : this.linked(column, row, value));
    cell.classList.toggle("number", column.kind === "numbers");
    cell.classList.toggle("long", cell.textContent.length > LONG_TEXT);
    cell.classList.toggle("pinned", column === this.pinned);
    return cell;
  }

  listCell(column, row) {
    const members = [...places(cellsOf(column)[row])];
    if (this.query) members.sort((a, b) => this.query.words.has(b) - this.query.words.has(a));
    const names = members.slice(0, ITEMS_IN_A_CELL).map(shortName);
    while (names.length > 1 && names.join("").length > LETTERS_IN_A_CELL) names.pop();
    const [text, rest] = [names.join(", "), members.length - names.length];
    if (rest <= 0) return text;
    const title = `${cellsOf(this.pinned)[row]}: ${column.name.replaceAll("_", " ")}`;
    return link(`${text} and ${rest.toLocaleString("en")} more`, () => showList(title, members));
  }

  linked(column, row, text) {
    if (column.name === "block" && columnNamed(this.result?.nodes, "block")) {
      return link(text, () => showBlock(this.result, text));
    }
    if (column !== this.pinned) return text;
    const node = nodePlaces.get(cellAt(this.columns, "node", row));
    if (node !== undefined) return link(text, () => showNode(node));
    const key = columnNamed(this.columns, "term") ? "term" : "name";
    const [term] = rowsWhere(this.result?.terms, key, (cell) => cell === cellAt(this.columns, key, row));
    return term === undefined ? text : link(text, () => showTerm(this.result, term));
  }
}

// One search finds nodes and terms, and filters every table.
const box = document.getElementById("search");
const TYPING_PAUSE = 120; // milliseconds
const browsers = [...document.querySelectorAll(".browser")].map((table) => new Browser(table));

function queryFor(text, wholeWords) {
  const phrase = text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const letter = "[\\p{L}\\p{N}]";
  const pattern = new RegExp(`(?<!${letter})${phrase}${wholeWords ? `(?!${letter})` : ""}`, "iu");
  const words = new Set();
  data.words.forEach((word, place) => (pattern.test(word) || pattern.test(data.symbols[place] ?? "")) && words.add(place));
  return { text, words, fits: (cell) => pattern.test(cell) || words.has(nodePlaces.get(cell)) };
}

function find(query) {
  const rowsIn = (table, names) => [...new Set(names.flatMap((name) => rowsWhere(table, name, query.fits)))];
  const inResults = (table, names) => data.results.flatMap((result) => rowsIn(result[table], names).map((row) => ({ result, row })));
  browsers.forEach((browser) => browser.filter(query));
  return {
    nodes: [...query.words].filter((place) => place < data.symbols.length),
    terms: inResults("terms", ["name", "term"]),
    absent: inResults("unmatched", ["entry", "name"]),
    tables: browsers.filter((browser) => browser.rows.length),
  };
}

function tableLink(browser) {
  const part = browser.box.closest("details");
  const reveal = () => {
    if (part) part.open = true;
    browser.box.closest("section").scrollIntoView();
  };
  const name = part ? `${browser.result.title}: ${browser.heading}` : browser.heading;
  return [link(name, reveal), ` (${counted(browser.rows.length, "row")})`];
}

function showHits(text, { nodes, terms, absent, tables }) {
  const isExact = (name) => name?.toLowerCase() === text.toLowerCase();
  const exactNodes = nodes.filter((place) => isExact(data.words[place]) || isExact(data.symbols[place]));
  const exactTerms = terms.filter(({ result, row }) => isExact(termName(result, row)) || isExact(cellAt(result.terms, "term", row)));
  const [bestNodes, bestTerms] = exactNodes.length || exactTerms.length ? [exactNodes, exactTerms] : [nodes, terms];
  let [title, details] = [`\u201c${text}\u201d`, []];
  if (bestNodes.length === 1) {
    [title, details] = [fullName(bestNodes[0]), nodeDetails(bestNodes[0])];
    nodes = nodes.filter((place) => place !== bestNodes[0]);
  } else if (!bestNodes.length && bestTerms.length === 1) {
    const [{ result, row }] = bestTerms;
    [title, details] = [termName(result, row), termDetails(result, row)];
    terms = terms.filter((term) => term !== bestTerms[0]);
  }
  const source = (result) => (data.results.length > 1 ? ` in ${result.title}` : "");
  const entry = ({ result, row }) => [...new Set(["name", "entry"].map((name) => cellAt(result.unmatched, name, row)))].join(" ");
  const content = [
    details,
    listed("Nodes that match the search", nodes, (place) => nodeLink(place, fullName), ""),
    listed("Terms that match the search", terms, ({ result, row }) => [termLink(result, row), source(result)], ""),
    listed("In the annotation, but not in the network", absent, (hit) => entry(hit) + source(hit.result), ""),
    listed("Tables that mention it", tables, tableLink, ""),
  ].flat(Infinity);
  showCard(title, content.length ? content : element("p", {}, "Nothing on this page matches."));
}

let pause;

// Whole words come first, so that RPL1 does not bring up RPL10. Failing that, a word may be unfinished.
function search() {
  clearTimeout(pause);
  const text = box.value.trim();
  if (!text) {
    browsers.forEach((browser) => browser.query && browser.filter(null));
    closeCard();
    return;
  }
  const whole = find(queryFor(text, true));
  showHits(text, Object.values(whole).some((hits) => hits.length) ? whole : find(queryFor(text, false)));
}

box.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(search, TYPING_PAUSE);
};
box.addEventListener("keydown", (event) => event.key === "Enter" && search());
document.getElementById("close").onclick = closeCard;
addEventListener("keydown", (event) => event.key === "Escape" && closeCard());
// Going Back restores the box's text with no input event, and possibly only after this script has run.
addEventListener("pageshow", () => setTimeout(search));

let closedParts = [];
addEventListener("beforeprint", () => {
  closedParts = [...document.querySelectorAll("details:not([open])")];
  closedParts.forEach((part) => (part.open = true));
  browsers.forEach((browser) => browser.report(true));
});
addEventListener("afterprint", () => {
  closedParts.forEach((part) => (part.open = false));
  browsers.forEach((browser) => browser.report());
});

box.hidden = !browsers.length && !data.symbols.length;
document.querySelectorAll(".map").forEach(drawMap);
document.querySelectorAll(".files").forEach((links) => oneTabStop(links));
search();
document.body.classList.add("ready");

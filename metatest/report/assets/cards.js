// The side panel: all that the page knows of one node, term or block.
const card = document.getElementById("card");
const ITEMS_AT_FIRST = 30;
const MATCH_STATUS = { unmatched: "not found in the annotation", ambiguous: "no: its name fits several entries" };
let opener = null;

function showCard(title, ...content) {
  const active = document.activeElement;
  const typing = active === document.getElementById("search");
  if (!card.contains(active)) opener = active;
  const heading = element("h2", { tabIndex: -1 }, title);
  card.lastElementChild.replaceChildren(heading, ...content.flat(Infinity));
  card.hidden = false;
  card.scrollTop = 0;
  if (!typing) heading.focus({ preventScroll: true });
}

function closeCard() {
  const hadFocus = card.contains(document.activeElement);
  card.hidden = true;
  markBlock(null);
  if (hadFocus) opener?.focus({ preventScroll: true });
}

function listed(heading, items, draw, className = "inline") {
  if (!items.length) return [];
  const list = element("ul", { className });
  const fill = (most) => {
    list.replaceChildren(...items.slice(0, most).map((item) => element("li", {}, ...[draw(item)].flat())));
    const showMore = () => {
      fill(most * 20);
      list.children[most].querySelector("button")?.focus();
    };
    if (items.length > most) list.append(element("li", {}, link(`${(items.length - most).toLocaleString("en")} more\u2026`, showMore)));
    oneTabStop(list);
  };
  fill(ITEMS_AT_FIRST);
  return [element("h3", {}, `${heading} (${items.length.toLocaleString("en")})`), list];
}

const nodeLink = (place, name = shortName) => (place < data.symbols.length ? link(name(place), () => showNode(place)) : name(place));
const termName = (result, row) => cellAt(result.terms, "name", row) || cellAt(result.terms, "term", row);
const termLink = (result, row) => link(termName(result, row), () => showTerm(result, row));
const membersOf = (result, row) => places(cellAt(result.terms, "members", row));
const weighed = (edge) => (edge.weight ? ` (${edge.weight})` : "");

function factsOf(result, table, row, without) {
  const columns = row === undefined ? [] : table.filter((column) => !without.includes(column.name));
  return columns.flatMap((column) => {
    let value = cellsOf(column)[row];
    if (column.kind === "lists") value = Array.from(places(value), shortName).join(", ");
    if (value === "" || value === "-") return [];
    if (column.name === "matched_by") value = MATCH_STATUS[value] ?? `by ${value}`;
    const shown = column.name === "block" ? link(value, () => showBlock(result, value)) : value;
    const name = column.name === "matched_by" ? "matched" : column.name.replaceAll("_", " ");
    return [element("dt", {}, name), element("dd", {}, shown)];
  });
}

function nodeDetails(place) {
  const rowIn = (table) => rowsWhere(table, "node", (cell) => cell === data.words[place])[0];
  const annotated = data.results.map((result) => {
    const facts = [
      ...factsOf(result, result.matches, rowIn(result.matches), ["node", "name", "terms"]),
      ...factsOf(result, result.nodes, rowIn(result.nodes), ["node", "name", "structure", "predicted"]),
    ];
    const terms = rowsWhere(result.terms, "members", (stored) => places(stored).includes(place));
    terms.sort((a, b) => membersOf(result, a).length - membersOf(result, b).length);
    if (!facts.length && !terms.length) return [];
    const named = listed("Its listed terms, smallest first", terms, (row) => termLink(result, row), "");
    return [element("h3", {}, result.title), element("dl", {}, ...facts), named];
  });
  const networks = new Map(data.results.filter((result) => result.network).map(({ network }) => [network.name, network]));
  const partners = [...networks.values()].map((network) => {
    const edges = edgesOf(network, (source, target) => source === place || target === place);
    const draw = (edge) => [nodeLink(edge.source === place ? edge.target : edge.source), weighed(edge)];
    const where = networks.size > 1 ? ` in ${network.name}` : "";
    if (!network.directed) return listed(`Partners${where}`, edges, draw);
    return [
      listed(`Partners that it points to${where}`, edges.filter((edge) => edge.source === place), draw),
      listed(`Partners that point to it${where}`, edges.filter((edge) => edge.target === place), draw),
    ];
  });
  return [partners, annotated];
}

function termDetails(result, row) {
  const facts = factsOf(result, result.terms, row, ["name", "members", "member_names"]);
  const members = listed("Members", [...membersOf(result, row)], (place) => nodeLink(place));
  return [element("p", {}, `A term of ${result.title}.`), element("dl", {}, ...facts), members];
}

const showNode = (place) => showCard(fullName(place), nodeDetails(place));
const showTerm = (result, row) => showCard(termName(result, row), termDetails(result, row));
const showList = (title, members) => showCard(title, listed("All", members, (place) => nodeLink(place, fullName), ""));

function showBlock(result, block) {
  const blocks = cellsOf(columnNamed(result.nodes, "block"));
  const blockOf = new Map(cellsOf(columnNamed(result.nodes, "node")).map((node, row) => [nodePlaces.get(node), blocks[row]]));
  const members = [...blockOf.keys()].filter((place) => blockOf.get(place) === block);
  const inside = (place) => blockOf.get(place) === block;
  const edges = result.network ? edgesOf(result.network, (source, target) => inside(source) || inside(target)) : [];
  const neighbours = new Map();
  for (const { source, target } of edges.filter((edge) => !inside(edge.source) || !inside(edge.target))) {
    const other = blockOf.get(inside(source) ? target : source);
    neighbours.set(other, (neighbours.get(other) ?? 0) + 1);
  }
  const [row] = rowsWhere(result.blocks, "block", (cell) => cell === block);
  const joint = result.network?.directed ? " \u2192 " : " \u2013 ";
  const drawEdge = (edge) => [nodeLink(edge.source), joint, nodeLink(edge.target), weighed(edge)];
  const drawNeighbour = ([other, count]) => [link(`Block ${other}`, () => showBlock(result, other)), `: ${counted(count, "edge")}`];
  showCard(
    `Block ${block}`,
    element("dl", {}, ...factsOf(result, result.blocks, row, ["block", "members", "member_names"])),
    listed("Members", members, (place) => nodeLink(place)),
    listed("Edges inside it", edges.filter((edge) => inside(edge.source) && inside(edge.target)), drawEdge),
    listed("Blocks that it has edges with", [...neighbours].sort((a, b) => b[1] - a[1]), drawNeighbour, ""),
  );
  markBlock(result, block);
}

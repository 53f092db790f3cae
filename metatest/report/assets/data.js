// The page's scripts are joined into one module. This part unpacks what page_data.py stored.
// Users' text reaches the page only as text nodes, never as markup.
const packed = Uint8Array.from(atob(document.getElementById("data").textContent), (byte) => byte.charCodeAt(0));
const data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const nodePlaces = new Map(data.symbols.map((_, place) => [data.words[place], place]));

const unpacked = new Map();
function places(stored) {
  if (!unpacked.has(stored)) {
    let place = 0;
    unpacked.set(stored, Int32Array.from(data.pool[stored], (step) => (place += step)));
  }
  return unpacked.get(stored);
}

const cellsOf = (column) => data.pool[column.cells];
const columnNamed = (table, name) => table?.find((column) => column.name === name);
const cellAt = (table, name, row) => columnNamed(table, name) && cellsOf(columnNamed(table, name))[row];
const shortName = (place) => data.symbols[place] || data.words[place];
const fullName = (place) => (data.symbols[place] ? `${data.symbols[place]} (${data.words[place]})` : data.words[place]);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function rowsWhere(table, name, test) {
  const column = columnNamed(table, name);
  const rows = [];
  if (column) cellsOf(column).forEach((cell, row) => test(cell) && rows.push(row));
  return rows;
}

function edgesOf(network, test) {
  const [nodes, sources, targets] = [network.nodes, network.sources, network.targets].map(places);
  const edges = [];
  sources.forEach((_, edge) => {
    const [source, target] = [nodes[sources[edge]], nodes[targets[edge]]];
    if (test(source, target)) edges.push({ source, target, weight: data.pool[network.weights]?.[edge] });
  });
  return edges;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const link = (text, onclick) => element("button", { type: "button", className: "link", onclick }, text);

// A table, list or map is one tab stop, however many controls it holds. The arrow keys move among them.
function oneTabStop(group, selector = "button, a") {
  const controls = () => [...group.querySelectorAll(selector)];
  const current = controls().find((control) => control === document.activeElement) ?? controls()[0];
  for (const control of controls()) control.tabIndex = control === current ? 0 : -1;
  group.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const next = step && !event.altKey && controls()[controls().indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  };
  return group;
}

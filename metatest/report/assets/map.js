// The map of blocks. block_map.py has already placed and named them.
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function tie(map, [from, to, width], arrow) {
  const [source, target] = [map.blocks[from], map.blocks[to]];
  const bendX = (source.x + target.x) / 2 - map.bend * (target.y - source.y);
  const bendY = (source.y + target.y) / 2 + map.bend * (target.x - source.x);
  const short = (target.radius + 1) / Math.hypot(target.x - bendX, target.y - bendY); // so that an arrow shows
  const end = [target.x + short * (bendX - target.x), target.y + short * (bendY - target.y)];
  return shape("path", {
    class: "tie",
    d: `M${source.x},${source.y} Q${bendX},${bendY} ${end}`,
    "stroke-width": width,
    "marker-end": map.directed ? `url(#${arrow})` : "none",
    "data-blocks": `${source.block} ${target.block}`,
  });
}

function blockShape(result, { block, x, y, radius, colour, side, lines }) {
  const label = [`Block ${block}`, ...lines].join(" ");
  const size = { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius };
  const group = shape(
    "g",
    { class: "block", role: "button", "aria-label": label, "data-blocks": block },
    shape("rect", { ...size, rx: side ? 0 : radius, fill: colour }),
    shape("text", { x, y, dy: "0.35em" }, block),
    ...lines.map((line, index) => shape("text", { class: "name", x, y: y + radius + (index + 1) * result.map.line }, line)),
  );
  group.onclick = () => showBlock(result, block.toLocaleString("en"));
  group.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    group.onclick();
  };
  return group;
}

function drawMap(figure) {
  const result = data.results[figure.dataset.result];
  const { map } = result;
  const arrow = `arrow-${figure.dataset.result}`;
  const head = { id: arrow, markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" };
  const inReadingOrder = [...map.blocks].sort((a, b) => a.y - b.y || a.x - b.x);
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${map.width} ${map.height}`, "font-size": map.font, role: "group", "aria-label": "Map of blocks" },
    shape("marker", head, shape("path", { d: "M0,1 L8,4 L0,7 z" })),
    ...map.links.map((pair) => tie(map, pair, arrow)),
    ...inReadingOrder.map((block) => blockShape(result, block)),
  );
  svg.style.setProperty("--width", `${map.width}px`);
  figure.querySelector(".canvas").append(oneTabStop(svg, ".block"));
}

function markBlock(result, block) {
  for (const marked of document.querySelectorAll(".map .selected")) marked.classList.remove("selected");
  const within = `.map[data-result="${data.results.indexOf(result)}"]`;
  for (const part of document.querySelectorAll(`${within} [data-blocks~="${block}"]`)) part.classList.add("selected");
}

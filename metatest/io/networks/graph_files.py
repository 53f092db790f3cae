"""Networks in graph formats that carry node attributes: GraphML, GML and Pajek."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from typing import Any
from xml.etree import ElementTree

import numpy as np

from metatest.io.networks.draft import Draft, NetworkOptions
from metatest.io.networks.edge_tables import SCORE_KEYWORDS, scored
from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.source import Source
from metatest.model.errors import listing
from metatest.model.ids import is_whole_number

MAX_DECLARED_NODES = 10_000_000
Record = dict[str, str]


def _assemble(
    source: Source,
    nodes: list[Record],
    edges: list[Record],
    options: NetworkOptions,
    name_keys: tuple[str, ...],
) -> Draft:
    """Nodes go by their names where all have distinct ones, and else by the file's own ids."""
    ids = [node.get("id", "") for node in nodes]
    position = {node: index for index, node in enumerate(ids)}
    if "" in position or len(position) < len(ids):
        raise source.error("every node needs an id of its own; one is missing or repeated.")
    try:
        ends = np.array([(position[edge["source"]], position[edge["target"]]) for edge in edges], dtype=np.int64)
    except KeyError as error:
        raise source.error(f"an edge lacks an end, or names a node that is not listed: {error}.") from None
    name_key = next((k for k in name_keys if len({node.get(k, "") for node in nodes} - {""}) == len(ids)), "id")
    names = [node[name_key] for node in nodes]
    draft = Draft(names, ends.ravel()[0::2], ends.ravel()[1::2], ordered=True)
    attributes: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, node in zip(names, nodes, strict=True):
        for key in node.keys() - {"id", name_key}:
            attributes[key][name] = node[key]
    draft.attributes = dict(sorted(attributes.items()))
    if not set(names) & set(ids):
        draft.aliases = {name: [node] for name, node in zip(names, ids, strict=True)}
    keys = {key for edge in edges for key in edge} - {"source", "target", "id"}
    score = options.score_column or next((key for key in sorted(keys) if key.lower() in SCORE_KEYWORDS), None)
    if options.filters_scores and score not in keys:
        raise source.error(f"name the edges' score with score_column=. They have: {listing(sorted(keys)) or 'none'}.")
    return scored(source, draft, np.array([as_number(edge.get(str(score), "")) for edge in edges]), options)


def read_graphml(source: Source, options: NetworkOptions) -> Draft:
    text = source.text()
    if "<!ENTITY" in text:
        raise source.error("XML entities are not allowed in GraphML.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise source.error(f"the GraphML is malformed ({error}).") from None
    if len(root.findall("{*}graph")) != 1 or root.find(".//{*}hyperedge") is not None:
        raise source.error("the GraphML must hold exactly one graph, without hyperedges.")
    # Vectors, such as positions, are no labels.
    keys = [key for key in root.findall("{*}key") if not key.get("attr.type", "").startswith("vector")]
    names = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}

    def records(kind: str) -> list[Record]:
        defaults = {
            names[key.get("id")]: default.strip()
            for key in keys
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
        }
        return [
            defaults
            | {
                names[data.get("key")]: (data.text or "").strip()
                for data in element.findall("{*}data")
                if data.get("key") in names and not len(data)
            }
            | {key: element.attrib[key].strip() for key in ("id", "source", "target") if key in element.attrib}
            for element in root.iterfind(f".//{{*}}{kind}")
        ]

    return _assemble(source, records("node"), records("edge"), options, ("name", "_graphml_vertex_id"))


def read_gml(source: Source, options: NetworkOptions) -> Draft:
    """GML is nested lists of keys and values. Only those directly inside a node or an edge are kept."""
    text = source.text()
    start = re.search(r"^[ \t]*graph\s*\[", text, re.MULTILINE | re.IGNORECASE)
    tokens = re.compile(r'"[^"]*"|#.*|[\[\]]|[^\s\[\]]+').finditer(text, start.start() if start else 0)
    found: dict[str, list[Record]] = {"node": [], "edge": []}
    path: list[str] = []
    key = None
    for match in tokens:
        token = match[0]
        if token[0] == "#":
            continue
        if (token == "[" and key is None) or (token == "]" and (key is not None or not path)):
            raise source.error(f"the GML has an unexpected {token}.", text.count("\n", 0, match.start()) + 1)
        if token == "]":
            path.pop()
        elif key is None:
            key = token
        else:
            if token == "[":
                path.append(key.lower())
                if len(path) == 2 and path[1] in found:
                    found[path[1]].append({})
            elif len(path) == 2 and path[1] in found:
                field = key.lower() if key.lower() in ("id", "label", "source", "target") else key
                found[path[1]][-1][field] = html.unescape(token.strip('"')).strip()
            key = None
    if path:
        raise source.error("the GML ends inside a list: the file is truncated.")
    return _assemble(source, found["node"], found["edge"], options, ("label", "name"))


def read_pajek(source: Source, options: NetworkOptions) -> Draft:
    """Vertices, edges and arcs (as pairs, lists or a matrix), and the partitions of a project file."""
    nodes: list[Record] = []
    edges: list[Record] = []
    section, partition, row = "", "", 0
    for line, text in enumerate(source.text().split("\n"), 1):
        cells = [cell.strip('"').strip() for cell in re.findall(r'"[^"]*"|\S+', text)]
        if not cells or cells[0].startswith("%"):
            continue
        if cells[0].startswith("*"):
            word, row = cells[0][1:].lower(), 0
            if word == "partition":
                section, partition = word, " ".join(cells[1:]).removesuffix(".clu") or word
            elif word != "vertices" or section not in ("partition", "vector"):
                section = word
                if word == "vertices":
                    nodes = _pajek_vertices(source, cells, line, already=bool(nodes))
            continue
        row += 1
        if section in ("vertices", "edges", "arcs", "edgeslist", "arcslist"):
            numbers = cells if section.endswith("list") else cells[: 1 if section == "vertices" else 2]
            valid = all(is_whole_number(cell) and len(cell) < 10 and 1 <= int(cell) <= len(nodes) for cell in numbers)
            if not valid or (section in ("edges", "arcs") and len(cells) < 2):
                raise source.error(f"expected vertex numbers from 1 to {len(nodes)}.", line)
            first, *targets = (str(int(cell)) for cell in numbers)
            if section == "vertices" and len(cells) > 1:
                nodes[int(first) - 1]["label"] = cells[1]
            weight = "".join(cells[len(numbers) : len(numbers) + 1]) or "1"
            edges += [{"source": first, "target": target, "weight": weight} for target in targets]
        elif section == "matrix":
            if len(cells) != len(nodes) or not all(map(is_number, cells)):
                raise source.error(f"expected {len(nodes)} numbers in this row of the matrix.", line)
            links = ((target, cell) for target, cell in enumerate(cells, 1) if as_number(cell))
            edges += [{"source": str(row), "target": str(target), "weight": cell} for target, cell in links]
        elif section == "partition":
            if row > len(nodes):
                raise source.error("the partition is longer than the list of vertices.", line)
            nodes[row - 1][partition] = cells[0]
    return _assemble(source, nodes, edges, options, ("label",))


def _pajek_vertices(source: Source, cells: list[str], line: int, already: bool) -> list[Record]:
    if already:
        raise source.error("the file holds several networks. Save the one to use on its own.", line)
    if len(cells) < 2 or not is_whole_number(cells[1]) or len(cells[1]) > 9 or int(cells[1]) > MAX_DECLARED_NODES:
        raise source.error(f"*Vertices needs a count, up to the limit of {MAX_DECLARED_NODES:,}.", line)
    return [{"id": str(number)} for number in range(1, int(cells[1]) + 1)]

"""GML and CX2."""

from __future__ import annotations

import html
import json
import re
from typing import Any

import numpy as np

from metatest.io.networks.attributes import Record, assemble
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.formats import GML_START
from metatest.io.tables.source import Source

_GML_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]]|[^\s\[\]]+')
_GML_KEYS = ("id", "label", "source", "target")
_LIST_START = "_networkx_list_start"  # marks a list of one


def read_gml(source: Source, options: NetworksOptions) -> Draft:
    """GML is nested lists of keys and values. Only those directly inside a node or an edge are kept.

    NetworkX's reader refuses repeated edges, and text that is not ASCII, both of which published files have.
    """
    text = source.text()
    start = GML_START.search(text)
    records: dict[str, list[Record]] = {"node": [], "edge": []}
    path: list[str] = []
    key, directed = None, False
    for match in _GML_TOKEN.finditer(text, start.start("graph") if start else 0):
        token = match[0]
        if token[0] == "#":
            continue
        if (token == "[" and key is None) or (token == "]" and (key is not None or not path)):
            raise source.error(f"the GML has an unexpected {token}.", text.count("\n", 0, match.start()) + 1)
        if token == "]":
            path.pop()
            continue
        if key is None:
            key = token
            continue
        if token == "[":
            path.append(key.lower())
        in_record = len(path) == 2 and path[1] in records
        if in_record and token == "[":
            records[path[1]].append({})
        elif in_record:
            _add(records[path[1]][-1], key.lower() if key.lower() in _GML_KEYS else key, token)
        elif len(path) == 1 and key.lower() == "directed":
            directed = token.strip('"') == "1"
        key = None
    if path:
        raise source.error("the GML ends inside a list: the file is truncated.")
    arcs = np.full(len(records["edge"]), directed)
    return assemble(source.record, "gml", records["node"], records["edge"], arcs, options, ("label", "name"))


def _add(record: Record, key: str, token: str) -> None:
    """A repeated key makes a list."""
    value = html.unescape(token.strip('"')).strip()
    if value == _LIST_START:
        return
    if key in record and key not in _GML_KEYS:
        record[key] = [*record[key], value] if isinstance(record[key], list) else [record[key], value]
    else:
        record[key] = value


def read_cx2(source: Source, options: NetworksOptions) -> Draft:
    """CX2 is a JSON list of aspects, any of which may come in several pieces. It does not declare direction."""
    try:
        aspects: dict[str, list[Any]] = {}
        for piece in json.loads(source.text()):
            for name in piece.keys() & {"attributeDeclarations", "nodes", "edges"}:
                aspects.setdefault(name, []).extend(piece[name])
        declared = {
            kind: {
                name: form
                for piece in aspects.get("attributeDeclarations", ())
                for name, form in piece.get(kind, {}).items()
            }
            for kind in ("nodes", "edges")
        }
        nodes = [_cx2_values(node, declared["nodes"]) | {"id": node["id"]} for node in aspects.get("nodes", ())]
        edges = [
            _cx2_values(edge, declared["edges"]) | {"source": edge["s"], "target": edge["t"]}
            for edge in aspects.get("edges", ())
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise source.error(f"the CX2 is malformed ({type(error).__name__}: {error}).") from None
    represented = [_bare_ids([node.pop("represents", None), node.pop("alias", None)]) for node in nodes]
    draft = assemble(
        source.record, "cx2", nodes, edges, np.zeros(len(edges), dtype=bool), options, ("name", "shared name")
    )
    for node, ids in zip(draft.nodes, represented, strict=True):
        draft.aliases[node] = [*draft.aliases.get(node, ()), *ids]
    return draft


def _cx2_values(element: dict[str, Any], declared: dict[str, Any]) -> Record:
    """An attribute may be declared with a default ("v") and with a short name ("a")."""
    names = {form["a"]: name for name, form in declared.items() if "a" in form}
    defaults = {name: form["v"] for name, form in declared.items() if "v" in form}
    return defaults | {names.get(key, key): value for key, value in element.get("v", {}).items()}


def _bare_ids(values: list[Any]) -> list[str]:
    """Ids without their database, but for numbers, which only Entrez may lend: "hgnc:5" is not gene 5."""
    texts = [str(text) for value in values if value for text in (value if isinstance(value, list) else [value])]
    parts = [text.rpartition(":") for text in texts]
    return [
        text if name.isdigit() and not re.search("ncbigene|entrez", database, re.IGNORECASE) else name
        for text, (database, _, name) in zip(texts, parts, strict=True)
    ]

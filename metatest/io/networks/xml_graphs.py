"""GraphML and GEXF."""

from __future__ import annotations

import io
import re
from typing import Any
from xml.etree import ElementTree

import numpy as np

from metatest.io.networks.attributes import Record, assemble
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.source import Source


def _xml_text(source: Source) -> str:
    """Without its declaration, whose encoding no longer holds."""
    text = source.text()
    if "<!ENTITY" in text:
        raise source.error("XML entities are not allowed.")
    return re.sub(r"\A\s*(<\?xml[^>]*>)?", "", text, count=1)


def read_graphml(source: Source, options: NetworksOptions) -> Draft:
    """NetworkX's reader refuses files that graph-tool and yEd write, and mixed graphs."""
    try:
        root = ElementTree.fromstring(_xml_text(source))
    except ElementTree.ParseError as error:
        raise source.error(f"the GraphML is malformed ({error}).") from None
    graphs = root.findall("{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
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
        return [defaults | _graphml_record(element, names) for element in root.iterfind(f".//{{*}}{kind}")]

    default = "true" if graphs[0].get("edgedefault") == "directed" else "false"
    arcs = np.array([edge.get("directed", default) == "true" for edge in root.iterfind(".//{*}edge")], dtype=bool)
    name_keys = ("name", "_graphml_vertex_id", "shared name", "label")
    return assemble(source.record, "graphml", records("node"), records("edge"), arcs, options, name_keys)


def _graphml_record(element: ElementTree.Element, names: dict[str | None, str]) -> Record:
    record = {}
    for data in element.findall("{*}data"):
        if drawn := data.findtext(".//{*}NodeLabel"):  # yEd keeps a node's name with its drawing
            record["label"] = drawn.strip()
        elif data.get("key") in names and not len(data):
            record[names[data.get("key")]] = _decimal((data.text or "").strip())
    return record | {key: element.attrib[key].strip() for key in ("id", "source", "target") if key in element.attrib}


def _decimal(text: str) -> str:
    """graph-tool writes its floats in hexadecimal."""
    return repr(float.fromhex(text)) if re.fullmatch(r"-?0x[\da-f](\.[\da-f]+)?p[-+]\d{1,3}", text) else text


def read_gexf(source: Source, options: NetworksOptions) -> Draft:
    import networkx as nx

    # Gephi's versions differ in their namespace, but not in what we read.
    text = re.sub(r"http://(www\.)?gexf\.net/[\d.]+(draft)?", "http://www.gexf.net/1.2draft", _xml_text(source))
    try:
        graph = nx.read_gexf(io.BytesIO(text.encode()))
    except (nx.NetworkXError, ElementTree.ParseError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise source.error(f"the GEXF cannot be read ({error}). Export it as GraphML.") from None
    nodes = [_plain(data) | {"id": node} for node, data in graph.nodes(data=True)]
    edges = [_plain(data) | {"source": first, "target": second} for first, second, data in graph.edges(data=True)]
    arcs = np.full(len(edges), graph.is_directed())
    return assemble(source.record, "gexf", nodes, edges, arcs, options, ("label",))


def _plain(data: dict[str, Any]) -> Record:
    """Without the drawing, and values that change over time."""
    return {key: value for key, value in data.items() if not isinstance(value, dict | list) and key != "networkx_key"}

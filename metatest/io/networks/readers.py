"""Choosing the reader for a file or a DataFrame."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from metatest.io.networks import (
    edge_lists,
    graph_texts,
    interaction_tables,
    matrix_files,
    mitab,
    neighbour_lists,
    pajek,
    string_links,
    xml_graphs,
)
from metatest.io.networks.draft import Draft
from metatest.io.networks.finishing import merge_isoforms
from metatest.io.networks.options import NetworksOptions
from metatest.io.networks.shapes import plain_format
from metatest.io.tables import formats
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.source import Source
from metatest.model.errors import listing


class Reader(NamedTuple):
    """`options` are those that mean something for the format, beside the ones that apply to any network."""

    read: Callable[[Source, NetworksOptions], Draft]
    options: set[str]


_ANY_NETWORK = {"format", "directed", "weights", "two_sided", "taxon", "nodes", "sheet"}
_SCORES = {"min_score", "max_score"}
EDGE_VALUES = {*_SCORES, "score_column", "interactions", "by"}
READERS = {
    "edges": Reader(edge_lists.read_edge_list, {*EDGE_VALUES, "columns", "header", "isoforms"}),
    "sif": Reader(neighbour_lists.read_sif, {"interactions", "by", "isoforms", "header"}),
    "adjacency": Reader(neighbour_lists.read_adjacency, {"header", "isoforms"}),
    "networkx": Reader(neighbour_lists.read_networkx, {*EDGE_VALUES, "isoforms"}),
    "matrix": Reader(matrix_files.read_matrix, {*_SCORES, "header"}),
    "matrix-market": Reader(matrix_files.read_matrix_market, _SCORES),
    "string": Reader(string_links.read_string, {*_SCORES, "channels", "by"}),
    "biogrid": Reader(interaction_tables.read_biogrid, {*_SCORES, "interactions", "by"}),
    "reactome-pairs": Reader(interaction_tables.read_reactome, {"interactions", "by", "isoforms"}),
    "mitab": Reader(mitab.read_mitab, {*EDGE_VALUES, "isoforms"}),
    "graphml": Reader(xml_graphs.read_graphml, EDGE_VALUES),
    "gexf": Reader(xml_graphs.read_gexf, EDGE_VALUES),
    "gml": Reader(graph_texts.read_gml, EDGE_VALUES),
    "cx2": Reader(graph_texts.read_cx2, EDGE_VALUES),
    "pajek": Reader(pajek.read_pajek, EDGE_VALUES),
}
GRAPH_FORMATS = ("graphml", "gexf", "gml", "cx2", "pajek")


def read_source(source: Source, options: NetworksOptions) -> Draft:
    format = options.format or _detect(source, options)
    reader = READERS[format]
    record_options(source.record, options, reader.options, f"the {format} format")
    source.record.filter(format=format)
    draft = reader.read(source, options)
    if "isoforms" in reader.options and options.isoforms != "keep" and draft.sides is None:
        return merge_isoforms(draft, source.record)
    return draft


def record_options(record: Recorder, options: NetworksOptions, usable: set[str], what: str) -> None:
    """An option that would change nothing is a mistake that the user should hear of."""
    given = options.given()
    if unusable := given.keys() - usable - _ANY_NETWORK:
        raise record.error(f"{listing(sorted(unusable))} cannot be used with {what}.")
    # Where direction, weights and sides are used, the reason for them is recorded in their place.
    shown = {key: value for key, value in given.items() if key in {*usable, "taxon"} - {"interactions", "channels"}}
    if "columns" in shown:
        shown["columns"] = list(shown["columns"])
    record.filter(**shown)


def read_node_attributes(source: Source, format: str) -> dict[str, dict[str, Any]]:
    """The node attributes of a file in one of `GRAPH_FORMATS`. A node with several values has a list."""
    edges_unread = Source(source.path)
    edges_unread.start(source.blocks())
    return READERS[format].read(edges_unread, NetworksOptions(weights=False, two_sided=False)).attributes


def _detect(source: Source, options: NetworksOptions) -> str:
    name = formats.detect(source)
    # These are guessed from a suffix or from the shape of the rows, which a network's rows may share.
    guessed = name == "sif" or (name == "gmt" and ".gmt" not in source.suffixes)
    if name == "table" or guessed or (options.columns is not None and name not in GRAPH_FORMATS):
        format = plain_format(source, options)
        if name != "gmt" or format != "edges" or options.columns is not None:
            return format
    if name not in READERS:
        raise source.error(
            f"this is {formats.DESCRIPTIONS[name]}, not a network. Are the arguments swapped? The network comes first."
        )
    return name

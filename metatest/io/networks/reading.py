"""`read_network`: choose the reader for a file, and finish what it returns."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from metatest.io.annotations.label_tables import read_node_ids
from metatest.io.networks import edge_tables, graph_files, interaction_databases
from metatest.io.networks.draft import Draft, NetworkOptions
from metatest.io.tables import formats
from metatest.io.tables.layout import Layout
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.model.annotation import as_list
from metatest.model.errors import check_choice, listing
from metatest.model.ids import as_text, look_alikes
from metatest.model.network import Network
from metatest.model.options import takes
from metatest.model.organisms import taxon_id

GRAPH_FORMATS = ("graphml", "gml", "pajek")
_SCORES = {"min_score", "max_score"}
# Each format's reader, and the options that mean something for it.
READERS: dict[str, tuple[Callable[[Source, NetworkOptions], Draft], set[str]]] = {
    "edges": (edge_tables.read_edge_list, {*_SCORES, "score_column", "columns", "header"}),
    "sif": (edge_tables.read_sif, {"interactions"}),
    "matrix": (edge_tables.read_matrix, _SCORES),
    "string": (interaction_databases.read_string, {*_SCORES, "channels", "taxon"}),
    "biogrid": (interaction_databases.read_biogrid, {*_SCORES, "interactions", "taxon"}),
    "mitab": (interaction_databases.read_mitab, {*_SCORES, "score_column", "interactions", "taxon"}),
    "graphml": (graph_files.read_graphml, {*_SCORES, "score_column"}),
    "gml": (graph_files.read_gml, {*_SCORES, "score_column"}),
    "pajek": (graph_files.read_pajek, _SCORES),
}


@takes(NetworkOptions)
def read_network(path: PathLike, *, options: NetworkOptions) -> Network:
    """Read a network, recognising its format from its content.

    Parameters
    ----------
    path : path
        The file.

    Returns
    -------
    Network
    """
    sources, kinds = (as_list(value) if value else None for value in (options.channels, options.interactions))
    options = replace(options, channels=sources, interactions=kinds)
    format, nodes = options.format, options.nodes
    with open_source(path, options.sheet) as source:
        format = format or _detect(source, options)
        check_choice("format", format, READERS)
        reader, accepted = READERS[format]
        given = {key: value for key, value in options.given().items() if key not in ("nodes", "sheet", "format")}
        if unusable := given.keys() - accepted - {"taxon"}:
            raise source.error(f"{listing(sorted(unusable))} cannot be used with the {format} format.")
        source.provenance.filters.update(given, format=format)
        return _finish(source, reader(source, options), options, nodes)


def _detect(source: Source, options: NetworkOptions) -> str:
    name = formats.detect(source)
    if name in READERS and not options.columns:
        return name
    if name not in ("table", *READERS):
        raise source.error(
            f"this is {formats.DESCRIPTIONS[name]}, not a network. Are the arguments swapped? The network comes first."
        )
    if options.columns or options.header is not None:
        return "edges"
    layout = Layout.sniff(source).without_titles()
    return "matrix" if formats.is_matrix(layout) else "sif" if formats.is_sif(layout) else "edges"


def _finish(source: Source, draft: Draft, options: NetworkOptions, extra: Any) -> Network:
    nodes, provenance = list(draft.nodes), source.provenance
    if extra is not None:
        listed = read_node_ids(extra, provenance) if isinstance(extra, str | os.PathLike) else map(as_text, extra)
        isolates = sorted(set(listed) - {"", *nodes})
        provenance.count("isolates added", len(isolates))
        nodes += isolates
    if variants := look_alikes(nodes):
        provenance.notes.append(
            f"{source.name}: ids that are spelled almost alike were kept apart: {listing(variants)}."
        )
    network = Network.from_positions(
        nodes, draft.sources, draft.targets, name=source.name, ordered=draft.ordered, provenance=provenance
    )
    taxon = draft.taxon or (None if options.taxon is None else taxon_id(options.taxon))
    return replace(network, taxon=taxon, attributes=draft.attributes, aliases=draft.aliases)


def read_node_attributes(source: Source, format: str) -> dict[str, dict[str, Any]]:
    """The node attributes of a file in one of `GRAPH_FORMATS`. A node with several values has a list."""
    return READERS[format][0](source, NetworkOptions()).attributes

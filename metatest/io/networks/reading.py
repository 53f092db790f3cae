"""`read_network`: choose the reader for a file, and finish what it returns."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from metatest.io.annotations.label_tables import read_node_ids
from metatest.io.networks import edge_tables, graph_files, interaction_databases
from metatest.io.networks.draft import Draft, NetworkOptions
from metatest.io.tables import formats
from metatest.io.tables.layout import Layout
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.model.annotation import as_list
from metatest.model.errors import InputError, check_choice, listing
from metatest.model.ids import as_text, look_alikes
from metatest.model.network import Network
from metatest.model.organisms import taxon_id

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


def read_network(
    path: PathLike,
    *,
    format: str | None = None,
    min_score: float | None = None,
    max_score: float | None = None,
    score_column: str | int | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    channels: str | Sequence[str] | None = None,
    interactions: str | Sequence[str] | None = None,
    taxon: str | int | None = None,
    nodes: Iterable[Any] | PathLike | None = None,
    sheet: str | None = None,
) -> Network:
    """Read a network, recognising its format from its content unless `format` names it.

    `min_score` and `max_score` keep edges within bounds, inclusive. `columns` and `score_column` name
    (or number, from 1) a table's columns, and `header` says whether it has one. `channels` chooses
    STRING's evidence, `interactions` the kinds of link, and `taxon` the organism. `nodes` adds
    isolates, from a list or a node table.
    """
    for bound in (min_score, max_score):
        if bound is not None and (not isinstance(bound, numbers.Real) or math.isnan(bound)):
            raise InputError(f"A score threshold must be a number; got {bound!r}.")
    sources, kinds = (as_list(value) if value else None for value in (channels, interactions))
    options = NetworkOptions(min_score, max_score, score_column, columns, header, sources, kinds, taxon)
    if score_column is not None and not options.filters_scores:
        raise InputError("score_column= does nothing without min_score= or max_score= (--min-score, --max-score).")
    with open_source(path, sheet) as source:
        format = format or _detect(source, options)
        check_choice("format", format, READERS)
        reader, accepted = READERS[format]
        given = {key: value for key, value in asdict(options).items() if value is not None}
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

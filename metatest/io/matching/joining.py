"""Joining an annotation to a network's nodes, by id."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metatest.io.matching.checks import check_not_swapped, check_overlap
from metatest.io.matching.lookup import (
    NO_MATCH,
    Matches,
    best_column,
    likeliest_taxon,
    loose_names,
    match_ids,
    row_finder,
)
from metatest.io.matching.numbers import are_measurements, with_numbers
from metatest.model.annotation import Annotation, IdMap, Membership, sorted_terms
from metatest.model.arrays import indicator
from metatest.model.errors import InputError, UnusableAnnotationError, listing
from metatest.model.ids import NodeIds, counted_off, sorted_order, whole_numbers
from metatest.model.network import Network
from metatest.model.organisms import describe_taxon, mixture_note


def node_ids(network: Network) -> NodeIds:
    aliases = {**network.aliases}
    for node, symbol in network.symbols.items():
        if symbol != node and symbol not in aliases.get(node, ()):
            aliases[node] = [*aliases.get(node, ()), symbol]
    return NodeIds(network.name, network.canonical.nodes, network.nodes, network.ordered, aliases, network.taxon)


def join(network: Network, annotation: Annotation, numeric: bool | None = None) -> Membership:
    """The annotation's terms on the network's nodes, in canonical order. `numeric` overrides the annotation's own."""
    import pandas as pd

    nodes = node_ids(network)
    annotation, found = resolve(nodes, annotation)
    check_not_swapped(network, annotation)
    matched = np.flatnonzero(found.entry != NO_MATCH)
    matrix = (
        indicator(matched, found.entry[matched], (network.n_nodes, len(annotation.entries))) @ annotation.membership
    )
    if not matrix.nnz:
        raise UnusableAnnotationError(f"{annotation.name} gives none of the nodes of {network.name} a label.")
    symbol = dict(reversed(annotation.symbols))
    known = zip(found.entry.tolist(), symbols_of(network, annotation.id_maps), strict=True)
    matches = pd.DataFrame(
        {
            "node": nodes.ids,
            "name": [symbol.get(at) or other for at, other in known],
            "entry": ["" if at == NO_MATCH else annotation.entries[at] for at in found.entry.tolist()],
            "matched_by": found.how,
            "terms": np.diff(matrix.indptr).astype(np.int64),
        }
    )
    unused = np.setdiff1d(np.arange(len(annotation.entries)), found.entry).tolist()
    unused = [unused[at] for at in sorted_order([annotation.entries[at] for at in unused])]
    unmatched = pd.DataFrame(
        {"entry": [annotation.entries[at] for at in unused], "name": [symbol.get(at, "") for at in unused]}, dtype="str"
    )
    provenance = annotation.provenance.merged(found.provenance)
    provenance = provenance.counted(**found.counts(), entries_not_in_network=len(unused))
    membership = Membership(*sorted_terms(matrix, annotation), annotation.name, matches, provenance, unmatched)
    if numeric is None or (annotation.numeric is False and not are_measurements(annotation, numeric)):
        return with_numbers(membership, annotation)  # sets and words stay as they are, beside columns of numbers
    return with_numbers(membership, replace(annotation, numeric=numeric))


def symbols_of(network: Network, id_maps: Sequence[IdMap] = ()) -> tuple[str, ...]:
    """Each node's gene symbol or an empty text, in canonical order, from the network's own file or an id map."""
    nodes = network.canonical.nodes
    symbols = [network.symbols.get(node, "") for node in nodes]
    for id_map in id_maps:
        if not id_map.symbols:
            continue
        rows_of = row_finder(id_map, best_column(id_map, loose_names(nodes, {})))
        for position, node in enumerate(nodes):
            candidates = {id_map.symbols[row] for row in rows_of(node) if row in id_map.symbols}
            if len(candidates) == 1 and not symbols[position]:
                symbols[position] = candidates.pop()
    return tuple(symbols)


def resolve(nodes: NodeIds, annotation: Annotation) -> tuple[Annotation, Matches]:
    """The annotation as it applies to these nodes, and the match of each."""
    if annotation.origin is not None:
        annotation = annotation.origin.reread(annotation, nodes)
    if annotation.positional:
        annotation = _by_position(nodes, annotation)
    annotation = _one_organism(nodes, _oriented(nodes, annotation))
    found = match_ids(nodes, annotation)
    check_overlap(nodes, annotation, found)
    return annotation, found


def _by_position(nodes: NodeIds, annotation: Annotation) -> Annotation:
    if len(annotation.entries) != len(nodes.ids):
        raise InputError(
            f"{annotation.name} has {len(annotation.entries):,} labels without ids, but {nodes.name} has "
            f"{len(nodes.ids):,} nodes. Give each label its node's id, or add isolates with nodes= (--nodes)."
        )
    order: Sequence[str] | None = nodes.in_order
    if annotation.source and not nodes.ordered and whole_numbers(nodes.ids) is None:
        order = counted_off(nodes.ids)
    if order is None:
        raise InputError(
            f"{annotation.name} has one label a line, but the nodes of {nodes.name} are in no stated order. "
            "Give each label its node's id."
        )
    note = f"The labels have no ids, and were given to the nodes in order: {listing(order, 3)}."
    return replace(annotation, entries=tuple(order), provenance=annotation.provenance.noted(note))


def _oriented(nodes: NodeIds, annotation: Annotation) -> Annotation:
    """Put the nodes on the side of a dict whose ids are the network's."""
    if not annotation.reversible:
        return annotation
    sides = (replace(annotation.reversed(), numeric=False), annotation)
    scored = [(int(np.sum(match_ids(nodes, side).entry != NO_MATCH)), side) for side in sides]
    (fewer, other), (more, best) = sorted(scored, key=lambda pair: pair[0])
    # Groups numbered 0, 1, 2 match numbered nodes by accident, but only a few of them.
    if fewer > len(other.entries) / 2 and (more < 3 * fewer or more < len(nodes.ids) / 2):
        raise InputError(
            "Both the keys and the values of this dict are node ids, so either could be the terms. "
            "Say which with Annotation.from_sets or Annotation.from_labels."
        )
    return best


def only_taxon(annotation: Annotation, taxon: str) -> Annotation:
    kept = np.flatnonzero(np.array(annotation.taxa) == taxon)
    if len(kept) == len(annotation.entries):
        return annotation
    position = dict(zip(kept.tolist(), range(len(kept)), strict=True))
    provenance = (
        annotation.provenance.filtered(taxon=taxon)
        .counted(entries_of_other_organisms=len(annotation.entries) - len(kept))
        .noted(mixture_note(annotation.name, len(set(annotation.taxa)), taxon))
    )
    symbols, synonyms = (
        [(position[at], name) for at, name in pairs if at in position]
        for pairs in (annotation.symbols, annotation.synonyms)
    )
    return replace(
        annotation,
        entries=tuple(annotation.entries[at] for at in position),
        membership=annotation.membership[kept],
        symbols=symbols,
        synonyms=synonyms,
        taxa=[taxon] * len(kept),
        provenance=provenance,
    )


def _one_organism(nodes: NodeIds, annotation: Annotation) -> Annotation:
    """Keep the network's organism or, if it does not say, the one whose ids match the most nodes."""
    if not annotation.taxa:
        return annotation
    if nodes.taxon is not None and nodes.taxon in annotation.taxa:
        return only_taxon(annotation, nodes.taxon)
    taxon = annotation.taxa[0]
    if len(set(annotation.taxa)) > 1:
        taxon = likeliest_taxon(nodes, annotation) or taxon
    annotation = only_taxon(annotation, taxon)
    if nodes.taxon is None:
        return annotation
    note = f"The network is of {describe_taxon(nodes.taxon)}, but the annotation of {describe_taxon(taxon)}."
    return replace(annotation, provenance=annotation.provenance.noted(note))

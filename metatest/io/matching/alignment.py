"""Putting two annotations on one list of nodes, when there is no network to join them to."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metatest.io.matching.joining import NO_MATCH, resolve
from metatest.model.annotation import Annotation
from metatest.model.arrays import Sparse
from metatest.model.errors import InputError
from metatest.model.ids import sorted_order
from metatest.model.network import Network
from metatest.model.provenance import Provenance


def align(a: Annotation, b: Annotation) -> tuple[Annotation, Annotation, Provenance]:
    """Both annotations over the same entries: those of either, matched by id."""
    from scipy import sparse

    # With no network to decide, a dict of lists gives each term its members, unless the other side can tell.
    if a.reversible and b.reversible:
        a, b = (one if one.source else replace(one.reversed(), reversible=False) for one in (a, b))
    # The side with plain ids plays the network, so that the other's symbols and synonyms can be used.
    swapped = _needs(a) > _needs(b)
    anchor, other = (b, a) if swapped else (a, b)
    if len(set(anchor.entries)) < len(anchor.entries):
        raise InputError(f"{anchor.name} has the same ids in several organisms. Choose one with taxon= (--taxon).")
    taxon = anchor.taxa[0] if len(set(anchor.taxa)) == 1 else None
    ordered = not anchor.source
    order = np.arange(len(anchor.entries)) if ordered else sorted_order(anchor.entries)
    nodes = Network(
        tuple(anchor.entries[at] for at in order),
        np.empty((0, 2), dtype=np.int32),
        anchor.name,
        ordered,
        taxon,
    )
    other, entry, _ = resolve(nodes, replace(other, id_maps=other.id_maps or anchor.id_maps))
    rows = order[sorted_order(nodes.nodes)] if ordered else order
    unmatched = np.flatnonzero(np.isin(np.arange(len(other.entries)), entry, invert=True))
    unmatched = unmatched[sorted_order([other.entries[at] for at in unmatched])]
    entries = (*nodes.canonical.nodes, *(other.entries[at] for at in unmatched))

    def over(annotation: Annotation, positions: np.ndarray) -> Annotation:
        padded: Sparse = sparse.vstack([annotation.membership, annotation.membership[:1] * 0], format="csr")
        padded.eliminate_zeros()  # NO_MATCH picks this last, empty, row
        columns = sorted_order(annotation.terms)
        terms = tuple(annotation.terms[at] for at in columns)
        return replace(annotation, entries=entries, terms=terms, membership=padded[positions][:, columns])

    pair = (
        over(anchor, np.append(rows, np.full(len(unmatched), NO_MATCH))),
        over(other, np.append(entry, unmatched)),
    )
    provenance = anchor.provenance.copy()
    for record in (other.provenance, *(id_map.provenance for id_map in other.id_maps or anchor.id_maps)):
        provenance.include(record)
    return (pair[1], pair[0], provenance) if swapped else (*pair, provenance)


def _needs(annotation: Annotation) -> tuple[bool, bool, int]:
    """How much an annotation depends on the other side to say what its nodes are."""
    undecided = annotation.reversible and not annotation.source
    return (
        annotation.positional,
        undecided,
        len(annotation.synonyms) + len(annotation.symbols) + len(annotation.taxa),
    )

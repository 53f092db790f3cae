"""Putting two annotations on one list of nodes, when there is no network to join them to."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metatest.io.matching.joining import resolve
from metatest.io.matching.lookup import NO_MATCH
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints, indicator
from metatest.model.errors import InputError
from metatest.model.ids import NodeIds, sorted_order
from metatest.model.provenance import Provenance


def align(a: Annotation, b: Annotation) -> tuple[Annotation, Annotation, Provenance]:
    """Both annotations over the same entries: those of either, matched by id."""
    # With no network to decide, a dict of lists gives each term its members, unless the other side can tell.
    if a.reversible and b.reversible:
        a, b = (replace(side.reversed(), reversible=False, numeric=False) for side in (a, b))
    # The side with plain ids plays the network, so that the other's symbols and synonyms can be used.
    if _needs(a) > _needs(b):
        second, first, provenance = _onto(b, a)
        return first, second, provenance
    return _onto(a, b)


def _needs(annotation: Annotation) -> tuple[bool, bool, int]:
    """How much an annotation depends on the other side to say what its nodes are."""
    n_other_names = len(annotation.synonyms) + len(annotation.symbols) + len(annotation.taxa)
    return annotation.positional, annotation.reversible, n_other_names


def _onto(anchor: Annotation, other: Annotation) -> tuple[Annotation, Annotation, Provenance]:
    if len(set(anchor.taxa)) > 1 and len(set(anchor.entries)) < len(anchor.entries):
        raise InputError(f"{anchor.name} has the same ids in several organisms. Choose one with taxon= (--taxon).")
    rows = sorted_order(anchor.entries)
    ids = tuple(anchor.entries[at] for at in rows.tolist())
    # The rows of a file are in no stated order, but the keys of a dict or a Series are.
    ordered = anchor.source is None or anchor.positional
    taxon = anchor.taxa[0] if len(set(anchor.taxa)) == 1 else None
    nodes = NodeIds(anchor.name, ids, anchor.entries if ordered else ids, ordered, taxon=taxon)
    other, found = resolve(nodes, replace(other, id_maps=other.id_maps or anchor.id_maps))
    unmatched = np.setdiff1d(np.arange(len(other.entries)), found.entry)
    unmatched = unmatched[sorted_order([other.entries[at] for at in unmatched.tolist()])]
    entries = (*ids, *(other.entries[at] for at in unmatched.tolist()))
    return (
        _over(anchor, entries, np.append(rows, np.full(len(unmatched), NO_MATCH))),
        _over(other, entries, np.append(found.entry, unmatched)),
        anchor.provenance.merged(other.provenance).merged(found.provenance),
    )


def _over(annotation: Annotation, entries: tuple[str, ...], rows: Ints) -> Annotation:
    present = np.flatnonzero(rows != NO_MATCH)
    selector = indicator(present, rows[present], (len(entries), len(annotation.entries)))
    return replace(annotation, entries=entries, membership=selector @ annotation.membership, symbols=(), synonyms=())

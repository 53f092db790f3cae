"""Putting two annotations on one list of nodes, when there is no network to join them to."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from metatest.io.matching.checks import check_overlap
from metatest.io.matching.joining import resolve
from metatest.io.matching.lookup import NO_MATCH, Matches, match_ids
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints
from metatest.model.errors import InputError
from metatest.model.ids import NodeIds, sorted_order
from metatest.model.provenance import Provenance

_FEW_DIFFER = 0.1  # if more ids of both files are left over, one may have been read by the wrong column


def align(a: Annotation, b: Annotation) -> tuple[Annotation, Annotation, Provenance]:
    """Both annotations over the same entries: those of either, matched by id."""
    # With no network to decide, a dict of lists gives each term its members, unless the other side can tell.
    if a.reversible and b.reversible:
        a, b = (replace(side.reversed(), reversible=False, numeric=False) for side in (a, b))
    if (aligned := _by_same_ids(a, b)) is not None:
        return aligned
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
    partner = np.empty_like(found.entry)
    partner[rows] = found.entry
    return _united(anchor, other, partner, found.provenance)


def _by_same_ids(a: Annotation, b: Annotation) -> tuple[Annotation, Annotation, Provenance] | None:
    """Two files that mostly spell their ids alike need no search for another reading, which is slow on millions."""
    import pyarrow
    from pyarrow import compute

    if any(not side.source or side.positional or side.id_maps or side.taxa or side.synonyms for side in (a, b)):
        return None
    if a.entries == b.entries:
        return _united(a, b, np.arange(len(a.entries)), Provenance())
    first, second = (pyarrow.array(side.entries, pyarrow.large_string()) for side in (a, b))
    partner = np.array(compute.index_in(first, value_set=second).fill_null(NO_MATCH), dtype=np.int64)
    waiting, spare = np.flatnonzero(partner == NO_MATCH), _unused(partner, len(b.entries))
    if len(waiting) > _FEW_DIFFER * len(a.entries) and len(spare) > _FEW_DIFFER * len(b.entries):
        return None
    if len(waiting) and len(spare):
        ids = tuple(a.entries[at] for at in waiting.tolist())
        rest = Annotation(tuple(b.entries[at] for at in spare.tolist()), b.terms, b.membership[spare])
        partner[waiting] = np.append(spare, NO_MATCH)[match_ids(NodeIds(a.name, ids, ids), rest).entry]
        check_overlap(NodeIds(a.name, a.entries, a.entries), b, Matches(partner, [], Provenance()))
    return _united(a, b, partner, Provenance())


def _unused(partner: Ints, n_entries: int) -> Ints:
    return np.flatnonzero(np.bincount(partner[partner != NO_MATCH], minlength=n_entries) == 0)


def _united(
    anchor: Annotation, other: Annotation, partner: Ints, record: Provenance
) -> tuple[Annotation, Annotation, Provenance]:
    """`partner` holds the other's entry for each of the anchor's. Its remaining entries come last."""
    unmatched = _unused(partner, len(other.entries))
    entries = anchor.entries + tuple(other.entries[at] for at in unmatched.tolist())
    return (
        _over(anchor, entries, np.append(np.arange(len(partner)), np.full(len(unmatched), NO_MATCH))),
        _over(other, entries, np.append(partner, unmatched)),
        anchor.provenance.merged(other.provenance).merged(record),
    )


def _over(annotation: Annotation, entries: tuple[str, ...], rows: Ints) -> Annotation:
    from scipy import sparse

    nothing = sparse.csr_array((1, len(annotation.terms)), dtype=annotation.membership.dtype)
    padded = sparse.vstack([annotation.membership, nothing], format="csr")  # NO_MATCH picks this last row
    return replace(annotation, entries=entries, membership=padded[rows], symbols=(), synonyms=())

"""The terms that scan and audit look at, and the names that they show for nodes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from metatest.model.annotation import Membership
from metatest.model.arrays import Ints, Series, Sparse
from metatest.model.errors import UnusableAnnotationError
from metatest.model.provenance import Provenance


def chosen_terms(membership: Membership, min_size: int, max_size: int) -> tuple[Ints, Provenance]:
    """The positions of the terms within the limits, and the annotation's record with the others counted."""
    sizes = membership.matrix.sum(axis=0)
    chosen = np.flatnonzero((sizes >= min_size) & (sizes <= max_size))
    if not len(sizes):
        raise UnusableAnnotationError(f"{membership.name} gives no node of the network a term.")
    if not len(chosen):
        raise UnusableAnnotationError(
            f"No term of {membership.name} has {min_size} to {max_size} members in the network: they have from "
            f"{sizes.min():,} to {sizes.max():,}. Change min_size= or max_size= (--min-size, --max-size)."
        )
    skipped = {"terms_too_small": np.sum(sizes < min_size), "terms_too_large": np.sum(sizes > max_size)}
    return chosen, membership.provenance.counted(**skipped)


def listed_nodes(ids: Sequence[str], symbols: Sequence[str], sets: Sparse) -> tuple[list[list[str]], list[list[str]]]:
    """Each row's nodes as ids, and as names: a node's gene symbol, or else its id."""
    names = [symbol or node for node, symbol in zip(ids, symbols, strict=True)]
    by_id, by_name = (np.array(texts, dtype=object)[sets.sorted_indices().indices].tolist() for texts in (ids, names))
    spans = list(itertools.pairwise(sets.indptr.tolist()))
    return [by_id[start:stop] for start, stop in spans], [by_name[start:stop] for start, stop in spans]


def member_columns(ids: Sequence[str], symbols: Sequence[str], sets: Sparse) -> dict[str, Series]:
    """`members` and, if the inputs give any gene symbols, `member_names` in the same order."""
    import pandas as pd

    members, names = (pd.Series(lists, dtype=object) for lists in listed_nodes(ids, symbols, sets))
    return {"members": members, "member_names": names} if any(symbols) else {"members": members}

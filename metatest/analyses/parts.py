"""Where an annotation works and where it fails: its share of `explained`, by term and by block."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metatest.analyses.explanation import TermMembers
from metatest.analyses.study import Share, Subject
from metatest.model.arrays import Floats, Frame, Ints, Sparse, indicator
from metatest.stats.concentration import first_copies

_BEST_TERMS = 3
_LEAST_JACCARD = 0.1  # a term that is less like a block than this would be a misleading name for it


class Parts(NamedTuple):
    terms: Frame
    term_members: TermMembers
    blocks: Frame


def parts_of(subject: Subject, share: Share, blocks: Ints) -> Parts:
    """`blocks` are the plain fit's, numbered from 1. Terms come by falling part."""
    import pandas as pd

    membership = subject.data.analysed
    by_term = membership.matrix.T.tocsr()
    by_block = indicator(blocks - 1, np.arange(len(blocks)), (int(blocks.max()), len(blocks)))
    overlaps = (by_term @ by_block.T).tocsr()
    total = max(float(share.structure.sum()), np.finfo(float).tiny)
    first, ids = first_copies(membership.matrix.T.tocsr()), np.array(membership.terms, dtype=object)
    terms = pd.DataFrame(
        {
            "term": ids,
            "name": membership.names,
            "size": np.diff(by_term.indptr).astype(np.int64),
            "part": subject.code.credit(share.blocks, share.predicted)[0] / total,
            "explained": _explained(by_term, share),
            "block": np.ravel(overlaps.argmax(axis=1)) + 1,
            "same_as": np.where(first == np.arange(len(first)), "", ids[first]),
        }
    )
    order = np.argsort(-terms["part"].to_numpy(), kind="stable")
    block_table = pd.DataFrame(
        {
            "block": np.arange(1, by_block.shape[0] + 1),
            "size": np.diff(by_block.indptr).astype(np.int64),
            "labelled": by_block @ subject.data.labels.labelled.astype(np.int64),
            "share": by_block @ share.structure / total,
            "explained": _explained(by_block, share),
            "unexplained": by_block @ (share.structure - share.predicted) / total,
            "best_terms": _best_terms(overlaps, terms, np.diff(by_block.indptr)),
        }
    )
    members = by_term[order].sorted_indices()
    return Parts(terms.iloc[order].reset_index(drop=True), TermMembers(members.indptr, members.indices), block_table)


def _explained(groups: Sparse, share: Share) -> Floats:
    """`explained` over the nodes of each row. It is NaN where their blocks say nothing of their links."""
    structure = groups @ share.structure
    return np.asarray(np.clip(groups @ share.predicted / np.where(structure > 1e-9, structure, np.nan), 0, 1))


def _best_terms(overlaps: Sparse, terms: Frame, block_sizes: Ints) -> list[list[str]]:
    """For each block, the names of the distinct terms whose members are most nearly its own."""
    cells = overlaps.tocoo()
    jaccard = cells.data / (terms["size"].to_numpy()[cells.row] + block_sizes[cells.col] - cells.data)
    usable = np.flatnonzero(
        (cells.data >= 2) & (jaccard >= _LEAST_JACCARD) & (terms["same_as"] == "").to_numpy()[cells.row]
    )
    names: list[str] = terms["name"].tolist()
    best: list[list[str]] = [[] for _ in block_sizes]
    for cell in usable[np.argsort(-jaccard[usable], kind="stable")]:
        if len(best[cells.col[cell]]) < _BEST_TERMS:
            best[cells.col[cell]].append(names[cells.row[cell]])
    return best

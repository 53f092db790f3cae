"""The cost of describing a partition, without and with an annotation. In nats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import UNLABELLED, Floats, Ints, Sparse, indicator, renumber
from metatest.model.terms import Priors
from metatest.stats.concentration import first_copies
from metatest.stats.votes import N_SETTINGS, Votes

CHOICE_OF_CODE = math.log(3)  # the plain code, the labels as they are, or the votes
NO_TERM = -1  # the source of the term that holds the unlabelled nodes
_FIELD_BLOCKS = 24  # a sweep gains little from knowing of a node's 25th most likely block
_MOST_BONUSES = 20_000_000  # 160 MB: past this, each node keeps only its most likely blocks


def partition_cost(blocks: Ints) -> float:
    """P(b), as graph-tool charges it: the number of blocks, their sizes, then their members."""
    if not len(blocks):
        return 0.0
    sizes = np.unique(blocks, return_counts=True)[1]
    n_nodes, n_blocks = len(blocks), len(sizes)
    splits = math.lgamma(n_nodes) - math.lgamma(n_blocks) - math.lgamma(n_nodes - n_blocks + 1)
    return math.log(n_nodes) + splits + float(gammaln(n_nodes + 1) - gammaln(sizes + 1).sum())


def visiting_order(ids: Sequence[str]) -> Ints:
    """A scrambled order that depends on the ids alone. Sorted ids often sort by label, which would sway the votes."""
    import pandas as pd

    keys = np.array([text.encode(errors="replace") for text in ids], dtype=object)
    return np.argsort(pd.util.hash_array(keys, categorize=False), kind="stable")


@dataclass(frozen=True, eq=False)
class Side:
    """The nodes whose blocks are coded together, in the order of the visit: all of them, or one side's.

    `members` has the distinct terms with two or more of these nodes, and one for the nodes that have none.
    `sources` gives each term's column in the annotation, or NO_TERM.
    """

    nodes: Ints
    members: Sparse
    sources: Ints
    labels: Ints

    @classmethod
    def of(cls, matrix: Sparse, labels: Ints, nodes: Ints) -> Side:
        from scipy import sparse

        members = matrix[nodes]
        is_first = first_copies(members.T.tocsr()) == np.arange(matrix.shape[1])
        sources = np.flatnonzero((members.sum(axis=0) >= 2) & is_first)
        members = members[:, sources]
        if len(bare := np.flatnonzero(np.diff(members.indptr) == 0)):
            members = sparse.hstack([members, indicator(bare, bare * 0, (len(nodes), 1))], format="csr")
            sources = np.append(sources, NO_TERM)
        return cls(nodes, members.sorted_indices(), sources, labels[nodes])

    @property
    def annotated(self) -> bool:
        return bool((self.labels != UNLABELLED).any() or (self.sources != NO_TERM).any())

    def votes(self, blocks: Ints) -> Votes:
        return Votes(self.members, renumber(blocks[self.nodes]))

    def cost_as_labelled(self, blocks: Ints) -> float:
        """The cost of the unlabelled nodes' blocks if the other blocks are exactly the labels; otherwise infinite."""
        blocks, labelled = blocks[self.nodes], self.labels != UNLABELLED
        used = np.unique(blocks[labelled])
        if len(used) != len(np.unique(self.labels[labelled])) or np.isin(blocks[~labelled], used).any():
            return math.inf
        n_cells = len(np.unique(self.labels[labelled].astype(np.int64) * (blocks.max() + 1) + blocks[labelled]))
        return partition_cost(blocks[~labelled]) if n_cells == len(used) else math.inf

    def cost(self, blocks: Ints) -> float:
        plain = partition_cost(blocks[self.nodes])
        if not self.annotated:
            return plain
        voted = math.log(len(self.nodes) * N_SETTINGS) + self.votes(blocks).cost
        return CHOICE_OF_CODE + min(plain, self.cost_as_labelled(blocks), voted)

    def most_blocks(self) -> int:
        return max(_MOST_BONUSES // len(self.nodes), _FIELD_BLOCKS)

    def placed(self, bonus: Sparse, blocks: Ints) -> Sparse:
        """A matrix over this side's nodes and blocks, as one over all of them."""
        from scipy import sparse

        cells, names = bonus.tocoo(), np.unique(blocks[self.nodes])
        shape = len(blocks), int(blocks.max()) + 1
        return sparse.csr_array((cells.data, (self.nodes[cells.row], names[cells.col])), shape=shape)


@dataclass(frozen=True, eq=False)
class Opinion:
    """What one annotation predicts of the blocks of one side's nodes, raised to a power."""

    side: Side
    votes: Votes
    blocks: Ints
    exponent: float = 1.0

    @cached_property
    def _bonus(self) -> Sparse:
        return self.votes.of_all_others(self.side.most_blocks(), held_out=True)

    def bonus(self) -> Sparse:
        """The log of a factor on each block's size, for all nodes and blocks."""
        return self.side.placed(self._bonus * self.exponent, self.blocks)

    def sway(self, slopes: Sparse) -> Floats:
        """What each node adds, as a voter, to a sum whose `slopes` in the bonuses are known."""
        nodes, sway = self.side.nodes, np.zeros(len(self.blocks))
        sway[nodes] = self.exponent * self.votes.sway(self._bonus, slopes[nodes][:, np.unique(self.blocks[nodes])])
        return sway


@dataclass(frozen=True, eq=False)
class AwareCode:
    """An annotation as `Terms`: a node-by-term matrix, and one label a node. Each side is coded apart."""

    matrix: Sparse
    labels: Ints
    order: Ints
    side_of: Ints | None = None

    @cached_property
    def sides(self) -> list[Side]:
        parts = [self.order]
        if self.side_of is not None:
            parts = [self.order[self.side_of[self.order] == side] for side in (0, 1)]
        return [Side.of(self.matrix, self.labels, nodes) for nodes in parts if len(nodes)]

    @property
    def has_terms(self) -> bool:
        """Whether any term joins two nodes."""
        return any((side.sources != NO_TERM).any() for side in self.sides)

    def cost(self, blocks: Ints) -> float:
        return sum(side.cost(blocks) for side in self.sides)

    def priors(self, blocks: Ints) -> Priors:
        parts = [
            side.placed(side.votes(blocks).of_all_others(_FIELD_BLOCKS, held_out=False), blocks) for side in self.sides
        ]
        return Priors(np.log(np.bincount(blocks) + 0.5), sum(parts[1:], parts[0]))

    def opinions(self, blocks: Ints) -> list[Opinion]:
        return [Opinion(side, side.votes(blocks), blocks) for side in self.sides]

    def credit(self, blocks: Ints, earned: Floats) -> tuple[Floats, float]:
        """Share out what each node `earned` among its terms: each column's part, and that of the nodes without one.

        A gain goes to the terms by their votes for the node's own block, and a loss by all their votes.
        """
        parts = np.zeros(self.matrix.shape[1] + 1)  # NO_TERM is the last
        for side in self.sides:
            for_own, for_any = side.votes(blocks).by_membership()
            row = np.repeat(np.arange(len(side.nodes)), np.diff(side.members.indptr))
            amounts = earned[side.nodes]
            gained = (amounts > 0) & (np.bincount(row, for_own) > 0)
            votes = np.where(gained[row], for_own, for_any + 1e-300)  # a lone unlabelled node has no votes at all
            np.add.at(parts, side.sources[side.members.indices], amounts[row] * (votes / np.bincount(row, votes)[row]))
        return parts[:-1], float(parts[-1])

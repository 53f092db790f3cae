"""The voting code: each node's terms vote on its block, with weights that learn which terms to trust.

Nodes are visited in turn. With c_tr the earlier members of term t in block r, n_t their number, and p0 the share of
earlier nodes in each block, a node's block r has the probability U_r / V, where

    U_r = a p0_r + sum_t w_t c_tr        V = a + sum_t w_t n_t

A weight starts at size^-g, and after each of its members is multiplied by exp(h (w_t c_tr / U_r - w_t n_t / V)).
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metatest.model.arrays import Floats, Ints, Sparse
from metatest.runtime.kernels import portable_kernel

# Every combination of g, a and h is tried, and the code pays for naming the best.
SIZE_POWERS, PRIOR_WEIGHTS, RATES = np.array(
    list(itertools.product((0.0, 1.0, 2.0), 2.0 ** np.arange(-10, 13, 2), (0.0, 1.0, 2.0, 4.0)))
).T.copy()
N_SETTINGS = len(RATES)
N_FOLDS = 10  # weights learnt from nine tenths of the nodes are nearly those learnt from all
_NO_FOLD = -1


@dataclass(frozen=True, eq=False)
class Votes:
    """A node-by-term matrix and the nodes' blocks, both in the order of the visit.

    A cell is a term and a block that share a node. Only those are stored, so nothing is terms by blocks.
    """

    members: Sparse
    blocks: Ints

    @cached_property
    def n_blocks(self) -> int:
        return int(self.blocks.max()) + 1

    @cached_property
    def _sizes(self) -> Floats:
        return np.bincount(self.members.indices, minlength=self.members.shape[1]).astype(float)

    @cached_property
    def _layout(self) -> tuple[Ints, ...]:
        """The arrays that the kernels share."""
        rows = self.members.indptr.astype(np.int64)
        terms, blocks = self.members.indices.astype(np.int32), self.blocks.astype(np.int32)
        return rows, terms, blocks, *_cells(rows, terms, blocks, len(self._sizes), self.n_blocks)

    @cached_property
    def _costs(self) -> Floats:
        weights = _starting_weights(self._sizes, SIZE_POWERS)
        return np.asarray(_cost_of_each_setting(*self._layout, self.n_blocks, weights, PRIOR_WEIGHTS, RATES))

    @property
    def cost(self) -> float:
        """The nats for the blocks under the best setting, without those that name it."""
        return float(self._costs.min())

    def in_turn(self, most: int) -> Sparse:
        """The votes of the earlier nodes: the code's own probabilities.

        A node's probability for block r is proportional to p0_r exp(bonus[node, r]). It keeps its `most` best blocks.
        """
        return self._pass(self._fresh_weights(), most, learning=True)

    def of_all_others(self, most: int, *, held_out: bool) -> Sparse:
        """As `in_turn`, from the votes of all other nodes, with the final weights or with `held_out` ones.

        The final weights have seen each node's own block. Among many small random terms they favour those that match
        it by luck, so a prediction uses weights learnt without the node's fold.
        """
        return self._pass(self._held_out_weights if held_out else self._learnt(_NO_FOLD), most, learning=False)

    def by_membership(self) -> tuple[Floats, Floats]:
        """For each stored entry of `members`: the term's held-out votes for the node's own block, and for any block."""
        rows, terms, _, cell_of, _, _ = self._layout
        weights = self._held_out_weights[np.repeat(np.arange(len(self.blocks)) % N_FOLDS, np.diff(rows)), terms]
        return weights * (np.bincount(cell_of)[cell_of] - 1), weights * (self._sizes[terms] - 1)

    def sway(self, bonus: Sparse, slopes: Sparse) -> Floats:
        """What each node's votes add to a sum over the other nodes, given its slope in each of their bonuses."""
        own = bonus.indices == np.repeat(self.blocks, np.diff(bonus.indptr))
        shares = (np.bincount(self.blocks)[bonus.indices] - own + 0.5) / (len(self.blocks) - 1 + self.n_blocks / 2)
        by_vote = bonus.copy()
        by_vote.data = np.exp(-bonus.data) / (PRIOR_WEIGHTS[self._costs.argmin()] * shares)
        by_vote = (by_vote * slopes).tocsr()
        arrays = by_vote.indptr.astype(np.int64), by_vote.indices.astype(np.int32), by_vote.data.astype(float)
        return np.asarray(_sway(*self._layout, self.n_blocks, self._held_out_weights, *arrays))

    @cached_property
    def _held_out_weights(self) -> Floats:
        return np.vstack([self._learnt(fold) for fold in range(N_FOLDS)])

    def _fresh_weights(self) -> Floats:
        return _starting_weights(self._sizes, SIZE_POWERS[[self._costs.argmin()]]).reshape(1, -1)

    def _learnt(self, skipped_fold: int) -> Floats:
        weights = self._fresh_weights()
        self._pass(weights, 0, learning=True, skipped_fold=skipped_fold)
        return weights

    def _pass(self, weights: Floats, most: int, *, learning: bool, skipped_fold: int = _NO_FOLD) -> Sparse:
        from scipy import sparse

        best = int(self._costs.argmin())
        setting = PRIOR_WEIGHTS[best], RATES[best]
        arrays = _bonuses(*self._layout, self.n_blocks, weights, *setting, learning, skipped_fold, most)
        return sparse.csr_array(arrays, shape=(len(self.blocks), self.n_blocks))


def _starting_weights(sizes: Floats, powers: Floats) -> Floats:
    """size^-g for each term and setting. Whole powers are exact, so they are the same on every processor."""
    return np.ascontiguousarray(1 / np.column_stack([np.ones_like(sizes), sizes, sizes * sizes])[:, powers.astype(int)])


@portable_kernel
def _cells(rows: Ints, terms: Ints, blocks: Ints, n_terms: int, n_blocks: int) -> tuple[Ints, Ints, Ints]:
    """Each membership's cell, where each term's cells start, and each cell's block."""
    ends = np.zeros(n_terms + 1, dtype=np.int64)
    for term in terms:
        ends[term + 1] += 1
    for term in range(n_terms):
        ends[term + 1] += ends[term]
    by_term, block_of = np.empty(len(terms), dtype=np.int64), np.empty(len(terms), dtype=np.int32)
    for node in range(len(blocks)):
        for entry in range(rows[node], rows[node + 1]):
            place = ends[terms[entry]]
            by_term[place], block_of[place] = entry, blocks[node]
            ends[terms[entry]] += 1
    cell_of, cell_blocks = np.empty(len(terms), dtype=np.int32), np.empty(len(terms), dtype=np.int32)
    starts, latest = np.zeros(n_terms + 1, dtype=np.int64), np.zeros(n_blocks, dtype=np.int64) - 1
    n_cells, place = 0, 0
    for term in range(n_terms):
        while place < ends[term]:
            block = block_of[place]
            if latest[block] < starts[term]:
                latest[block], cell_blocks[n_cells] = n_cells, block
                n_cells += 1
            cell_of[by_term[place]] = latest[block]
            place += 1
        starts[term + 1] = n_cells
    return cell_of, starts, cell_blocks[:n_cells]


@portable_kernel
def _reweighted(weight: float, share_of_own: float, share_of_all: float, rate: float) -> float:
    """The exponent is from -4 to 4. A series at a 16th of it, squared four times, is within 1e-8, and vectorises."""
    x = rate * weight * (share_of_own - share_of_all) * (1 / 16)
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))))))
    y *= y
    y *= y
    y *= y
    return weight * y * y


@portable_kernel
def _cost_of_each_setting(
    rows: Ints,
    terms: Ints,
    blocks: Ints,
    cell_of: Ints,
    starts: Ints,
    cell_blocks: Ints,
    n_blocks: int,
    weights: Floats,
    priors: Floats,
    rates: Floats,
) -> Floats:
    """One pass over the memberships, with the settings side by side."""
    in_cell, in_term, in_block = np.zeros(len(cell_blocks)), np.zeros(len(starts)), np.zeros(n_blocks)
    costs, own, total = np.zeros(len(rates)), np.zeros(len(rates)), np.zeros(len(rates))
    for node in range(len(blocks)):
        share = (in_block[blocks[node]] + 0.5) / (node + n_blocks / 2)
        in_block[blocks[node]] += 1
        for setting in range(len(rates)):
            own[setting], total[setting] = priors[setting] * share, priors[setting]
        for entry in range(rows[node], rows[node + 1]):
            row, here, seen = weights[terms[entry]], in_cell[cell_of[entry]], in_term[terms[entry]]
            for setting in range(len(rates)):
                own[setting] += row[setting] * here
                total[setting] += row[setting] * seen
        for setting in range(len(rates)):
            costs[setting] -= math.log(own[setting] / total[setting])
        for setting in range(len(rates)):
            own[setting], total[setting] = 1 / own[setting], 1 / total[setting]
        for entry in range(rows[node], rows[node + 1]):
            row, here, seen = weights[terms[entry]], in_cell[cell_of[entry]], in_term[terms[entry]]
            for setting in range(len(rates)):
                row[setting] = _reweighted(row[setting], here * own[setting], seen * total[setting], rates[setting])
            in_cell[cell_of[entry]] += 1
            in_term[terms[entry]] += 1
    return costs


@portable_kernel
def _bonuses(
    rows: Ints,
    terms: Ints,
    blocks: Ints,
    cell_of: Ints,
    starts: Ints,
    cell_blocks: Ints,
    n_blocks: int,
    weights_by_fold: Floats,
    prior: float,
    rate: float,
    learning: bool,
    skipped_fold: int,
    most: int,
) -> tuple[Floats, Ints, Ints]:
    """CSR arrays of ln(U_r / (a p0_r)). While `learning`, only earlier nodes vote, and the weights are updated.

    Nodes take the rows of `weights_by_fold` in turn. A fold can be skipped only if no bonuses are wanted.
    """
    in_cell, in_term, in_block = np.zeros(len(cell_blocks)), np.zeros(len(starts)), np.zeros(n_blocks)
    width = min(most, n_blocks)
    values, columns = np.empty(len(blocks) * width, dtype=np.float32), np.empty(len(blocks) * width, dtype=np.int32)
    ends, votes = np.zeros(len(blocks) + 1, dtype=np.int64), np.zeros(n_blocks)
    n_visited = 0
    if not learning:
        for node in range(len(blocks)):
            _count(node, 1, rows, terms, blocks, cell_of, in_cell, in_term, in_block)
    for node in range(len(blocks)):
        if node % N_FOLDS == skipped_fold:
            continue
        weights = weights_by_fold[node % len(weights_by_fold)]
        if not learning:
            _count(node, -1, rows, terms, blocks, cell_of, in_cell, in_term, in_block)
        n_voters = n_visited + n_blocks / 2 if learning else len(blocks) - 1 + n_blocks / 2
        n_visited += 1
        own, total = prior * (in_block[blocks[node]] + 0.5) / n_voters, prior
        for entry in range(rows[node], rows[node + 1]):
            term = terms[entry]
            own += weights[term] * in_cell[cell_of[entry]]
            total += weights[term] * in_term[term]
            if width:
                for cell in range(starts[term], starts[term + 1]):
                    votes[cell_blocks[cell]] += weights[term] * in_cell[cell]
        ends[node + 1] = ends[node]
        if width:
            ends[node + 1] += _write_row(
                votes, in_block, n_voters, prior, width, values[ends[node] :], columns[ends[node] :]
            )
        if learning:
            for entry in range(rows[node], rows[node + 1]):
                term = terms[entry]
                weights[term] = _reweighted(weights[term], in_cell[cell_of[entry]] / own, in_term[term] / total, rate)
        _count(node, 1, rows, terms, blocks, cell_of, in_cell, in_term, in_block)
    return values[: ends[-1]], columns[: ends[-1]], ends


@portable_kernel
def _sway(
    rows: Ints,
    terms: Ints,
    blocks: Ints,
    cell_of: Ints,
    starts: Ints,
    cell_blocks: Ints,
    n_blocks: int,
    weights_by_fold: Floats,
    slope_rows: Ints,
    slope_blocks: Ints,
    slopes: Floats,
) -> Floats:
    """`slopes` are for one vote of weight 1, by node and block."""
    of_cell, sway, row = np.zeros(len(cell_blocks)), np.zeros(len(blocks)), np.zeros(n_blocks)
    for node in range(len(blocks)):
        for entry in range(slope_rows[node], slope_rows[node + 1]):
            row[slope_blocks[entry]] = slopes[entry]
        for term in terms[rows[node] : rows[node + 1]]:
            weight = weights_by_fold[node % N_FOLDS, term]
            sway[node] -= weight * row[blocks[node]]  # it does not vote on itself
            for cell in range(starts[term], starts[term + 1]):
                of_cell[cell] += weight * row[cell_blocks[cell]]
        for entry in range(slope_rows[node], slope_rows[node + 1]):
            row[slope_blocks[entry]] = 0
    for node in range(len(blocks)):
        for entry in range(rows[node], rows[node + 1]):
            sway[node] += of_cell[cell_of[entry]]
    return sway


@portable_kernel
def _count(
    node: int,
    change: int,
    rows: Ints,
    terms: Ints,
    blocks: Ints,
    cell_of: Ints,
    in_cell: Floats,
    in_term: Floats,
    in_block: Floats,
) -> None:
    in_block[blocks[node]] += change
    for entry in range(rows[node], rows[node + 1]):
        in_cell[cell_of[entry]] += change
        in_term[terms[entry]] += change


@portable_kernel
def _write_row(
    votes: Floats, in_block: Floats, n_voters: float, prior: float, width: int, values: Floats, columns: Ints
) -> int:
    """Write one node's bonuses and clear its votes. Votes for blocks past the best `width` are spread as p0 is."""
    least, n_voted = 0.0, 0
    for vote in votes:
        n_voted += vote > 0
    if n_voted > width:
        least = _largest(votes, width + 1)
    spread, spread_over = 0.0, 0.0
    for block in range(len(votes)):
        if votes[block] <= least:
            spread += votes[block]
            spread_over += (in_block[block] + 0.5) / n_voters
    floor = prior + spread / spread_over if spread else prior
    n_written = 0
    for block in range(len(votes)):
        if votes[block] > least:
            ratio = (prior + votes[block] * n_voters / (in_block[block] + 0.5)) / floor
            if ratio > 1:
                values[n_written], columns[n_written] = math.log(ratio), block
                n_written += 1
        votes[block] = 0
    return n_written


@portable_kernel
def _largest(values: Floats, rank: int) -> float:
    """The value of this rank, counted from 1. `np.partition` would take seconds to compile."""
    best = np.zeros(rank)
    for value in values:
        if value > best[-1]:
            place = rank - 1
            while place and best[place - 1] < value:
                best[place] = best[place - 1]
                place -= 1
            best[place] = value
    return best[-1]  # type: ignore[no-any-return]

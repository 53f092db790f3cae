"""Which nodes a shuffle may exchange, and the random numbers that exchange them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import Ints, Mask, renumber
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.cells import matching_keys, split_into_cells

HELD = -1  # the stratum of a node that never moves
_STEP = np.uint64(0x9E3779B97F4A7C15)  # what each draw adds to the generator's state


@dataclass(frozen=True, eq=False)
class Null:
    """Nodes of one stratum may trade places."""

    strata: Ints

    @classmethod
    def matched(cls, graph: Graph, movable: Mask, *keys: Ints) -> Null:
        """Among the movable nodes of one side that agree on every key, and are equally well connected.

        On a simple graph that is equal degree. Other graphs have too many kinds of degree for an exact match to
        leave anything to shuffle, so their nodes are cut into small cells that are close in all of them.
        """
        if graph.simple:
            return cls(_stratify(movable, graph.degrees, *keys))
        nodes, first = by_stratum(cls.free(graph, movable, *keys).strata)
        strata = np.full(graph.n_nodes, HELD)
        strata[nodes] = split_into_cells(matching_keys(graph)[nodes], np.unique(first))
        return cls(strata)

    @classmethod
    def free(cls, graph: Graph, movable: Mask, *keys: Ints) -> Null:
        """Among the movable nodes of one side that agree on every key."""
        return cls(_stratify(movable, *keys) if graph.sides is None else _stratify(movable, graph.sides, *keys))

    def shuffled(self, labels: Ints, seed: int) -> Ints:
        """One shuffle. Pass positions as the labels to move anything else, such as the rows of a matrix."""
        nodes, first = by_stratum(self.strata)
        order = nodes.astype(np.uint32)
        successive_shuffles(order, first.astype(np.uint32), 0, 1, np.uint64(seed))
        result = labels.copy()
        result[nodes] = labels[order]
        return result

    def freedom(self, labels: Ints, *, nameless: bool = True) -> tuple[int, float]:
        """How many nodes can change label, and the log of the number of distinct outcomes.

        Between `nameless` labels, an exchange of two whole groups is no new outcome.
        """
        strata, moving = self.strata, self.strata != HELD
        if not moving.any():
            return 0, 0.0
        n_strata = int(strata.max()) + 1
        cells, counts = np.unique(labels[moving].astype(np.int64) * n_strata + strata[moving], return_counts=True)
        groups, cell_strata = np.divmod(cells, n_strata)
        sizes = np.bincount(strata[moving])
        movable = sizes[np.bincount(cell_strata) > 1].sum()
        log_outcomes = gammaln(sizes + 1).sum() - gammaln(counts + 1).sum()
        if nameless:
            # Groups with equal counts in every stratum can trade names, unless they have members that stay behind.
            whole = ~np.isin(groups, labels[~moving])
            profiles = np.column_stack([cell_strata, counts])[whole]
            starts = np.unique(groups[whole], return_index=True)[1]
            twins = Counter(profile.tobytes() for profile in np.split(profiles, starts[1:]))
            log_outcomes -= gammaln(np.array(list(twins.values())) + 1).sum()
        return int(movable), float(log_outcomes)


def _stratify(movable: Mask, *keys: Ints) -> Ints:
    """Number the classes of movable nodes that agree on every key. The other nodes are HELD."""
    combined: Ints = np.zeros(np.count_nonzero(movable), dtype=np.int64)
    for key in keys:
        codes = renumber(key[movable])
        combined = renumber(combined * (codes.max(initial=0) + 1) + codes)
    strata = np.full(len(movable), HELD)
    strata[movable] = combined
    return strata


def by_stratum(strata: Ints) -> tuple[Ints, Ints]:
    """The movable nodes with each stratum's together, and for each the position where its stratum starts."""
    nodes = np.flatnonzero(strata != HELD)
    nodes = nodes[np.argsort(strata[nodes], kind="stable")]
    return nodes, np.searchsorted(strata[nodes], strata[nodes])


@kernel
def draw_below(state: np.uint64, bound: np.uint64) -> tuple[np.uint64, np.uint64]:
    """One step of SplitMix64: the next state, and a uniform integer below `bound`."""
    state += _STEP
    mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    # 40 random bits, which leaves 24 for the bound: strata of up to 16 million nodes.
    return state, ((mixed >> np.uint64(24)) * bound) >> np.uint64(40)


@kernel
def successive_shuffles(values: Ints, first: Ints, n_done: int, n_shuffles: int, seed: np.uint64) -> Ints:
    """Shuffle `values` in place, by Fisher-Yates within each stratum, and return a row for each shuffle.

    A later call carries on the same stream if it says how many shuffles are done.
    """
    n_values = len(values)
    rows, partners = np.empty((n_shuffles, n_values), dtype=np.uint32), np.empty(n_values, dtype=np.uint32)
    for shuffle in range(n_shuffles):
        # The state is a counter, so the draws do not wait for each other, and vectorise.
        state = seed + np.uint64((n_done + shuffle) * n_values) * _STEP
        for position in range(n_values):
            state, offset = draw_below(state, np.uint64(position + 1 - first[position]))
            partners[position] = first[position] + offset
        for position in range(n_values):
            partner = partners[position]
            values[position], values[partner] = values[partner], values[position]
        for position in range(n_values):
            rows[shuffle, position] = values[position]
    return rows

"""Which nodes a shuffle may exchange, and the random numbers that exchange them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import UNLABELLED, Ints, Mask, renumber
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel

HELD = -1  # the stratum of a node that never moves


@dataclass(frozen=True, eq=False)
class Null:
    """Nodes of one stratum may trade places."""

    strata: Ints

    @classmethod
    def matched(cls, graph: Graph, movable: Mask, *keys: Ints) -> Null:
        """Among the movable nodes of equal degree that agree on every key."""
        return cls(stratify(movable, graph.degrees, *keys))

    @classmethod
    def free(cls, graph: Graph, movable: Mask, *keys: Ints) -> Null:
        """Among the movable nodes of one side that agree on every key."""
        return cls(stratify(movable, *keys) if graph.sides is None else stratify(movable, graph.sides, *keys))

    def shuffled(self, labels: Ints, seed: int) -> Ints:
        return shuffled(labels, self.strata, seed)

    def freedom(self, labels: Ints) -> tuple[int, float]:
        return freedom(labels, self.strata)


def stratify(movable: np.ndarray, *keys: Ints) -> Ints:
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


def shuffled(labels: Ints, strata: Ints, seed: int) -> Ints:
    nodes, first = by_stratum(strata)
    values = labels[nodes]
    shuffle_in_place(values, first.astype(np.uint32), np.uint64(seed))
    result = labels.copy()
    result[nodes] = values
    return result


def freedom(labels: Ints, strata: Ints) -> tuple[int, float]:
    """How many nodes can change label, and the log of the number of distinct partitions that result."""
    labelled = labels != UNLABELLED
    n_strata = int(strata.max()) + 1
    cells, counts = np.unique(labels[labelled].astype(np.int64) * n_strata + strata[labelled], return_counts=True)
    groups, cell_strata = np.divmod(cells, n_strata)
    sizes = np.bincount(strata[labelled])
    movable = sizes[np.bincount(cell_strata) > 1].sum()
    # Groups with equal counts in every stratum can trade names without changing the partition.
    profile = np.column_stack([cell_strata, counts]).tobytes()
    bounds = np.append(np.flatnonzero(np.diff(groups, prepend=-1)), len(groups)) * (len(profile) // len(groups))
    twins: dict[bytes, int] = {}
    for start, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        twins[profile[start:stop]] = twins.get(profile[start:stop], 0) + 1
    arrangements = gammaln(sizes + 1).sum() - gammaln(counts + 1).sum()
    return int(movable), float(arrangements - gammaln(np.array(list(twins.values())) + 1).sum())


@kernel
def draw_below(state: np.uint64, bound: np.uint64) -> tuple[np.uint64, np.uint64]:
    """One step of SplitMix64: the next state, and a uniform integer below `bound`."""
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    # 40 random bits, which leaves 24 for the bound: strata of up to 16 million nodes.
    return state, ((mixed >> np.uint64(24)) * bound) >> np.uint64(40)


@kernel
def shuffle_in_place(values: Ints, first: Ints, state: np.uint64) -> np.uint64:
    """Fisher-Yates within each stratum. Returns the generator's new state."""
    for position in range(len(values)):
        here, start = np.uint64(position), np.uint64(first[position])
        state, offset = draw_below(state, here - start + np.uint64(1))
        values[here], values[start + offset] = values[start + offset], values[here]
    return state

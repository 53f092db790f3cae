"""The two sides of a network in which every edge joins two kinds of node."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from metatest.model.arrays import Ints, adjacency
from metatest.model.edges import n_distinct_pairs
from metatest.model.errors import InputError, listing

NO_SIDE = -1
# Each further edge of a node would put it in the other column with probability 1/2, if the order of the two ends meant
# nothing. Ten such edges make one chance in a thousand.
_LEAST_FURTHER_EDGES = 10


def column_sides(sources: Ints, targets: Ints, n_nodes: int) -> Ints | None:
    """0 for sources and 1 for targets, unless some node is both."""
    sides = np.full(n_nodes, NO_SIDE, dtype=np.int32)
    sides[sources] = 0
    if (sides[targets] == 0).any():
        return None
    sides[targets] = 1
    return sides


def evident_sides(nodes: Sequence[str], sources: Ints, targets: Ints, named_apart: bool = False) -> Ints | None:
    """The sides, if the two columns share no id and that is no accident of a short list."""
    sides = column_sides(sources, targets, len(nodes))
    if sides is None or named_apart:
        return sides
    sizes = np.bincount(sides[sides != NO_SIDE], minlength=2)
    if sizes.min() < 2:
        return None
    if 2 * n_distinct_pairs(sources, targets, len(nodes), True) - sizes.sum() >= _LEAST_FURTHER_EDGES:
        return sides
    first, second = _patterns(nodes, sides)
    return sides if len(first) == len(second) == 1 and first != second else None


def required_sides(nodes: Sequence[str], sources: Ints, targets: Ints, name: str) -> Ints:
    """The sides that the caller declared: the two columns, or the only way to part a connected network."""
    from scipy.sparse import csgraph

    sides = column_sides(sources, targets, len(nodes))
    if sides is not None:
        return sides
    links = adjacency(np.column_stack([sources, targets]), len(nodes))
    distances = csgraph.dijkstra(links, unweighted=True, indices=min(sources.tolist(), key=nodes.__getitem__))
    reached = np.isfinite(distances)
    sides = np.full(len(nodes), NO_SIDE, dtype=np.int32)
    sides[reached] = distances[reached] % 2
    if (sides[sources] == sides[targets]).any():
        both = listing(sorted(nodes[node] for node in np.intersect1d(sources, targets)))
        raise InputError(
            f"{name}: the network has no two clear sides: {both} are at both ends of edges. Put each side in its own "
            "column, with ids of its own, or use directed=True (--directed) in place of two_sided."
        )
    return sides


def with_isolates_placed(nodes: Sequence[str], sides: Ints) -> Ints:
    """A node without a side joins the second if its id looks like only that side's, and else the first."""
    waiting = np.flatnonzero(sides == NO_SIDE).tolist()
    if not waiting:
        return sides
    first, second = _patterns(nodes, sides)
    placed, telling = sides.copy(), second - first
    placed[waiting] = [_pattern(nodes[node]) in telling for node in waiting]
    return placed


def _pattern(node: str) -> str:
    return re.sub(r"\d+", "0", node)


def _patterns(nodes: Sequence[str], sides: Ints) -> list[set[str]]:
    return [{_pattern(nodes[node]) for node in np.flatnonzero(sides == side).tolist()} for side in (0, 1)]

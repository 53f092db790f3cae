"""From rows of two ends, and perhaps a weight, to distinct edges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, sorted_distinct
from metatest.model.errors import InputError
from metatest.model.ids import as_text


class Pairs(NamedTuple):
    """`values` holds each pair's third item, if it has one."""

    nodes: list[str]
    sources: Ints
    targets: Ints
    values: list[Any]

    @classmethod
    def of(cls, pairs: Iterable[Any], declared: Iterable[str] = ()) -> Pairs:
        position = {node: index for index, node in enumerate(declared)}
        ends, values = [], []
        for number, pair in enumerate(pairs.tolist() if isinstance(pairs, np.ndarray) else pairs, 1):
            items = () if isinstance(pair, str) or not isinstance(pair, Iterable) else tuple(pair)
            texts = [as_text(node) for node in items[:2]]
            if len(texts) < 2 or "" in texts:
                raise InputError(f"Edge {number} is not a pair of node ids: {pair!r}.")
            ends += [position.setdefault(text, len(position)) for text in texts]
            values.append(items[2] if len(items) > 2 else None)
        array = np.array(ends, dtype=np.int64)
        return cls(list(position), array[0::2], array[1::2], values)

    def weights(self) -> list[Any]:
        """The third items, or the weights in them if they are dicts, as NetworkX lists its edges."""
        return [value.get("weight") if isinstance(value, Mapping) else value for value in self.values]


def as_weights(values: Iterable[Any], n_edges: int, name: str) -> Floats:
    """One finite number for each edge, or NaN where there is none."""
    try:
        if not isinstance(values, np.ndarray) or values.dtype == object:
            values = np.array([np.nan if as_text(value) == "" else value for value in values])
        weights = values.astype(float, casting="same_kind" if values.dtype.kind == "c" else "unsafe")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: weights must be numbers ({error}).") from None
    if weights.shape != (n_edges,):
        raise InputError(f"{name}: there are {n_edges:,} pairs, but {weights.size:,} weights.")
    if np.isinf(weights).any():
        raise InputError(
            f"{name}: the weight of edge {np.isinf(weights).argmax() + 1} is infinite. Cap it, or drop it."
        )
    return weights


def pair_keys(sources: Ints, targets: Ints, n_nodes: int, directed: bool) -> Ints:
    """One number for each pair, which sorts as the pairs do."""
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    keys: Any = sources.astype(np.uint32 if n_nodes < 2**16 else np.int64)
    keys *= n_nodes
    keys += targets.astype(keys.dtype)
    return np.asarray(keys)


def n_distinct_pairs(sources: Ints, targets: Ints, n_nodes: int, directed: bool) -> int:
    return len(sorted_distinct(pair_keys(sources, targets, n_nodes, directed)[sources != targets]))


def distinct_edges(
    sources: Ints, targets: Ints, n_nodes: int, directed: bool, weights: Floats | None, counted: bool = False
) -> tuple[Ints, Floats | None]:
    """The sorted edges without loops, and their weights. With `counted`, a weight is the pair's number of rows."""
    proper = sources != targets
    keys = pair_keys(sources, targets, n_nodes, directed)[proper]
    if counted:
        keys, counts = np.unique(keys, return_counts=True)
        weights = counts.astype(float)
    elif weights is None:
        keys = sorted_distinct(keys)
    else:
        backward = np.zeros(len(keys), dtype=bool) if directed else (sources > targets)[proper]
        keys, weights = _summed(keys, weights[proper], backward)
    edges = np.empty((len(keys), 2), dtype=np.int32)
    edges[:, 0], edges[:, 1] = np.divmod(keys, max(n_nodes, 1))
    edges.flags.writeable = False
    return edges, weights


def _summed(keys: Ints, weights: Floats, backward: np.ndarray) -> tuple[Ints, Floats]:
    """Repeats add up, but a pair listed once each way with one weight counts once."""
    order = np.lexsort((weights, keys))  # a sum's last digits must not depend on the order of the rows
    keys, weights, backward = keys[order], weights[order], backward[order]
    is_first = np.ones(len(keys), dtype=bool)
    is_first[1:] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(is_first)
    with np.errstate(over="ignore"):
        sums = np.add.reduceat(weights, starts)
    twice = np.flatnonzero(np.diff(starts, append=len(keys)) == 2)
    first, second = starts[twice], starts[twice] + 1
    mirrored = (backward[first] != backward[second]) & np.isclose(weights[first], weights[second], atol=0)
    sums[twice[mirrored]] = weights[first[mirrored]]
    return keys[starts], sums

"""The exact change in log-likelihood, -H, when single nodes change group."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats, Ints, adjacency
from metatest.runtime.kernels import kernel
from metatest.stats.entropy import MODELS, group_term, pair_term, x_log_x_table

_FEW_GROUPS = 16  # with more, a node tries only its label and its neighbours' groups


class Likelihood:
    def __init__(self, edges: Ints, labels: Ints, model: str) -> None:
        links = adjacency(edges, len(labels))
        self.n_groups = int(labels.max()) + 1
        self._problem = (
            MODELS.index(model),
            *(array.astype(np.int64) for array in (links.indptr, links.indices, labels)),
            self.n_groups,
            x_log_x_table(len(edges)),
        )

    def climb(self, blocks: Ints, price: float, passes: int = 100) -> tuple[Ints, float]:
        """Move nodes while that gains more than it costs, at `price` for each that is off its label."""
        blocks = blocks.astype(np.int64)
        return blocks, float(_climb(*self._problem, blocks, price, passes))

    def gains(self, blocks: Ints, nodes: Ints) -> Floats:
        """What each of `nodes` gains by being where it is, against going back to its label alone."""
        return np.asarray(_gains(*self._problem, blocks.astype(np.int64), nodes.astype(np.int64)))


@kernel
def _tabulate(indptr: Ints, neighbours: Ints, blocks: Ints, n_groups: int) -> tuple[Ints, Floats]:
    table, sizes = np.zeros((n_groups, n_groups), dtype=np.int32), np.zeros(n_groups)
    for node, block in enumerate(blocks):
        sizes[block] += 1
        for other in neighbours[indptr[node] : indptr[node + 1]]:
            table[block, blocks[other]] += 1
    return table, sizes


@kernel
def _shift(
    node: int, block: int, sign: int, indptr: Ints, neighbours: Ints, blocks: Ints, table: Ints, sizes: Floats
) -> None:
    """Put a node into a block, or with a sign of -1 take it out."""
    sizes[block] += sign
    for other in neighbours[indptr[node] : indptr[node + 1]]:
        table[block, blocks[other]] += sign
        table[blocks[other], block] += sign


@kernel
def _row_entropy(model: int, r: int, table: Ints, sizes: Floats, x_log_x: Floats, weight: float) -> float:
    """The part of H that involves group r. Pairs with other groups count with `weight`."""
    value, total = 0.0, 0
    for s in range(len(sizes)):
        if table[r, s]:
            total += table[r, s]
            pairs = sizes[r] * (sizes[s] - (r == s))
            value += pair_term(model, table[r, s], pairs, x_log_x) * (0.5 if r == s else weight)
    return value + group_term(model, total, sizes[r], x_log_x)  # type: ignore[no-any-return]


@kernel
def _gain(
    model: int,
    node: int,
    target: int,
    indptr: Ints,
    neighbours: Ints,
    blocks: Ints,
    table: Ints,
    sizes: Floats,
    x_log_x: Floats,
) -> float:
    """The fall in H if the node moved to `target`. The table is left as it was."""
    home, change = blocks[node], 0.0
    for source, destination, sign in ((home, target, 1), (target, home, -1)):
        both = _row_entropy(model, home, table, sizes, x_log_x, 1.0) + _row_entropy(
            model, target, table, sizes, x_log_x, 1.0
        )
        change += sign * (both - pair_term(model, table[home, target], sizes[home] * sizes[target], x_log_x))
        _shift(node, source, -1, indptr, neighbours, blocks, table, sizes)
        _shift(node, destination, 1, indptr, neighbours, blocks, table, sizes)
    return change


@kernel
def _climb(
    model: int,
    indptr: Ints,
    neighbours: Ints,
    labels: Ints,
    n_groups: int,
    x_log_x: Floats,
    blocks: Ints,
    price: float,
    passes: int,
) -> float:
    table, sizes = _tabulate(indptr, neighbours, blocks, n_groups)
    tried, turn = np.zeros(n_groups, dtype=np.int64), 0
    unsettled = np.ones(len(blocks), dtype=np.bool_)
    for _ in range(passes):
        for node in np.flatnonzero(unsettled):
            turn += 1
            home, label = blocks[node], labels[node]
            best, best_gain, tried[home], unsettled[node] = home, 1e-9, turn, False
            few = n_groups <= _FEW_GROUPS
            for option in range(n_groups if few else indptr[node + 1] - indptr[node] + 1):
                target = option if few else label if option == 0 else blocks[neighbours[indptr[node] + option - 1]]
                if target < 0 or tried[target] == turn or sizes[home] == 1:
                    continue
                tried[target] = turn
                gain = _gain(model, node, target, indptr, neighbours, blocks, table, sizes, x_log_x)
                gain += price * (int(target == label) - int(home == label))
                if gain > best_gain:
                    best, best_gain = target, gain
            if best != home:
                _shift(node, home, -1, indptr, neighbours, blocks, table, sizes)
                _shift(node, best, 1, indptr, neighbours, blocks, table, sizes)
                blocks[node] = best
                for other in range(len(blocks)):
                    unsettled[other] |= blocks[other] == home or blocks[other] == best
                for other in neighbours[indptr[node] : indptr[node + 1]]:
                    unsettled[other] = True
        if not unsettled.any():
            break
    value = 0.0
    for r in range(n_groups):
        value -= _row_entropy(model, r, table, sizes, x_log_x, 0.5)
    return value


@kernel
def _gains(
    model: int,
    indptr: Ints,
    neighbours: Ints,
    labels: Ints,
    n_groups: int,
    x_log_x: Floats,
    blocks: Ints,
    nodes: Ints,
) -> Floats:
    table, sizes = _tabulate(indptr, neighbours, blocks, n_groups)
    gains = np.empty(len(nodes))
    for index, node in enumerate(nodes):
        gains[index] = -_gain(model, node, labels[node], indptr, neighbours, blocks, table, sizes, x_log_x)
    return gains

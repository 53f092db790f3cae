"""H for many shuffles of one labelling, on any kind of graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from metatest.model.arrays import UNLABELLED, Floats, Ints, with_unlabelled_group
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.counting import Rows, count_arcs, empty_tables, is_weighted, weight_at
from metatest.stats.entropy import MODELS, check_model, group_term, pair_term, sum_x_log_x, x_log_x_table

_MOST_CELLS = 2**20  # of a whole table, beyond which it outgrows the processor's cache
_CELLS_PER_EDGE = 6  # reading this many empty cells costs about what the sparse method adds to an edge


class Groups(NamedTuple):
    """What no shuffle changes. The last group is the unlabelled one.

    `senders` and `receivers` count each group's members that may start, and end, an arc: all of them, but for a
    graph with two sides. `inner_pairs` is P_rr, and `table` holds x ln x for every possible count.
    """

    model: int
    directed: bool
    senders: Floats
    receivers: Floats
    inner_pairs: Floats
    table: Floats


class Border(NamedTuple):
    """The nodes with arcs to or from the unlabelled nodes, and how many; and the arcs among those."""

    nodes: Ints
    sent: Floats
    received: Floats
    beyond: Floats


@dataclass(frozen=True)
class ShuffledEntropy:
    """A graph laid out for relabellings of its labelled nodes. What concerns the others is summed up once."""

    n_nodes: int
    groups: Groups
    rows: Rows
    border: Border
    dense: bool
    tolerance: float

    @classmethod
    def build(cls, graph: Graph, labels: Ints, nodes: Ints, model: str) -> ShuffledEntropy:
        """`nodes` are the labelled ones, in the order in which labellings will list them."""
        check_model(model, graph)
        groups = _groups(graph, labels, model)
        position = np.full(graph.n_nodes, -1)
        position[nodes] = np.arange(len(nodes))
        ends = position[graph.edges]
        inner = (ends[:, 0] >= 0) & (ends[:, 1] >= 0)
        weights: Any = np.ones(graph.n_edges, np.uint32) if graph.weights is None else graph.weights.astype(float)
        dense = len(groups.senders) ** 2 <= min(_CELLS_PER_EDGE * int(inner.sum()) + 1000, _MOST_CELLS)
        if dense:
            rows = Rows.once_each(ends[inner], weights[inner], len(nodes), graph.directed)
        else:
            rows = Rows.by_source(ends[inner], weights[inner], len(nodes), graph.directed)
        border = _border(ends[~inner], weights[~inner], len(nodes), graph.directed)
        # Rounding moves H by far less than this, so values within it are ties.
        total = 2 * float(weights.sum())
        tolerance = 1e-12 * total * max(1, abs(np.log(total)), abs(np.log(total / graph.n_edges)))
        return cls(len(nodes), groups, rows, border, dense, tolerance)

    def of(self, labellings: Ints) -> Floats:
        """H for each row of uint32 labels on the nodes."""
        method = _by_tables if self.dense else _by_rows
        return np.asarray(method(self.groups, self.rows, self.border, labellings))


def entropy(graph: Graph, labels: Ints, model: str) -> float:
    """H of one labelling.

    >>> round(entropy(Graph(4, np.array([[0, 1], [2, 3]])), np.array([0, 0, 1, 1]), "bernoulli"), 9)
    0.0
    """
    nodes = np.flatnonzero(labels != UNLABELLED)
    return float(ShuffledEntropy.build(graph, labels, nodes, model).of(labels[None, nodes].astype(np.uint32))[0])


def _groups(graph: Graph, labels: Ints, model: str) -> Groups:
    codes, n_groups = with_unlabelled_group(labels), int(labels.max()) + 2
    if graph.sides is None:
        senders = receivers = np.bincount(codes, minlength=n_groups).astype(float)
        inner_pairs = senders * (senders - 1)
    else:
        senders, receivers = (np.bincount(codes, graph.sides == side, n_groups) for side in (0, 1))
        inner_pairs = senders * receivers
    table = x_log_x_table(graph.n_edges if graph.weights is None else 0)
    return Groups(MODELS.index(model), graph.directed, senders, receivers, inner_pairs, table)


def _border(ends: Ints, weights: Floats, n_nodes: int, directed: bool) -> Border:
    """`ends` is -1 at the unlabelled nodes, which at least one end of each edge is."""
    sent, received = (np.bincount(column + 1, weights, n_nodes + 1).astype(weights.dtype) for column in ends.T)
    beyond = weights[(ends[:, 0] < 0) & (ends[:, 1] < 0)].sum(keepdims=True).astype(weights.dtype)
    if not directed:
        sent = received = sent + received
    nodes = np.flatnonzero((sent[1:] > 0) | (received[1:] > 0))
    return Border(nodes.astype(np.uint32), sent[1:][nodes], received[1:][nodes], beyond)


@kernel
def _by_tables(groups: Groups, rows: Rows, border: Border, labellings: Ints) -> Floats:
    """For few groups: count each edge once into a whole table, for several shuffles at a time.

    Counts look up their logarithms at once. Weights are put by in `cells`, whose logarithms are then taken in vectors.
    """
    model, directed, senders, receivers, _, x_log_x = groups
    n_groups, weighted = len(senders) - 1, is_weighted(rows.weights)
    tables, sums = empty_tables(rows, n_groups), np.zeros((5, n_groups + 1), dtype=rows.weights.dtype)
    inside, sent, received = sums[0], sums[1], sums[2]
    cells, values = np.empty(n_groups**2 if weighted else 0), np.empty(len(labellings))
    for shuffle in range(len(labellings)):
        if shuffle % len(tables) == 0:
            count_arcs(rows, labellings[shuffle : shuffle + len(tables)], tables)
        table, value, n_cells = tables[shuffle % len(tables)], 0.0, np.uint64(0)
        for r in range(n_groups):
            inside[r], table[r, r] = table[r, r], 0
            for s in range(n_groups if directed else r):
                arcs = table[r, s] if directed else table[r, s] + table[s, r]
                if weighted:
                    cells[n_cells] = arcs
                    n_cells += np.uint64(1)
                else:
                    value += pair_term(model, arcs, senders[r] * receivers[s], x_log_x)
        _drain(table, sent, received)
        values[shuffle] = value - sum_x_log_x(cells[:n_cells]) + _margins(groups, border, labellings[shuffle], sums)
    return values


@kernel
def _drain(table: Floats, sent: Floats, received: Floats) -> None:
    """Move a table's counts into the sums of its rows and columns."""
    for r in range(len(table)):
        total = table.dtype.type(0)
        for s in range(len(table)):
            total = table.dtype.type(total + table[r, s])  # not widened, which would halve the vectors
            received[s] += table[r, s]
            table[r, s] = 0
        sent[r] = total


@kernel
def _by_rows(groups: Groups, rows: Rows, border: Border, labellings: Ints) -> Floats:
    """For many groups: count one row of the table at a time, and visit only the cells that it touched."""
    _, indptr, neighbours, weights = rows
    model, directed, senders, receivers, _, x_log_x = groups
    n_groups, weighted = len(senders) - 1, is_weighted(weights)
    row, sums = np.zeros(n_groups, dtype=weights.dtype), np.zeros((5, n_groups + 1), dtype=weights.dtype)
    inside, sent, received = sums[0], sums[1], sums[2]
    cells, values = np.empty(len(neighbours) if weighted else 0), np.empty(len(labellings))
    head, following = np.empty(n_groups, dtype=np.int32), np.empty(labellings.shape[1], dtype=np.int32)
    touched = np.empty(n_groups + 1, dtype=np.uint32)
    for shuffle in range(len(labellings)):
        labels, value, n_cells = labellings[shuffle], 0.0, np.uint64(0)
        # An undirected edge is met from both of its ends, and counts in the higher group's row: until its own row
        # comes, a group's cell is not zero, and so is never listed as touched.
        head[:], row[:] = -1, 0 if directed else 1
        for node in range(len(labels)):
            following[node], head[labels[node]] = head[labels[node]], node
        for r in range(n_groups):
            n_touched, node, total, row[r] = np.uint64(0), head[r], 0, 0
            while node >= 0:
                for link in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                    s = labels[neighbours[link]]
                    touched[n_touched] = s
                    n_touched += np.uint64(row[s] == 0)
                    row[s] += weight_at(weights, link)
                node = following[node]
            inside[r], row[r] = row[r] if directed else row[r] / 2, 0
            for s in touched[:n_touched]:
                arcs, row[s] = row[s], 0
                total += arcs
                received[s] += arcs
                if weighted:
                    cells[n_cells] = arcs
                    n_cells += np.uint64(1)
                else:
                    value += pair_term(model, arcs, senders[r] * receivers[s], x_log_x)
            sent[r] = total
        values[shuffle] = value - sum_x_log_x(cells[:n_cells]) + _margins(groups, border, labels, sums)
    return values


@kernel
def _margins(groups: Groups, border: Border, labels: Ints, sums: Floats) -> float:
    """The rest of H: the table's diagonal, its totals, and the unlabelled nodes.

    `sums` holds each group's edges inside it, to other groups and from them, and then two rows of zeros. How an
    undirected graph divides a group's edges between "to" and "from" does not matter. All are left at zero.
    """
    model, table, last = groups.model, groups.table, len(groups.senders) - 1
    inside, sent, received, to_last, from_last = sums[0], sums[1], sums[2], sums[3], sums[4]
    for entry in range(len(border.nodes)):
        to_last[labels[border.nodes[entry]]] += border.sent[entry]
    inside[last] += border.beyond[0]
    if groups.directed:
        for entry in range(len(border.nodes)):
            from_last[labels[border.nodes[entry]]] += border.received[entry]
    sent[last] += from_last.sum()
    received[last] += to_last.sum()
    value = 0.0
    for r in range(last + 1):
        out_total, in_total = sent[r] + inside[r] + to_last[r], received[r] + inside[r] + from_last[r]
        value += pair_term(model, to_last[r], groups.senders[r] * groups.receivers[last], table)
        if groups.directed:
            value += pair_term(model, from_last[r], groups.senders[last] * groups.receivers[r], table)
            value += pair_term(model, inside[r], groups.inner_pairs[r], table)
            value += group_term(model, out_total, groups.senders[r], table)
            value += group_term(model, in_total, groups.receivers[r], table)
        else:
            value += pair_term(model, 2 * inside[r], groups.inner_pairs[r], table) / 2
            value += group_term(model, out_total + in_total, groups.senders[r], table)
    sums[:] = 0
    return value

"""What a level groups: nodes, or the blocks below it, with the edges between them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, renumber
from metatest.model.graph import Graph
from metatest.runtime.kernels import lean_kernel


class Items(NamedTuple):
    """A multigraph as adjacency lists, with one layer of them if it is undirected, else two: out, then in.

    An item's links in a layer are `starts[layer, item]` up to the next item's start. Each has a target, a count of
    edges and, if the weights are modelled, a score. `loops` counts the edges inside each item. Items of one degree
    in a layer share a class.
    """

    starts: Ints
    targets: Ints
    counts: Ints
    scores: Floats
    loops: Ints
    degrees: Ints
    classes: Ints
    sides: Ints

    @property
    def n_items(self) -> int:
        return len(self.loops)


def node_items(graph: Graph, scores: Floats | None) -> Items:
    n_nodes, n_layers = graph.n_nodes, 2 if graph.directed else 1
    sources, targets = graph.edges.T.flatten(), graph.edges[:, ::-1].T.ravel()
    if graph.directed:
        sources[graph.n_edges :] += n_nodes
    order = np.argsort(sources, kind="stable")
    degrees = np.bincount(sources, minlength=n_layers * n_nodes).reshape(n_layers, n_nodes)
    bounds = np.append(0, np.cumsum(degrees))
    return Items(
        starts=np.array([bounds[layer * n_nodes : (layer + 1) * n_nodes + 1] for layer in range(n_layers)]),
        targets=targets[order].astype(np.int32),
        counts=np.ones(len(order), dtype=np.int32),
        scores=np.zeros(0) if scores is None else np.tile(scores, 2)[order],
        loops=np.zeros(n_nodes, dtype=np.int64),
        degrees=degrees,
        classes=renumber((degrees * n_layers + np.arange(n_layers)[:, None]).ravel()).reshape(degrees.shape),
        sides=np.zeros(n_nodes, dtype=np.int64) if graph.sides is None else graph.sides.astype(np.int64),
    )


def contracted(items: Items, blocks: Ints) -> Items:
    """The blocks as items. Upper levels model neither weights nor degrees."""
    n_blocks, n_layers = int(blocks.max()) + 1, len(items.starts)
    n_links = min(len(items.targets), n_layers * n_blocks**2)
    result = Items(
        starts=np.zeros((n_layers, n_blocks + 1), dtype=np.int64),
        targets=np.empty(n_links, dtype=np.int32),
        counts=np.empty(n_links, dtype=np.int32),
        scores=np.zeros(0),
        loops=np.zeros(n_blocks, dtype=np.int64),
        degrees=np.zeros((n_layers, n_blocks), dtype=np.int64),
        classes=np.zeros((n_layers, n_blocks), dtype=np.int64),
        sides=np.zeros(n_blocks, dtype=np.int64),
    )
    result.sides[blocks] = items.sides
    _contract(items, blocks, *members_by_block(blocks, n_blocks), np.full(n_blocks, -1), result)
    return result


def members_by_block(blocks: Ints, n_blocks: int) -> tuple[Ints, Ints]:
    """The items in order of block, and the position at which each block starts."""
    narrow = blocks.astype(np.uint16) if n_blocks <= 2**16 else blocks  # NumPy sorts short integers in linear time
    return np.argsort(narrow, kind="stable"), np.append(0, np.cumsum(np.bincount(blocks, minlength=n_blocks)))


@lean_kernel
def _contract(items: Items, blocks: Ints, members: Ints, bounds: Ints, places: Ints, result: Items) -> None:
    n_links = 0
    for layer in range(len(items.starts)):
        for block in range(len(places)):
            start = result.starts[layer, block] = n_links
            inside = loops = 0
            for item in members[bounds[block] : bounds[block + 1]]:
                result.degrees[layer, block] += items.degrees[layer, item]
                loops += items.loops[item]
                for link in range(items.starts[layer, item], items.starts[layer, item + 1]):
                    other = blocks[items.targets[link]]
                    if other == block:
                        inside += items.counts[link]
                    elif places[other] >= start:
                        result.counts[places[other]] += items.counts[link]
                    else:
                        places[other] = n_links
                        result.targets[n_links], result.counts[n_links] = other, items.counts[link]
                        n_links += 1
            # An undirected edge is listed at both of its ends.
            result.loops[block] = loops + (inside if len(items.starts) == 2 else inside // 2)
        result.starts[layer, len(places)] = n_links

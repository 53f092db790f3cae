"""Small dense groups, which a spectral start cannot see in a large sparse block, nor a split reach."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Ints, renumber
from metatest.model.graph import Graph

_LARGEST_DEGREE = 30  # bounds the work; groups that are denser than this show in the spectrum
_LEAST_TRIANGLES = 2  # on an edge: in a sparse graph, chance often makes one


def with_cliques_apart(graph: Graph, blocks: Ints, most_blocks: int) -> Ints | None:
    """Give blocks of their own to the near-cliques in a block that has most of the nodes. None if there are none."""
    from scipy.sparse.csgraph import connected_components

    sizes = np.bincount(blocks)
    if sizes.max() <= graph.n_nodes / 2 or graph.sides is not None:
        return None
    nodes = np.flatnonzero((blocks == sizes.argmax()) & (graph.degrees <= _LARGEST_DEGREE))
    links = (graph.links[nodes][:, nodes] > 0).astype(np.int32)
    parts = connected_components((links @ links).multiply(links) >= _LEAST_TRIANGLES, directed=False)[1]
    part_sizes = np.bincount(parts)
    largest = np.argsort(-part_sizes, kind="stable")[: max(most_blocks - len(sizes), 0)]
    in_clique = np.isin(parts, largest[part_sizes[largest] > _LEAST_TRIANGLES + 1])
    if not in_clique.any():
        return None
    result = blocks.copy()
    result[nodes[in_clique]] = len(sizes) + parts[in_clique]
    return renumber(result)

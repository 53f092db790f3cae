"""The spectral start, for callers that still hold bare edges."""

from metatest.model.arrays import Ints
from metatest.model.graph import Graph
from metatest.stats import spectral


def spectral_blocks(edges: Ints, n_nodes: int, n_blocks: int, seed: int, dimensions: int) -> Ints:
    return spectral.spectral_blocks(Graph(n_nodes, edges), n_blocks, seed)

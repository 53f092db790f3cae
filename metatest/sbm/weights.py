"""Weights as the block model sees them: normal scores, less each node's own effect."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats
from metatest.model.graph import Graph
from metatest.stats.spectral import mid_ranks

_RIDGE = 1.0  # an effect is shrunk as if its node had one more edge, of average score
_STEPS = 100  # of the damped Jacobi iteration, whose slowest errors are those that cancel along every edge


def weight_scores(graph: Graph) -> Floats | None:
    """A score for each edge, with mean 0 and variance 1. None if there are no weights, or they are all equal.

    Plain least squares would fit the edge of a node of degree one exactly, and blocks would form around those zeros.
    So the effects have a ridge, and each residual is divided by the spread that its nodes' degrees leave it.
    """
    from scipy.special import ndtri

    if graph.weights is None or graph.n_edges == 0 or np.ptp(graph.weights) == 0:
        return None
    residuals = ndtri(mid_ranks(graph.weights))
    # With direction, a node has one effect as a source and another as a target.
    sources, targets = graph.edges[:, 0], graph.edges[:, 1] + (graph.n_nodes if graph.directed else 0)
    ends = np.concatenate([sources, targets])
    precision = np.bincount(ends) + _RIDGE
    effects = np.zeros(len(precision))
    for _ in range(_STEPS):
        step = (np.bincount(ends, np.tile(residuals, 2)) - _RIDGE * effects) / (1.5 * precision)
        effects += step
        residuals = residuals - step[sources] - step[targets]
    scores = residuals * np.sqrt(1 + 1 / (precision[sources] - 1) + 1 / (precision[targets] - 1))
    return np.asarray((scores - scores.mean()) / scores.std())

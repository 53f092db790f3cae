"""Seeded generators of networks with planted groups. Mixing, `mu`, is the share of edges between groups."""

from __future__ import annotations

import math
import numbers
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Frame, Ints
from metatest.model.errors import InputError, check_count, check_share, optional_import
from metatest.model.network import Network
from metatest.runtime.seeds import RandomSource, derive, resolve_seed

MAX_NODES = 5_000_000
MAX_EDGES = 50_000_000
_MOST_DRAWING_ROUNDS = 60
_networkit_generator = threading.Lock()


@dataclass(frozen=True, eq=False)
class Planted:
    """A generated network and its labels, by node. It unpacks as `network, labels`.

    `realised_mu` is the mixing that the network really has. Above a mixing of `threshold`, no detector
    can find the groups in a large sparse network.
    """

    network: Network
    labels: Frame
    realised_mu: float
    threshold: float | None = None

    @classmethod
    def of(cls, name: str, edges: Ints, groups: Ints, threshold: float | None = None) -> Planted:
        import pandas as pd

        network = Network.from_positions([str(node) for node in range(len(groups))], *edges.T, name=name)
        ends = groups[network.edges]
        labels = pd.Series(groups, index=pd.Index(network.nodes, name="node"), name="planted")
        return cls(network, labels, float(np.mean(ends[:, 0] != ends[:, 1])), threshold)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.network, self.labels))


def detectability_threshold(n_groups: int, mean_degree: float, *, heterogeneity: float = 1.0) -> float:
    """The Kesten-Stigum bound on mixing, for equal groups. `heterogeneity` is the mean square of relative degree.

    >>> detectability_threshold(4, 16)
    0.5625
    """
    check_count("n_groups", n_groups, 2)
    _check_positive("mean_degree", mean_degree)
    return max(0.0, (1 - 1 / n_groups) * (1 - 1 / math.sqrt(mean_degree * heterogeneity)))


def girvan_newman(mu: float = 0.25, *, rng: RandomSource = None) -> Planted:
    """128 nodes in 4 groups of 32, with a mean degree of 16."""
    return planted_partition(mu, n_nodes=128, n_groups=4, mean_degree=16, rng=rng)


def planted_partition(
    mu: float = 0.25,
    *,
    n_nodes: int = 1000,
    n_groups: int = 4,
    mean_degree: float = 16,
    degree_corrected: bool = False,
    exponent: float = 2.5,
    rng: RandomSource = None,
) -> Planted:
    """Groups of equal size. With `degree_corrected`, expected degrees follow a power law over a 20-fold range."""
    _check_size(mu, n_nodes, mean_degree)
    check_count("n_groups", n_groups, 2, n_nodes // 2)
    generator = np.random.default_rng(resolve_seed(rng))
    groups = np.arange(n_nodes) * n_groups // n_nodes
    weights = np.ones(n_nodes)
    if degree_corrected:
        _check_exponent("exponent", exponent, above=1)
        weights = (1 - generator.random(n_nodes) * (1 - 20 ** (1 - exponent))) ** (1 / (1 - exponent))
        weights /= (np.bincount(groups, weights) / np.bincount(groups))[groups]
    edges = _planted_edges(generator, groups, weights, n_nodes * mean_degree / 2, mu)
    threshold = detectability_threshold(n_groups, mean_degree, heterogeneity=float(np.mean(weights**2)))
    return Planted.of("planted partition", edges, groups, threshold)


def two_structures(
    *, n_nodes: int = 1000, mean_degree: float = 30, mu: float = 0.05, rng: RandomSource = None
) -> Planted:
    """Two independent sets of two groups: `labels` has the columns "communities" and "sides".

    Half of the edges lie within communities, and half run between sides, each but for a share `mu`.
    """
    _check_size(mu, n_nodes, mean_degree)
    check_count("n_nodes", n_nodes, 8, MAX_NODES)
    generator = np.random.default_rng(resolve_seed(rng))
    communities, sides = np.arange(n_nodes) * 2 // n_nodes, np.arange(n_nodes) % 2
    layers = [
        _planted_edges(generator, groups, np.ones(n_nodes), n_nodes * mean_degree / 4, mixing)
        for groups, mixing in ((communities, mu), (sides, 1 - mu))
    ]
    planted = Planted.of("two structures", np.concatenate(layers), communities)
    return Planted(planted.network, planted.labels.to_frame("communities").assign(sides=sides), planted.realised_mu)


def lfr(
    mu: float = 0.25,
    *,
    n_nodes: int = 1000,
    mean_degree: float = 20,
    max_degree: int = 50,
    min_group: int = 20,
    max_group: int = 100,
    degree_exponent: float = 2.0,
    size_exponent: float = 1.0,
    rng: RandomSource = None,
) -> Planted:
    """The benchmark of Lancichinetti, Fortunato and Radicchi, through NetworKit: power laws of degree and size."""
    _check_size(mu, n_nodes, mean_degree)
    check_count("max_degree", max_degree, math.floor(mean_degree) + 1, n_nodes - 1)
    check_count("min_group", min_group, 2, n_nodes // 2)
    check_count("max_group", max_group, min_group, n_nodes - min_group)
    _check_exponent("degree_exponent", degree_exponent)
    _check_exponent("size_exponent", size_exponent)
    if (1 - mu) * max_degree >= max_group:
        raise InputError(
            f"A node of degree {max_degree} cannot keep its edges in a group of {max_group}. Raise max_group."
        )
    networkit = optional_import("networkit", "The LFR generator", "networkit")
    with _networkit_generator:
        threads = networkit.getMaxNumberOfThreads()
        try:
            networkit.setNumberOfThreads(1)  # with more, a seed does not fix the result
            networkit.setSeed(derive(resolve_seed(rng), "lfr"), False)
            builder = networkit.generators.LFRGenerator(n_nodes)
            builder.generatePowerlawDegreeSequence(round(mean_degree), max_degree, -degree_exponent)
            builder.generatePowerlawCommunitySizeSequence(min_group, max_group, -size_exponent)
            builder.setMu(float(mu))
            builder.run()
        except RuntimeError as error:
            raise InputError(f"No LFR network has these parameters: {error}") from None
        finally:
            networkit.setNumberOfThreads(threads)
    groups = np.unique(builder.getPartition().getVector(), return_inverse=True)[1]
    return Planted.of("LFR", np.array(list(builder.getGraph().iterEdges())).reshape(-1, 2), groups)


def _check_positive(option: str, value: object) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{option} must be a positive number; got {value!r}.")


def _check_exponent(option: str, value: float, above: float = 0.999) -> None:
    if not isinstance(value, numbers.Real) or not above < value <= 10:
        raise InputError(f"{option} must be between 1 and 10; got {value!r}.")


def _check_size(mu: float, n_nodes: int, mean_degree: float) -> None:
    check_share("mu", mu)
    check_count("n_nodes", n_nodes, 4, MAX_NODES)
    _check_positive("mean_degree", mean_degree)
    if mean_degree >= n_nodes or n_nodes * mean_degree / 2 > MAX_EDGES:
        raise InputError(
            f"mean_degree must be below n_nodes, and give at most {MAX_EDGES:,} edges; got {mean_degree:g}."
        )


def _planted_edges(generator: np.random.Generator, groups: Ints, weights: Floats, n_edges: float, mu: float) -> Ints:
    n_nodes, sizes = len(groups), np.bincount(groups)
    inside = int(sizes @ (sizes - 1)) // 2
    parts = []
    for within, pairs, wanted in (
        (True, inside, n_edges * (1 - mu)),
        (False, n_nodes * (n_nodes - 1) // 2 - inside, n_edges * mu),
    ):
        if wanted > pairs:
            raise InputError(
                f"These parameters ask for {wanted:,.0f} edges {'within' if within else 'between'} "
                "groups, which have only "
                f"{pairs:,} pairs of nodes. Lower mean_degree, or change mu."
            )
        parts.append(
            _distinct_pairs(generator, groups, weights, within, int(generator.binomial(pairs, wanted / pairs)))
        )
    return np.column_stack(np.divmod(np.concatenate(parts), n_nodes))


def _distinct_pairs(generator: np.random.Generator, groups: Ints, weights: Floats, within: bool, count: int) -> Ints:
    """Draw pairs in proportion to their weights until `count` distinct ones are found, as keys."""
    order = np.argsort(groups, kind="stable")
    bounds = np.cumsum(weights[order])
    totals = np.bincount(groups, weights)
    starts = np.cumsum(totals) - totals
    keys = np.empty(0, dtype=np.int64)

    def node_at(points: Floats) -> Ints:
        return order[np.minimum(np.searchsorted(bounds, points), len(order) - 1)]

    for _ in range(_MOST_DRAWING_ROUNDS):
        if len(keys) >= count:
            return keys[:count]
        size = count + 100
        first = node_at(generator.random(size) * bounds[-1])
        own = groups[first]
        second = node_at(
            starts[own] + generator.random(size) * totals[own] if within else generator.random(size) * bounds[-1]
        )
        valid = (first != second) & ((groups[second] == own) == within)
        keys = np.append(keys, (np.minimum(first, second) * len(groups) + np.maximum(first, second))[valid])
        keys = keys[np.sort(np.unique(keys, return_index=True)[1])]
    raise InputError("The groups are too dense for such uneven degrees. Lower mean_degree, or raise exponent.")

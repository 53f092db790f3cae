"""Networks that mislead an analysis which drops their sides, their direction or their weights."""

from __future__ import annotations

import math

import numpy as np

from metatest.model.errors import check_count, check_share
from metatest.runtime.seeds import RandomSource, resolve_seed
from metatest.synthetic.edges import Ends, power_law
from metatest.synthetic.planted import MAX_EDGES, MAX_NODES, Planted, check_size, equal_groups


def two_sided(
    mu: float = 0.25,
    *,
    n_first: int = 400,
    n_second: int = 600,
    n_groups: int = 4,
    mean_degree: float = 12,
    degree_corrected: bool = False,
    exponent: float = 2.5,
    rng: RandomSource = None,
) -> Planted:
    """A two-sided (bipartite) planted partition. Each group has an equal share of both sides.

    Parameters
    ----------
    mu : float
        The share of edges between groups. At ``1 - 1 / n_groups``, the edges ignore the groups.
    n_first, n_second : int
        The numbers of nodes on the two sides.
    n_groups : int
        The number of groups.
    mean_degree : float
        The mean number of edges at a node, over both sides.
    degree_corrected : bool
        Let expected degrees follow a power law over a 20-fold range.
    exponent : float
        That power law's exponent.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> network, labels = two_sided(n_first=40, n_second=60, mean_degree=4, rng=1)
    >>> np.bincount(network.sides).tolist()
    [40, 60]
    """
    check_count("n_first", n_first, 4, MAX_NODES)
    check_count("n_second", n_second, 4, MAX_NODES)
    n_nodes = n_first + n_second
    check_size(mu, n_nodes, mean_degree)
    generator = np.random.default_rng(resolve_seed(rng))
    groups = np.append(equal_groups(n_first, n_groups), equal_groups(n_second, n_groups))
    sides = np.repeat([0, 1], [n_first, n_second])
    propensity = power_law(generator, groups + n_groups * sides, exponent) if degree_corrected else np.ones(n_nodes)
    ends = Ends(groups, np.where(sides == 0, propensity, 0), np.where(sides == 1, propensity, 0), directed=True)
    edges = ends.draw(generator, n_nodes * mean_degree / 2, mu)
    return Planted.of("two-sided planted partition", edges, groups, sides=sides)


def planted_flow(
    against: float = 0.05,
    *,
    n_nodes: int = 300,
    n_groups: int = 3,
    mean_degree: float = 16,
    rng: RandomSource = None,
) -> Planted:
    """Random edges, whose direction alone shows the groups.

    The groups stand in a circle, and an arc between two of them takes the shorter way round clockwise. So out- and
    in-degree say nothing of the groups either.

    Parameters
    ----------
    against : float
        The share of arcs that run the other way.
    n_nodes, n_groups : int
        The numbers of nodes and of groups, which must be at least three.
    mean_degree : float
        The mean number of arcs at a node, in either direction.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> network, labels = planted_flow(0, rng=1)
    >>> sources, targets = labels.to_numpy()[network.edges].T
    >>> np.unique((targets - sources) % 3).tolist()
    [0, 1]
    """
    check_share("against", against)
    check_size(against, n_nodes, mean_degree)
    check_count("n_groups", n_groups, 3)
    generator, groups = np.random.default_rng(resolve_seed(rng)), equal_groups(n_nodes, n_groups)
    share_between = (n_nodes - n_nodes / n_groups) / (n_nodes - 1)
    edges = Ends.even(groups).draw(generator, n_nodes * mean_degree / 2, share_between)
    steps = (groups[edges[:, 1]] - groups[edges[:, 0]]) % n_groups
    undecided = (steps == 0) | (2 * steps == n_groups)
    chance_of_turning = np.select([undecided, 2 * steps < n_groups], [0.5, against], 1 - against)
    turned = generator.random(len(edges)) < chance_of_turning
    edges[turned] = edges[turned, ::-1]
    return Planted.of("planted flow", edges, groups, directed=True)


def correlation_modules(
    correlation: float = 0.5, *, n_nodes: int = 90, n_groups: int = 3, n_samples: int = 50, rng: RandomSource = None
) -> Planted:
    """A complete network, weighted by absolute correlations, whose weights alone show the groups.

    Parameters
    ----------
    correlation : float
        The true correlation of two nodes of one group. Between groups it is 0.
    n_nodes, n_groups : int
        The numbers of nodes and of groups.
    n_samples : int
        The number of observations from which the correlations are estimated.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> correlation_modules(n_nodes=30, rng=1).network.n_edges
    435
    """
    check_share("correlation", correlation)
    check_count("n_nodes", n_nodes, 4, math.isqrt(2 * MAX_EDGES))
    check_count("n_samples", n_samples, 3, MAX_EDGES // n_nodes)
    generator, groups = np.random.default_rng(resolve_seed(rng)), equal_groups(n_nodes, n_groups)
    shared, private = generator.normal(size=(n_groups, n_samples)), generator.normal(size=(n_nodes, n_samples))
    samples = math.sqrt(correlation) * shared[groups] + math.sqrt(1 - correlation) * private
    matrix = np.asarray(np.corrcoef(samples))
    pairs = np.triu_indices(n_nodes, 1)
    return Planted.of("correlation modules", np.column_stack(pairs), groups, weights=np.abs(matrix[pairs]))


def bait_prey(
    bias: float = 0.9,
    *,
    n_nodes: int = 600,
    n_groups: int = 4,
    n_baits: int = 100,
    mean_preys: float = 20,
    rng: RandomSource = None,
) -> Planted:
    """A screen whose baits are chosen by label and whose preys are random: the labels explain no interaction.

    Parameters
    ----------
    bias : float
        The share of baits that are chosen from the first group. The others come from all the remaining nodes.
    n_nodes, n_groups : int
        The numbers of nodes and of groups.
    n_baits : int
        The number of baits, at most the size of a group.
    mean_preys : float
        The mean number of arcs from a bait.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> network, labels = bait_prey(1, rng=1)
    >>> labels.iloc[network.edges[:, 0]].unique().tolist()
    [0]
    """
    check_share("bias", bias)
    check_size(bias, n_nodes, mean_preys, "mean_preys")
    generator, groups = np.random.default_rng(resolve_seed(rng)), equal_groups(n_nodes, n_groups)
    check_count("n_baits", n_baits, 1, n_nodes // n_groups)
    favoured = generator.choice(np.flatnonzero(groups == 0), round(bias * n_baits), replace=False)
    others = generator.choice(np.setdiff1d(np.arange(n_nodes), favoured), n_baits - len(favoured), replace=False)
    is_bait = np.isin(np.arange(n_nodes), np.append(favoured, others))
    screen = Ends(np.zeros(n_nodes, dtype=int), is_bait.astype(float), np.ones(n_nodes), directed=True)
    return Planted.of("bait and prey", screen.draw(generator, n_baits * mean_preys, 0), groups, directed=True)

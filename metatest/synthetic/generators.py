"""Seeded generators of networks with planted groups. Mixing, `mu`, is the share of edges between groups."""

from __future__ import annotations

import math
import threading

import numpy as np

from metatest.model.errors import InputError, check_count, optional_import
from metatest.runtime.seeds import RandomSource, derive, resolve_seed
from metatest.synthetic.edges import Ends, power_law
from metatest.synthetic.planted import MAX_NODES, Planted, check_exponent, check_positive, check_size, equal_groups

_networkit_generator = threading.Lock()


def detectability_threshold(n_groups: int, mean_degree: float, *, heterogeneity: float = 1.0) -> float:
    """The Kesten-Stigum bound on mixing, for equal groups.

    Parameters
    ----------
    n_groups : int
        The number of groups.
    mean_degree : float
        The mean number of edges at a node.
    heterogeneity : float
        The mean square of relative expected degree.

    Returns
    -------
    float
        The mixing above which no detector can find the groups in a large sparse network.

    Examples
    --------
    >>> detectability_threshold(4, 16)
    0.5625
    """
    check_count("n_groups", n_groups, 2)
    check_positive("mean_degree", mean_degree)
    return max(0.0, (1 - 1 / n_groups) * (1 - 1 / math.sqrt(mean_degree * heterogeneity)))


def girvan_newman(mu: float = 0.25, *, rng: RandomSource = None) -> Planted:
    """128 nodes in 4 groups of 32, with a mean degree of 16.

    Parameters
    ----------
    mu : float
        The share of edges between groups.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> network, labels = girvan_newman(0.1, rng=1)
    >>> network.n_nodes, labels.nunique()
    (128, 4)
    """
    return planted_partition(mu, n_nodes=128, n_groups=4, mean_degree=16, rng=rng)


def planted_partition(
    mu: float = 0.25,
    *,
    n_nodes: int = 1000,
    n_groups: int = 4,
    mean_degree: float = 16,
    degree_corrected: bool = False,
    exponent: float = 2.5,
    directed: bool = False,
    weighted: bool = False,
    weight_ratio: float = 2.0,
    rng: RandomSource = None,
) -> Planted:
    """Groups of equal size, in a network that may be directed, weighted or both.

    Parameters
    ----------
    mu : float
        The share of edges between groups. At ``1 - 1 / n_groups``, the edges ignore the groups.
    n_nodes, n_groups : int
        The numbers of nodes and of groups.
    mean_degree : float
        The mean number of edges at a node, in either direction.
    degree_corrected : bool
        Let expected degrees follow a power law over a 20-fold range. Out- and in-degrees are then independent,
        and each node also has an effect on the weights of its edges, so that strength does not follow from degree.
    exponent : float
        That power law's exponent.
    directed, weighted : bool
        Draw arcs; draw log-normal weights.
    weight_ratio : float
        How many times as heavy the edges within groups are as the others.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> network, labels = planted_partition(0.1, n_nodes=200, directed=True, weighted=True, rng=1)
    >>> network.directed, len(network.weights) == network.n_edges
    (True, True)
    """
    check_size(mu, n_nodes, mean_degree)
    check_positive("weight_ratio", weight_ratio)
    generator, groups = np.random.default_rng(resolve_seed(rng)), equal_groups(n_nodes, n_groups)
    sending = power_law(generator, groups, exponent) if degree_corrected else np.ones(n_nodes)
    receiving = power_law(generator, groups, exponent) if degree_corrected and directed else sending
    edges = Ends(groups, sending, receiving, directed).draw(generator, n_nodes * mean_degree / 2, mu)
    weights, threshold = None, None
    if weighted:
        weights = generator.lognormal(0, 0.5, len(edges))
        weights[groups[edges[:, 0]] == groups[edges[:, 1]]] *= weight_ratio
        if degree_corrected:
            weights *= generator.lognormal(0, 0.5, n_nodes)[edges].prod(axis=1)
    else:
        heterogeneity = float(np.mean(((sending + receiving) / 2) ** 2))
        threshold = detectability_threshold(n_groups, mean_degree, heterogeneity=heterogeneity)
    return Planted.of("planted partition", edges, groups, threshold, directed=directed, weights=weights)


def two_structures(
    *, n_nodes: int = 1000, mean_degree: float = 30, mu: float = 0.05, rng: RandomSource = None
) -> Planted:
    """Two independent sets of two groups: `labels` has the columns "communities" and "sides".

    Parameters
    ----------
    n_nodes : int
        The number of nodes.
    mean_degree : float
        The mean number of edges at a node.
    mu : float
        Half of the edges lie within communities, and half run between sides, each but for this share.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> list(two_structures(n_nodes=100, mean_degree=10, rng=1).labels)
    ['communities', 'sides']
    """
    check_size(mu, n_nodes, mean_degree)
    check_count("n_nodes", n_nodes, 8, MAX_NODES)
    generator = np.random.default_rng(resolve_seed(rng))
    communities, sides = equal_groups(n_nodes, 2), np.arange(n_nodes) % 2
    layers = [
        Ends.even(groups).draw(generator, n_nodes * mean_degree / 4, mixing)
        for groups, mixing in ((communities, mu), (sides, 1 - mu))
    ]
    planted = Planted.of("two structures", np.concatenate(layers), communities)
    return planted.with_labels(communities=communities, sides=sides)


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
    """The benchmark of Lancichinetti, Fortunato and Radicchi, through NetworKit: power laws of degree and size.

    Parameters
    ----------
    mu : float
        The share of each node's edges that leave its group.
    n_nodes : int
        The number of nodes.
    mean_degree, max_degree : float, int
        The mean and the largest degree.
    min_group, max_group : int
        The smallest and the largest size of a group.
    degree_exponent, size_exponent : float
        The exponents of the two power laws.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Planted

    Examples
    --------
    >>> round(lfr(0.3, rng=1).realised_mu, 1)
    0.3
    """
    check_size(mu, n_nodes, mean_degree)
    check_count("max_degree", max_degree, math.floor(mean_degree) + 1, n_nodes - 1)
    check_count("min_group", min_group, 2, n_nodes // 2)
    check_count("max_group", max_group, min_group, n_nodes - min_group)
    check_exponent("degree_exponent", degree_exponent)
    check_exponent("size_exponent", size_exponent)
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

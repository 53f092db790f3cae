"""Ways to spoil labels. Each returns a new Series of labels by node."""

from __future__ import annotations

from typing import Any

import numpy as np

from metatest.io.networks.objects import as_network
from metatest.model.arrays import Floats, Ints, Series
from metatest.model.errors import InputError, check_choice, check_count, check_share
from metatest.model.graph import Graph
from metatest.runtime.seeds import RandomSource, derive, resolve_seed

# The ends of an edge that count, and whether its weight does.
_KEYS = {
    "degree": ((0, 1), False),
    "in-degree": ((1,), False),
    "out-degree": ((0,), False),
    "strength": ((0, 1), True),
    "in-strength": ((1,), True),
    "out-strength": ((0,), True),
    "bait": ((0,), False),
}


def _generator(rng: RandomSource, purpose: str) -> np.random.Generator:
    """Its own stream, so that noise is independent of a network generated from the same seed."""
    return np.random.default_rng(derive(resolve_seed(rng), purpose))


def _choose(labels: Any, share: float, generator: np.random.Generator) -> tuple[Series, Ints]:
    import pandas as pd

    check_share("share", share)
    series = pd.Series(labels).copy()
    labelled = np.flatnonzero(series.notna())
    return series, generator.choice(labelled, round(share * len(labelled)), replace=False)


def corrupt(labels: Any, share: float, *, rng: RandomSource = None) -> Series:
    """Give exactly this share of the labelled nodes another of the labels, at random.

    Parameters
    ----------
    labels : pandas.Series, dict or sequence
        A label for each node.
    share : float
        From 0 to 1.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    pandas.Series
        A label for each node.

    Examples
    --------
    >>> corrupt(["a", "a", "b"], 1, rng=1).tolist()
    ['b', 'b', 'a']
    """
    generator = _generator(rng, "corrupt")
    series, chosen = _choose(labels, share, generator)
    codes, values = series.factorize()
    if len(values) < 2:
        raise InputError("Corrupting labels needs at least two different ones.")
    series.iloc[chosen] = values[(codes[chosen] + generator.integers(1, len(values), len(chosen))) % len(values)]
    return series


def hide(labels: Any, share: float, *, rng: RandomSource = None) -> Series:
    """Remove the labels of exactly this share of the labelled nodes.

    Parameters
    ----------
    labels : pandas.Series, dict or sequence
        A label for each node.
    share : float
        From 0 to 1.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    pandas.Series
        A label for each node.

    Examples
    --------
    >>> int(hide(["a", "a", "b", "b"], 0.5, rng=1).isna().sum())
    2
    """
    series, chosen = _choose(labels, share, _generator(rng, "hide"))
    series = series.astype(object)
    series.iloc[chosen] = None
    return series


def from_degree(
    network: Any, n_groups: int = 4, *, by: str = "degree", noise: float = 0.5, rng: RandomSource = None
) -> Series:
    """Labels that know only how connected each node is: equal groups by the log of a degree, blurred.

    Parameters
    ----------
    network : Network, or anything that `bestest` takes
        The network.
    n_groups : int
        The number of groups.
    by : {"degree", "in-degree", "out-degree", "strength", "in-strength", "out-strength", "bait"}
        What the labels follow. Strength is the sum of a node's weights. A bait is a node that sends an arc.
    noise : float
        The blur, in standard deviations.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    pandas.Series
        A label for each node.

    Examples
    --------
    >>> from metatest.synthetic import planted_partition
    >>> network = planted_partition(directed=True, rng=1).network
    >>> from_degree(network, 2, by="in-degree", rng=1).value_counts().tolist()
    [500, 500]
    """
    import pandas as pd

    network = as_network(network)
    check_count("n_groups", n_groups, 2, network.n_nodes)
    if not 0 <= noise < np.inf:
        raise InputError(f"noise must be zero or more; got {noise!r}.")
    generator, level = _generator(rng, "degree"), np.log1p(connectedness(network.graph, by))
    blurred = level + generator.normal(size=len(level)) * (noise * level.std() + 1e-9)
    groups = np.argsort(np.argsort(blurred)) * n_groups // len(level)
    return pd.Series(groups, index=pd.Index(network.nodes, name="node"), name=f"from {by}")


def connectedness(graph: Graph, by: str) -> Floats:
    """Each node's degree of one kind. Strengths are in units of the mean weight."""
    check_choice("by", by, _KEYS)
    ends, weighted = _KEYS[by]
    if len(ends) == 1 and not graph.directed:
        raise InputError(f"by={by!r} needs a directed network.")
    weights = None
    if weighted:
        if graph.weights is None:
            raise InputError(f"by={by!r} needs a weighted network.")
        weights = graph.weights / graph.weights.mean()
    totals = np.sum([np.bincount(graph.edges[:, end], weights, graph.n_nodes) for end in ends], axis=0, dtype=float)
    return np.asarray(np.sign(totals) if by == "bait" else totals)

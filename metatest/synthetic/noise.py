"""Ways to spoil labels. Each returns a new Series of labels by node."""

from __future__ import annotations

from typing import Any

import numpy as np

from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Ints
from metatest.model.errors import InputError, check_count, check_share
from metatest.runtime.seeds import RandomSource, derive, resolve_seed


def _generator(rng: RandomSource, purpose: str) -> np.random.Generator:
    """Its own stream, so that noise is independent of a network generated from the same seed."""
    return np.random.default_rng(derive(resolve_seed(rng), purpose))


def _choose(labels: Any, share: float, generator: np.random.Generator) -> tuple[Frame, Ints]:
    import pandas as pd

    check_share("share", share)
    series = pd.Series(labels).copy()
    labelled = np.flatnonzero(series.notna())
    return series, generator.choice(labelled, round(share * len(labelled)), replace=False)


def corrupt(labels: Any, share: float, *, rng: RandomSource = None) -> Frame:
    """Give exactly this share of the labelled nodes another of the labels, at random."""
    generator = _generator(rng, "corrupt")
    series, chosen = _choose(labels, share, generator)
    codes, values = series.factorize()
    if len(values) < 2:
        raise InputError("Corrupting labels needs at least two different ones.")
    series.iloc[chosen] = values[(codes[chosen] + generator.integers(1, len(values), len(chosen))) % len(values)]
    return series


def hide(labels: Any, share: float, *, rng: RandomSource = None) -> Frame:
    """Remove the labels of exactly this share of the labelled nodes."""
    series, chosen = _choose(labels, share, _generator(rng, "hide"))
    series = series.astype(object)
    series.iloc[chosen] = None
    return series


def from_degree(network: Any, n_groups: int = 4, *, noise: float = 0.5, rng: RandomSource = None) -> Frame:
    """Labels that know only degree: equal groups by log degree, blurred by `noise` standard deviations."""
    import pandas as pd

    network = as_network(network)
    check_count("n_groups", n_groups, 2, network.n_nodes)
    if not 0 <= noise < np.inf:
        raise InputError(f"noise must be zero or more; got {noise!r}.")
    generator, level = _generator(rng, "degree"), np.log1p(network.degrees)
    blurred = level + generator.normal(size=len(level)) * (noise * level.std() + 1e-9)
    groups = np.argsort(np.argsort(blurred)) * n_groups // len(level)
    return pd.Series(groups, index=pd.Index(network.nodes, name="node"), name="from degree")

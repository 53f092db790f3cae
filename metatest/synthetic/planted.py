"""What every generator returns, and the limits that they share."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Frame, Ints, Series
from metatest.model.errors import InputError, check_count, check_share
from metatest.model.network import Network

MAX_NODES = 5_000_000
MAX_EDGES = 50_000_000


@dataclass(frozen=True, eq=False)
class Planted:
    """A generated network and its labels, by node. It unpacks as `network, labels`.

    `realised_mu` is the share of the edges that really run between groups. Above a mixing of `threshold`, no
    detector can find the groups in a large sparse network.
    """

    network: Network
    labels: Series | Frame
    realised_mu: float
    threshold: float | None = None

    @classmethod
    def of(
        cls,
        name: str,
        edges: Ints,
        groups: Ints,
        threshold: float | None = None,
        *,
        directed: bool = False,
        weights: Floats | None = None,
        sides: Ints | None = None,
    ) -> Planted:
        import pandas as pd

        nodes = [str(node) for node in range(len(groups))]
        network = Network.from_positions(
            nodes, edges[:, 0], edges[:, 1], name=name, directed=directed, weights=weights, sides=sides
        )
        ends = groups[network.edges]
        labels = pd.Series(groups, index=pd.Index(network.nodes, name="node"), name="planted")
        return cls(network, labels, float(np.mean(ends[:, 0] != ends[:, 1])), threshold)

    def with_labels(self, **columns: Ints) -> Planted:
        import pandas as pd

        return replace(self, labels=pd.DataFrame(columns, index=self.labels.index))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.network, self.labels))


def equal_groups(n_nodes: int, n_groups: int) -> Ints:
    check_count("n_groups", n_groups, 2, n_nodes // 2)
    return np.arange(n_nodes) * n_groups // n_nodes


def check_positive(option: str, value: object) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{option} must be a positive number; got {value!r}.")


def check_exponent(option: str, value: float, above: float = 0.999) -> None:
    if not isinstance(value, numbers.Real) or not above < value <= 10:
        raise InputError(f"{option} must be between 1 and 10; got {value!r}.")


def check_size(mu: float, n_nodes: int, mean_degree: float, option: str = "mean_degree") -> None:
    check_share("mu", mu)
    check_count("n_nodes", n_nodes, 4, MAX_NODES)
    check_positive(option, mean_degree)
    if mean_degree >= n_nodes or n_nodes * mean_degree / 2 > MAX_EDGES:
        raise InputError(f"{option} must be below n_nodes, and give at most {MAX_EDGES:,} edges; got {mean_degree:g}.")

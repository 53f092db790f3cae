"""Any accepted form of a network, as a `Network`."""

from __future__ import annotations

from typing import Any

from metatest.io.networks.reading import read_network
from metatest.model.network import Network


def as_network(value: Any) -> Network:
    return value if isinstance(value, Network) else read_network(value)

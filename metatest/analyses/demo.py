"""The karate-club validation: labels can be right and still disagree with every detected partition."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from metatest.analyses.bestest import BestestResult, bestest
from metatest.analyses.compare import compare
from metatest.analyses.explain import explain
from metatest.analyses.explanation import Explanation
from metatest.analyses.fit import fit
from metatest.analyses.neosbm import NeoPath, neosbm
from metatest.datasets import karate
from metatest.model.arrays import Frame
from metatest.model.errors import MissingDependencyError
from metatest.model.network import Network


class Detected(NamedTuple):
    """A fit beside the factions. `leaders` is its block of highest mean degree."""

    n_blocks: int
    ami: float
    leaders: list[str]


@dataclass(frozen=True)
class Demo:
    """Without graph-tool, only the first two are there, and `missing` says why."""

    test: BestestResult
    ami_with_clubs: float
    missing: str = ""
    explanation: Explanation | None = None
    detected: dict[str, Detected] = field(default_factory=dict)
    paths: dict[str, NeoPath] = field(default_factory=dict)


def demo(seed: int) -> Demo:
    network = karate()
    test = bestest(network, "faction", rng=seed)
    ami = compare(network.attributes["faction"], network.attributes["club"]).ami
    try:
        explanation = explain(network, "faction", rng=seed)
    except MissingDependencyError as error:
        return Demo(test, ami, missing=str(error))
    detected = {
        "degree-corrected": _detected(network, explanation.nodes),
        "uncorrected": _detected(network, fit(network, degree_corrected=False, rng=seed).nodes),
    }
    paths = {
        "Degree-corrected": neosbm(network, "faction", model="dc", rng=seed),
        "Bernoulli": neosbm(network, "faction", model="bernoulli", rng=seed),
    }
    return Demo(test, ami, explanation=explanation, detected=detected, paths=paths)


def _detected(network: Network, nodes: Frame) -> Detected:
    blocks = nodes.set_index("node")["block"]
    leaders = blocks.index[blocks == nodes.groupby("block")["degree"].mean().idxmax()]
    return Detected(blocks.nunique(), compare(blocks, network.attributes["faction"]).ami, list(leaders))

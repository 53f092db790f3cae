"""The community detectors that `benchmark` knows by name."""

from __future__ import annotations

import pkgutil
import random
import threading
from collections.abc import Callable
from typing import Any

from metatest.analyses.fit import fit
from metatest.model.errors import InputError, optional_import, require
from metatest.model.network import Network
from metatest.sbm.library import require_graph_tool

_IGRAPH: dict[str, Callable[[Any], Any]] = {
    "louvain": lambda graph: graph.community_multilevel(),
    "leiden": lambda graph: graph.community_leiden(objective_function="modularity", n_iterations=10),
    "infomap": lambda graph: graph.community_infomap(),
    "label-propagation": lambda graph: graph.community_label_propagation(),
    "greedy": lambda graph: graph.community_fastgreedy().as_clustering(),
}
_igraph_generator = threading.Lock()


def imported(name: str) -> Callable[[Network], Any]:
    """The user's own function, named as module:function."""
    try:
        function: Callable[[Network], Any] = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot load the method {name}: {error}. Is its folder on PYTHONPATH?") from None
    return function


def require_detector(name: str) -> None:
    if name == "sbm":
        require_graph_tool()
    else:
        require("igraph", f"The {name} detector", "python-igraph")


def detect(name: str, network: Network, seed: int) -> Any:
    """The detector's groups, in a form that `compare` accepts."""
    if name == "sbm":
        return fit(network, rng=seed, n_jobs=1).partition
    igraph = optional_import("igraph", f"The {name} detector", "python-igraph")
    with _igraph_generator:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            return _IGRAPH[name](igraph.Graph(network.n_nodes, network.edges.tolist())).membership
        finally:
            igraph.set_random_number_generator(random)

"""Loading graph-tool, and running it repeatably."""

from __future__ import annotations

import importlib.util
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from metatest.model.arrays import Ints
from metatest.model.errors import MissingDependencyError, require

_PACKAGE = "graph-tool-base>=2.98,<3"
_INSTALL = f'conda install -c conda-forge "{_PACKAGE}"'

# graph-tool and NumPy each have one global generator, so threads must take turns.
_generators = threading.RLock()


def available() -> bool:
    return importlib.util.find_spec("graph_tool") is not None


def require_graph_tool() -> None:
    """Fail before any long work, without the cost of the import."""
    require("graph_tool", "Fitting block models", _PACKAGE)


@cache
def graph_tool() -> Any:
    require_graph_tool()
    with _generators, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about drawing libraries that we do not use
        try:
            import graph_tool

            release = graph_tool.__version__.split()[0]
            if release.startswith("2."):
                # inference cannot be imported first: it and draw import each other.
                import graph_tool.draw
                import graph_tool.inference
        except Exception as error:  # a compiled library that does not match can raise almost anything
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise MissingDependencyError(
                f"graph-tool is installed, but cannot be loaded ({cause}). Install it again with: {_INSTALL}"
            ) from error
    if not release.startswith("2."):
        raise MissingDependencyError(f"graph-tool {release} is not supported. Install version 2 with: {_INSTALL}")
    return graph_tool


@contextmanager
def one_thread() -> Iterator[None]:
    """A block in which graph-tool adds up in one order, and no other thread of ours uses its shared tables."""
    with _generators, graph_tool().openmp_context(nthreads=1):
        yield


@contextmanager
def seeded_graph(edges: Ints, n_nodes: int, seed: int) -> Iterator[Any]:
    """A graph-tool graph, inside a block in which all that graph-tool does follows from `seed`."""
    gt = graph_tool()
    with one_thread(), _thread_pools().limit(limits=1, user_api="blas"):
        callers_state = np.random.get_state()  # noqa: NPY002
        try:
            np.random.seed(seed % 2**32)  # noqa: NPY002
            gt.seed_rng(seed % (2**31 - 1) + 1)  # 0 would ask for a random seed
            graph = gt.Graph(directed=False)
            graph.add_vertex(n_nodes)
            graph.add_edge_list(np.array(edges, dtype=np.int64))
            yield graph
        finally:
            np.random.set_state(callers_state)  # noqa: NPY002


@cache
def _thread_pools() -> Any:
    import scipy.cluster.vq  # noqa: F401  (only libraries that are already loaded are found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def set_field(field: Any, nodes: Ints, log_priors: Any) -> None:
    """Give each of `nodes` its row of log prior probabilities over blocks."""
    for node, row in zip(nodes.tolist(), log_priors, strict=True):
        field[node] = row


def version() -> str:
    return str(graph_tool().__version__.split()[0])

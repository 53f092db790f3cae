"""Loading graph-tool, and using it safely."""

from __future__ import annotations

import importlib.util
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from metatest.model.errors import MissingDependencyError, require

_PACKAGE = "graph-tool-base>=2.98,<3"
_INSTALL = f'conda install -c conda-forge "{_PACKAGE}"'

# graph-tool keeps global tables that grow as it works, so threads must take turns.
_turn = threading.RLock()


def available() -> bool:
    return importlib.util.find_spec("graph_tool") is not None


def require_graph_tool() -> None:
    """Fail before any long work, without the cost of the import."""
    require("graph_tool", "Fitting block models", _PACKAGE)


@cache
def graph_tool() -> Any:
    require_graph_tool()
    with _turn, warnings.catch_warnings():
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
    with _turn, graph_tool().openmp_context(nthreads=1):
        yield


def version() -> str:
    return str(graph_tool().__version__.split()[0])

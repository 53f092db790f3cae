"""The options of `read_network`."""

import math
import numbers
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from metatest.model.errors import InputError
from metatest.model.options import Option, Options

NetworkFormat = Literal[
    "edges", "sif", "adjacency", "networkx", "matrix", "string", "biogrid", "mitab", "reactome-pairs",
    "graphml", "gml", "gexf", "pajek", "cx2", "matrix-market",
]  # fmt: skip


def _check_threshold(name: str, value: Any) -> None:
    if not isinstance(value, numbers.Real) or math.isnan(value):
        raise InputError(f"{name} must be a number; got {value!r}.")


def _check_switch(name: str, value: Any) -> None:
    if not isinstance(value, numbers.Integral | bool) and type(value).__name__ != "bool":
        raise InputError(f"{name} must be True, False or None; got {value!r}.")


def _check_weights(name: str, value: Any) -> None:
    if not isinstance(value, str | numbers.Integral):
        raise InputError(
            f'{name} must be a column, "count", True or False; got a {type(value).__name__}. '
            "Network.from_edges takes a list of numbers."
        )


def _check_pair(name: str, value: Any) -> None:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != 2:
        raise InputError(f"{name}= (--columns) must name two different columns, such as bait and prey.")


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names or ()]


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(Options):
    format: Annotated[
        NetworkFormat | None,
        Option("The network's format, if its content does not show it.", flags=("--network-format",)),
    ] = None
    directed: Annotated[
        bool | None,
        Option(
            "Whether edges run from the first end to the second. By default they do if the input says so: a directed "
            "graph, an asymmetric matrix, or bait and prey columns.",
            _check_switch,
            flags=("--directed/--undirected",),
        ),
    ] = None
    weights: Annotated[
        str | int | bool | None,
        Option(
            'The column or edge attribute that holds weights, "count" for the number of rows of each pair, or "none" '
            "(False in Python). By default: a column called weight, or a matrix's values.",
            _check_weights,
            typed_as=str,
            metavar="COLUMN",
        ),
    ] = None
    two_sided: Annotated[
        bool | None,
        Option(
            "Whether every edge joins two kinds of node, such as drugs and targets. By default it does if the input "
            "says so, in a rectangular matrix, and where two id columns share no id.",
            _check_switch,
            flags=("--two-sided/--one-sided",),
        ),
    ] = None
    min_score: Annotated[
        float | None, Option("Keep edges with at least this score (STRING: 700 or 0.7).", _check_threshold)
    ] = None
    max_score: Annotated[
        float | None, Option("Keep edges with at most this score, where lower is better.", _check_threshold)
    ] = None
    score_column: Annotated[
        str | int | None, Option("The score's column, by name or by number from 1.", typed_as=str)
    ] = None
    columns: Annotated[
        Sequence[str | int] | None,
        Option(
            "The two node columns, by name or by number from 1.",
            _check_pair,
            typed_as=list[str],
            commas=True,
            metavar="BAIT,PREY",
        ),
    ] = None
    header: Annotated[
        bool | None,
        Option("Whether the table has a header.", _check_switch, flags=("--network-header/--no-network-header",)),
    ] = None
    channels: Annotated[
        str | Sequence[str] | None,
        Option("The STRING evidence channels to use.", flags=("--channel",), typed_as=list[str], commas=True),
    ] = None
    interactions: Annotated[
        str | Sequence[str] | None,
        Option(
            "The kinds of link to keep: physical, genetic, all, or those in the table's column of kinds, such as pp.",
            flags=("--interaction",),
            typed_as=list[str],
            commas=True,
        ),
    ] = None
    taxon: Annotated[str | int | None, Option("The organism to keep: a name or a taxon id.", typed_as=str)] = None
    isoforms: Annotated[
        Literal["merge", "keep"] | None,
        Option("UniProt isoforms and chains, such as P04637-2, merge with their protein unless this says keep."),
    ] = None
    nodes: Annotated[
        Iterable[Any] | str | os.PathLike[str] | None,
        Option("A table or list of nodes, which adds isolates.", typed_as=str, metavar="FILE"),
    ] = None
    sheet: Annotated[str | None, Option("The sheet of the network's workbook.", flags=("--network-sheet",))] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.score_column is not None and not self.filters_scores:
            raise InputError(
                "score_column= does nothing without min_score= or max_score= (--min-score, --max-score). "
                "To use the column as weights, name it in weights= (--weights)."
            )
        if self.two_sided and self.directed is False:
            raise InputError("A two-sided network runs from one side to the other. Leave out directed= (--undirected).")

    @property
    def filters_scores(self) -> bool:
        return self.min_score is not None or self.max_score is not None

    @property
    def kinds(self) -> list[str]:
        return _listed(self.interactions)

    @property
    def channel_names(self) -> list[str]:
        return _listed(self.channels)

    @property
    def weighting(self) -> Literal["default", "none", "count", "any", "named"]:
        """What `weights` asks for. "any" is True: the input's only numbers."""
        if self.weights is None:
            return "default"
        if self.weights is True:
            return "any"
        if self.weights is False or self.weights == "none":
            return "none"
        return "count" if self.weights == "count" else "named"


@dataclass(frozen=True, kw_only=True)
class NetworksOptions(NetworkOptions):
    by: Annotated[
        str | int | None,
        Option("The column or edge attribute whose values name the networks.", typed_as=str, metavar="COLUMN"),
    ] = None

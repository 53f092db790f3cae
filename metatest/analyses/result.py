"""What every result holds. Its methods hand it over to `report` and `io.saved`."""

from __future__ import annotations

import json
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from metatest import __version__
from metatest.io.saved import document
from metatest.io.saved import folder as output_folder
from metatest.io.saved.serialise import BULK, encode
from metatest.io.tables.source import PathLike
from metatest.model.arrays import Frame
from metatest.model.network import Network
from metatest.model.provenance import Provenance
from metatest.report import html, methods, several, style
from metatest.report.files import report_files
from metatest.report.summary import Chart, Summary
from metatest.report.terminal import as_text
from metatest.report.view import View, all_charts, all_tables


@dataclass(frozen=True, eq=False)
class NetworkRecord:
    """The network that was analysed. Results that draw it keep its `nodes`, `edges`, `weights` and `sides`."""

    name: str
    n_nodes: int
    n_edges: int
    provenance: Provenance
    directed: bool = False
    weighted: bool = False
    two_sided: bool = False
    nodes: tuple[str, ...] | None = field(default=None, metadata=BULK, repr=False)
    edges: np.ndarray | None = field(default=None, metadata=BULK, repr=False)
    weights: np.ndarray | None = field(default=None, metadata=BULK, repr=False)
    sides: np.ndarray | None = field(default=None, metadata=BULK, repr=False)

    @classmethod
    def of(cls, network: Network, drawn: bool = False) -> NetworkRecord:
        kinds = network.directed, network.weights is not None, network.sides is not None
        record = cls(network.name, network.n_nodes, network.n_edges, network.provenance, *kinds)
        if drawn:
            return replace(
                record, nodes=network.nodes, edges=network.edges, weights=network.weights, sides=network.sides
            )
        return record


@cache
def _installed_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "pandas", "statsmodels")}
    return {"metatest": __version__, "python": platform.python_version(), **libraries}


def versions(**others: str) -> dict[str, str]:
    return _installed_versions() | {name.replace("_", "-"): version for name, version in others.items()}


class Presentable:
    """The ways of showing one result or several."""

    view: ClassVar[View]

    @property
    def members(self) -> Sequence[Result]:
        """The single results in this one."""
        raise NotImplementedError

    def summary(self) -> Summary:
        """What the result has to say, as sections of sentences, numbers and tables."""
        return self.view.summary(self)

    def charts(self) -> dict[str, Chart]:
        """Every figure, under the name that `plot` takes."""
        return all_charts(self)

    def tables(self) -> dict[str, Frame]:
        """Every table, under the name of its file."""
        return all_tables(self)

    def to_frame(self) -> Frame:
        """The main table: one row of the headline numbers, unless the result is itself a table."""
        return self.view.main_table(self)

    def methods(self) -> str:
        """A paragraph for a paper's methods section, followed by its references."""
        return methods.with_references(self)

    def plot(self, kind: str | None = None, *, ax: Any = None) -> Any:
        """Draw one of `charts()`, by default the first, on `ax` or on new axes, and return the axes."""
        return style.draw_one(self.charts(), kind, ax)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values, under its Python names."""
        return encode(self)

    def to_json(self, *, bulk: bool = True) -> str:
        """The document that `metatest.load` reads. Without `bulk`, it leaves out the edges and the match table."""
        return json.dumps(document.as_document(self, self.members, bulk), allow_nan=False, separators=(",", ":"))

    def inputs(self) -> Provenance:
        """The files and data releases of all the inputs together."""
        records = [member.network.provenance for member in self.members if member.network]
        return reduce(Provenance.with_files, [*records, *(member.provenance for member in self.members)], Provenance())

    def save(self, folder: PathLike, *, command: str | None = None) -> Path:
        """Write result.json, tables, figures and report.html, and return the report's path."""
        folder, checksums = Path(folder).expanduser(), set(self.inputs().files.values())
        output_folder.check_folder(folder, checksums)
        files = {"result.json": self.to_json().encode(), **report_files(self, command)}
        output_folder.write_folder(folder, files, checksums)
        return folder / "report.html"

    def to_text(self, *, details: bool = False) -> str:
        """The summary for a terminal. With `details`, it includes all that the short one leaves out."""
        return as_text(self.summary(), details)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return html.as_html(self.summary())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Presentable):
    """The outcome of one analysis, with all that is needed to repeat it.

    `provenance` is the annotation's record of files, filters and counts; the network has its own.
    `matches` says how each node was matched to the annotation. `definitions` is the format version whose
    definitions the numbers follow.
    """

    verb: ClassVar[str]

    network: NetworkRecord | None = None
    annotation: str | None = None
    provenance: Provenance = field(default_factory=Provenance)
    seed: int | None = None
    options: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=versions)
    definitions: int = document.FORMAT_VERSION
    matches: Frame | None = field(default=None, metadata=BULK)
    unmatched: Frame | None = field(default=None, metadata=BULK)

    @property
    def members(self) -> Sequence[Result]:
        return (self,)

    @property
    def network_name(self) -> str:
        return self.network.name if self.network else "the network"


@dataclass(frozen=True, eq=False, repr=False)
class Results(Presentable):
    """One analysis of several annotations. Index it by position or by an annotation's name.

    `skipped` gives the reason for each annotation that could not be analysed.
    """

    view: ClassVar[View] = several.VIEW

    results: tuple[Result, ...]
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def members(self) -> Sequence[Result]:
        return self.results

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def __getitem__(self, key: int | str | tuple[str, str]) -> Any:
        """With several networks, the key is a network's name and an annotation's."""
        if not isinstance(key, str | tuple):
            return self.results[key]
        named = [
            result for result in self.results if key in (result.annotation, (result.network_name, result.annotation))
        ]
        if len(named) != 1:
            raise KeyError(key)
        return named[0]

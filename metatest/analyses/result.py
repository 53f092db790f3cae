"""What every result can do: print, plot, tabulate, describe its methods, and be saved."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from metatest import __version__
from metatest.analyses.citations import cited_in
from metatest.io.saved import folder as output
from metatest.io.saved.serialise import BULK, encode
from metatest.io.tables.source import PathLike
from metatest.model.arrays import Frame
from metatest.model.errors import InputError, check_choice
from metatest.model.network import Network
from metatest.model.provenance import Provenance
from metatest.report import html, style
from metatest.report.counts import worded
from metatest.report.summary import Chart, Section, Summary, as_text
from metatest.runtime.progress import report

FORMAT_VERSION = 1
_MOST_LEADS = 3


@dataclass(frozen=True, eq=False)
class NetworkRecord:
    """The network that was analysed. Results that draw it keep its `nodes` and `edges`."""

    name: str
    n_nodes: int
    n_edges: int
    provenance: Provenance
    nodes: tuple[str, ...] | None = field(default=None, metadata=BULK, repr=False)
    edges: np.ndarray | None = field(default=None, metadata=BULK, repr=False)

    @classmethod
    def of(cls, network: Network, drawn: bool = False) -> NetworkRecord:
        record = cls(network.name, network.n_nodes, network.n_edges, network.provenance)
        return replace(record, nodes=network.nodes, edges=network.edges) if drawn else record


@cache
def _installed_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "pandas", "statsmodels")}
    return {"metatest": __version__, "python": platform.python_version(), **libraries}


def versions(**others: str) -> dict[str, str]:
    return _installed_versions() | {name.replace("_", "-"): version for name, version in others.items()}


class Presentable:
    """The ways of showing one result or several. Subclasses supply the content."""

    @property
    def members(self) -> Sequence[Result]:
        raise NotImplementedError

    def summary(self) -> Summary:
        raise NotImplementedError

    def charts(self) -> dict[str, Chart]:
        return {}

    def tables(self) -> dict[str, Frame]:
        """Every table, under the name of its file."""
        return {"summary": self.to_frame()}

    def to_frame(self) -> Frame:
        """The main table: one row of the headline numbers, unless the result is itself a table."""
        import pandas as pd

        return pd.DataFrame([member.headline() for member in self.members])

    def methods(self) -> str:
        """A paragraph for a paper's methods section, followed by its references."""
        paragraph = self._methods_paragraph()
        return "\n".join([paragraph, "", *cited_in(paragraph)]).strip()

    def plot(self, kind: str | None = None, *, ax: Any = None) -> Any:
        """Draw one of `charts()`, by default the first, on `ax` or on new axes, and return the axes."""
        charts = self.charts()
        if not charts:
            raise InputError("There is no figure of these results together. Plot one of them.")
        check_choice("kind", kind or next(iter(charts)), charts)
        return style.draw(charts[kind or next(iter(charts))], ax)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values, under its Python names."""
        return dict(encode(self))

    def to_json(self, *, bulk: bool = True) -> str:
        """The document that `metatest.load` reads. Without `bulk`, it leaves out the edges and the match table."""
        results = [{"kind": type(one).__name__, **encode(replace(one, network=None), bulk)} for one in self.members]
        for result in results:
            del result["network"]  # they share it, so it is written once
        network = encode(self.members[0].network, bulk)
        document = {"format_version": FORMAT_VERSION, "kind": type(self).__name__, "network": network}
        return json.dumps(document | {"results": results}, allow_nan=False)

    def save(self, folder: PathLike, *, command: str | None = None) -> Path:
        """Write result.json, tables, figures and report.html, and return the report's path."""
        folder = Path(folder).expanduser()
        output.check_folder(folder, {sha for record in self._provenances() for sha in record.files.values()})
        owners: list[tuple[str, Presentable]] = [("", self)]
        if self.members[0] is not self:
            owners += zip(_prefixes(self.members), self.members, strict=True)
        files = {"result.json": self.to_json().encode()}
        figures: list[list[tuple[str, bytes]]] = []
        for done, (prefix, owner) in enumerate(owners):
            report("Writing tables and figures", done, len(owners))
            files |= {f"{prefix}{name}.tsv": output.as_tsv(table) for name, table in owner.tables().items()}
            figures.append([])
            for name, chart in owner.charts().items():
                files |= {f"{prefix}{name}.{kind}": content for kind, content in style.render(chart).items()}
                figures[-1].append((chart.caption, files[f"{prefix}{name}.svg"]))
        paragraph = self._methods_paragraph()
        page = html.report_page(
            self.summary(), figures, paragraph, cited_in(paragraph), self._record(), command or self._call()
        )
        report("Writing tables and figures", len(owners), len(owners))
        output.write_folder(folder, files | {"report.html": page.encode()})
        return folder / "report.html"

    def _provenances(self) -> list[Provenance]:
        records = [member.network.provenance for member in self.members[:1] if member.network]
        return records + [member.provenance for member in self.members]

    def _methods_paragraph(self) -> str:
        first = self.members[0]
        sentences = [
            sentence
            for step in zip(*(member.data_sentences() for member in self.members), strict=True)
            for sentence in step
        ]
        sentences += first.method_sentences() + self._joint_sentences()
        libraries = (
            f" and graph-tool {first.versions['graph-tool']} (Peixoto 2014)" if "graph-tool" in first.versions else ""
        )
        seed = "" if first.seed is None else f", with random seed {first.seed}"
        sentences.append(f"The analysis used metatest {first.versions['metatest']}{libraries}{seed}.")
        return " ".join(dict.fromkeys(filter(None, sentences)))

    def _joint_sentences(self) -> list[str]:
        return []

    def _record(self) -> dict[str, Sequence[str]]:
        records = self._provenances()
        releases = sorted({release for record in records for release in record.releases})
        return {
            "Data releases": releases or ["The input files state no release."],
            "Input files (SHA-256)": sorted(
                {f"{name}: {sha}" for record in records for name, sha in record.files.items()}
            ),
            "Software": [", ".join(f"{name} {version}" for name, version in self.members[0].versions.items())],
        }

    def _call(self) -> str:
        first = self.members[0]
        options = {**first.options, **({} if first.seed is None else {"rng": first.seed})}
        verb = getattr(self, "verb", first.verb)
        return f"metatest.{verb}({', '.join(['...', *(f'{key}={value!r}' for key, value in options.items())])})"

    def __repr__(self) -> str:
        return as_text(self.summary())

    def _repr_html_(self) -> str:
        return html.as_html(self.summary())


def _prefixes(members: Sequence[Result]) -> list[str]:
    """File names come from users' text, so they keep only safe characters, and stay distinct."""
    names = [re.sub(r"[^A-Za-z0-9_]+", "-", member.annotation or "").strip("-")[:60] for member in members]
    distinct = all(names) and len({name.lower() for name in names}) == len(names)
    return [f"{name}." if distinct else f"{number}-{name}." for number, name in enumerate(names, 1)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Presentable):
    """The outcome of one analysis, with all that is needed to repeat it.

    `provenance` is the annotation's record of files, filters and counts; the network has its own.
    `matches` says how each node was matched to the annotation.
    """

    verb: ClassVar[str]

    network: NetworkRecord | None = None
    annotation: str | None = None
    provenance: Provenance = field(default_factory=Provenance)
    seed: int | None = None
    options: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=versions)
    matches: Frame = field(default=None, metadata=BULK)

    @property
    def members(self) -> Sequence[Result]:
        return (self,)

    @property
    def network_name(self) -> str:
        return self.network.name if self.network else "the network"

    def headline(self) -> dict[str, Any]:
        raise NotImplementedError

    def method_sentences(self) -> list[str]:
        raise NotImplementedError

    def tables(self) -> dict[str, Frame]:
        import pandas as pd

        return {"summary": pd.DataFrame([self.headline()])} | (
            {} if self.matches is None else {"matches": self.matches}
        )

    def data_sentences(self) -> list[str]:
        """One sentence on the network and one on the annotation; empty where there is none."""
        if not self.network:
            return ["", ""]
        network = (
            f"The network ({'; '.join([self.network.name, *_choices(self.network.provenance)])}) had "
            f"{self.network.n_nodes:,} nodes and {self.network.n_edges:,} edges, taken as undirected and simple."
        )
        if self.matches is None:
            return [network, ""]
        details = "; ".join([*self.provenance.files, *_choices(self.provenance)])
        n_annotated = int((self.matches["terms"] > 0).sum())
        return [
            network,
            f"The annotation {self.annotation}{f' ({details})' * bool(details)} covered {n_annotated:,} nodes.",
        ]

    def input_section(self, *remarks: str) -> Section:
        """What was read, and everything that was dropped, merged or remapped on the way."""
        lines = []
        if self.network:
            size = f"{self.network.n_nodes:,} nodes, {self.network.n_edges:,} edges"
            lines += _account(f"Network {self.network.name}: {size}", self.network.provenance)
        if self.matches is not None:
            n_annotated = int((self.matches["terms"] > 0).sum())
            covered = f"terms on {n_annotated:,} of {len(self.matches):,} nodes"
            lines += _account(f"Annotation {self.annotation}: {covered}", self.provenance)
        elif self.provenance.counts or self.provenance.notes:
            lines += _account("Input", self.provenance)
        seed = [] if self.seed is None else [f"Seed: {self.seed}."]
        return Section("Data, and what was dropped", [*lines, *filter(None, remarks), *seed])


def _choices(provenance: Provenance) -> list[str]:
    shown = {key: value for key, value in provenance.filters.items() if key not in ("format", "header") and value != []}
    values = {
        key: ", ".join(map(str, value)) if isinstance(value, list | tuple) else value for key, value in shown.items()
    }
    return [*provenance.releases, *(f"{key.replace('_', ' ')}: {value}" for key, value in values.items())]


def _account(opening: str, provenance: Provenance) -> list[str]:
    counts = "".join(f"; {worded(what, number)}" for what, number in provenance.counts.items())
    return [f"{opening}{counts}.", *(f"Note: {note}" for note in provenance.notes)]


@dataclass(frozen=True, eq=False, repr=False)
class Results(Presentable):
    """One analysis of several annotations. Index it by position or by an annotation's name."""

    results: tuple[Result, ...]

    @property
    def members(self) -> Sequence[Result]:
        return self.results

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def __getitem__(self, key: int | str) -> Any:
        return {one.annotation: one for one in self.results}[key] if isinstance(key, str) else self.results[key]

    def summary(self) -> Summary:
        parts = self._parts()
        first = self.results[0]
        lead = " ".join(part.lead for part in parts[:_MOST_LEADS])
        if len(parts) > _MOST_LEADS:
            lead = f"{len(parts)} annotations were analysed, each on its own, with no correction for their number."
        overview = Section("Overview", table=self.to_frame(), rows=len(parts), brief=list(first.headline())[:7])
        return Summary(f"metatest {first.verb}: {first.network_name}", lead, [overview], parts)

    def _parts(self) -> list[Summary]:
        """Each member's summary, without the lines of text that an earlier one has already given."""
        seen: set[str] = set()
        parts = []
        for result in self.results:
            summary = result.summary()
            *sections, data = summary.sections
            fresh = [line for line in data.text if line not in seen]
            seen.update(fresh)
            parts.append(
                replace(summary, title=str(result.annotation), sections=[*sections, replace(data, text=fresh)])
            )
        return parts

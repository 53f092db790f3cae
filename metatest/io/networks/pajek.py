"""Pajek networks and project files."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

import numpy as np

from metatest.io.networks.attributes import MAX_DECLARED_NODES, Record, assemble
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.source import Source
from metatest.model.ids import is_whole_number


def read_pajek(source: Source, options: NetworksOptions) -> Draft:
    """Vertices, edges and arcs (as pairs, lists or a matrix), their relations, and a project's partitions."""
    project = _Project(source)
    for line, text in enumerate(source.text().split("\n"), 1):
        cells = [cell.strip('"').strip() for cell in re.findall(r'"[^"]*"|\S+', text)]
        if cells and cells[0].startswith("*"):
            project.start_section(cells, line)
        elif cells and not cells[0].startswith("%"):
            project.add_row(cells, line)
    draft = assemble(source.record, "pajek", project.nodes, project.edges, project.arcs(), options, ("label",))
    sides = (np.arange(len(draft.nodes)) >= project.n_first_side).astype(np.int32)
    if project.n_first_side and (sides[draft.sources] != sides[draft.targets]).all():
        return replace(draft, sides=sides, siding="the file declares them")
    return draft


@dataclass
class _Project:
    source: Source
    nodes: list[Record] = field(default_factory=list)
    edges: list[Record] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)  # of each edge
    relations: dict[str, str] = field(default_factory=dict)
    n_first_side: int = 0
    section: str = ""
    title: str = ""  # of the partition or relation being read
    row: int = 0

    def start_section(self, cells: list[str], line: int) -> None:
        word, self.row = cells[0][1:].lower(), 0
        if word == "vertices" and self.section in ("partition", "vector"):
            return  # their length
        self.section, self.title = word, ""
        if word == "vertices":
            self._declare_vertices(cells, line)
        elif word in ("partition", "vector"):
            self.title = re.sub(r"\.(clu|vec)$", "", " ".join(cells[1:])) or word
        elif len(cells) > 1 and cells[1].startswith(":"):
            number = cells[1][1:]
            self.title = self.relations.setdefault(number, " ".join(cells[2:]) or number)

    def _declare_vertices(self, cells: list[str], line: int) -> None:
        if self.nodes:
            raise self.source.error("the file holds several networks. Save the one to use on its own.", line)
        counts = [int(cell) for cell in cells[1:3] if is_whole_number(cell) and len(cell) < 10]
        if not counts or counts[0] > MAX_DECLARED_NODES:
            raise self.source.error(f"*Vertices needs a count, up to the limit of {MAX_DECLARED_NODES:,}.", line)
        self.nodes = [{"id": str(number)} for number in range(1, counts[0] + 1)]
        if len(counts) > 1 and counts[1] < counts[0]:
            self.n_first_side = counts[1]

    def add_row(self, cells: list[str], line: int) -> None:
        self.row += 1
        relation = self.title
        if self.section.startswith(("edges", "arcs")) and re.fullmatch(r"\d+:", cells[0]):
            number, *cells = cells
            relation = self.relations.get(number[:-1], number[:-1])
        if self.section == "vertices":
            vertex = self._vertices(cells[:1], 1, line)[0]
            if len(cells) > 1:
                self.nodes[vertex - 1]["label"] = cells[1]
        elif self.section in ("edges", "arcs"):
            first, second = self._vertices(cells[:2], 2, line)
            self._link(first, second, cells[2] if len(cells) > 2 and is_number(cells[2]) else None, relation)
        elif self.section in ("edgeslist", "arcslist"):
            first, *others = self._vertices(cells, 1, line)
            for other in others:
                self._link(first, other, None, relation)
        elif self.section == "matrix":
            n_columns = len(self.nodes) - self.n_first_side
            if len(cells) != n_columns or not all(map(is_number, cells)):
                raise self.source.error(f"expected {n_columns} numbers in this row of the matrix.", line)
            for column, cell in enumerate(cells, self.n_first_side + 1):
                if as_number(cell):
                    self._link(self.row, column, cell, relation)
        elif self.section in ("partition", "vector"):
            if self.row > len(self.nodes):
                raise self.source.error(f"the {self.section} is longer than the list of vertices.", line)
            self.nodes[self.row - 1][self.title] = cells[0]

    def _vertices(self, cells: list[str], least: int, line: int) -> list[int]:
        numbers = [int(cell) if is_whole_number(cell) and len(cell) < 10 else 0 for cell in cells]
        if len(numbers) < least or not all(1 <= number <= len(self.nodes) for number in numbers):
            raise self.source.error(f"expected vertex numbers from 1 to {len(self.nodes)}.", line)
        return numbers

    def _link(self, first: int, second: int, weight: str | None, relation: str) -> None:
        edge = {"source": str(first), "target": str(second), "weight": weight, "relation": relation}
        self.edges.append({key: value for key, value in edge.items() if value})
        self.sections.append(self.section)

    def arcs(self) -> np.ndarray:
        """Which edges are directed. Those of a symmetric matrix are not."""
        cells = {
            tuple(edge.values()) for edge, section in zip(self.edges, self.sections, strict=True) if section == "matrix"
        }
        symmetric = all((second, first, *rest) in cells for first, second, *rest in cells)
        directed = ("arcs", "arcslist") if symmetric else ("arcs", "arcslist", "matrix")
        return np.array([section in directed for section in self.sections], dtype=bool)

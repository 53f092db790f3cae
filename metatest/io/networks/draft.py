"""What every network reader returns: one row for each listed edge, before the filters that they share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from metatest.io.tables.column import Column
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.table import Table, nothing_left
from metatest.model.arrays import Floats, Ints, Mask

_NO_NAME = {"", "-", "NA", "N/A", "nan", "None", "UNKNOWN"}


@dataclass
class Draft:
    """Edges as positions in `nodes`, with the values of each row.

    `direction`, `weighting` and `siding` say why the input is directed, weighted or two-sided. `listed` nodes keep
    their order, and stay when their edges go. In a `plain` list of pairs, the ids themselves may show two sides.
    """

    nodes: Sequence[str]
    sources: Ints
    targets: Ints
    listed: bool = False
    plain: bool = False
    ends_named_apart: bool = False
    direction: str | None = None
    weighting: str | None = None
    siding: str | None = None
    sides: Ints | None = None
    weights: Floats | None = None
    scores: Floats | None = None
    layers: Column | None = None
    taxon: str | None = None
    attributes: dict[str, dict[str, Any]] = field(default_factory=dict)
    derived_attributes: frozenset[str] = frozenset()
    aliases: dict[str, list[str]] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, sources: Column, targets: Column, lone: Sequence[str] = ()) -> Draft:
        ids = Column.of([*sources.values, *targets.values, *lone])
        return cls(ids.values, ids.codes[sources.codes], ids.codes[len(sources.values) :][targets.codes])

    def __len__(self) -> int:
        return len(self.sources)

    def rows(self, chosen: Mask | Ints) -> Draft:
        """The chosen rows, among all the nodes."""
        per_row = {name: getattr(self, name) for name in ("sources", "targets", "weights", "scores", "layers")}
        return replace(self, **{name: values[chosen] for name, values in per_row.items() if values is not None})

    def without(self, rows: Mask, key: str, record: Recorder) -> Draft:
        """Remove rows and count them under `key`. Removing the last of them is an error that says why."""
        if not rows.any():
            return self
        if rows.all():
            raise nothing_left(record, key, len(rows))
        record.count(key, np.count_nonzero(rows))
        return self.rows(~rows)

    def both_ways(self, rows: Mask) -> Draft:
        """Add the reverse of some rows, as undirected edges need in a directed network."""
        repeated = np.flatnonzero(rows & (self.sources != self.targets))
        draft = self.rows(np.concatenate([np.arange(len(self)), repeated]))
        draft.sources[len(self) :], draft.targets[len(self) :] = self.targets[repeated], self.sources[repeated]
        return draft

    def linked(self) -> Mask:
        linked = np.zeros(len(self.nodes), dtype=bool)
        linked[self.sources] = linked[self.targets] = True
        return linked

    def among(self, kept: Mask) -> Draft:
        """Only these nodes, which must include the ends of every row."""
        if kept.all():
            return self
        position = (np.cumsum(kept) - 1).astype(np.int32)
        return replace(
            self,
            nodes=[self.nodes[node] for node in np.flatnonzero(kept).tolist()],
            sources=position[self.sources],
            targets=position[self.targets],
            sides=None if self.sides is None else self.sides[kept],
        )


def names_of_nodes(
    table: Table, pairs: Iterable[tuple[int, int | None]], split: Callable[[str], list[str]]
) -> dict[str, list[str]]:
    """The names that the table gives each node, from pairs of a node column and a column of names."""
    names: dict[str, set[str]] = {}
    for end, column in pairs:
        if column is not None:
            nodes = table[end]
            for code, cell in nodes.pairs(table[column]):
                names.setdefault(nodes.values[code], set()).update(split(cell))
    return {node: sorted(texts - _NO_NAME) for node, texts in names.items() if texts - _NO_NAME}


def first_names(names: dict[str, list[str]]) -> dict[str, str]:
    return {node: texts[0] for node, texts in names.items()}

"""What a network's ids say about the cells of a table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from metatest.io.matching.lookup import NO_MATCH, best_column, loose_names
from metatest.model.annotation import IdMap
from metatest.model.arrays import Ints
from metatest.model.ids import NodeIds, loose, whole_numbers

_FULL = 0.9  # a numbering may skip a few numbers, such as those of isolates
_BEYOND = 0.25  # so many ids past the end of a numbering show them to be of another kind


class Evidence:
    """Recognises nodes under any of their names. It is laxer than the match, since it only weighs readings."""

    def __init__(self, nodes: NodeIds, id_maps: Sequence[IdMap] = ()) -> None:
        self.nodes, self.id_maps, self.n_nodes = nodes, tuple(id_maps), len(nodes.ids)

    def is_for(self, nodes: NodeIds, id_maps: Sequence[IdMap]) -> bool:
        return self.nodes.ids is nodes.ids and self.id_maps == tuple(id_maps)

    def find(self, names: Sequence[str]) -> Ints:
        """The node that each name stands for, or NO_MATCH."""
        nodes = np.array([self._exact.get(name, NO_MATCH) for name in names], dtype=np.int64)
        for at in np.flatnonzero(nodes == NO_MATCH).tolist():
            nodes[at] = self._loose.get(loose(names[at]), NO_MATCH)
        return nodes

    def count(self, names: Sequence[str]) -> int:
        """The number of nodes among the names."""
        return len(set(self.find(names).tolist()) - {NO_MATCH})

    def is_node(self, name: str) -> bool:
        return name in self._exact

    @cached_property
    def numbers(self) -> Ints | None:
        return whole_numbers(self.nodes.ids)

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the nodes are numbered so densely that any small number would match one."""
        return self.numbers is not None and not _is_sparse(self.numbers)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self.nodes.ids, range(self.n_nodes), strict=True))

    @cached_property
    def _loose(self) -> dict[str, int]:
        known = loose_names(self.nodes.ids, self.nodes.aliases)
        mapped: dict[str, int] = {}
        for id_map in self.id_maps:
            names = id_map.loose_names
            cells = id_map.columns[best_column(id_map, known)].tocoo()
            nodes = np.array([known.get(name, NO_MATCH) for name in names], dtype=np.int64)[cells.col]
            of_row = np.full(cells.shape[0], NO_MATCH)
            np.maximum.at(of_row, cells.row, nodes)
            for column in id_map.columns.values():
                cells = column.tocoo()
                pairs = zip(cells.col.tolist(), of_row[cells.row].tolist(), strict=True)
                mapped |= {names[at]: node for at, node in pairs if node != NO_MATCH}
        return mapped | known


def is_numbering(numbers: Ints) -> bool:
    """Whether distinct numbers count up from 0 or 1, as rows and a graph's internal ids do."""
    return bool(numbers.min() <= 1 and len(numbers) >= _FULL * numbers.max())


def _is_sparse(numbers: Ints) -> bool:
    return bool(len(numbers) < numbers.max() / 2)


def meet_by_chance(first: Ints | None, second: Ints | None) -> bool:
    """Whether one side counts rows, while the other has ids such as Entrez's, of which only the smallest match."""
    if first is None or second is None:
        return False
    return any(
        is_numbering(rows) and _is_sparse(ids) and np.mean(ids > rows.max()) > _BEYOND
        for rows, ids in ((first, second), (second, first))
    )

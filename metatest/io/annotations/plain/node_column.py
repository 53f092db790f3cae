"""Which column of a table holds the nodes, and whether its cells are lists."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from metatest.io.annotations.plain.grid import Grid
from metatest.io.matching.checks import LEAST_SHARE, SWAPPED
from metatest.io.matching.evidence import Evidence, is_numbering, meet_by_chance
from metatest.io.matching.id_maps import NO_VALUE, split_ids
from metatest.io.matching.keywords import names_ids, names_nodes
from metatest.io.matching.lookup import NO_MATCH
from metatest.io.tables.column import Column, as_number, is_number
from metatest.model.arrays import Ints
from metatest.model.errors import InputError
from metatest.model.ids import whole_numbers

_MEMBER_TITLES = re.compile(r".*(members|subunits|participants|genes|proteins|nodes)")
_NEARLY_ALL = 0.9
_RIVAL = 0.5  # a column that matches this share of the best one's nodes could be the right one too
_SEVERAL = 1.5  # nodes in a cell: a set has several, where the names of one gene match once
_FEWER = 4  # a column with so many times fewer values than another holds its labels
_SAMPLE = 200  # cells that show what a column is like
_MANY_COLUMNS = 20  # in a narrower table, a top row of numbers is a row of labels


class Key(NamedTuple):
    """Where the nodes are: down a column, along the top row, or in every column, each of which is a set.

    A cell holds one id, the names of one gene, or the members of a set. `spaces` says whether spaces part them.
    """

    column: int
    cells: Literal["id", "names", "members"] = "id"
    spaces: bool = False
    direction: Literal["down", "across", "every column"] = "down"


class UnclearTableError(InputError):
    """No reading of a table clearly wins. It is `final` if an id map could not change that."""

    final = True


def guessed_key(grid: Grid, labels: Collection[int]) -> Key:
    """Without a network: the column named like nodes, or else the first that could hold them."""
    free = [column for column in range(grid.width) if column not in labels]
    variety = {column: len(grid.columns[column].values) for column in free if not grid.is_untitled(column)}
    most = max((n for column, n in variety.items() if not _has_fractions(grid.columns[column])), default=0)

    def merit(column: int) -> tuple[bool, ...]:
        word, cells = grid.words[column], grid.columns[column]
        numbers_rows = _counts_rows(cells)
        return (
            names_nodes(word) or (len(cells.values) > max(1, most / _FEWER) and not _has_fractions(cells)),
            word == "index" and grid.commented,
            names_nodes(word) and not (numbers_rows and word in ("id", "index")) and word not in ("id", "name"),
            names_nodes(word) and word != "index",
            not (numbers_rows and grid.is_untitled(column)) or not _has_other_ids(grid, column),
        )

    return key_in(grid, max(free, key=merit), None)


def _has_fractions(cells: Column) -> bool:
    return any(is_number(cell) and not as_number(cell).is_integer() for cell in cells.values[:_SAMPLE])


def _counts_rows(cells: Column) -> bool:
    if len(cells.values) < len(cells):
        return False
    top = whole_numbers([cells.at(row) for row in range(min(len(cells), _SAMPLE))])
    return top is not None and top[0] <= 1 and bool(np.all(np.diff(top) == 1))


def _has_other_ids(grid: Grid, besides: int) -> bool:
    others = (cells for column, cells in enumerate(grid.columns) if column != besides)
    return any(
        len(cells.values) > len(cells) / 2 and not all(map(is_number, cells.values[:_SAMPLE])) for cells in others
    )


def key_in(grid: Grid, column: int, evidence: Evidence | None) -> Key:
    """How to read the cells of the column that holds the nodes."""
    if evidence is not None and (candidate := _Candidate(grid, column, evidence)).n_nodes:
        return candidate.key
    word, sample = grid.words[column], [cell for cell in grid.columns[column].values[:_SAMPLE] if cell]
    spaces = _spaces_part_ids(sample)
    if all(map(is_number, sample)) or sum(len(split_ids(cell, spaces)) > 1 for cell in sample) <= len(sample) / 4:
        return Key(column)
    if _MEMBER_TITLES.fullmatch(word) or (names_ids(word) and not _has_shared_labels(grid, column)):
        return Key(column, "members", spaces)
    return Key(column, "names", spaces) if names_nodes(word) and word != "name" else Key(column)


def _spaces_part_ids(cells: Sequence[str]) -> bool:
    """Whether the words in the cells look like ids, and not like prose or the parts of a name."""
    words = [word for cell in cells[:_SAMPLE] if " " in cell for word in cell.split()]
    return sum(re.search(r"\d|^.+[A-Z]", word) is not None for word in words) > 0.6 * len(words)


def _has_shared_labels(grid: Grid, besides: int) -> bool:
    others = (cells.values for column, cells in enumerate(grid.columns) if column != besides)
    return any(1 < len(values) < len(grid) and not all(map(is_number, values)) for values in others)


@dataclass
class _Candidate:
    """One column, weighed as the column of nodes."""

    grid: Grid
    column: int
    evidence: Evidence

    def __post_init__(self) -> None:
        values = self.grid.columns[self.column].values
        self.whole = self.evidence.find(values)
        missed = [at for at in np.flatnonzero(self.whole == NO_MATCH).tolist() if values[at] not in ("", *NO_VALUE)]
        self.spaces = _spaces_part_ids([values[at] for at in missed[:_SAMPLE]])
        self.in_lists: dict[int, set[int]] = {}
        if not all(is_number(values[at]) for at in missed):
            lists = {at: ids for at in missed if (ids := split_ids(values[at], self.spaces)) != [values[at]]}
            self.in_lists = {at: set(self.evidence.find(ids).tolist()) - {NO_MATCH} for at, ids in lists.items()}
        self.n_nodes = len(set(self.whole.tolist()).union(*self.in_lists.values()) - {NO_MATCH})

    @property
    def word(self) -> str:
        return self.grid.words[self.column]

    @cached_property
    def numbers(self) -> Ints | None:
        """The distinct ids in the column, if all are whole numbers."""
        values = self.grid.columns[self.column].values
        if self.in_lists:
            values = list({name for cell in values for name in split_ids(cell, self.spaces)})
        return whole_numbers([value.removesuffix(".0") for value in values if value and value not in NO_VALUE])

    @property
    def counts_rows(self) -> bool:
        """Whether it is an unnamed count of the rows, which may or may not be the numbers of the nodes."""
        unnamed = self.grid.is_untitled(self.column)
        return (
            unnamed and self.numbers is not None and len(self.numbers) == len(self.grid) and is_numbering(self.numbers)
        )

    @property
    def matches_by_chance(self) -> bool:
        """Ages, ranks and numbered groups all match some of a numbered network's nodes."""
        if self.numbers is None:
            return False
        if meet_by_chance(self.numbers, self.evidence.numbers):
            return True
        if not self.evidence.is_numbered or names_ids(self.word) or self.grid.is_untitled(self.column):
            return False
        if self.column == 0:
            return False
        if self.in_lists and self.n_nodes > 2 * len(self.grid):
            return False  # lists of labels would not hold more numbers than the table has rows
        leads = self.grid.titles is None or (self.column == 1 and self.grid.is_untitled(0))
        if not leads:
            return True
        # The numbers are nodes if the first column groups them, or if they name most of the network.
        grouped = self.n_nodes >= len(self.grid) / 2 and self.n_nodes > len(self.grid.columns[0].values)
        return not grouped and self.n_nodes < self.evidence.n_nodes / 2

    @property
    def is_plausible(self) -> bool:
        return self.n_nodes >= max(1, LEAST_SHARE * min(self.evidence.n_nodes, len(self.whole)))

    def is_convincing(self, best: _Candidate) -> bool:
        """Whether this column can stand, though numbers that may be no ids match more nodes."""
        return names_ids(self.word) or self.n_nodes >= _RIVAL * best.n_nodes

    @property
    def preference(self) -> tuple[bool, bool, bool]:
        # Netzschleuder's tables of nodes begin "# index", which is what their tables of edges refer to.
        return self.word == "index" and self.grid.commented, names_nodes(self.word), self.grid.is_distinct(self.column)

    @cached_property
    def node_of_row(self) -> Ints:
        nodes = self.whole.copy()
        for at, found in self.in_lists.items():
            nodes[at] = max(found, default=NO_MATCH)
        return nodes[self.grid.columns[self.column].codes]

    def contradicts(self, other: _Candidate) -> bool:
        """Two columns may be two kinds of id for the same nodes. If they put other nodes in a row, one is wrong."""
        both = (self.node_of_row != NO_MATCH) & (other.node_of_row != NO_MATCH)
        tolerated = 0.5 if self.in_lists and other.in_lists else 1 - _NEARLY_ALL
        return bool(np.sum(self.node_of_row[both] != other.node_of_row[both]) > tolerated * both.sum())

    @property
    def key(self) -> Key:
        sizes = [len(found) for found in self.in_lists.values() if found]
        if not sizes:
            return Key(self.column)
        n_whole = int(np.sum(self.whole != NO_MATCH))
        several = (sum(sizes) + n_whole) / (len(sizes) + n_whole) >= _SEVERAL
        mostly_lists = len(self.in_lists) > len(self.whole) / 2
        nothing_else = mostly_lists and not _has_shared_labels(self.grid, self.column)
        is_set = several or nothing_else or _MEMBER_TITLES.fullmatch(self.word)
        return Key(self.column, "members" if is_set else "names", self.spaces)


def matched_key(grid: Grid, labels: Collection[int], evidence: Evidence) -> Key | None:
    """The reading that the network's ids support, or None if they support none."""
    matching = _matching_columns(grid, labels, evidence)
    n_across = evidence.count(
        [cell for cell in grid.top_row()[1:] if not is_number(cell) or grid.width > _MANY_COLUMNS]
    )
    if n_across > 2 * max([1, *(c.n_nodes for c in matching if not c.matches_by_chance)]):
        return Key(0, direction="across")
    candidates = [candidate for candidate in matching if not candidate.matches_by_chance]
    if _are_sets(grid, candidates):
        return Key(0, direction="every column")
    if any(names_nodes(c.word) or c.numbers is None for c in candidates):
        candidates = [candidate for candidate in candidates if not candidate.counts_rows]
    doubtful = [c for c in matching[:1] if c.matches_by_chance and c.n_nodes >= _RIVAL * evidence.n_nodes]
    if doubtful and evidence.is_numbered and not any(candidate.is_convincing(doubtful[0]) for candidate in candidates):
        raise _unclear(grid, doubtful + candidates, "the numbers that match best may be no ids", final=False)
    if not candidates:
        return None
    best = candidates[0]
    rivals = [candidate for candidate in candidates if candidate.n_nodes >= _RIVAL * best.n_nodes]
    if any(best.contradicts(rival) for rival in rivals[1:]):
        top = max(rival.preference for rival in rivals)
        best, *equals = [rival for rival in rivals if rival.preference == top]
        if any(best.contradicts(rival) for rival in equals):
            raise _unclear(grid, rivals, "several columns match the network, but not row for row")
    if best.counts_rows and not _rows_are_nodes(best, matching):
        rivals = [candidate for candidate in matching if candidate.n_nodes >= _RIVAL * best.n_nodes]
        raise _unclear(grid, rivals, "only its row numbers match the network, perhaps by chance", final=False)
    return best.key


def _matching_columns(grid: Grid, labels: Collection[int], evidence: Evidence) -> list[_Candidate]:
    """The columns that hold nodes, best first."""
    candidates = [_Candidate(grid, column, evidence) for column in range(grid.width) if column not in labels]
    matching = sorted((c for c in candidates if c.is_plausible), key=lambda candidate: -candidate.n_nodes)
    # A DataFrame has an index whether or not its author meant one, so any column that would do comes first.
    if any(not grid.is_index(c.column) and not c.matches_by_chance and c.is_convincing(matching[0]) for c in matching):
        return [candidate for candidate in matching if not grid.is_index(candidate.column)]
    return matching


def _are_sets(grid: Grid, candidates: Sequence[_Candidate]) -> bool:
    """Whether each column lists other nodes under the name of a set, as people keep gene lists in a spreadsheet."""
    if grid.titles is None or len(candidates) < grid.width - grid.indexed or any(map(names_ids, grid.words)):
        return False
    if any(c.in_lists or c.numbers is not None or not grid.is_distinct(c.column) for c in candidates):
        return False
    unequal = any("" in column.values for column in grid.columns)
    return (len(candidates) > 2 or unequal) and all(candidates[0].contradicts(other) for other in candidates[1:])


def _rows_are_nodes(rows: _Candidate, matching: Sequence[_Candidate]) -> bool:
    """Whether the rows are in the order of the nodes, and no other numbers could be theirs."""
    others = [c for c in matching if c is not rows and rows.contradicts(c)]
    if rows.n_nodes < _NEARLY_ALL * rows.evidence.n_nodes or any(
        c.n_nodes > _NEARLY_ALL * rows.n_nodes for c in others
    ):
        return False
    has_other_ids = any(map(names_nodes, rows.grid.words)) or any(c.n_nodes > _RIVAL * rows.n_nodes for c in others)
    return rows.n_nodes >= _NEARLY_ALL * len(rows.grid) or not has_other_ids


def _unclear(grid: Grid, candidates: Sequence[_Candidate], cause: str, final: bool = True) -> UnclearTableError:
    choices = []
    for candidate in candidates[:5]:
        name = grid.names[candidate.column] if grid.words[candidate.column] else candidate.column + 1
        examples = ", ".join(grid.columns[candidate.column].values[:3])[:60]
        choices.append(f"node_column={name!r} ({examples}) matches {candidate.n_nodes:,} nodes")
    advice = f"{cause}. Choose with node_column= (--node-column): {'; '.join(choices)}."
    if len(candidates) > 1 and not grid.is_distinct(candidates[0].column):
        advice += f" It may be a list of edges. {SWAPPED}"
    elif len(candidates) > 1 and grid.titles is None:
        advice += ' If each row is a set, use format="sets" (--format sets).'
    error = UnclearTableError(advice if final else f"{advice} Or link its other ids with id_map= (--id-map).")
    error.final = final
    return error


def part_for_network(grid: Grid, column: int, evidence: Evidence) -> tuple[int, str] | None:
    """In a table of several networks or organisms: the column and value of the rows that are this network's.

    They give each matched node one row, where the others repeat a few of those nodes among many strangers.
    """
    ids = grid.columns[column]
    if len(ids.values) == len(ids):
        return None
    nodes = evidence.find(ids.values)[ids.codes]
    matched = nodes != NO_MATCH
    n_nodes = len(np.unique(nodes[matched]))
    if n_nodes == matched.sum():
        return None
    for other, cells in enumerate(grid.columns):
        code = int(np.bincount(cells.codes[matched]).argmax())
        inside = cells.codes == code
        once_each = len(np.unique(nodes[inside & matched])) == np.sum(inside & matched) == n_nodes
        if once_each and cells.values[code] and matched[~inside].mean() < matched[inside].mean() / 2:
            return other, cells.values[code]
    return None

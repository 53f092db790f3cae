"""The values that edges carry beside their ends, in a table's columns or as a graph's attributes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metatest.io.networks.column_names import names_a_kind, names_a_score, names_a_weight
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.column import Column
from metatest.io.tables.layout import Layout, choose_column
from metatest.io.tables.numbers import NO_NUMBER, read_numbers
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.table import check_malformed
from metatest.model.arrays import Floats, Ints, Mask
from metatest.model.errors import listing
from metatest.model.ids import as_text

Values = Column | Floats


class Roles(NamedTuple):
    """The position of the field that plays each role."""

    weight: int | None = None
    score: int | None = None
    kind: int | None = None
    layer: int | None = None

    def used(self) -> dict[str, Sequence[int | None]]:
        return {role: [position] for role, position in self._asdict().items()}


@dataclass(frozen=True)
class Fields:
    """`free` lists the fields that are no end, `numeric` those of them with numbers. `noun` names one in messages."""

    record: Recorder
    names: Sequence[str]
    free: Sequence[int]
    numeric: Sequence[int]
    noun: str = "column"

    @classmethod
    def of(cls, layout: Layout, taken: Sequence[int | None]) -> Fields:
        free = [column for column in range(layout.width) if column not in taken]
        numeric = [
            column for column in free if holds_numbers(layout.sample(column)) and not layout.numbers_rows(column)
        ]
        return cls(layout.source.record, layout.names, free, numeric)

    def roles(self, options: NetworksOptions, score: int | None = None, kind: int | None = None) -> Roles:
        """`score` and `kind` are the format's own, if it has them."""
        if options.score_column is not None:
            score = self.choose(options.score_column)
        return Roles(
            self._weight(options, score),
            self._score(score) if options.filters_scores else None,
            self._kind(kind) if options.interactions else None,
            None if options.by is None else self.choose(options.by),
        )

    def choose(self, name: str | int) -> int:
        return choose_column(self.names, name, self.record)

    def _called(self, test: Callable[[str], object]) -> list[int]:
        return [position for position in self.free if test(self.names[position])]

    def _weight(self, options: NetworksOptions, score: int | None) -> int | None:
        if options.weighting == "named":
            position = self.choose(str(options.weights))
            if position not in self.free:
                raise self.record.error(f"{self.names[position]!r} holds ids, so it cannot be the weights.")
            return position
        called = self._called(names_a_weight)
        if options.weighting == "any":
            known = called or ([] if score is None else [score])
            return self._only(known or self.numeric, "weights", "weights= (--weights)")
        # Even where weights are refused, a weight of 0 says that the pair is no edge.
        wanted = called if options.weighting == "default" else [field for field in called if field in self.numeric]
        return self._only(wanted, "weights", "weights= (--weights)") if wanted else None

    def _score(self, known: int | None) -> int:
        if known is not None:
            return known
        return self._only(self._called(names_a_score) or self.numeric, "scores", "score_column= (--score-column)")

    def _kind(self, known: int | None) -> int:
        if known is not None:
            return known
        texts = [position for position in self.free if position not in self.numeric]
        return self._only(self._called(names_a_kind) or texts, "kinds of link", "by= (--by), in place of interactions=")

    def _only(self, candidates: Sequence[int], what: str, option: str) -> int:
        if not candidates:
            raise self.record.error(f"it has no {self.noun} of {what}.")
        if len(candidates) > 1:
            names = listing((self.names[position] for position in candidates), 12)
            raise self.record.error(f"several {self.noun}s could hold the {what} ({names}). Choose one with {option}.")
        return candidates[0]

    def attached(
        self, draft: Draft, roles: Roles, values: Mapping[int, Values], lines: Ints | None, options: NetworksOptions
    ) -> Draft:
        """The draft with the weights, scores and layers of its rows, less those of other kinds."""
        unreadable = np.zeros(len(draft), dtype=bool)
        if roles.weight is not None:
            draft.weights, bad = self._numbers(roles.weight, values, lines, "weight")
            name = self.names[roles.weight]
            draft.weighting = name if name == f"column {roles.weight + 1}" else f"the {self.noun} {name!r}"
            unreadable |= bad
        if roles.score is not None:
            draft.scores, bad = self._numbers(roles.score, values, lines, "score")
            unreadable |= bad
            self.record.filter(score_column=self.names[roles.score])
        if roles.layer is not None:
            draft.layers = _texts(values[roles.layer])
        if roles.kind is not None:
            other_kinds = unwanted_kinds(self.record, _texts(values[roles.kind]), options.kinds)
            draft, unreadable = (
                draft.without(other_kinds, "rows_of_other_kinds_dropped", self.record),
                unreadable[~other_kinds],
            )
        return draft.without(unreadable, "malformed_rows_skipped", self.record)

    def _numbers(
        self, position: int, values: Mapping[int, Values], lines: Ints | None, role: str
    ) -> tuple[Floats, Mask]:
        cells, name = values[position], self.names[position]
        numbers, bad = read_numbers(cells) if isinstance(cells, Column) else (cells, np.zeros(len(cells), dtype=bool))
        if role == "weight":
            bad = bad | np.isinf(numbers)
        if bad.any():
            row = int(bad.argmax())
            cell = cells.at(row) if isinstance(cells, Column) else as_text(cells[row])
            expected = f"a finite number in {name!r}, not {listing([repr(cell)])}"
            if "," in cell:
                expected += " (its comma could mark decimals or thousands)"
            if lines is None:
                raise self.record.error(f"edge {row + 1} has a bad {role}: expected {expected}.")
            check_malformed(self.record, lines[bad], len(lines), expected)
        return numbers, bad


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether most of the cells that are not marked as missing are numbers."""
    present = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    numbers, _ = read_numbers(Column.of(cell.replace(",", "") for cell in present))
    return 2 * int(np.count_nonzero(~np.isnan(numbers))) >= len(present) > 0


def _texts(values: Values) -> Column:
    return values if isinstance(values, Column) else Column.of(map(as_text, values.tolist()))


def unwanted_kinds(record: Recorder, kinds: Column, wanted: Sequence[str]) -> Mask:
    """The rows of interaction types that were not asked for."""
    chosen, present = {kind.lower() for kind in wanted}, {kind.lower() for kind in kinds.values}
    record.filter(interactions=sorted(chosen))
    if "all" in chosen:
        return np.zeros(len(kinds), dtype=bool)
    if unknown := chosen - present:
        raise record.error(
            f"it has no {listing(sorted(unknown))} interactions, only {listing(sorted(present), 10)}. "
            "Choose with interactions= (--interaction)."
        )
    if present - chosen:
        record.filter(interactions_left_out=sorted(present - chosen)[:10])
    return kinds.where(lambda kind: kind.lower() not in chosen)


def note_kinds(record: Recorder, kinds: Column) -> None:
    if len(kinds.values) > 1:
        counted = listing(f"{kind} ({number:,})" for kind, number in sorted(kinds.counts().items()))
        record.note(
            f"{record.name}: all kinds of link were kept: {counted}. Choose with interactions= (--interaction)."
        )

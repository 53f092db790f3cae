"""From a table whose column of nodes is known to its annotations."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metatest.io.annotations.building import annotation_of, names_by_id
from metatest.io.annotations.complexes import CIRCULAR
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.annotations.plain.cells import labelled_by, missing_words, term_pattern, truths
from metatest.io.annotations.plain.grid import Grid
from metatest.io.annotations.plain.headers import TERM_TITLES
from metatest.io.annotations.plain.node_column import Key
from metatest.io.annotations.plain.set_lines import unnamed_sets
from metatest.io.annotations.propagation import NOT_PROPAGATED, propagated
from metatest.io.matching.id_maps import NO_VALUE, split_ids
from metatest.io.matching.keywords import names_ids, names_symbols
from metatest.io.matching.numbers import are_measurements
from metatest.io.tables.column import Column, is_number
from metatest.io.tables.source import Source
from metatest.io.tables.table import note_dates
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints, Mask, renumber
from metatest.model.errors import listing
from metatest.model.provenance import Reading

_NEARLY_ALL = 0.9
_MOST_REPEATS = 0.05  # of the rows: a table of nodes may repeat a few by mistake, but a long table repeats more
_LEAST_FLAGS = 3  # two columns of 0 and 1 are more often two traits than a matrix of memberships
_FEW_ROWS = 20  # in a shorter table, labels may all differ by chance
_TERM_NAMES = re.compile(r".*(name|description|term|title|label)")


@dataclass(frozen=True)
class _Entries:
    """One id for each node in each row: `rows` holds the row. Any further names of an entry are `synonyms`."""

    ids: Column
    rows: Ints
    synonyms: Sequence[tuple[int, str]] = ()


def table_annotations(
    source: Source, grid: Grid, key: Key, chosen: Sequence[int], options: AnnotationOptions, whole: Collection[str] = ()
) -> dict[str, Annotation]:
    """`chosen` holds the columns that the user asked for. The cells in `whole` are ids, though they look like lists."""
    grid = _with_ids(source, grid, key.column)
    entries = _entries(grid.columns[key.column], key, whole)
    note_dates(source, entries.ids, grid.lines[entries.rows])
    if any(word.startswith("humap") for word in grid.words):
        source.record.note(CIRCULAR)
    symbols, name_column = _symbols(grid, key, entries)
    reader = _Labels(source, grid, key, entries, options)
    found = reader.chosen(chosen) if options.column else reader.useful(name_column)
    source.record.read(reader.reading(name_column))
    return {
        name: replace(
            annotation,
            symbols=symbols,
            synonyms=entries.synonyms,
            provenance=replace(annotation.provenance, readings=source.provenance.readings),
        )
        for name, annotation in found.items()
    }


def _with_ids(source: Source, grid: Grid, node: int) -> Grid:
    """Without the rows that have no id, or that repeat another."""
    if "" in grid.columns[node].values:
        blank = grid.columns[node].empty()
        if blank.all():
            raise source.error(f"the column of nodes, {grid.names[node]}, is empty.")
        source.record.count("annotation_rows_without_id", blank.sum())
        grid = grid.rows(~blank)
    if len(grid.columns[node].values) < len(grid):
        kinds: Ints = np.zeros(len(grid), dtype=np.int64)
        for column, cells in enumerate(grid.columns):
            if column == node or not grid.is_untitled(column):
                kinds = renumber(kinds * len(cells.values) + cells.codes)
        first = np.zeros(len(grid), dtype=bool)
        first[np.unique(kinds, return_index=True)[1]] = True
        source.record.count("repeated_rows_merged", np.sum(~first))
        grid = grid.rows(first)
    return grid


def _entries(cells: Column, key: Key, whole: Collection[str]) -> _Entries:
    if key.cells == "id":
        as_floats = all(re.fullmatch(r"\d+\.0", cell) for cell in cells.values)
        return _Entries(cells.map(lambda cell: cell.removesuffix(".0")) if as_floats else cells, np.arange(len(cells)))

    def ids(cell: str) -> list[str]:
        return [cell] if cell in whole else split_ids(cell, key.spaces) or [cell]

    if key.cells == "members":
        rows, members = cells.explode(
            lambda cell: [name for name in ids(cell) if name not in NO_VALUE or name in whole]
        )
        return _Entries(members, rows)
    first = cells.map(lambda cell: ids(cell)[0])
    synonyms = [(code, name) for code, cell in first.pairs(cells) for name in ids(cell)[1:]]
    return _Entries(first, np.arange(len(cells)), synonyms)


def _symbols(grid: Grid, key: Key, entries: _Entries) -> tuple[list[tuple[int, str]], int | None]:
    """The names to show beside the ids, from a column that has one for each node."""
    others = [column for column in range(grid.width) if column != key.column and key.cells != "members"]
    titled = [column for column in others if names_symbols(grid.words[column])]
    for column in titled + [column for column in others if grid.words[column] in ("genenames", "name", "label")]:
        names = grid.columns[column].map(lambda cell: "" if cell in NO_VALUE or is_number(cell) else cell)
        if grid.words[column] == "genenames":
            names = names.map(lambda cell: cell.partition(" ")[0])
        pairs = [(code, name) for code, name in entries.ids.pairs(names) if name]
        if pairs and min(len(dict(pairs)), len({name for _, name in pairs})) > _NEARLY_ALL * len(pairs):
            return pairs, column
    return [], None


class _Labels:
    """Makes the annotations of one table, and remembers which columns they came from."""

    def __init__(self, source: Source, grid: Grid, key: Key, entries: _Entries, options: AnnotationOptions) -> None:
        self.source, self.grid, self.key, self.entries, self.options = source, grid, key, entries, options
        self.others = [column for column in range(grid.width) if column != key.column and not grid.is_index(column)]
        self.used: list[int] = []

    def chosen(self, columns: Sequence[int]) -> dict[str, Annotation]:
        """The user's columns. The name of the file stands for its true-or-false columns together."""
        found = self._finished({column: self._annotation(column) for column in columns})
        if len(columns) < len(listed(self.options.column)):
            if not (flags := self._flags()):
                raise self.source.error(
                    f"there is no column {self.source.stem!r}. The columns are {listing(self.grid.names, 20)}."
                )
            found |= self._of_flags(flags)
        return found

    def useful(self, name_column: int | None) -> dict[str, Annotation]:
        if self.key.cells == "members":
            return self._sets()
        flags = self._flags()
        candidates = {column: self._annotation(column) for column in self.others if column not in flags}
        faults = {column: self._fault(column, each) for column, each in candidates.items() if len(self.others) > 1}
        kept = [column for column in candidates if not faults.get(column)]
        if not kept and not flags:
            filled = [column for column, annotation in candidates.items() if annotation.membership.nnz]
            if len(self.grid) > _FEW_ROWS and filled and all(faults[column] == "ids" for column in filled):
                raise self.source.error(
                    f"its columns hold only ids ({listing(self.grid.names)}). If it links kinds of id, pass it as "
                    "id_map= (--id-map). Otherwise, name the labels with column= (--column)."
                )
            kept = [column for column in filled if not self.grid.is_untitled(column)] or filled
        if len(self.entries.ids.values) < (1 - _MOST_REPEATS) * len(self.grid):
            # In a long table, the other columns describe the row.
            term = self._term_column(kept)
            kept, flags = (kept, flags) if term is None else ([term], {})
        skipped = [
            f"{self.grid.names[c]} ({fault})" for c, fault in faults.items() if fault and c not in (*kept, name_column)
        ]
        found = self._finished({column: candidates[column] for column in kept}) | self._of_flags(flags)
        if not skipped:
            return found
        note = f"{self.source.name}: columns with nothing to test were skipped: {listing(skipped, 10)}."
        return {name: replace(each, provenance=each.provenance.noted(note)) for name, each in found.items()}

    def reading(self, name_column: int | None) -> Reading:
        roles = {"node": [self.key.column], "name": [] if name_column is None else [name_column], "label": self.used}
        used = {role: [self.grid.names[column] for column in columns] for role, columns in roles.items() if columns}
        left_out = [self.grid.names[c] for c in self.others if c not in self.used and c != name_column]
        return Reading(self.source.name, "table", used, left_out)

    def _annotation(self, column: int) -> Annotation:
        name = self.grid.names[column] if self.grid.words[column] or len(self.others) > 1 else self.source.stem
        rows = self.entries.rows if self.key.cells == "members" else None
        return labelled_by(self.source, name, self.entries.ids, self.grid.columns[column], self.options, rows)

    def _fault(self, column: int, annotation: Annotation) -> str | None:
        """Why a column has nothing to test."""
        sizes = annotation.membership.sum(axis=0)
        if not len(sizes):
            return "empty"
        if len(sizes) == 1:
            return "one value" if sizes[0] == len(annotation.entries) else None
        if self._holds_terms(column):
            return None
        named_like_ids = names_ids(self.grid.words[column]) or self.grid.is_untitled(column)
        if named_like_ids and len(sizes) > _NEARLY_ALL * sizes.sum():
            return "ids"
        if sizes.max() > 1 or (annotation.numeric is None and are_measurements(annotation, self.options.numeric)):
            return None
        return "no value is shared"

    def _holds_terms(self, column: int) -> bool:
        missing = missing_words(self.options)
        texts = [cell for cell in self.grid.columns[column].values if cell not in missing]
        return term_pattern(texts, self.options.ontology) is not None

    def _term_column(self, columns: Sequence[int]) -> int | None:
        titled = sorted((c for c in columns if self.grid.words[c] in TERM_TITLES), key=self._title_rank)
        return next(iter([column for column in columns if self._holds_terms(column)] + titled), None)

    def _title_rank(self, column: int) -> int:
        return TERM_TITLES.index(self.grid.words[column])

    def _sets(self) -> dict[str, Annotation]:
        """Each row is a set, named by the column that tells the rows apart."""
        grid = self.grid
        distinct = [
            c for c in self.others if len(grid.columns[c].values) == len(grid) and "" not in grid.columns[c].values
        ]
        term = self._term_column(distinct)
        if term is None:
            titled = self._term_column(self.others)
            term = titled if titled is not None and len(grid.columns[titled].values) > len(grid) / 2 else None
        if term is None and distinct:
            term = min(distinct, key=lambda c: (grid.is_untitled(c), not re.search("(id|identifier)$", grid.words[c])))
        if term is None:
            members = np.split(self.entries.ids.codes, np.flatnonzero(np.diff(self.entries.rows)) + 1)
            return unnamed_sets(self.source, [[self.entries.ids.values[code] for code in codes] for codes in members])
        self.options = replace(self.options, split="none")  # the name of a set is never a list
        return self._finished({term: replace(self._annotation(term), numeric=False)})

    def _finished(self, by_column: dict[int, Annotation]) -> dict[str, Annotation]:
        """Add the names of terms, and propagate the columns that hold an ontology's."""
        self.used += by_column
        of_ontology = [column for column in by_column if self._holds_terms(column)]
        found = {}
        if of_ontology and self.options.ontology is not None:
            found = propagated(self.source, [by_column[column] for column in of_ontology], self.options)
        for column, annotation in by_column.items():
            if column in of_ontology and self.options.ontology is not None:
                continue
            provenance = annotation.provenance.noted(NOT_PROPAGATED) if column in of_ontology else annotation.provenance
            names = annotation.term_names or self._term_names(column)
            found[annotation.name] = replace(annotation, term_names=names, provenance=provenance)
        return found

    def _term_names(self, term: int) -> dict[str, str]:
        """From a column that is left over, and that has one name for each term."""
        terms = self.grid.columns[term]
        for column in self.others:
            names = self.grid.columns[column]
            if column in self.used or len(names.values) < _NEARLY_ALL * len(terms.values):
                continue
            titled = _TERM_NAMES.fullmatch(self.grid.words[column]) or self.grid.titles is None
            shared = len(terms.values) < len(self.grid) or self.key.cells == "members"
            if titled and shared and not is_number(names.values[0]) and len(terms.pairs(names)) == len(terms.values):
                self.used.append(column)
                return names_by_id(terms, names)
        return {}

    def _flags(self) -> dict[int, Mask]:
        """The true-or-false columns, if there are enough of them to be the terms of one annotation."""
        missing = missing_words(self.options)
        filled = [column for column in self.others if not missing.issuperset(self.grid.columns[column].values)]
        flags = {c: rows for c in filled if (rows := truths(self.grid.columns[c], missing)) is not None}
        n_telling = sum(bool(rows.any() and not rows.all()) for rows in flags.values())
        in_words = not any(is_number(cell) for column in flags for cell in self.grid.columns[column].values)
        enough = n_telling >= _LEAST_FLAGS or (n_telling == 2 == len(filled) and in_words)
        return flags if enough else {}

    def _of_flags(self, flags: dict[int, Mask]) -> dict[str, Annotation]:
        if not flags:
            return {}
        self.used += flags
        rows, terms = np.nonzero(np.column_stack(list(flags.values()))[self.entries.rows])
        titles = Column(terms, [self.grid.names[column] for column in flags])[np.arange(len(terms))]
        name = self.source.stem
        annotation = annotation_of(self.source, name, self.entries.ids, titles, rows)
        note = (
            f"The {len(flags):,} true-or-false columns of {self.source.name} are the terms of one annotation, {name}. "
            "To test one of them alone, name it in column= (--column)."
        )
        return {name: replace(annotation, provenance=annotation.provenance.noted(note))}

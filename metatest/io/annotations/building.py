"""What every reader of annotations is given, and how it builds one."""

from __future__ import annotations

from dataclasses import dataclass

from metatest.io.annotations.options import AnnotationOptions
from metatest.io.matching.evidence import Evidence
from metatest.io.tables.column import Column
from metatest.io.tables.source import Source
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints, indicator


@dataclass(frozen=True)
class Request:
    """A file to read. `evidence` recognises the network's nodes, if the network is known.

    `numbered_rows` says that the table is a DataFrame whose index counts from 0, and so was left out of its text.
    """

    source: Source
    options: AnnotationOptions
    evidence: Evidence | None = None
    numbered_rows: bool = False


def annotation_of(source: Source, name: str, entries: Column, terms: Column, rows: Ints | None = None) -> Annotation:
    """The annotation in which each entry, or the entry in each of `rows`, has the term beside it."""
    codes = entries.codes if rows is None else entries.codes[rows]
    matrix = indicator(codes, terms.codes, (len(entries.values), len(terms.values)))
    return Annotation(
        tuple(entries.values), tuple(terms.values), matrix, name, provenance=source.provenance, numeric=False
    )


def names_by_id(ids: Column, names: Column) -> dict[str, str]:
    return {ids.values[code]: name for code, name in ids.pairs(names) if name}

"""What the cells of a column of labels hold: one label, a list, ids of terms, true or false, or nothing."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from metatest.io.annotations.building import annotation_of
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.matching.id_maps import NO_VALUE
from metatest.io.tables.column import Column, is_number
from metatest.io.tables.source import Source
from metatest.model.annotation import Annotation
from metatest.model.arrays import Ints, Mask
from metatest.model.errors import listing
from metatest.model.ids import is_whole_number, look_alikes
from metatest.model.ontology import Ontology

Splitter = Callable[[str], Sequence[str]]

_TRUE = frozenset(("t", "true", "y", "yes", "1", "1.0", "x", "+", "wahr", "vrai"))
_FALSE = frozenset(("f", "false", "n", "no", "0", "0.0", "falsch", "faux"))
_GO_ID = re.compile(r"\bGO:\d+")
_ANY_ID = re.compile(r"\b[A-Za-z][A-Za-z_]*:\w+")
_NAMED_ID = re.compile(r"([^;|]+?)\s*[\[(](\w+:\d+)[\])]")  # as in UniProt's "nucleus [GO:0005634]"
_ID_THEN_NAME = re.compile(r"(\w+:\d+)~([^;|]+)")  # as in DAVID's "GO:0005634~nucleus"
_CODE = re.compile(r"[\w.:-]*\d[\w.:-]*")
_WRITTEN_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|c\((.*)\)")  # as Python and R print them
_LOCATIONS = "SUBCELLULAR LOCATION:"


def missing_words(options: AnnotationOptions) -> frozenset[str]:
    return frozenset(("", *(NO_VALUE if options.missing is None else listed(options.missing))))


def labelled_by(
    source: Source, name: str, entries: Column, cells: Column, options: AnnotationOptions, rows: Ints | None = None
) -> Annotation:
    """The annotation in which each entry has the labels of the cell beside it, or of the cell in `rows`."""
    missing = missing_words(options)
    texts = [cell for cell in cells.values if cell not in missing]
    ids = term_pattern(texts, options.ontology)
    split = ids.findall if ids else _splitter(texts, options.split)

    def labels(cell: str) -> Sequence[str]:
        if cell in missing:
            return ()
        return [piece for piece in split(cell) if piece.strip() not in missing] if split else (cell,)

    cells_of_entries = cells if rows is None else cells[rows]
    if split:
        at, terms = cells_of_entries.explode(labels)
    else:
        at = np.flatnonzero(~cells_of_entries.where(missing.__contains__))
        terms = cells_of_entries[at]
    annotation = annotation_of(source, name, entries, terms, at)
    n_lists = cells.where(lambda cell: len(labels(cell)) > 1).sum() if split else 0
    provenance = annotation.provenance.counted(
        missing_cells=cells.where(lambda cell: cell and cell in missing).sum(),
        cells_split=n_lists,
        cells_without_term=cells.where(lambda cell: cell not in missing and not labels(cell)).sum() if ids else 0,
    )
    if marks := sorted(missing.intersection(cells.values) - {""}):
        note = f"In {name}, {listing(marks)} meant no label. To change that, use missing= (--missing)."
        provenance = provenance.noted(note)
    if not split and options.split is None and (example := _possible_list(texts)):
        provenance = provenance.noted(
            f"In {name}, cells such as {listing([example])!r} were kept whole. If they are lists, use split= (--split)."
        )
    if variants := look_alikes([term for term in annotation.terms if not is_number(term) or len(texts) < 1000]):
        note = f"{source.name}: labels that are spelled almost alike were kept apart: {listing(variants)}."
        provenance = provenance.noted(note)
    return replace(
        annotation,
        provenance=provenance,
        term_names=_names_beside_ids(texts) if ids else {},
        numeric=False if n_lists or ids else None,
    )


def term_pattern(texts: Sequence[str], ontology: Ontology | None) -> re.Pattern[str] | None:
    """The pattern of the ids in a column whose cells hold terms of GO or of the ontology, among any other text."""
    patterns = [_GO_ID]
    if ontology is not None and (
        prefixes := sorted({term.partition(":")[0] for term in ontology.terms if ":" in term})
    ):
        patterns.insert(0, re.compile(rf"\b(?:{'|'.join(map(re.escape, prefixes))}):\w+"))
    sample = texts[:200]
    for pattern in patterns:
        if sum(pattern.search(text) is not None for text in sample) > len(sample) / 2:
            return pattern
    return None


def _names_beside_ids(texts: Sequence[str]) -> dict[str, str]:
    names = {term: name.strip() for text in texts for term, name in _ID_THEN_NAME.findall(text)}
    return names | {
        term: name.strip() for text in texts if "[" in text or "(" in text for name, term in _NAMED_ID.findall(text)
    }


def _splitter(texts: Sequence[str], separator: str | None) -> Splitter | None:
    """How to split the cells, if they are lists."""
    if separator is not None:
        return None if separator in ("", "none") else re.compile(re.escape(separator)).split
    if texts and all(text.startswith(_LOCATIONS) for text in texts):
        return _locations
    if texts and all(map(_WRITTEN_LIST.fullmatch, texts)):
        return _written_items
    joined = "".join(texts)
    for marks in ("|;", ",", " "):
        if any(mark in joined for mark in marks):
            split = re.compile(f"[{marks}]").split
            cells = [[piece.strip() for piece in split(text) if piece.strip()] for text in texts]
            if _are_lists(cells, marks):
                return split
    return None


def _are_lists(cells: list[list[str]], marks: str) -> bool:
    """Pieces are labels if they turn up in different cells. Commas and spaces also occur in names, and need more."""
    pieces = [piece for cell in cells for piece in set(cell)]
    several = [cell for cell in cells if len(cell) > 1]
    if several and all(map(_ANY_ID.fullmatch, pieces)):
        return True
    if len(set(pieces)) == len(pieces):
        return False
    if marks == "|;":
        return True
    if all(map(is_whole_number, pieces)):
        return _are_numbered_lists(cells, several, marks)
    if all(is_number(",".join(cell)) for cell in several):
        return False
    if all(map(_CODE.fullmatch, pieces)):
        return True
    # "Paris, France" keeps its order. In a list, the same label comes alone, first and later.
    places = defaultdict(set)
    for cell in cells:
        for place, piece in enumerate(cell):
            places[piece].add("alone" if len(cell) == 1 else min(place, 1))
    moving = [len(places[piece]) > 1 for cell in several for piece in cell]
    return marks == "," and sum(moving) > len(moving) / 2


def _are_numbered_lists(cells: list[list[str]], several: list[list[str]], marks: str) -> bool:
    """Whether 1,2 lists two groups, and is neither a decimal nor thousands."""
    if all(len(piece) == 3 for cell in several for piece in cell[1:]):
        return False
    if marks == " " or any(len(cell) > 2 for cell in several):
        return True
    alone = {cell[0] for cell in cells if len(cell) == 1}
    halves = all(cell[1] == "5" for cell in several)
    rising = all(int(a) < int(b) for cell in several for a, b in itertools.pairwise(cell))
    return rising and not halves and alone.issuperset(itertools.chain(*several))


def _possible_list(texts: Sequence[str]) -> str | None:
    with_commas = [text for text in texts if "," in text and not is_number(text)]
    return with_commas[0] if len(with_commas) > len(texts) / 2 else None


def _written_items(cell: str) -> list[str]:
    body = cell[cell.index("(") + 1 if cell.startswith("c(") else 1 : -1]
    quoted = [first or second for first, second in re.findall(r"'([^']*)'|\"([^\"]*)\"", body)]
    return quoted or body.split(",")


def _locations(cell: str) -> list[str]:
    """UniProt writes "Nucleus, nucleolus {evidence}; topology. Cytoplasm. Note=...", for each isoform."""
    places = []
    for part in re.sub(r"\s*\{[^}]*\}|\[[^]]*\]:", "", cell).split(_LOCATIONS):
        places += [sentence.split(";")[0] for sentence in part.partition("Note=")[0].split(".")]
    return places


def truths(cells: Column, missing: frozenset[str]) -> Mask | None:
    """The rows that say true, if the column holds only true and false."""
    if len(cells.values) > len(_TRUE):
        return None
    if not {cell.casefold() for cell in cells.values if cell not in missing} <= _TRUE | _FALSE:
        return None
    return cells.where(lambda cell: cell.casefold() in _TRUE)

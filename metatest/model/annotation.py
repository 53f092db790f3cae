"""Annotations, before and after they are joined to a network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from metatest.model.arrays import UNLABELLED, Frame, Ints, Mask, Sparse, indicator
from metatest.model.errors import InputError
from metatest.model.ids import as_text, sorted_order
from metatest.model.provenance import Provenance


@dataclass(frozen=True, eq=False)
class IdMap:
    """Groups of names that mean one gene: `names[j]` is in group `i` where `groups[i, j]` is set."""

    names: Sequence[str]
    groups: Sparse
    provenance: Provenance = field(default_factory=Provenance)


@dataclass(frozen=True, eq=False, repr=False)
class Annotation:
    """Which entries (genes, people) carry which terms. An entry may carry several, or none.

    `membership` is a sparse entry-by-term matrix. `symbols` and `synonyms` hold pairs of an entry's
    position and another name for it, and `taxa` each entry's organism. The entries of a `positional`
    annotation stand for the network's nodes in order. In a `reversible` one, nothing said which
    side holds the nodes, so the network's ids decide.

    >>> Annotation.from_sets({"ribosome": ["RPL3", "RPS2"], "nucleus": ["RPS2"]})
    <Annotation 'annotation': 2 entries, 2 terms>
    """

    entries: tuple[str, ...]
    terms: tuple[str, ...]
    membership: Sparse
    name: str = "annotation"
    term_names: Mapping[str, str] = field(default_factory=dict)
    symbols: Sequence[tuple[int, str]] = ()
    synonyms: Sequence[tuple[int, str]] = ()
    taxa: Sequence[str] = ()
    id_maps: tuple[IdMap, ...] = ()
    positional: bool = False
    reversible: bool = False
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[Any, Any]], *, name: str = "annotation") -> Annotation:
        """Build from (node, term) pairs. A term that is None, NaN or empty leaves its node unlabelled."""
        entries: dict[str, int] = {}
        terms: dict[str, int] = {}
        cells = []
        for node, term in pairs:
            row = entries.setdefault(as_text(node), len(entries))
            if text := as_text(term):
                cells.append((row, terms.setdefault(text, len(terms))))
        if "" in entries:
            raise InputError(f"{name}: a node id is empty or missing.")
        rows, columns = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        return cls(tuple(entries), tuple(terms), indicator(rows, columns, (len(entries), len(terms))), name)

    @classmethod
    def from_labels(cls, labels: Mapping[Any, Any], *, name: str = "annotation") -> Annotation:
        """Build from a dict or Series that gives each node a label, or a list of labels."""
        pairs: Iterable[tuple[Any, Any]] = list(labels.items())
        if any(map(is_collection, {type(value): value for _, value in pairs}.values())):
            pairs = [(node, term) for node, value in pairs for term in as_list(value) or [None]]
        return cls.from_pairs(pairs, name=name)

    @classmethod
    def from_sets(cls, sets: Mapping[Any, Iterable[Any]], *, name: str = "annotation") -> Annotation:
        """Build from a dict that gives each term its members."""
        return cls.from_pairs(((node, term) for term, nodes in sets.items() for node in nodes), name=name)

    def reversed(self) -> Annotation:
        """Exchange entries and terms."""
        return replace(self, entries=self.terms, terms=self.entries, membership=self.membership.T.tocsr())

    def __repr__(self) -> str:
        return f"<Annotation {self.name!r}: {len(self.entries):,} entries, {len(self.terms):,} terms>"


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def as_list(value: Any) -> list[Any]:
    return list(value) if is_collection(value) else [value]


@dataclass(frozen=True, eq=False)
class Labels:
    """At most one group for each node: `codes` holds positions in `terms`, or UNLABELLED."""

    codes: Ints
    terms: tuple[str, ...]
    names: tuple[str, ...]
    provenance: Provenance

    @property
    def labelled(self) -> Mask:
        return self.codes >= 0

    def titles(self) -> list[str]:
        """A distinct readable title for each group."""
        pairs = zip(self.terms, self.names, strict=True)
        return [term if name == term else f"{name} ({term})" for term, name in pairs]

    def spell(self, codes: Ints) -> list[str]:
        """The title of each code, empty for UNLABELLED."""
        titles = [*self.titles(), ""]
        return [titles[code] for code in codes]

    def restricted(self, positions: Ints) -> Labels:
        codes = self.codes[positions]
        used = np.unique(codes[codes != UNLABELLED])
        codes = np.where(codes == UNLABELLED, UNLABELLED, np.searchsorted(used, codes))
        terms, names = (tuple(texts[index] for index in used) for texts in (self.terms, self.names))
        return Labels(codes, terms, names, self.provenance)


@dataclass(frozen=True, eq=False)
class Membership:
    """An annotation on a network's nodes: a node-by-term matrix whose terms are sorted and not empty."""

    matrix: Sparse
    terms: tuple[str, ...]
    names: tuple[str, ...]
    name: str
    matches: Frame
    provenance: Provenance

    @classmethod
    def build(cls, matrix: Sparse, annotation: Annotation, matches: Frame, provenance: Provenance) -> Membership:
        present = np.flatnonzero(matrix.sum(axis=0))
        present = present[sorted_order([annotation.terms[index] for index in present])]
        terms = tuple(annotation.terms[index] for index in present)
        names = tuple(annotation.term_names.get(term) or term for term in terms)
        return cls(matrix[:, present].tocsr(), terms, names, annotation.name, matches, provenance)

    @property
    def annotated(self) -> Mask:
        return np.asarray(np.diff(self.matrix.indptr) > 0)

    @property
    def overlapping(self) -> bool:
        return bool((np.diff(self.matrix.indptr) > 1).any())

    @cached_property
    def labels(self) -> Labels:
        """One label a node. Where terms overlap: the smallest with two or more members, then the first.

        The rule never looks at edges, which keeps the tests on them valid.
        """
        provenance = self.provenance.copy()
        sizes = self.matrix.sum(axis=0)
        usable = np.flatnonzero(sizes >= (2 if self.overlapping else 1))
        preference = usable[np.argsort(sizes[usable], kind="stable")]
        ranked = self.matrix[:, preference].tocsr()
        ranked.sort_indices()
        n_terms = np.diff(ranked.indptr)
        codes = np.full(len(n_terms), UNLABELLED)
        codes[n_terms > 0] = preference[ranked.indices[ranked.indptr[:-1][n_terms > 0]]]
        provenance.count("nodes with several terms given their most specific", np.sum(n_terms > 1))
        provenance.count("nodes left unlabelled because they share no term", np.sum(self.annotated & (n_terms == 0)))
        return Labels(codes, self.terms, self.names, provenance).restricted(np.arange(len(codes)))

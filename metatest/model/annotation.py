"""Annotations, before and after they are joined to a network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Protocol

import numpy as np

from metatest.model.arrays import UNLABELLED, Floats, Frame, Ints, Mask, Sparse, indicator
from metatest.model.errors import InputError
from metatest.model.ids import NodeIds, as_text, loose, sorted_order
from metatest.model.provenance import Provenance


@dataclass(frozen=True, eq=False)
class IdMap:
    """Rows of names that mean one gene. Row `i` has `names[j]` under a title where `columns[title][i, j]` is set.

    A map whose kinds of id are not kept apart has one column. `symbols` gives a row's gene symbol, where it has one.
    """

    names: Sequence[str]
    columns: Mapping[str, Sparse]
    provenance: Provenance = field(default_factory=Provenance)
    symbols: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def loose_names(self) -> list[str]:
        return list(map(loose, self.names))


class Origin(Protocol):
    """The table behind an annotation, when it takes a network's ids to say how the table must be read."""

    def reread(self, annotation: Annotation, nodes: NodeIds) -> Annotation: ...


@dataclass(frozen=True, eq=False, repr=False)
class Annotation:
    """Which entries (genes, people) carry which terms. An entry may carry several, or none.

    `membership` is a sparse entry-by-term matrix. `symbols` and `synonyms` hold pairs of an entry's
    position and another name for it, and `taxa` each entry's organism. The entries of a `positional`
    annotation stand for the network's nodes in order. In a `reversible` one, made from a dict,
    nothing said which side holds the nodes, so the network's ids decide. `numeric` says whether terms that are numbers
    are measurements; if None, their values decide. `source` is the path of its file, as it was given.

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
    numeric: bool | None = None
    source: str | None = None
    origin: Origin | None = None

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
        pairs = ((node, term) for term, nodes in sets.items() for node in as_list(nodes))
        return replace(cls.from_pairs(pairs, name=name), numeric=False)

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

    @classmethod
    def most_specific(
        cls, matrix: Sparse, terms: tuple[str, ...], names: tuple[str, ...], provenance: Provenance
    ) -> Labels:
        """Where terms overlap, a node takes the smallest with two or more members, then the first.

        The rule never looks at edges, which keeps the tests on them valid.
        """
        n_given, sizes = np.diff(matrix.indptr), matrix.sum(axis=0)
        usable = np.flatnonzero(sizes >= (2 if (n_given > 1).any() else 1))
        preference = usable[np.argsort(sizes[usable], kind="stable")]
        ranked = matrix[:, preference].sorted_indices()
        n_usable = np.diff(ranked.indptr)
        codes = np.full(len(n_usable), UNLABELLED)
        codes[n_usable > 0] = preference[ranked.indices[ranked.indptr[:-1][n_usable > 0]]]
        provenance = provenance.counted(
            most_specific_term_taken=np.sum(n_usable > 1), nodes_sharing_no_term=np.sum((n_given > 0) & (n_usable == 0))
        )
        return cls(codes, terms, names, provenance).restricted(np.arange(len(codes)))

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
        used = np.bincount(codes[codes != UNLABELLED], minlength=len(self.terms)) > 0
        codes = np.append(np.cumsum(used) - 1, UNLABELLED)[codes]
        terms, names = (tuple(compress(texts, used)) for texts in (self.terms, self.names))
        return Labels(codes, terms, names, self.provenance)


@dataclass(frozen=True, eq=False)
class Membership:
    """An annotation on a network's nodes: a node-by-term matrix whose terms are sorted and not empty.

    `matches` has a row for each node, and `unmatched` one for each entry that is not in the network. If the annotation
    is numeric, `values` holds each node's number or NaN, the terms are ranges of those numbers and then any words, and
    `groups` names the terms that form a partition.
    """

    matrix: Sparse
    terms: tuple[str, ...]
    names: tuple[str, ...]
    name: str
    matches: Frame
    provenance: Provenance
    unmatched: Frame
    values: Floats | None = None
    groups: frozenset[str] | None = None

    @property
    def annotated(self) -> Mask:
        return np.asarray(np.diff(self.matrix.indptr) > 0)

    @property
    def overlapping(self) -> bool:
        return bool((np.diff(self.matrix.indptr) > 1).any())

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """Each node's gene symbol, or an empty text."""
        return tuple(self.matches["name"].tolist())

    @cached_property
    def labels(self) -> Labels:
        """One label a node: its quantile group, or its most specific term."""
        if self.groups is None:
            return Labels.most_specific(self.matrix, self.terms, self.names, self.provenance)
        return self._of_terms(np.array([term in self.groups for term in self.terms], dtype=bool), groups=None).labels

    def restricted(self, nodes: Mask) -> Membership:
        """The same nodes, with labels only on those chosen."""
        rows = np.flatnonzero(nodes)
        matrix = indicator(rows, rows, (len(nodes), len(nodes))) @ self.matrix
        values = None if self.values is None else np.where(nodes, self.values, np.nan)
        matches = self.matches.assign(terms=np.where(nodes, self.matches["terms"], 0))
        return replace(self, matrix=matrix, values=values, matches=matches)._without_empty_terms()

    def on(self, positions: Ints) -> Membership:
        """The rows of a subnetwork."""
        values = None if self.values is None else self.values[positions]
        matches = self.matches.iloc[positions].reset_index(drop=True)
        return replace(self, matrix=self.matrix[positions], values=values, matches=matches)._without_empty_terms()

    def _without_empty_terms(self) -> Membership:
        return self._of_terms(self.matrix.sum(axis=0) > 0, self.groups)

    def _of_terms(self, kept: Mask, groups: frozenset[str] | None) -> Membership:
        terms, names = (tuple(compress(texts, kept)) for texts in (self.terms, self.names))
        return replace(self, matrix=self.matrix[:, kept].sorted_indices(), terms=terms, names=names, groups=groups)


def sorted_terms(matrix: Sparse, annotation: Annotation) -> tuple[Sparse, tuple[str, ...], tuple[str, ...]]:
    """The columns of `matrix` that are not empty, in the order of their terms, with those terms and their names."""
    present = np.flatnonzero(matrix.sum(axis=0))
    present = present[sorted_order([annotation.terms[index] for index in present])]
    terms = tuple(annotation.terms[index] for index in present)
    names = tuple(annotation.term_names.get(term) or term for term in terms)
    return matrix[:, present].sorted_indices(), terms, names

"""Finding each node's entry in an annotation, tier by tier."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from metatest.model.annotation import Annotation, IdMap
from metatest.model.arrays import Ints, Sparse, row_entries
from metatest.model.ids import NodeIds, loose, plain_id, without_taxon
from metatest.model.provenance import Provenance, Reading

NO_MATCH = -1
Fold = Callable[[str], str]
Lookup = Callable[[str], set[int]]

# One id map serves many annotations, and its indexes take longer to build than to use.
_ROW_FINDERS: WeakKeyDictionary[IdMap, dict[tuple[str, Fold], Lookup]] = WeakKeyDictionary()
_IGNORING_CASE, _WITHOUT_SUFFIX = ", ignoring case", ", without a suffix"
_COUNT_KEYS = {
    "unmatched": "nodes_not_in_annotation",
    "ambiguous": "nodes_with_ambiguous_names",
    "symbol": "matched_by_symbol",
    "synonym": "matched_by_synonym",
    "the network's other ids": "matched_by_other_ids",
    "id map": "matched_by_id_map",
    _WITHOUT_SUFFIX.removeprefix(", "): "matched_without_suffix",
    _IGNORING_CASE.removeprefix(", "): "matched_ignoring_case",
}


class Matches(NamedTuple):
    """Each node's entry or NO_MATCH, the tier that decided, and the record of the id maps."""

    entry: Ints
    how: list[str]
    provenance: Provenance

    def counts(self) -> dict[str, int]:
        parts: Counter[str] = Counter()
        for how, number in Counter(self.how).items():
            parts.update(dict.fromkeys(how.split(", "), number))
        return {key: parts[part] for part, key in _COUNT_KEYS.items()}


def match_ids(nodes: NodeIds, annotation: Annotation) -> Matches:
    """A name that points to several entries stays unmatched."""
    # Most nodes are usually found by their own id, which needs none of the indexes below.
    position = dict(zip(annotation.entries, range(len(annotation.entries)), strict=True))
    if len(position) < len(annotation.entries):
        position = {}
    entry = np.array([position.get(node, NO_MATCH) for node in nodes.ids], dtype=np.int64)
    how = ["unmatched" if missing else "id" for missing in (entry == NO_MATCH).tolist()]
    waiting = np.flatnonzero(entry == NO_MATCH).tolist()
    links = _links(nodes, [nodes.ids[node] for node in waiting], annotation)
    for tier, lookup in _all_tiers(nodes, annotation, links) if waiting else ():
        remaining = []
        for node in waiting:
            hits = lookup(nodes.ids[node])
            if len(hits) == 1:
                entry[node], how[node] = next(iter(hits)), tier
            elif hits:
                how[node] = "ambiguous"
            else:
                remaining.append(node)
        if not (waiting := remaining):
            break
    provenance = Provenance()
    for link in links:
        provenance = provenance.merged(link.provenance())
    return Matches(entry, how, provenance)


def likeliest_taxon(nodes: NodeIds, annotation: Annotation) -> str | None:
    """Each name votes in every organism that has it. Exact spelling tells human BCL6 from mouse Bcl6."""
    votes: Counter[str] = Counter()
    links = _links(nodes, nodes.ids, annotation)
    for fold in (str, loose):
        lookups = [lookup for _, lookup in _tiers(annotation, nodes.aliases, links, fold)]
        for node in nodes.ids:
            hits = next(filter(None, (lookup(node) for lookup in lookups)), set())
            votes.update({annotation.taxa[hit] for hit in hits})
    return max(sorted(votes), key=votes.__getitem__, default=None)


class Index:
    """From a name to the positions that bear it. STRING's taxon prefix may be on either side."""

    def __init__(self, pairs: Iterable[tuple[int, str]], fold: Fold = str) -> None:
        self.fold, self.positions = fold, defaultdict[str, set[int]](set)
        for position, name in pairs:
            self.positions[fold(name)].add(position)
            if name[:1].isdigit():
                self.positions[fold(without_taxon(name))].add(position)

    def find(self, name: str) -> set[int]:
        return self.positions.get(self.fold(name)) or self.positions.get(self.fold(without_taxon(name))) or set()


def _named_entries(annotation: Annotation) -> dict[str, Iterable[tuple[int, str]]]:
    return {"id": enumerate(annotation.entries), "symbol": annotation.symbols, "synonym": annotation.synonyms}


def _all_tiers(nodes: NodeIds, annotation: Annotation, links: Sequence[_Link]) -> Iterator[tuple[str, Lookup]]:
    yield from _tiers(annotation, nodes.aliases, links, str)
    folds: dict[str, Fold] = {_WITHOUT_SUFFIX: plain_id, _IGNORING_CASE: loose}
    if all(plain_id(name) == without_taxon(name) for name in (*nodes.ids, *annotation.entries)):
        folds = {_IGNORING_CASE: str.casefold}
    for remark, fold in folds.items():
        for tier, lookup in _tiers(annotation, nodes.aliases, links, fold):
            yield tier + remark, lookup


def _tiers(
    annotation: Annotation, aliases: Mapping[str, Sequence[str]], links: Sequence[_Link], fold: Fold
) -> Iterator[tuple[str, Lookup]]:
    """Each tier's name, and its way from a node's id to entries. An index is built only when it is reached."""
    indexes: list[Index] = []
    for tier, pairs in _named_entries(annotation).items():
        index = Index(pairs, fold)
        if index.positions:
            indexes.append(index)
            yield tier, index.find

    def through(names: Sequence[str]) -> set[int]:
        by_tier = ({hit for name in names for hit in index.find(name)} for index in indexes)
        hits = next(filter(None, by_tier), set())
        # Identical paralogues list each other's accessions. If their terms are the same, nothing is in doubt.
        same = len(hits) > 1 and len({frozenset(row_entries(annotation.membership, hit)) for hit in hits}) == 1
        return {min(hits, key=annotation.entries.__getitem__)} if same else hits

    def through_map(link: _Link, rows_of: Lookup, node: str) -> set[int]:
        rows = rows_of(node) or {row for alias in aliases.get(node, ()) for row in rows_of(alias)}
        return through(link.names_in(rows))

    if aliases:
        yield "the network's other ids", lambda node: through(aliases.get(node, ()))
    for link in links:
        yield "id map", partial(through_map, link, row_finder(link.id_map, link.node_column, fold))


def row_finder(id_map: IdMap, title: str, fold: Fold = str) -> Lookup:
    """From a name to the rows of the id map that have it in one column."""
    finders = _ROW_FINDERS.setdefault(id_map, {})
    if (title, fold) not in finders:
        by_name = id_map.columns[title].T.tocsr()
        index = Index(((at, id_map.names[at]) for at in np.flatnonzero(np.diff(by_name.indptr)).tolist()), fold)
        finders[title, fold] = lambda name: {row for at in index.find(name) for row in row_entries(by_name, at)}
    return finders[title, fold]


def best_column(id_map: IdMap, known: Mapping[str, int], besides: str | None = None) -> str:
    """The column that names the most things in `known`. Of equals, the one that repeats itself least."""
    titles = [title for title in id_map.columns if title != besides] or list(id_map.columns)
    if len(titles) == 1:
        return titles[0]
    meant = np.array([known.get(name, NO_MATCH) for name in id_map.loose_names], dtype=np.int64)

    def merit(column: Sparse) -> tuple[int, int]:
        hits = meant[column.indices]
        hits = hits[hits != NO_MATCH]
        return len(np.unique(hits)), -len(hits)

    return max(titles, key=lambda title: merit(id_map.columns[title]))


def loose_names(ids: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The position of the id that each name stands for."""
    others = {loose(alias): at for at, name in enumerate(ids) for alias in aliases.get(name, ())}
    return others | {loose(name): at for at, name in enumerate(ids)}


@dataclass(frozen=True)
class _Link:
    """An id map, and its one column for each side. Its other columns could match by accident."""

    id_map: IdMap
    node_column: str
    entry_column: str

    def names_in(self, rows: Iterable[int]) -> list[str]:
        column = self.id_map.columns[self.entry_column]
        return [self.id_map.names[at] for row in rows for at in row_entries(column, row)]

    def provenance(self) -> Provenance:
        provenance = self.id_map.provenance
        if self.node_column == self.entry_column or not provenance.readings:
            return provenance
        whole = provenance.readings[0]
        used = {"the network's ids": [self.node_column], "the annotation's ids": [self.entry_column]}
        others = [title for title in self.id_map.columns if title not in (self.node_column, self.entry_column)]
        return replace(provenance, readings=[Reading(whole.file, whole.format, used, [*others, *whole.left_out])])


def _links(nodes: NodeIds, unmatched: Sequence[str], annotation: Annotation) -> list[_Link]:
    if all(len(id_map.columns) == 1 for id_map in annotation.id_maps):
        return [_Link(id_map, title, title) for id_map in annotation.id_maps for title in id_map.columns]
    of_nodes = loose_names(unmatched or nodes.ids, nodes.aliases)
    of_entries = {loose(name): at for pairs in reversed(_named_entries(annotation).values()) for at, name in pairs}
    links = []
    for id_map in annotation.id_maps:
        node_column = best_column(id_map, of_nodes)
        links.append(_Link(id_map, node_column, best_column(id_map, of_entries, besides=node_column)))
    return links

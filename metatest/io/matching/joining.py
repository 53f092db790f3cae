"""Joining an annotation to a network's nodes, by id."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from metatest.io.matching.numbers import with_numbers
from metatest.model.annotation import Annotation, IdMap, Membership, sorted_terms
from metatest.model.arrays import Ints, indicator, row_entries
from metatest.model.errors import InputError, UnusableAnnotationError, listing
from metatest.model.ids import is_whole_number, sorted_order, without_taxon
from metatest.model.network import Network
from metatest.model.organisms import describe_taxon
from metatest.model.provenance import Provenance

NO_MATCH = -1
_LEAST_SHARE = 0.05  # of the smaller side: any less is a different kind of id, matching by accident
_IGNORING_CASE = ", ignoring case"
_TIER_KEYS = {
    "unmatched": "nodes_not_in_annotation",
    "ambiguous": "nodes_with_ambiguous_names",
    "symbol": "matched_by_symbol",
    "synonym": "matched_by_synonym",
    "the network's other ids": "matched_by_other_ids",
    "id map": "matched_by_id_map",
}
Fold = Callable[[str], str]
Index = Mapping[str, set[int]]


def join(network: Network, annotation: Annotation, numeric: bool | None = None) -> Membership:
    """The annotation's terms on the network's nodes, in canonical order. `numeric` overrides the annotation's own."""
    import pandas as pd

    annotation, entry, how = resolve(network, annotation)
    network, matched = network.canonical, np.flatnonzero(entry != NO_MATCH)
    provenance = annotation.provenance
    for id_map in annotation.id_maps:
        provenance = provenance.merged(id_map.provenance)
    unused = np.setdiff1d(np.arange(len(annotation.entries)), entry).tolist()
    provenance = _with_match_counts(provenance, how, len(unused))
    selector = indicator(matched, entry[matched], (network.n_nodes, len(annotation.entries)))
    matrix = selector @ annotation.membership
    if not matrix.nnz:
        raise UnusableAnnotationError(f"{annotation.name} gives none of the nodes of {network.name} a label.")
    symbol = dict(reversed(annotation.symbols))
    known = zip(entry.tolist(), symbols_of(network, annotation.id_maps), strict=True)
    matches = pd.DataFrame(
        {
            "node": network.nodes,
            "name": [symbol.get(at) or other for at, other in known],
            "entry": ["" if at == NO_MATCH else annotation.entries[at] for at in entry.tolist()],
            "matched_by": how,
            "terms": np.diff(matrix.indptr).astype(np.int64),
        }
    )
    unused = [unused[at] for at in sorted_order([annotation.entries[at] for at in unused])]
    unmatched = pd.DataFrame(
        {"entry": [annotation.entries[at] for at in unused], "name": [symbol.get(at, "") for at in unused]}, dtype="str"
    )
    membership = Membership(*sorted_terms(matrix, annotation), annotation.name, matches, provenance, unmatched)
    return with_numbers(membership, annotation if numeric is None else replace(annotation, numeric=numeric))


def symbols_of(network: Network, id_maps: Sequence[IdMap] = ()) -> tuple[str, ...]:
    """Each node's gene symbol or an empty text, in canonical order, from the network's own file or an id map."""
    nodes = network.canonical.nodes
    symbols = [getattr(network, "symbols", {}).get(node, "") for node in nodes]
    for id_map in id_maps:
        if not id_map.symbols:
            continue
        index, by_name = _index(enumerate(id_map.names), str), id_map.groups.T.tocsr()
        for position, node in enumerate(nodes):
            groups = (group for at in _find(index, node, str) for group in row_entries(by_name, at))
            candidates = {id_map.symbols[group] for group in groups if group in id_map.symbols}
            if len(candidates) == 1 and not symbols[position]:
                symbols[position] = candidates.pop()
    return tuple(symbols)


def resolve(network: Network, annotation: Annotation) -> tuple[Annotation, Ints, list[str]]:
    """The annotation as it applies to this network, and the match of each node, in canonical order."""
    if annotation.positional:
        annotation = _by_position(network, annotation)
    network = network.canonical
    annotation = _one_organism(network, _oriented(network, annotation))
    entry, how = match_ids(network.nodes, network.aliases, annotation)
    _check_overlap(network, annotation, entry)
    return annotation, entry, how


def match_ids(
    nodes: Sequence[str], aliases: Mapping[str, Sequence[str]], annotation: Annotation
) -> tuple[Ints, list[str]]:
    """Each node's entry, and the tier that decided. A name that points to several entries stays unmatched."""
    # Most nodes are usually found by their own id, which needs none of the indexes below.
    position = dict(zip(annotation.entries, range(len(annotation.entries)), strict=True))
    if len(position) < len(annotation.entries):
        position = {}
    entry = np.array([position.get(node, NO_MATCH) for node in nodes], dtype=np.int64)
    how = [("id", "unmatched")[missing] for missing in (entry == NO_MATCH).tolist()]
    waiting = np.flatnonzero(entry == NO_MATCH).tolist()
    if not waiting:
        return entry, how
    for fold, suffix in ((str, ""), (str.casefold, _IGNORING_CASE)):
        for tier, lookup in _tiers(annotation, aliases, fold):
            remaining = []
            for node in waiting:
                hits = lookup(nodes[node])
                if len(hits) == 1:
                    entry[node], how[node] = next(iter(hits)), tier + suffix
                elif hits:
                    how[node] = "ambiguous"
                else:
                    remaining.append(node)
            if not (waiting := remaining):
                return entry, how
    return entry, how


def _index(pairs: Iterable[tuple[int, str]], fold: Fold) -> Index:
    index = defaultdict(set)
    for position, name in pairs:
        index[fold(name)].add(position)
        if name[:1].isdigit():
            index[fold(without_taxon(name))].add(position)
    return index


def _find(index: Index, name: str, fold: Fold) -> set[int]:
    return index.get(fold(name)) or index.get(fold(without_taxon(name))) or set()


def _tiers(
    annotation: Annotation, aliases: Mapping[str, Sequence[str]], fold: Fold
) -> Iterator[tuple[str, Callable[[str], set[int]]]]:
    """Each tier's name, and its way from a node's id to entries. An index is built only when it is reached."""
    indexes: list[Index] = []
    for tier, pairs in (
        ("id", enumerate(annotation.entries)),
        ("symbol", annotation.symbols),
        ("synonym", annotation.synonyms),
    ):
        indexes.append(_index(pairs, fold))
        if indexes[-1]:
            yield tier, partial(_find, indexes[-1], fold=fold)

    def through(names: Sequence[str]) -> set[int]:
        found = ({hit for name in names for hit in _find(index, name, fold)} for index in indexes if index)
        hits = next(filter(None, found), set())
        # Identical paralogues list each other's accessions. If their terms are the same, nothing is in doubt.
        same = len(hits) > 1 and len({frozenset(row_entries(annotation.membership, hit)) for hit in hits}) == 1
        return {min(hits, key=annotation.entries.__getitem__)} if same else hits

    if aliases:
        yield "the network's other ids", lambda node: through(aliases.get(node, ()))
    for id_map in annotation.id_maps:
        others = _other_names(id_map, fold)
        yield (
            "id map",
            lambda node, others=others: through(  # type: ignore[misc]
                others(node) or [name for alias in aliases.get(node, ()) for name in others(alias)]
            ),
        )


def _other_names(id_map: IdMap, fold: Fold) -> Callable[[str], list[str]]:
    index, by_group, by_name = _index(enumerate(id_map.names), fold), id_map.groups, id_map.groups.T.tocsr()

    def others(name: str) -> list[str]:
        groups = (group for at in _find(index, name, fold) for group in row_entries(by_name, at))
        return [id_map.names[at] for group in groups for at in row_entries(by_group, group)]

    return others


def _with_match_counts(provenance: Provenance, how: list[str], n_unused: int) -> Provenance:
    tiers = Counter(how)
    counts = Counter[str]()
    for tier, number in tiers.items():
        plain = tier.removesuffix(_IGNORING_CASE)
        counts["matched_ignoring_case"] += number if plain != tier else 0
        if plain in _TIER_KEYS:
            counts[_TIER_KEYS[plain]] += number
    keys = (*_TIER_KEYS.values(), "matched_ignoring_case")
    return provenance.counted(**{key: counts[key] for key in keys}, entries_not_in_network=n_unused)


def _by_position(network: Network, annotation: Annotation) -> Annotation:
    if len(annotation.entries) != network.n_nodes:
        raise InputError(
            f"{annotation.name} has {len(annotation.entries):,} labels without ids, but {network.name} has "
            f"{network.n_nodes:,} nodes. Give each label its node's id, or add isolates with nodes= (--nodes)."
        )
    if annotation.source and not network.ordered and not all(map(is_whole_number, network.nodes)):
        raise InputError(
            f"{annotation.name} has one label a line, but the nodes of {network.name} are in no stated order. "
            "Give each label its node's id."
        )
    provenance = annotation.provenance.copy()
    provenance.notes.append(
        f"The labels have no ids, and were given to the nodes in order: {listing(network.nodes, 3)}."
    )
    return replace(annotation, entries=network.nodes, provenance=provenance)


def _n_matched(network: Network, annotation: Annotation) -> int:
    return int(np.sum(match_ids(network.nodes, network.aliases, annotation)[0] != NO_MATCH))


def _oriented(network: Network, annotation: Annotation) -> Annotation:
    """Put the nodes on the side whose ids are the network's."""
    if not annotation.reversible:
        return annotation
    sides = sorted(
        ((_n_matched(network, side), side) for side in (annotation.reversed(), annotation)),
        key=lambda pair: pair[0],
    )
    (fewer, other), (more, best) = sides
    if annotation.source:  # a file's first column is its nodes, unless the second is clearly better
        return best if more >= 2 * fewer and len(best.entries) > len(best.terms) else annotation
    # Groups numbered 0, 1, 2 match numbered nodes by accident, but only a few of them.
    if fewer > len(other.entries) / 2 and (more < 3 * fewer or more < network.n_nodes / 2):
        raise InputError(
            "Both the keys and the values of this dict are node ids, so either could be the terms. "
            "Say which with Annotation.from_sets or Annotation.from_labels."
        )
    return best


def only_taxon(annotation: Annotation, taxon: str) -> Annotation:
    kept = np.flatnonzero(np.array(annotation.taxa) == taxon)
    if len(kept) == len(annotation.entries):
        return annotation
    position = dict(zip(kept.tolist(), range(len(kept)), strict=True))
    provenance = annotation.provenance.copy()
    provenance.filters["taxon"] = taxon
    provenance.count("entries of other organisms dropped", len(annotation.entries) - len(kept))
    provenance.notes.append(
        f"{annotation.name} mixes {len(set(annotation.taxa)):,} organisms; using {describe_taxon(taxon)}. "
        "Choose another with taxon= (--taxon)."
    )
    symbols, synonyms = (
        [(position[at], name) for at, name in pairs if at in position]
        for pairs in (annotation.symbols, annotation.synonyms)
    )
    return replace(
        annotation,
        entries=tuple(annotation.entries[at] for at in position),
        membership=annotation.membership[kept],
        symbols=symbols,
        synonyms=synonyms,
        taxa=[taxon] * len(kept),
        provenance=provenance,
    )


def _one_organism(network: Network, annotation: Annotation) -> Annotation:
    """Keep the network's organism or, if it does not say, the one whose ids match the most nodes."""
    if not annotation.taxa:
        return annotation
    if network.taxon is not None and network.taxon in annotation.taxa:
        return only_taxon(annotation, network.taxon)
    taxon = annotation.taxa[0]
    if len(set(annotation.taxa)) > 1:
        # Each name votes in every organism that has it; exact spelling tells human BCL6 from mouse Bcl6.
        votes: Counter[str] = Counter()
        for fold in (str, str.casefold):
            tiers = [lookup for _, lookup in _tiers(annotation, network.aliases, fold)]
            for node in network.nodes:
                hits = next(filter(None, (lookup(node) for lookup in tiers)), set())
                votes.update({annotation.taxa[hit] for hit in hits})
        taxon = max(sorted(votes), key=votes.__getitem__, default=taxon)
    annotation = only_taxon(annotation, taxon)
    if network.taxon is not None:
        annotation = replace(annotation, provenance=annotation.provenance.copy())
        annotation.provenance.notes.append(
            f"The network is of {describe_taxon(network.taxon)}, but the annotation of {describe_taxon(taxon)}."
        )
    return annotation


def _check_overlap(network: Network, annotation: Annotation, entry: Ints) -> None:
    matched = entry != NO_MATCH
    n_matched, entries = int(matched.sum()), annotation.entries
    if n_matched < max(1, _LEAST_SHARE * min(network.n_nodes, len(entries))):
        amount = f"Only {n_matched:,} of the {network.n_nodes:,}" if n_matched else "None of the"
        raise InputError(
            f"{amount} ids in {network.name} match {annotation.name}. The network has ids such as "
            f"{', '.join(network.nodes[:3])}; the annotation has {', '.join(sorted(entries)[:3])}. Link them with "
            "id_map= (--id-map), or check that the files are of one organism and that the network comes first."
        )
    if n_matched == network.n_nodes - 1 == len(entries) - 1 and all(map(is_whole_number, (*network.nodes, *entries))):
        ranges = [sorted(map(int, side)) for side in (network.nodes, entries)]
        if {side[0] for side in ranges} == {0, 1} and all(side[-1] - side[0] == n_matched for side in ranges):
            raise InputError(
                f"{network.name} numbers its nodes from {ranges[0][0]}, but {annotation.name} from {ranges[1][0]}. "
                "Renumber one of them: as they are, every label would go to the wrong node."
            )
    if annotation.source and _look_swapped(network, annotation):
        raise InputError(
            f"{annotation.name} looks like a list of edges, not of labels. "
            "Are the arguments swapped? The network comes first."
        )


def _look_swapped(network: Network, annotation: Annotation) -> bool:
    """An edge list read as labels has ids for its terms. A node table read as edges is a set of stars."""
    entries, terms = annotation.entries, annotation.terms
    if annotation.membership.nnz <= len(entries) or len(set(terms).intersection(entries)) < len(terms) / 2:
        return False
    in_stars = np.sum(network.degrees[network.edges].min(axis=1) == 1) > 0.9 * network.n_edges
    # Numbered terms may share their numbers with numbered nodes by accident.
    return bool(in_stars) or (len(terms) > len(entries) / 2 and not all(map(is_whole_number, terms)))

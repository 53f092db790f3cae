"""Signs that a join would give labels to the wrong nodes."""

from __future__ import annotations

import numpy as np

from metatest.io.matching.evidence import is_numbering, meet_by_chance
from metatest.io.matching.lookup import NO_MATCH, Matches
from metatest.model.annotation import Annotation
from metatest.model.errors import InputError
from metatest.model.ids import NodeIds, is_whole_number, whole_numbers
from metatest.model.network import Network

LEAST_SHARE = 0.05  # of the smaller side: any less is a different kind of id, matching by accident
SWAPPED = "Are the arguments swapped? The network comes first."
_MOSTLY = 0.9


def check_overlap(nodes: NodeIds, annotation: Annotation, found: Matches) -> None:
    n_nodes, n_entries = len(nodes.ids), len(annotation.entries)
    n_matched = int(np.sum(found.entry != NO_MATCH))
    if n_matched == n_nodes:
        return
    node_numbers, entry_numbers = whole_numbers(nodes.ids), whole_numbers(annotation.entries)
    too_few = n_matched < max(1, LEAST_SHARE * min(n_nodes, n_entries))
    examples = (
        f"The network has ids such as {', '.join(nodes.ids[:3])}; "
        f"the annotation has {', '.join(annotation.entries[:3])}."
    )
    if node_numbers is not None and n_nodes == n_entries and is_numbering(node_numbers):
        if entry_numbers is not None and is_numbering(entry_numbers) and n_matched == n_nodes - 1:
            _check_first_numbers(nodes.name, int(node_numbers.min()), annotation.name, int(entry_numbers.min()))
        if nodes.ordered and (too_few or entry_numbers is not None):
            remedy = "save the labels alone, one a line" if annotation.source else "pass a list, or series.to_numpy()"
            raise InputError(
                f"{nodes.name} only numbers its {n_nodes:,} nodes. {annotation.name} has as many ids, but "
                f"{n_matched:,} of them match. {examples} To join them by position, {remedy}. Otherwise, name the "
                "nodes with nodes= (--nodes), or link the ids with id_map= (--id-map)."
            )
    if too_few:
        amount = f"Only {n_matched:,} of the {n_nodes:,}" if n_matched else "None of the"
        raise InputError(
            f"{amount} ids in {nodes.name} match {annotation.name}. {examples} Link them with id_map= (--id-map), "
            "or check that the files are of one organism and that the network comes first."
        )
    if meet_by_chance(node_numbers, entry_numbers) and found.how.count("id") > n_matched / 2:
        raise InputError(
            f"{nodes.name} and {annotation.name} share only small numbers, as they would by chance: one counts from "
            f"the start, and the other has ids of another kind. {examples} Give both the same kind of id."
        )


def _check_first_numbers(network: str, first_node: int, annotation: str, first_entry: int) -> None:
    if first_node != first_entry:
        raise InputError(
            f"{network} numbers its nodes from {first_node}, but {annotation} from {first_entry}. "
            "Renumber one of them: as they are, every label would go to the wrong node."
        )


def check_not_swapped(network: Network, annotation: Annotation) -> None:
    """An edge list read as labels has ids for its terms. A node table read as edges is a set of stars."""
    entries, terms = annotation.entries, annotation.terms
    if not annotation.source or annotation.membership.nnz <= len(entries):
        return
    if len(set(terms).intersection(entries)) < len(terms) / 2:
        return
    in_stars = np.sum(network.degrees[network.edges].min(axis=1) == 1) > _MOSTLY * network.n_edges
    # Numbered terms may share their numbers with numbered nodes by accident.
    if in_stars or (len(terms) > len(entries) / 2 and not all(map(is_whole_number, terms))):
        raise InputError(f"{annotation.name} looks like a list of edges, not of labels. {SWAPPED}")

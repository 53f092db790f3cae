"""What an edge list says about itself: in its comments, in the names of its ends, or in a column of edge types."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metatest.io.networks.column_names import NamedEnds
from metatest.io.networks.draft import Draft
from metatest.io.networks.options import NetworksOptions
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.table import Table
from metatest.model.edges import n_distinct_pairs
from metatest.model.ids import is_whole_number
from metatest.model.network import AS_ASKED
from metatest.model.sides import column_sides

_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(\w+)").match
_KONECT_WEIGHTED = ("positive", "posweighted", "weighted", "signed", "multiweighted", "multiposweighted", "multisigned")
_SNAP = re.compile(r"#\s*Directed graph").match


@dataclass(frozen=True)
class Declared:
    """`layout` has the names that the comments give its columns."""

    layout: Layout
    direction_column: int | None
    directed: bool
    two_sided: bool


def of(layout: Layout, id_columns: Sequence[int]) -> Declared:
    konect = _KONECT(layout.source.head)
    if konect and konect[2] in _KONECT_WEIGHTED and not layout.header and layout.width > 2:
        layout = replace(layout, header=["", "", "weight", *([""] * (layout.width - 3))])
    kind = konect[1] if konect else None
    columns = (column for column in range(layout.width) if column not in id_columns)
    direction = next((column for column in columns if _tells_direction(layout, column)), None)
    return Declared(layout, direction, kind == "asym" or bool(_SNAP(layout.source.head)), kind == "bip")


def _tells_direction(layout: Layout, column: int) -> bool:
    """Gephi's Type is Directed or Undirected, and OmniPath's is_directed is true or false."""
    values = {cell.lower() for cell in layout.sample(column)}
    is_flag = keyword(layout.names[column]) in ("directed", "isdirected") and values <= {"true", "false", "0", "1"}
    return bool(values) and (is_flag or values <= {"directed", "undirected"})


def drafted(
    declared: Declared, table: Table, ends: tuple[int, int], names: NamedEnds | None, options: NetworksOptions
) -> Draft:
    """The table's edges, with the direction and sides that it declares."""
    layout, (first, second) = declared.layout, ends
    relation = names.relation if names else "plain"
    titles = " and ".join(repr(layout.names[column]) for column in ends)
    draft = replace(Draft.of(table[first], table[second]), plain=True, ends_named_apart=relation == "two-sided")
    if relation == "directed":
        draft.direction = f"the columns are {titles}"
    elif declared.directed and not _all_mutual(draft):
        draft.direction = "the file's first line says so"
    elif declared.direction_column is not None:
        arcs = table[declared.direction_column].where(lambda cell: cell.lower() in ("directed", "true", "1"))
        name = layout.names[declared.direction_column]
        if arcs.all():
            draft.direction = f"the column {name!r} says so"
        elif arcs.any() and options.directed is None:
            layout.source.record.note(
                f"{layout.source.name}: {name!r} marks only {arcs.sum():,} of {len(arcs):,} rows as directed, so none "
                "was taken as such. Pass directed=True (--directed) for all of them."
            )
    says_two_sided = options.two_sided is None and (declared.two_sided or relation == "two-sided")
    if (options.two_sided or says_two_sided) and _numbered_apart(draft, says_two_sided):
        # Each side counts its own nodes from the start, so the second side's numbers need telling apart.
        prefix = layout.header[second] if layout.header and layout.header[second] else "second"
        table.columns[second] = table[second].map(lambda cell: f"{prefix} {cell}")
        layout.source.record.note(
            f"{layout.source.name}: both sides are numbered, so the second side's nodes are called '{prefix} 1' and so "
            "on. If equal numbers are one node, pass two_sided=False (--one-sided)."
        )
        draft = Draft.of(table[first], table[second])
        draft.sides = column_sides(draft.sources, draft.targets, len(draft.nodes))
        draft.siding = AS_ASKED if options.two_sided else "the file declares them"
    draft.ends_named_apart |= declared.two_sided
    return draft


def _all_mutual(draft: Draft) -> bool:
    """SNAP calls a list of undirected edges, each given both ways, a directed graph."""
    n_arcs, n_edges = (n_distinct_pairs(draft.sources, draft.targets, len(draft.nodes), way) for way in (True, False))
    return n_arcs == 2 * n_edges


def _numbered_apart(draft: Draft, declared: bool) -> bool:
    """Whether the columns share numbers that cannot be the same nodes of a two-sided network."""
    if (
        not all(map(is_whole_number, draft.nodes))
        or column_sides(draft.sources, draft.targets, len(draft.nodes)) is not None
    ):
        return False
    return declared or bool(np.any(draft.sources == draft.targets))

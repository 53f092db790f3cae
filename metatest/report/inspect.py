"""The words and tables of how a file was read."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report.inputs import input_section, kind_of
from metatest.report.summary import Section, Summary
from metatest.report.text import plural, series, share
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.inspect import Inspection

_MOST_COLUMNS = 6  # that a terminal can show side by side
_MOST_ANNOTATIONS = 60
_N_EXAMPLES = 5


def headline(result: Inspection) -> dict[str, Any]:
    network = {"n_nodes": result.network.n_nodes, "n_edges": result.network.n_edges} if result.network else {}
    return network | {"n_annotations": 0 if result.annotations is None else len(result.annotations)}


def tables(result: Inspection) -> dict[str, Frame]:
    named = {
        "first_edges": result.first_edges,
        "annotations": result.annotations,
        "first_entries": result.first_entries,
    }
    return {name: table for name, table in named.items() if table is not None}


def summary(result: Inspection) -> Summary:
    sections = []
    if result.first_edges is not None:
        sections.append(Section("The first edges, in the order of their nodes", table=result.first_edges))
    if result.annotations is not None and result.first_entries is not None:
        shown = result.annotations
        if result.network:
            shown = shown.assign(matched=shown["matched"].map(share))
        sections += [
            Section("Annotations", _mismatches(result), table=shown, rows=_MOST_ANNOTATIONS),
            Section(
                "The first entries",
                table=result.first_entries,
                brief=list(result.first_entries.columns)[:_MOST_COLUMNS],
            ),
        ]
    return Summary("How the input was read", _lead(result), [*sections, input_section(result)])


def _lead(result: Inspection) -> str:
    network, annotations = result.network, result.annotations
    count = plural(0 if annotations is None else len(annotations), "annotation")
    if network is None:
        name = result.provenance.readings[0].file if result.provenance.readings else "The table"
        return f"{name} holds {count}. Name its network first to see how many ids match: they may change the reading."
    size = f"{plural(network.n_nodes, 'node')} and {plural(network.n_edges, 'edge')}"
    lead = f"{network.name} is a network of {size}, {kind_of(network)}."
    if annotations is None:
        return lead
    if len(result.problems) == len(annotations):
        return f"{lead} No annotation can be joined to it."
    return f"{lead} {share(annotations['matched'].max())} of its nodes are found, in {count}."


def _mismatches(result: Inspection) -> list[str]:
    lines = list(result.problems.values())[:_N_EXAMPLES]
    if result.annotations is not None and len(result.problems) == len(result.annotations):
        lines = lines[:1]  # those of one file fail for one reason
    if result.unmatched_nodes:
        lines.append(f"Nodes that were not found include {series(result.unmatched_nodes, _N_EXAMPLES)}.")
    if result.unmatched is not None and len(result.unmatched):
        lines.append(f"Entries that are not in the network: {series(list(result.unmatched['entry']), _N_EXAMPLES)}.")
    return lines


VIEW = View(headline=headline, tables=tables, summary=summary)

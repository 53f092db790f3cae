"""The words, tables and figure of `neosbm`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import MODEL_NAMES, OVERLAP_RULE
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.neosbm import NeoPath


_COLUMNS = {
    "preferred": "the group that the node joins when it is first freed",
    "gain": "the log-likelihood that it would lose by going back alone",
    "edges_to_label": "its edges to nodes with its own label",
    "edges_to_preferred": "its edges to nodes with the preferred label",
    "edges_to_suggested": "its edges to nodes that carry the suggested label",
    "theta": "the prior chance of being free at which this step becomes the best",
    "q": "the nodes that are off their label",
}


def headline(result: NeoPath) -> dict[str, Any]:
    return {
        "annotation": result.annotation,
        "freed": int(result.table["q"].iloc[-1]),
        "jumps": len(result.jumps),
        "start": float(result.table["log_likelihood"].iloc[0]),
        "end": float(result.table["log_likelihood"].iloc[-1]),
        "coverage": result.coverage,
    }


def main_table(result: NeoPath) -> Frame:
    return result.table


def tables(result: NeoPath) -> dict[str, Frame]:
    own = {name: getattr(result, name) for name in ("disputed", "suggested", "moves", "nodes")}
    return {"path": result.table.reset_index(names="step"), **own}


def summary(result: NeoPath) -> Summary:
    row = headline(result)
    rise = (
        f"freeing {row['freed']:,} of {plural(result.n_labelled, 'labelled node')} gains "
        f"{number(row['end'] - row['start'])} nats"
    )
    if not row["freed"]:
        lead = (
            f"The network disputes no label of {result.annotation}: no better partition into as many groups was found."
        )
    elif row["jumps"]:
        lead = (
            f"{result.annotation} marks a different structure from the network's best one: the path jumps by "
            f"{int(result.table['q'].diff().max()):,} nodes at once, and {rise}."
        )
    else:
        lead = f"{result.annotation} leads to the network's best partition without a jump: {rise}."
    facts = [
        Fact("start", f"{row['start']:,.2f}", "log-likelihood with every labelled node locked to its label"),
        Fact(
            "end",
            f"{row['end']:,.2f}",
            f"with {plural(row['freed'], 'node')} freed, in {plural(len(result.table) - 1, 'step')}",
        ),
        *coverage_facts(result.coverage, result.n_labelled, result.n_groups),
    ]
    caution = ["The path does not test the labels: even random ones have one. For a verdict, use explain."]
    linked = result.disputed["edges_to_preferred"] >= result.disputed["edges_to_label"].clip(lower=1)
    role = [
        "These have no edge to the label that they prefer, or fewer than to their own. They share a role with "
        "its group, such as being a hub or a bridge: do not read that as membership."
    ]
    sections = [Section(f"Path ({result.options['model']} model)", caution, facts)]
    for heading, notes, table, most in (
        ("Disputed nodes whose edges support another label, in the order freed", [], result.disputed[linked], 10),
        ("Disputed nodes that move for a role", role, result.disputed[~linked], 5),
        ("Groups suggested for unlabelled nodes", [], result.suggested, 5),
    ):
        brief = [name for name in table.columns if name != "step"]
        if len(table):
            sections.append(Section(heading, notes, table=table, rows=most, brief=brief, columns=_COLUMNS))
    sections.append(Section("Steps", table=tables(result)["path"], columns=_COLUMNS, report_only=True))
    title = f"Where do {result.annotation} and {result.network_name} part ways?"
    return Summary(title, lead, [*sections, input_section(result, ASSUMPTION)])


def figures(result: NeoPath) -> dict[str, Chart]:
    return {"path": charts.neo_path(result.table["q"], result.table["log_likelihood"], result.table["jump"].tolist())}


def methods(result: NeoPath) -> list[str]:
    unlabelled = "were removed" if result.options["unlabelled"] == "drop" else "were free throughout"
    return [
        OVERLAP_RULE,
        f"The neoSBM (Peel et al. 2017) was fitted under the {MODEL_NAMES[result.options['model']]} "
        "block model, with as many "
        "groups as labels, by simulated annealing over a range of prices for freeing a node. "
        f"Unlabelled nodes {unlabelled}.",
        "Its path is the upper concave hull of log-likelihood against the number of freed nodes.",
    ]


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)

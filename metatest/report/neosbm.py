"""The words, tables and figure of `neosbm`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.links import links_note
from metatest.report.methods import MODEL_NAMES, OVERLAP_RULE, SHORT_MODEL_NAMES
from metatest.report.style import BLUE, RED, SMALL, open_frame, thousands
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.neosbm import NeoPath

_COLUMNS = {
    "name": "the gene symbol",
    "preferred": "the group that the node joins when it is first freed",
    "gain": "the log-likelihood that it would lose by going back alone",
    "edges_to_label": "its links to nodes with its own label",
    "edges_to_preferred": "its links to nodes with the preferred label",
    "already_member": "whether the annotation also lists it under the preferred label",
    "final": "its group at the end of the path",
    "member_of_final": "whether the annotation lists it under that label",
    "returns": "whether it is back at its own label by the end",
    "edges_to_suggested": "its links to nodes that carry the suggested label",
    "theta": "the prior chance of being free at which this step becomes the best",
    "q": "the nodes that are off their label",
}
_CAUTION = (
    "The path does not test the labels: even random ones have one. For a verdict use explain, and for lists of "
    "missing or wrong members, with error rates, use audit."
)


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
    by_node = {name: getattr(result, name) for name in ("disputed", "suggested", "moves", "nodes")}
    return {"path": result.table.reset_index(names="step"), **by_node}


def _lead(result: NeoPath) -> str:
    row, name = headline(result), result.annotation
    if not row["freed"]:
        return f"No better split of the network into as many groups was found than the one that {name} gives."
    moved = f"{row['freed']:,} of the {plural(result.n_labelled, 'labelled node')}"
    gain = f"{number(row['end'] - row['start'])} nats"
    opening = f"Going from {name} to the best split found, with as many groups, moves {moved} and gains {gain}."
    if row["jumps"]:
        largest = int(result.table["q"].diff()[result.table["jump"]].max())
        return (
            f"{opening} It takes a jump of {largest:,} nodes at once to get there, so the labels mark a different "
            "arrangement from the network's best one."
        )
    return (
        f"{opening} It takes small steps, with no jump, so there is no sign that the labels mark a rival arrangement."
    )


def _moved_sections(result: NeoPath) -> list[Section]:
    table = result.disputed
    if table.empty:
        return []
    # Format version 1 did not record memberships, and listed tied nodes as supported.
    member = table.get("already_member", table["step"] < 0)
    margin = 1 if result.definitions > 1 else 0
    linked = ~member & (table["edges_to_preferred"] >= (table["edges_to_label"] + margin).clip(lower=1))
    n_back = len(table) - headline(result)["freed"]
    counts = f"{plural(len(table), 'node leaves its', 'nodes leave their')} label along the path"
    counts += f", and {plural(n_back, 'returns', 'return')} by its end." if n_back else "."
    kinds = {
        "Moved nodes whose links support the other label": (linked, 10, "These are in the order freed."),
        "Moved nodes that the annotation already lists under the other label": (
            member,
            3,
            "The path gives each node only its most specific term, so these are no errors.",
        ),
        "Nodes that move for a role": (
            ~linked & ~member,
            5,
            "Their links do not favour the group that they join. They share a role with it, such as being a hub or a "
            "bridge: do not read that as membership.",
        ),
    }
    brief = [
        name for name in ("node", "name", "label", "preferred", "edges_to_label", "edges_to_preferred") if name in table
    ]
    sections = [Section("Nodes that move", [counts, *links_note(result)])]
    for heading, (rows, most, note) in kinds.items():
        if rows.any():
            text = [f"{plural(int(rows.sum()), 'node')}. {note}"]
            sections.append(Section(heading, text, (), table[rows], most, brief, _COLUMNS, file="disputed"))
    return sections


def summary(result: NeoPath) -> Summary:
    row = headline(result)
    end = f"with {plural(row['freed'], 'node')} off label, after {plural(len(result.table) - 1, 'step')}"
    facts = [
        Fact("start", f"{row['start']:,.2f}", "log-likelihood with every labelled node locked to its label"),
        Fact("end", f"{row['end']:,.2f}", end),
        *coverage_facts(result.coverage, result.n_labelled, result.n_groups),
    ]
    background = (
        "Every node starts in the group of its label. Nodes may then leave at a price, which falls to nothing. A jump "
        "is a step at which a tenth of the labelled nodes pay off only together."
    )
    path = Section(
        f"Path ({SHORT_MODEL_NAMES[result.options['model']]} model)",
        [_CAUTION],
        facts,
        figures=["path"],
        background=background,
    )
    sections = [path, *_moved_sections(result)]
    if len(result.suggested):
        heading = "Groups that unlabelled nodes join and have links to"
        sections.append(Section(heading, table=result.suggested, rows=5, columns=_COLUMNS, file="suggested"))
    sections.append(Section("Steps", table=tables(result)["path"], columns=_COLUMNS, file="path", report_only=True))
    title = f"Where do {result.annotation} and {result.network_name} part ways?"
    return Summary(title, _lead(result), [*sections, input_section(result, ASSUMPTION)])


def figures(result: NeoPath) -> dict[str, Chart]:
    freed, values = result.table["q"].to_numpy(), result.table["log_likelihood"].to_numpy()

    def draw(ax: Any) -> None:
        near = {"textcoords": "offset points", "fontsize": SMALL}
        for step in range(1, len(freed)):
            x, y = freed[[step - 1, step]], values[[step - 1, step]]
            if result.table["jump"].iloc[step]:
                ax.plot(x, y, color=RED, linestyle="--")
                text = f"jump: {np.diff(x)[0]:,} nodes\nat once"
                ax.annotate(text, (x.mean(), y.mean()), xytext=(6, -6), va="top", color=RED, **near)
            else:
                ax.plot(x, y, color=BLUE)
        ax.plot(freed, values, "o", color=BLUE, markersize=5 if len(freed) < 40 else 2)
        ax.annotate("the labels", (freed[0], values[0]), xytext=(10, -9), **near)
        ax.set(xlabel="nodes freed from their labels", ylabel="log-likelihood (nats)")
        ax.margins(y=0.1)
        if len(freed) == 1:
            ax.set(xlim=(-0.1, 2), ylim=(values[0] - 1, values[0] + 1))
        ax.xaxis.get_major_locator().set_params(integer=True)
        thousands(ax.yaxis)
        open_frame(ax)

    caption = (
        "The neoSBM path. A smooth rise means that the labels lie on the slope of the network's best partition; "
        "a jump, that they mark a different one."
    )
    return {"path": Chart(caption, draw)}


def methods(result: NeoPath) -> list[str]:
    network, sentences = result.network, []
    if result.numeric:
        sentences.append("Each node's label was its quantile group, of up to eight.")
    elif result.overlapping is not False:
        sentences.append(OVERLAP_RULE)
    groups = "a group for each label on each side" if network and network.two_sided else "as many groups as labels"
    sentences.append(
        f"The neoSBM (Peel et al. 2017) was fitted under the {MODEL_NAMES[result.options['model']]} block model, with "
        f"{groups}, by simulated annealing over a range of prices for freeing a node."
    )
    if network and network.weighted:
        sentences.append("Weights counted in units of their mean.")
    if result.coverage < 1:
        dropped = result.options["unlabelled"] == "drop"
        sentences.append(f"Unlabelled nodes {'were removed' if dropped else 'were free throughout'}.")
    return [*sentences, "The path is the upper concave hull of log-likelihood against the number of freed nodes."]


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)

"""The words, tables and figures of `audit`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.inputs import ASSUMPTION, input_section
from metatest.report.links import beside_ids, links_note
from metatest.report.style import BLUE, GREY, SMALL, legend_below, open_frame, say
from metatest.report.summary import FIGURE_WIDTH, Chart, Fact, Section, Summary
from metatest.report.text import plural, score, share
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.audit import Accuracy, Audit

_CONFIDENT = 0.8
_METHODS = {
    "average_precision": "all the evidence together",
    "diffusion": "diffusion alone",
    "neighbour_voting": "neighbour voting alone",
    "degree": "degree alone",
    "chance": "guessing",
}
_COLUMNS = {
    "name": "the gene symbol",
    "probability": "the chance that the node is listed in the term, judged while its own terms were hidden",
    "size": "the term's members in the network",
    "links": "its links to the term's members",
    "linked": "those members",
    "annotated": "whether it has any term now",
    "expected_links": "the links that a true member would have, at the rate of the other members",
    "stray_links": "its links to nodes that share none of its terms",
    "wrong": "the chance that the membership is wrong",
    "fits_better": "the likeliest term that does not list it, if that is among the missing members",
    "better_linked_names": "the members of that term that it is linked to",
}
_ACCURACY_COLUMNS = {"size": _COLUMNS["size"]} | {
    column: f"the average precision of {method}" for column, method in _METHODS.items()
}
_CALIBRATION_COLUMNS = {
    "pairs": "the pairs of a node and a term with some evidence, and a probability from low to high",
    "probability": "their mean probability",
    "right": "the share of them that the annotation lists",
}


def headline(result: Audit) -> dict[str, Any]:
    return {
        "annotation": result.annotation,
        "n_missing": len(result.missing),
        "n_disputed": len(result.disputed),
        "average_precision": result.accuracy.average_precision,
        "neighbour_voting": result.accuracy.neighbour_voting,
        "n_terms": result.n_terms,
        "coverage": result.coverage,
    }


def tables(result: Audit) -> dict[str, Frame]:
    named = {
        "missing": result.missing,
        "disputed": result.disputed,
        "accuracy": result.accuracy.by_term,
        "calibration": result.accuracy.calibration,
        "nodes": result.nodes,
        "terms": result.terms,
    }
    return {name: table for name, table in named.items() if table is not None}


def accuracy_sentence(accuracy: Accuracy) -> str:
    scores = ", ".join(f"{score(getattr(accuracy, column))} by {method}" for column, method in _METHODS.items())
    return f"Average precision: {scores}."


def _confident_calls(accuracy: Accuracy) -> str:
    bins = accuracy.calibration[accuracy.calibration["low"] >= _CONFIDENT]
    if not (n_calls := int(bins["pairs"].sum())):
        return f"With terms hidden, no call reached a probability of {_CONFIDENT}."
    right = float((bins["right"] * bins["pairs"]).sum() / n_calls)
    return (
        f"With terms hidden, the annotation confirmed {share(right)} of {plural(n_calls, 'call')} with a probability "
        f"of {_CONFIDENT} or more."
    )


def _lead(result: Audit) -> str:
    missing = plural(len(result.missing), "membership") if len(result.missing) else "no membership"
    disputed = f"{len(result.disputed):,}" if len(result.disputed) else "none"
    return (
        f"The network suggests {missing} that {result.annotation} lacks, and disputes {disputed} of the "
        f"{result.n_memberships:,} in its {plural(result.n_terms, 'audited term')}. {_confident_calls(result.accuracy)}"
    )


def _shown(table: Frame) -> Frame:
    """Without the columns that say nothing: symbols where there are none, and names that repeat the ids."""
    empty = [column for column in ("name", "fits_better") if column in table and table[column].eq("").all()]
    if table["term"].eq(table["term_name"]).all():
        empty += ["term_name", "better_name"]
    if "fits_better" in empty:
        empty += ["better_name", "better_linked_names"]
    return beside_ids(table.drop(columns=empty, errors="ignore"), "linked", "linked_names")


def _list_section(result: Audit, name: str, heading: str, text: str, brief: list[str], background: str) -> Section:
    table = _shown(getattr(result, name))
    if table.empty:
        return Section(heading, ["None."], file=name, background=background)
    term = "term_name" if "term_name" in table else "term"
    if "better_name" in table:
        brief = ["better_name" if column == "fits_better" else column for column in brief]
    brief = [column for column in ("node", "name", term, *brief) if column in table]
    lines = [text, *links_note(result)]
    return Section(heading, lines, table=table, brief=brief, columns=_COLUMNS, file=name, background=background)


def summary(result: Audit) -> Summary:
    accuracy, least = result.accuracy, result.options["min_probability"]
    missing = _list_section(
        result,
        "missing",
        "Likely members that the annotation lacks",
        f"{plural(len(result.missing), 'call')} with a probability of {least:g} or more.",
        ["probability", "links", "linked"],
        "These are candidates for an experiment. They are the calls that the annotation does not confirm, so if it "
        "were complete, every one would be wrong: the probability ranks them, and is not the chance of a discovery.",
    )
    disputed = _list_section(
        result,
        "disputed",
        "Memberships that are probably wrong",
        f"{plural(len(result.disputed), 'membership')} where the node's links go elsewhere.",
        ["wrong", "links", "expected_links", "fits_better"],
        "A node is disputed only if it has enough links to judge by, and sends far fewer into the term than the other "
        "members do. A member that binds only in a condition that the network did not measure looks the same.",
    )
    facts = [Fact(method, score(getattr(accuracy, column))) for column, method in _METHODS.items()]
    trust = Section(
        "How far to trust the lists: average precision on hidden terms (1 is perfect)",
        [_learned_from(result)],
        facts,
        figures=["calibration", "accuracy"],
        background="Each tenth of the nodes had its terms hidden in turn, and every pair of a hidden node and a term "
        "was ranked. Average precision is the share of true memberships at or above a typical true one.",
    )
    by_term = accuracy.by_term
    if by_term["term"].eq(by_term["name"]).all():
        by_term = by_term.drop(columns="name")
    sections = [
        missing,
        disputed,
        trust,
        Section("Accuracy by term", table=by_term, columns=_ACCURACY_COLUMNS, file="accuracy", report_only=True),
        Section(
            "Calibration",
            table=accuracy.calibration,
            columns=_CALIBRATION_COLUMNS,
            file="calibration",
            report_only=True,
        ),
        input_section(result, ASSUMPTION),
    ]
    title = f"Which members of {result.annotation} are missing or wrong, by {result.network_name}?"
    return Summary(title, _lead(result), sections)


def _learned_from(result: Audit) -> str:
    if result.background == "annotated":
        return "Nodes without terms were taken as unrecorded, and left out of the training and the accuracy."
    return "Nodes without terms, if any, were taken to belong to none in the training and the accuracy."


def figures(result: Audit) -> dict[str, Chart]:
    bins, names = result.accuracy.calibration, list(_METHODS.values())

    def calibration(ax: Any) -> None:
        if bins.empty:
            say(ax, "No pair of a node and a term has any evidence.")
            return
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="exact probabilities")
        ax.plot(bins["probability"], bins["right"], "o-", color=BLUE, label="calls, with their number")
        for row in bins.itertuples():
            offset, side = ((-5, 5), "right") if row.low else ((14, -4), "left")
            place = {"xytext": offset, "textcoords": "offset points", "ha": side}
            ax.annotate(f"{row.pairs:,}", (row.probability, row.right), fontsize=SMALL, **place)
        ax.set(xlabel="mean probability", ylabel="share in the annotation", xlim=(-0.03, 1.03), ylim=(-0.03, 1.1))
        legend_below(ax)
        open_frame(ax)

    def accuracy(ax: Any) -> None:
        values = [getattr(result.accuracy, column) for column in _METHODS]
        charts.bars(ax, names, values, [BLUE, GREY, GREY, GREY, GREY], [score(value) for value in values])
        ax.set(xlabel="average precision on hidden terms", xlim=(0, 1.12))

    caption = "How often the annotation confirms the calls made with terms hidden, in each tenth of probability."
    return {
        "calibration": Chart(caption, calibration, (FIGURE_WIDTH, 4.0)),
        "accuracy": Chart("How well each method recovers hidden memberships.", accuracy, charts.bars_size(names)),
    }


def methods(result: Audit) -> list[str]:
    options = result.options
    sizes = f"{options['min_size']:,} to {options['max_size']:,}"
    if result.network and options["max_size"] >= result.network.n_nodes:
        sizes = f"at least {options['min_size']:,}"
    return [
        f"Terms with {sizes} members in the network were audited by ten-fold cross-validation over nodes.",
        "Each hidden node and term was scored by neighbour votes, diffusion, shared partners, the share of the node's "
        "spectral block and the share of the term that it touched; a logistic regression on those, degree, and the "
        "term's size and cohesion, fitted on the other folds, gave the probability of membership.",
        _learned_from(result),
        f"An unlisted pair was called missing at a probability of {options['min_probability']:g} or more and three "
        "times the odds of a random node, under its most specific term.",
        "A membership was disputed if its probability was under 0.5, and a mixture of true members (beta-binomial) and "
        "outsiders (binomial) gave it a chance of 0.8 or more of being wrong, from the node's links into the term.",
        "Terms whose members the network did not predict were not disputed.",
    ]


VIEW = View(
    headline=headline,
    main_table=lambda result: result.missing,
    tables=tables,
    summary=summary,
    charts=figures,
    methods=methods,
)

"""A verdict's reason, in words that hold when they are quoted alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metatest.report.text import number, share, show_pvalue

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation

_NEXT_TO_NOTHING = 0.05  # below this share, "partly explains" would mislead
_WEAK = "the effect is weak: knowing it hardly shortens the network's description"


def with_interval(explained: float, interval: tuple[float, float] | None) -> str:
    """
    >>> with_interval(0.79, (0.77, 0.81)), with_interval(1, (0.999, 1))
    ('79% (95% interval 77% to 81%)', '100%')
    """
    if interval is None or round(interval[0], 2) == round(interval[1], 2):
        return share(explained)
    return f"{share(explained)} (95% interval {share(interval[0])} to {share(interval[1])})"


def reason(result: Explanation) -> str:
    if result.verdict == "untestable":
        return f"{result.annotation} cannot be tested: {_why_untestable(result)}."
    if result.options["derived"]:
        sentences = [_by_lengths(result)]
    elif result.addition:
        sentences = [_added(result)]
    else:
        sentences = [_by_test(result)]
    if result.verdict in ("explains", "partial"):
        sentences += _cautions(result)
    return " ".join(sentences)


def _pvalue(result: Explanation) -> str:
    return "" if result.pvalue is None else show_pvalue(result.pvalue, result.options["n_resamples"])


def _predicts(result: Explanation) -> str:
    return f"predicts {with_interval(result.explained, result.explained_interval)} of the pattern found in the links"


def _by_test(result: Explanation) -> str:
    name, pvalue = result.annotation, _pvalue(result)
    if result.verdict == "explains":
        return f"{name} explains this network: it {_predicts(result)}, and fits them better than chance ({pvalue})."
    if result.verdict == "degree-only":
        return (
            f"{name} follows only how many links each node has: shuffled among nodes with as many links, it fits "
            f"as well ({pvalue})."
        )
    if result.verdict == "unrelated":
        return f"{name} shows no relation to this network: shuffled labels fit the links as well ({pvalue})."
    if result.explained < _NEXT_TO_NOTHING:
        opening = f"{name} is related to this network ({pvalue}), but explains almost none of it"
    else:
        opening = f"{name} partly explains this network, and fits it better than chance ({pvalue})"
    return f"{opening}: it {_predicts(result)}, and {_shortfall(result)}."


def _by_lengths(result: Explanation) -> str:
    opening = f"{result.annotation}, made from these edges and so judged on lengths alone,"
    if result.verdict == "unrelated":
        return f"{opening} does not explain this network: its groups save no more than they cost to describe."
    if result.verdict == "explains":
        return f"{opening} explains this network: it {_predicts(result)}."
    return f"{opening} partly explains this network: it {_predicts(result)}, and {_shortfall(result)}."


def _added(result: Explanation) -> str:
    assert result.addition is not None
    name, given, pvalue = result.annotation, result.addition.given, _pvalue(result)
    amount = (
        f"{with_interval(result.explained, result.explained_interval)} of the pattern found in the links to the "
        f"{share(result.addition.given_explained)} that {given} predicts"
    )
    if result.verdict in ("explains", "partial"):
        return f"{name} adds {amount}, and fits better than shuffles within the groups of {given} ({pvalue})."
    if result.verdict == "degree-only":
        return f"Beyond {given}, {name} follows only how many links each node has ({pvalue})."
    return f"{name} is not shown to add to {given}: shuffled within its groups, it fits the links as well ({pvalue})."


def _shortfall(result: Explanation) -> str:
    if result.cause == "low coverage":
        return f"its coverage is low ({share(result.coverage)} of the nodes)"
    return _WEAK if result.cause == "weak effect" else "the rest follows other structure"


def _cautions(result: Explanation) -> list[str]:
    cautions = []
    if result.explained_interval and result.explained_interval[0] < 0.5 < result.explained_interval[1]:
        cautions.append("The interval holds 50%, the line between explaining and partly explaining.")
    if not result.blocks_without_labels and not result.options["derived"]:
        if result.nodes["structure"].abs().sum() > 1e-6:
            cautions.append(
                "Without the annotation the fit finds no blocks at all, so the pattern is one found with its help."
            )
        else:
            cautions.append("The fit finds no blocks at all, with the annotation or without it.")
    return cautions


def _why_untestable(result: Explanation) -> str:
    if result.cause == "one group":
        return "it puts every labelled node in one group"
    if result.cause == "no shared label":
        return "every labelled node has its own label, so shuffling changes nothing"
    within = f" within the groups of {result.addition.given}" if result.addition else ""
    if result.cause == "nothing can move":
        cause = f"its labels coincide with degree{within}, so no shuffle among nodes with as many links can move them"
    else:
        cause = (
            f"shuffles among nodes with as many links{within} give too few different outcomes for any p-value to "
            f"reach {result.options['alpha']:g}"
        )
    saved = result.lengths.null - result.lengths.labels
    effect = "shorten" if saved >= 0 else "lengthen"
    return f"{cause}; as blocks, the labels {effect} the description by {number(abs(saved))} nats"

"""The words and figures of the shuffle test, which `bestest` and `explain` share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.report import charts
from metatest.report.methods import MODEL_NAMES, SHORT_MODEL_NAMES
from metatest.report.summary import Chart, Fact
from metatest.report.text import number, series, show_pvalue

if TYPE_CHECKING:
    from metatest.analyses.bestest import BestestResult
    from metatest.analyses.explanation import Explanation
    from metatest.analyses.result import NetworkRecord, Result


def matched_on(network: NetworkRecord | None) -> str:
    """What the nodes of a matched shuffle have in common, to follow "nodes of"."""
    if network is None or not (network.directed or network.weighted):
        return "equal degree"
    keys = ["degree", "strength"] if network.weighted else ["degree"]
    if network.two_sided:
        return f"the same side and similar {series(keys)}"
    if network.directed:
        return f"similar out- and in-{series(keys)}"
    return f"similar {series(keys)}"


def among(result: Result, null: str | None = None) -> str:
    """Which nodes traded places, under the result's own null or the one named."""
    if (null or result.options.get("null", "degree")) == "degree":
        nodes = f"nodes of {matched_on(result.network)}"
    elif result.network and result.network.two_sided:
        nodes = "all labelled nodes of the same side"
    else:
        nodes = "all labelled nodes"
    if given := result.options.get("given"):
        return f"among {nodes} within the groups of {given}"
    return f"among {nodes}"


def pvalue_fact(label: str, pvalue: float, z: float | None, n_resamples: int, how: str) -> Fact:
    n_as_good = round(pvalue * (n_resamples + 1)) - 1
    if n_as_good:
        outcome = f"{n_as_good:,} of {n_resamples:,} did as well"
    else:
        outcome = f"none of {n_resamples:,} did as well, so p can go no lower"
    if z is not None:
        outcome += f" (z = {number(z)})"
    return Fact(label, show_pvalue(pvalue, n_resamples), f"{how}; {outcome}")


def lone_z(result: BestestResult | Explanation) -> float | None:
    """The z to show beside the p-value. If two statistics share that, each has its own in `statistic_facts`."""
    return result.z if result.concentration is None else None


def statistic_facts(result: BestestResult | Explanation) -> list[Fact]:
    """Each statistic beside its mean over the shuffles."""
    if result.statistic is None or result.null_distribution is None:
        return []
    model, mean = SHORT_MODEL_NAMES[result.options.get("model", "dc")], float(result.null_distribution.mean())
    if result.concentration is None or result.concentration_null is None:
        meaning = f"of the {model} block model, in nats; lower fits better; {number(mean)} when shuffled"
        return [Fact("entropy", number(result.statistic), meaning)]
    entropy = f"of the {model} block model with one label a node, in nats; lower fits better"
    gathering = f"how much {_members(result)} gather in the network's own blocks; higher fits better"
    shuffled = _shuffled(float(result.concentration_null.mean()), result.concentration_z)
    return [
        Fact("entropy", number(result.statistic), f"{entropy}; {_shuffled(mean, result.z)}"),
        Fact("concentration", number(result.concentration), f"{gathering}; {shuffled}"),
    ]


def _shuffled(mean: float, z: float | None) -> str:
    return "the same in every shuffle" if z is None else f"{number(mean)} when shuffled (z = {number(z)})"


def _members(result: BestestResult | Explanation) -> str:
    if result.numeric:
        return "the nodes in each range of values"
    return "the members of each term" if result.overlapping else "the nodes with each label"


def why_two_statistics(result: BestestResult | Explanation) -> list[str]:
    if result.concentration is None:
        return []
    if result.numeric:
        cause = "does not know which values are close"
    elif result.overlapping:
        cause = "sees only one term of each node"
    else:
        cause = "sees only edges between labelled nodes, and most have none"
    return [
        f"The entropy {cause}. So the p-value is that of the stronger of two statistics, and allows for that choice."
    ]


def null_charts(result: BestestResult | Explanation) -> dict[str, Chart]:
    """A histogram for each statistic, the one that speaks more for the annotation first."""
    if result.statistic is None or result.null_distribution is None or result.pvalue is None:
        return {}
    if result.concentration is None or result.concentration_null is None:
        shown = show_pvalue(result.pvalue, result.options["n_resamples"])
        return {"null": charts.null_distribution(result.null_distribution, result.statistic, shown)}
    entropy = charts.null_distribution(result.null_distribution, result.statistic, _z_label(result.z))
    histogram = charts.null_distribution(
        result.concentration_null, result.concentration, _z_label(result.concentration_z)
    )

    def draw(ax: Any) -> None:
        histogram.draw(ax)
        ax.set_xlabel("concentration in blocks (higher fits better)")

    caption = f"How much {_members(result)} gather in the network's own blocks, against the same after shuffling."
    concentration = histogram._replace(caption=caption, draw=draw)
    if (result.concentration_z or 0) > -(result.z or 0):
        return {"concentration": concentration, "null": entropy}
    return {"null": entropy, "concentration": concentration}


def _z_label(z: float | None) -> str:
    return "as every shuffle" if z is None else f"z = {number(z)}"


def shuffle_sentences(result: BestestResult | Explanation) -> list[str]:
    """For a methods paragraph: the statistics, the shuffles and the matching."""
    if result.pvalue is None:
        return []
    network, model = result.network, MODEL_NAMES[result.options.get("model", "dc")]
    sentences = [
        f"The entropy of the {model} stochastic block model under the labels{_counting(network)} was compared with "
        f"that under {result.options['n_resamples']:,} shuffles of the labels {among(result)} (Peel et al. 2017)."
    ]
    if network and (network.directed or network.weighted) and result.options.get("null", "degree") == "degree":
        sentences.append(
            "Similar nodes were found by halving the labelled nodes again and again on the logarithm of whichever "
            "such measure varied most among them."
        )
    if result.concentration is not None:
        if result.overlapping:
            sentences.append("Each shuffle moved all of a node's terms together.")
        sentences.append(
            f"A second statistic measured how much {_members(result)} gathered in spectral blocks found from the edges "
            "alone; both statistics were standardised over the observed and the shuffled values, and the p-value is "
            "that of the more favourable standard score, taken afresh in each shuffle."
        )
    return sentences


def _counting(network: NetworkRecord | None) -> str:
    if network is None or not (network.directed or network.weighted):
        return ""
    edges = "the arcs from group to group" if network.directed else "the edges between groups"
    if network.two_sided:
        edges = "the edges between the groups of the two sides"
    return f", summing the weights of {edges}," if network.weighted else f", counting {edges},"

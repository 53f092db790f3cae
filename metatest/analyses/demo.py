"""The karate-club validation: labels can be right and still disagree with every detected partition."""

from __future__ import annotations

from collections.abc import Iterator

from metatest.analyses.bestest import bestest, show_pvalue
from metatest.analyses.compare import compare
from metatest.analyses.explain import explain
from metatest.analyses.explanation import Explanation
from metatest.analyses.fit import fit
from metatest.analyses.neosbm import neosbm
from metatest.analyses.result import Result
from metatest.datasets import karate
from metatest.model.errors import MissingDependencyError
from metatest.model.network import Network
from metatest.report.summary import Fact, Section, Summary
from metatest.report.text import number, plural, score


def demo(seed: int) -> tuple[Summary, Result]:
    """The story, from results computed now, and the main one of them."""
    network = karate()
    test = bestest(network, "faction", rng=seed)
    agreement = compare(network.attributes["faction"], network.attributes["club"])
    setting = (
        "Zachary's karate club (34 members, 78 friendships) split into two factions. Are the factions the "
        "network's communities? Peel, Larremore and Clauset (2017) argue that this is the wrong question."
    )
    facts = [
        Fact(
            "shuffle test",
            show_pvalue(test.pvalue, test.options["n_resamples"]),
            "the factions against shuffles among members of equal degree",
        ),
        Fact("AMI", score(agreement.ami), "the factions against the clubs that members then joined"),
    ]
    sections = [Section("1. Are the factions related to the friendships?", facts=facts)]
    try:
        result = explain(network, "faction", rng=seed)
    except MissingDependencyError as error:
        missing = Section("Not run: the description lengths, the fitted blocks and the neoSBM path", [str(error)])
        return Summary("The karate club", setting, [*sections, missing]), test
    lengths = [
        Fact("null", number(result.lengths.null), "nats to describe the network with no structure"),
        Fact("labels", number(result.lengths.labels), "with the factions as its blocks"),
    ]
    moral = (
        "Low agreement with a detected partition does not make the labels wrong: labels are a "
        "hypothesis, not ground truth."
    )
    sections += [
        Section("2. Do they explain them?", [result.reason], lengths),
        Section("3. Would a block model have found them?", list(_detected(network, result, seed))),
        Section(
            "4. How far are they from each model's best split in two (the neoSBM)?",
            list(_paths(network, seed)),
        ),
        Section("So", [moral]),
    ]
    return Summary("The karate club", setting, sections), result


def _detected(network: Network, corrected: Explanation, seed: int) -> Iterator[str]:
    uncorrected = fit(network, degree_corrected=False, rng=seed)
    for name, nodes in (("degree-corrected", corrected.nodes), ("uncorrected", uncorrected.nodes)):
        blocks = nodes.set_index("node")["block"]
        ami = score(compare(blocks, network.attributes["faction"]).ami)
        if blocks.nunique() == 1:
            yield f"The {name} model finds no blocks at all (AMI with the factions: {ami})."
        else:
            leaders = ", ".join(blocks.index[blocks == nodes.groupby("block")["degree"].mean().idxmax()])
            yield (
                f"The {name} model finds {blocks.nunique()} blocks: the leaders ({leaders}) and their followers "
                f"(AMI: {ami})."
            )


def _paths(network: Network, seed: int) -> Iterator[str]:
    for name, model in (("Degree-corrected", "dc"), ("Bernoulli", "bernoulli")):
        path = neosbm(network, "faction", model=model, rng=seed).headline()
        shape = "in a jump: a different structure" if path["jumps"] else "without a jump: the same structure"
        yield (
            f"{name}: freeing {plural(path['freed'], 'member')} takes the log-likelihood from {path['start']:.2f} "
            f"to {path['end']:.2f}, {shape}."
        )

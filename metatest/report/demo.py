"""The story of the karate club."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metatest.report.summary import Fact, Section, Summary
from metatest.report.text import number, plural, score, show_pvalue

if TYPE_CHECKING:
    from metatest.analyses.demo import Demo, Detected
    from metatest.analyses.neosbm import NeoPath

_SETTING = (
    "Zachary's karate club (34 members, 78 friendships) split into two factions. Are the factions the "
    "network's communities? Peel, Larremore and Clauset (2017) argue that this is the wrong question."
)
_MORAL = (
    "Low agreement with a detected partition does not make the labels wrong: labels are a hypothesis, not ground truth."
)


def story(demo: Demo) -> Summary:
    pvalue = show_pvalue(demo.test.pvalue, demo.test.options["n_resamples"])
    facts = [
        Fact("shuffle test", pvalue, "the factions against shuffles among members of equal degree"),
        Fact("AMI", score(demo.ami_with_clubs), "the factions against the clubs that members then joined"),
    ]
    sections = [Section("1. Are the factions related to the friendships?", facts=facts)]
    if demo.explanation is None:
        missing = Section("Not run: the description lengths, the fitted blocks and the neoSBM path", [demo.missing])
        return Summary("The karate club", _SETTING, [*sections, missing])
    lengths = [
        Fact("null", number(demo.explanation.lengths.null), "nats to describe the network with no structure"),
        Fact("labels", number(demo.explanation.lengths.labels), "with the factions as its blocks"),
    ]
    sections += [
        Section("2. Do they explain them?", [demo.explanation.reason], lengths),
        Section("3. Would a block model have found them?", [_detected(*item) for item in demo.detected.items()]),
        Section(
            "4. How far are they from each model's best split in two (the neoSBM)?",
            [_path(*item) for item in demo.paths.items()],
        ),
        Section("So", [_MORAL]),
    ]
    return Summary("The karate club", _SETTING, sections)


def _detected(model: str, blocks: Detected) -> str:
    if blocks.n_blocks == 1:
        return f"The {model} model finds no blocks at all (AMI with the factions: {score(blocks.ami)})."
    return (
        f"The {model} model finds {blocks.n_blocks} blocks: the leaders ({', '.join(blocks.leaders)}) and their "
        f"followers (AMI: {score(blocks.ami)})."
    )


def _path(model: str, path: NeoPath) -> str:
    likelihood = path.table["log_likelihood"]
    shape = "in a jump: a different structure" if len(path.jumps) else "without a jump: the same structure"
    return (
        f"{model}: freeing {plural(path.table['q'].iloc[-1], 'member')} takes the log-likelihood from "
        f"{likelihood.iloc[0]:.2f} to {likelihood.iloc[-1]:.2f}, {shape}."
    )

"""A methods paragraph goes into papers, so each of its sentences must hold for its result."""

import re
from pathlib import Path

import numpy as np
import pytest

import metatest as mt

QUICK = {"effort": "quick", "n_resamples": 99, "rng": 7, "n_jobs": 1}
SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def results(karate):
    network, labels = mt.synthetic.planted_partition(0.1, n_nodes=120, mean_degree=10, rng=1)
    arcs, _ = mt.synthetic.planted_partition(0.1, n_nodes=120, mean_degree=10, directed=True, weighted=True, rng=1)
    # The last ten nodes have a term, but share it with no other, so they get no label.
    sets = {f"group {group}": np.flatnonzero(labels[:110] == group) for group in range(4)}
    sets = mt.Annotation.from_sets(sets | {"mixed": range(0, 110, 3)} | {f"lone {n}": [n] for n in range(110, 120)})
    both = {"fine": labels, "coarse": labels // 2}
    return {
        "labels": mt.explain(network, labels, **QUICK),
        "no blocks": mt.explain(karate, "faction", alpha=0.02, **QUICK),
        "flat": mt.explain(network, labels, nested=False, degree_corrected=False, **QUICK),
        "terms": mt.explain(network, sets, **QUICK),
        "dropped": mt.explain(network, sets, unlabelled="drop", **QUICK),
        "numbers": mt.explain(network, labels + np.linspace(0, 0.5, 120), **QUICK),
        "arcs": mt.explain(arcs, labels, **QUICK),
        "derived": mt.explain(network, labels, derived=True, **QUICK),
        "given": mt.explain(network, labels, given=labels // 2, **QUICK),
        "one group": mt.explain(network, ["all"] * 120, **QUICK),
        "version 1": mt.load(SAVED / "1/explain.json"),
        "rank": mt.rank(network, both, **QUICK),
        "rank, derived": mt.rank(network, both, derived=True, **QUICK),
        "rank, common": mt.rank(network, both | {"terms": sets}, common=True, **QUICK),
        "rank, version 1": mt.load(SAVED / "1/rank.json"),
    }


def is_ranking(result):
    return isinstance(result, mt.Ranking)


# Each phrase must be in the paragraph exactly when its test holds. The first tests take one explanation.
OF_EACH = {
    "nested, degree-corrected": lambda result: result.options["nested"] and result.options["degree_corrected"],
    "flat, uncorrected": lambda result: not result.options["nested"],
    "at quick effort": lambda result: result.options["effort"] == "quick",
    "Edge weights were modelled": lambda result: result.network.weighted,
    "Unlabelled nodes were removed": lambda result: result.options["unlabelled"] == "drop",
    "Unlabelled nodes formed one group": lambda result: (result.nodes["label"] == "").any(),
    "smallest term": lambda result: not result.numeric and (result.matches["terms"] > 1).any(),
    "quantile ranges": lambda result: result.numeric,
    "paid for their partition": lambda result: result.options["derived"],
    "at no partition cost": lambda result: not result.options["derived"],
    "significance level": lambda result: result.pvalue is not None,
    "second statistic": lambda result: result.concentration is not None,
    "Dirichlet prior": lambda result: result.definitions == 1,
    "weighted votes": lambda result: result.definitions > 1 and not result.options["derived"],
    "as none were found without it": lambda result: not result.blocks_without_labels,
    "95% interval came from": lambda result: result.explained_interval is not None,
    "less those of": lambda result: result.addition is not None,
}
OF_THE_WHOLE = {
    "adjusted for the false discovery rate": lambda result: result.to_frame()["qvalue"].notna().any(),
    "used together": lambda result: is_ranking(result) and result.joint is not None,
    "ranked by the share explained": lambda result: is_ranking(result) and result[0].definitions > 1,
    "ranked by the nats saved": lambda result: is_ranking(result) and result[0].definitions == 1,
    "that every annotation labelled": lambda result: bool(result.members[0].options.get("common")),
}


@pytest.mark.parametrize("phrase", [*OF_EACH, *OF_THE_WHOLE])
def test_a_sentence_is_there_exactly_when_it_holds(results, phrase):
    def holds(result):
        return OF_THE_WHOLE[phrase](result) if phrase in OF_THE_WHOLE else any(map(OF_EACH[phrase], result.members))

    stated = {name for name, result in results.items() if phrase in result.methods()}
    assert stated == {name for name, result in results.items() if holds(result)}
    assert 0 < len(stated) < len(results)


def test_the_numbers_are_the_results_own(results):
    for result in (result for result in results.values() if not is_ranking(result)):
        text, network = result.methods(), result.network
        assert f"had {network.n_nodes:,} nodes and {network.n_edges:,} edges" in text
        assert ("taken as directed" in text) == network.directed
        assert f"metatest {result.versions['metatest']}" in text
        assert f"seed {result.seed}." in text
        if result.pvalue is not None:
            assert f"{len(result.null_distribution):,} shuffles" in text
            assert f"level was {result.options['alpha']:g}." in text


def test_an_annotation_never_covers_more_nodes_than_the_network_has(results):
    covered = {name: int(re.search(r"had terms on (\d+)", results[name].methods())[1]) for name in ("terms", "dropped")}
    assert (covered, results["dropped"].network.n_nodes) == ({"terms": 120, "dropped": 110}, 110)

import itertools

import numpy as np
import pytest
from conftest import direct_entropy, random_network

import metatest as mt
from metatest.stats.entropy import MODELS
from metatest.stats.shuffled_entropy import entropy


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("n_nodes", "n_groups"), [(12, 2), (60, 5), (300, 3), (300, 16), (300, 17), (300, 150)])
def test_statistic_equals_the_definition(model, n_nodes, n_groups):
    network = random_network(n_groups, n_nodes, 0.02 if n_groups > 100 else 0.3)
    labels = np.random.default_rng(1).integers(-1, n_groups, size=n_nodes)
    result = mt.bestest(network, [None if label < 0 else label for label in labels], model=model, n_resamples=1)
    assert result.statistic == pytest.approx(direct_entropy(network, labels, model), rel=1e-11)


def arrangements(labels, strata):
    """Every relabelling within strata; a stratum of -1 stays in place."""
    places = [np.flatnonzero(strata == stratum) for stratum in set(strata) - {-1}]
    for choice in itertools.product(*(set(itertools.permutations(labels[own])) for own in places)):
        moved = labels.copy()
        moved[np.concatenate(places)] = np.concatenate(choice)
        yield moved


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("null", ["free", "degree"])
@pytest.mark.parametrize("seed", range(4))
def test_sampled_pvalue_matches_exact_enumeration(model, null, seed):
    network = random_network(seed, 9, 0.3)
    labels = np.random.default_rng(seed).permutation([0, 0, 0, 1, 1, 1, 2, 2, -1])
    given = np.arange(9) % 2 if seed == 3 else np.zeros(9, dtype=int)
    strata = np.where(labels < 0, -1, (network.degrees if null == "degree" else 0) * 2 + given)
    values = np.array([direct_entropy(network, moved, model) for moved in arrangements(labels, strata)])
    exact = np.mean(values <= direct_entropy(network, labels, model) + 1e-9)
    shown = [None if label < 0 else label for label in labels]
    result = mt.bestest(network, shown, model=model, null=null, given=given, n_resamples=40_000, rng=seed)
    assert result.pvalue == pytest.approx(exact, abs=4 * np.sqrt(exact * (1 - exact) / 40_000) + 1e-4)


def test_being_annotated_is_not_signal():
    network, planted = mt.synthetic.planted_partition(0.02, n_nodes=200, n_groups=2, rng=1)
    pvalues = [
        mt.bestest(
            network,
            dict(enumerate(np.random.default_rng(seed).integers(3, size=100))),
            n_resamples=99,
            rng=seed,
        ).pvalue
        for seed in range(60)
    ]
    assert (planted[:100] == 0).all()
    assert 0.35 < np.mean(pvalues) < 0.65


def test_given_removes_what_the_other_annotation_explains():
    network, labels = mt.synthetic.girvan_newman(0.1, rng=1)
    finer = labels * 2 + np.arange(128) % 2
    assert mt.bestest(network, finer, rng=1).pvalue == 1e-4
    assert mt.bestest(network, finer, given=labels, rng=1).pvalue > 0.05
    assert mt.bestest(network, labels, given=labels // 2, rng=1).pvalue == 1e-4


def test_dropping_unlabelled_nodes_analyses_the_induced_network(karate):
    labels = {node: side for node, side in karate.attributes["faction"].items() if int(node) > 3}
    result = mt.bestest(karate, labels, unlabelled="drop", rng=0)
    induced = karate.subnetwork(np.arange(3, 34))
    assert result.statistic == pytest.approx(direct_entropy(induced, list(labels.values()), "dc"))
    assert result.network.provenance.counts["unlabelled_nodes_dropped"] == 3


def test_the_floor_is_shown_as_a_bound(karate):
    assert "p <= 0.01" in str(mt.bestest(karate, "faction", n_resamples=99, rng=1))


def test_karate_likelihoods(karate):
    labels = np.array([side == "Officer" for side in karate.attributes["faction"].values()], dtype=int)
    assert [round(entropy(karate.graph, labels, model), 2) for model in ("bernoulli", "dc")] == [
        196.29,
        369.72,
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"model": "x"},
        {"null": "x"},
        {"n_resamples": 0},
        {"rng": -1},
        {"n_jobs": 0},
        {"alpha": 1},
        {"unlabelled": "x"},
    ],
)
def test_bad_options_are_named(karate, options):
    with pytest.raises(mt.InputError, match=f"{next(iter(options))}|seed"):
        mt.bestest(karate, "faction", **options)

"""Five ways in which the obvious implementation gives the wrong answer."""

import itertools

import numpy as np
import pytest
from conftest import seeded_graph

import metatest as mt
from metatest.analyses.detectors import detect
from metatest.sbm.library import graph_tool


def test_many_groups_need_the_nested_model():
    rng = np.random.default_rng(1)
    groups = np.repeat(np.arange(204), [50] * 4 + [2] * 200)  # a few large complexes among many small ones
    inside = [(u, v) for u, v in itertools.combinations(range(600), 2) if groups[u] == groups[v]]
    network = mt.Network.from_edges([(u, v) for u, v in inside if u >= 200 or rng.random() < 0.5])
    nested, flat = (
        mt.explain(network, groups, nested=flag, effort="quick", n_resamples=99, rng=1) for flag in (True, False)
    )
    assert flat.lengths.labels > flat.lengths.null
    assert nested.lengths.labels < nested.lengths.null - 1000
    assert nested.verdict == "explains"


def test_given_labels_are_not_charged_for(karate):
    given, charged = (
        mt.explain(karate, "faction", rng=1),
        mt.explain(karate, "faction", derived=True, nested=False),
    )
    assert (round(given.lengths.null, 1), round(given.lengths.labels, 1)) == (222.9, 201.0)
    assert round(charged.lengths.labels, 1) == 228.8
    assert given.verdict == "explains"


def test_labels_from_degree_fool_only_the_free_shuffle():
    network = mt.synthetic.planted_partition(
        0.75, n_nodes=500, mean_degree=20, degree_corrected=True, exponent=2, rng=1
    ).network
    significant = {"free": 0, "degree": 0}
    for seed, null in itertools.product(range(400), significant):
        labels = mt.synthetic.from_degree(network, rng=seed)
        significant[null] += mt.bestest(network, labels, null=null, n_resamples=99, rng=seed).pvalue <= 0.05
    assert significant["free"] > 200
    assert 10 <= significant["degree"] <= 32  # 99% of Binomial(400, 0.05)


def test_one_fit_is_not_trusted(data):
    network = mt.read_network(data / "football.edges.tsv")
    single = []
    for seed in range(25):
        with seeded_graph(network.edges, network.n_nodes, seed) as graph:
            single.append(
                graph_tool().inference.minimize_blockmodel_dl(graph, state_args={"deg_corr": False}).entropy()
            )
    assert max(single) > min(single) + 5
    for seed in range(5):
        fit = mt.fit(network, degree_corrected=False, nested=False, rng=seed)
        assert fit.description_length <= min(single) + 1e-6
    assert fit.description_length == pytest.approx(1739, abs=0.5)


def test_clusters_of_a_random_network_are_judged_on_lengths():
    network = mt.synthetic.planted_partition(0.75, n_nodes=400, mean_degree=5, rng=1).network
    clusters = detect("louvain", network, 1)
    naive, derived = (mt.explain(network, clusters, derived=flag, effort="quick", rng=1) for flag in (False, True))
    assert naive.pvalue == 1e-4
    assert "without looking at these edges" in " ".join(str(naive).split())
    assert (derived.verdict, derived.pvalue, derived.saving, derived.explained) == ("unrelated", None, 0, 0)

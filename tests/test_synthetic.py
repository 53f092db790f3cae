import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import metatest as mt
from metatest import synthetic


def mixing(network, labels):
    ends = labels[list(network.nodes)].to_numpy()[network.edges]
    return np.mean(ends[:, 0] != ends[:, 1])


@pytest.mark.parametrize("mu", [0, 0.2, 0.5, 1])
def test_girvan_newman(mu):
    runs = [synthetic.girvan_newman(mu, rng=seed) for seed in range(20)]
    assert all(list(run.labels.value_counts()) == [32] * 4 for run in runs)
    assert np.mean([run.network.degrees.mean() for run in runs]) == pytest.approx(16, abs=0.3)
    assert np.mean([mixing(*run) for run in runs]) == pytest.approx(mu, abs=0.01)


@pytest.mark.parametrize("corrected", [False, True])
def test_planted_partition(corrected):
    planted = synthetic.planted_partition(
        0.3, n_nodes=3001, n_groups=6, mean_degree=12, degree_corrected=corrected, rng=0
    )
    degrees = planted.network.degrees
    assert set(planted.labels.value_counts()) == {500, 501}
    assert degrees.mean() == pytest.approx(12, abs=0.25)
    assert planted.realised_mu == mixing(*planted) == pytest.approx(0.3, abs=0.01)
    assert degrees.var() > 100 if corrected else degrees.var() == pytest.approx(12, abs=1)
    # At the threshold, the mean excess degree times the squared signal is one.
    excess = (degrees @ degrees) / degrees.sum() - 1
    assert excess * (1 - planted.threshold * 6 / 5) ** 2 == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("mu", [0.1, 0.4, 0.7])
def test_lfr(mu):
    planted = synthetic.lfr(mu, rng=0)
    sizes, degrees = planted.labels.value_counts(), planted.network.degrees
    assert (planted.network.n_nodes, degrees.mean()) == (1000, pytest.approx(20, abs=1.2))
    assert degrees.max() <= 50
    assert sizes.min() >= 20
    assert sizes.max() <= 100
    assert planted.realised_mu == mixing(*planted) == pytest.approx(mu, abs=0.03)


def test_two_structures_are_independent_and_both_real():
    network, labels = synthetic.two_structures(n_nodes=400, mean_degree=20, rng=1)
    assert network.degrees.mean() == pytest.approx(20, abs=0.8)
    assert (pd.crosstab(labels["communities"], labels["sides"]) == 100).all(axis=None)
    assert [mixing(network, labels[name]) for name in labels] == pytest.approx([0.275, 0.725], abs=0.025)
    assert set(mt.rank(network, labels, effort="quick", rng=1).table["pvalue"]) == {1e-4}


def test_directed_planted_partition_has_independent_out_and_in_degrees():
    network, labels = synthetic.planted_partition(0.3, n_nodes=2000, directed=True, degree_corrected=True, rng=1)
    sent, received = (np.bincount(ends, minlength=2000) for ends in network.edges.T)
    assert network.directed
    assert network.degrees.mean() == pytest.approx(16, abs=0.4)
    assert mixing(network, labels) == pytest.approx(0.3, abs=0.015)
    assert min(sent.var(), received.var()) > 40
    assert abs(spearmanr(sent, received).statistic) < 0.07


def test_weights_are_heavier_within_groups():
    network, labels = synthetic.planted_partition(0.75, weighted=True, weight_ratio=3, rng=1)
    within = np.equal(*labels.to_numpy()[network.edges].T)
    assert network.weights[within].mean() / network.weights[~within].mean() == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("corrected", [False, True])
def test_two_sided(corrected):
    network, labels = synthetic.two_sided(0.2, degree_corrected=corrected, rng=1)
    assert (network.sides[network.edges] == [0, 1]).all()
    assert pd.crosstab(network.sides, labels.to_numpy()).to_numpy().tolist() == [[100] * 4, [150] * 4]
    assert network.degrees.mean() == pytest.approx(12, abs=0.5)
    assert mixing(network, labels) == pytest.approx(0.2, abs=0.02)


def test_only_direction_shows_a_planted_flow():
    network, labels = synthetic.planted_flow(0.1, n_nodes=1500, rng=1)
    sources, targets = labels.to_numpy()[network.edges].T
    assert np.bincount((targets - sources) % 3) / network.n_edges == pytest.approx([1 / 3, 0.6, 0.2 / 3], abs=0.015)
    assert np.bincount(sources) / network.n_edges == pytest.approx([1 / 3] * 3, abs=0.015)


def test_correlation_modules():
    network, labels = synthetic.correlation_modules(0.6, n_samples=2000, rng=1)
    within = np.equal(*labels.to_numpy()[network.edges].T)
    assert network.n_edges == 90 * 89 // 2
    assert (network.weights[within].mean(), network.weights[~within].mean()) == pytest.approx((0.6, 0.02), abs=0.02)


def test_baits_follow_the_labels_and_preys_do_not():
    network, labels = synthetic.bait_prey(0.8, rng=1)
    baits = labels.iloc[np.unique(network.edges[:, 0])]
    assert len(baits) == 100
    assert 80 <= (baits == 0).sum() < 90
    assert np.bincount(labels.iloc[network.edges[:, 1]]) / network.n_edges == pytest.approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize("by", ["in-degree", "out-degree", "strength", "in-strength", "out-strength"])
def test_labels_follow_the_key_that_is_asked_for(by):
    network = synthetic.planted_partition(degree_corrected=True, directed=True, weighted=True, rng=1).network
    arcs = network.graph.arcs if "strength" in by else network.graph.arcs > 0
    key = {"in": arcs.sum(axis=0), "out": arcs.sum(axis=1), "strength": (arcs + arcs.T).sum(axis=0)}[by.split("-")[0]]
    ranges = pd.Series(key).groupby(synthetic.from_degree(network, by=by, noise=0, rng=1).to_numpy())
    assert (ranges.max().to_numpy()[:-1] <= ranges.min().to_numpy()[1:] + 1e-6).all()


@pytest.mark.parametrize("by", ["in-degree", "bait", "strength", "x"])
def test_a_key_that_the_network_lacks_is_refused(karate, by):
    with pytest.raises(mt.InputError, match="by"):
        synthetic.from_degree(karate, by=by)


@pytest.mark.parametrize(
    "generator",
    [
        synthetic.girvan_newman,
        synthetic.lfr,
        synthetic.planted_partition,
        synthetic.two_structures,
        synthetic.two_sided,
        synthetic.planted_flow,
        synthetic.bait_prey,
    ],
)
def test_generators_follow_their_seed(generator):
    first, again, other = (generator(rng=seed).network.edges for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_noise():
    network, labels = synthetic.planted_partition(degree_corrected=True, rng=1)
    original = labels.copy()
    assert (synthetic.corrupt(labels, 0.2, rng=1) != labels).sum() == 200
    assert synthetic.hide(labels, 0.3, rng=1).isna().sum() == 300
    assert labels.equals(original)
    from_degree = synthetic.from_degree(network, 5, rng=1)
    assert list(from_degree.value_counts()) == [200] * 5
    assert spearmanr(from_degree, network.degrees).statistic > 0.7


@pytest.mark.parametrize(
    ("generator", "options"),
    [
        (synthetic.girvan_newman, {"mu": 1.1}),
        (synthetic.girvan_newman, {"mu": float("nan")}),
        (synthetic.planted_partition, {"n_groups": 500, "mu": 0}),
        (synthetic.planted_partition, {"mean_degree": 1000}),
        (synthetic.planted_partition, {"n_nodes": 10**10}),
        (synthetic.planted_partition, {"degree_corrected": True, "exponent": 1}),
        (synthetic.planted_partition, {"weighted": True, "weight_ratio": 0}),
        (synthetic.two_sided, {"n_first": 8, "mu": 0}),
        (synthetic.planted_flow, {"n_groups": 2}),
        (synthetic.correlation_modules, {"n_nodes": 10**5}),
        (synthetic.bait_prey, {"n_baits": 200}),
        (synthetic.lfr, {"n_nodes": 30}),
        (synthetic.lfr, {"mean_degree": 60}),
        (synthetic.lfr, {"mean_degree": 1}),
        (synthetic.lfr, {"max_group": 25}),
        (synthetic.lfr, {"min_group": 200}),
    ],
)
def test_impossible_parameters(generator, options):
    with pytest.raises(mt.InputError):
        generator(**options, rng=1)


def test_benchmark_scores_every_detector_and_a_users_own():
    methods = [
        "louvain",
        "leiden",
        "infomap",
        "label-propagation",
        "greedy",
        "sbm",
        lambda network: np.arange(network.n_nodes) // 64,
    ]
    first, again = (
        mt.benchmark("gn", mu=[0.05, 0.75], methods=methods, repeats=1, rng=1, n_jobs=1).table for _ in range(2)
    )
    scores = first.pivot_table(index="method", columns="mu", values="ami")
    assert (scores[0.05].drop("<lambda>") > 0.8).all()
    assert (scores[0.75].drop("<lambda>") < 0.1).all()
    assert first["nmi"][6] == pytest.approx(2 / 3)
    assert first.drop(columns="seconds").equals(again.drop(columns="seconds"))

"""The engine of bestest and explain, against definitions written out on dense arrays."""

import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.special import xlogy

from metatest.model.errors import InputError
from metatest.model.graph import Graph
from metatest.stats.cells import matching_keys
from metatest.stats.concentration import edge_blocks
from metatest.stats.entropy import MODELS, x_log_x
from metatest.stats.null import HELD, Null, successive_shuffles
from metatest.stats.shuffle_test import shuffle_test
from metatest.stats.shuffled_entropy import ShuffledEntropy

KINDS = ("simple", "directed", "weighted", "directed weighted", "two-sided", "two-sided weighted")
CASES = [(kind, model) for kind in KINDS for model in MODELS if model != "bernoulli" or "weighted" not in kind]


def random_graph(kind, n_nodes, density, seed):
    rng = np.random.default_rng(seed)
    present, sides = rng.random((n_nodes, n_nodes)) < density, None
    np.fill_diagonal(present, False)
    if "two-sided" in kind:
        sides = rng.permutation(n_nodes) % 2
        present &= sides[:, None] < sides
    elif "directed" not in kind:
        present = np.triu(present)
    edges = np.argwhere(present)
    weights = rng.lognormal(size=len(edges)) if "weighted" in kind else None
    return Graph(n_nodes, edges, "directed" in kind or sides is not None, weights, sides)


def cliques(*sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return Graph(len(groups), np.argwhere(np.triu(groups[:, None] == groups, 1))), groups


def direct_h(graph, labels, model):
    member = (labels[:, None] == np.unique(labels)).astype(float)
    arcs = member.T @ (graph.arcs @ member)
    first, second = (member, member) if graph.sides is None else (member[graph.sides == side] for side in (0, 1))
    pairs = np.outer(first.sum(axis=0), second.sum(axis=0))
    if model == "bernoulli":
        pairs -= np.diag(member.sum(axis=0)) if graph.sides is None else 0
        density = arcs / np.maximum(pairs, 1)
        value = -np.sum(xlogy(arcs, density) + xlogy(pairs - arcs, 1 - density))
    else:
        expected = np.outer(arcs.sum(axis=1), arcs.sum(axis=0)) if model == "dc" else pairs
        value = -np.sum(arcs[arcs > 0] * np.log(arcs[arcs > 0] / expected[arcs > 0]))
    return value if graph.directed else value / 2


def direct_c(blocks, members):
    members = np.unique(members[:, members.sum(axis=0) >= 2], axis=1)
    counts = (blocks == np.unique(blocks)[:, None]).astype(float) @ members
    return np.sum(counts * (counts - 1) / np.outer(np.bincount(blocks), members.sum(axis=0)))


def orders(strata):
    """Every permutation of the nodes within strata."""
    places = [np.flatnonzero(strata == stratum) for stratum in set(strata) - {HELD}]
    for choice in itertools.product(*map(itertools.permutations, places)):
        order = np.arange(len(strata))
        order[np.concatenate(places)] = np.concatenate(choice)
        yield order


def run(graph, labels, null=None, members=None, model="dc", n_resamples=999, n_jobs=1):
    null = null or Null.matched(graph, labels >= 0)
    members = None if members is None else sparse.csr_array(members.astype(np.int32))
    return shuffle_test(
        graph, labels, null, members=members, model=model, n_resamples=n_resamples, seed=1, n_jobs=n_jobs
    )


def test_x_log_x_has_full_precision():
    values = np.append([0, 1, 2, 0.5, np.sqrt(0.5), np.sqrt(2)], np.random.default_rng(1).lognormal(0, 20, 2000))
    assert [x_log_x(value) for value in values] == pytest.approx(xlogy(values, values), rel=1e-14, abs=1e-300)


@pytest.mark.parametrize(("kind", "model"), CASES)
@pytest.mark.parametrize(
    ("n_nodes", "n_groups", "density"),
    [(12, 2, 0.4), (600, 2, 0.9), (120, 16, 0.3), (120, 32, 0.3), (120, 33, 0.3), (300, 120, 0.5), (300, 150, 0.02)],
)
def test_entropy_equals_its_definition(kind, model, n_nodes, n_groups, density):
    graph = random_graph(kind, n_nodes, density, n_groups)
    labels = np.arange(n_nodes) % n_groups
    labels[-n_nodes // 10 :] = -1
    nodes, null = np.flatnonzero(labels >= 0), Null.free(graph, labels >= 0)
    labellings = np.array([null.shuffled(labels, seed) for seed in range(9)])
    values = ShuffledEntropy.build(graph, labels, nodes, model).of(
        np.ascontiguousarray(labellings[:, nodes], np.uint32)
    )
    assert values == pytest.approx([direct_h(graph, moved, model) for moved in labellings], rel=1e-11)


def test_bernoulli_refuses_weights():
    with pytest.raises(InputError, match=r"bernoulli.*weights"):
        run(random_graph("weighted", 10, 0.5, 1), np.arange(10) % 2, model="bernoulli")


@pytest.mark.parametrize(("kind", "model"), CASES)
@pytest.mark.parametrize("shuffle", [Null.matched, Null.free])
def test_pvalue_matches_exact_enumeration(kind, model, shuffle):
    n_nodes = 10 if shuffle == Null.matched or "two-sided" in kind else 7
    graph, labels = random_graph(kind, n_nodes, 0.6, 3), np.append(np.arange(n_nodes - 1) % 3, -1)
    null = shuffle(graph, labels >= 0)
    outcomes = {tuple(labels[order]) for order in orders(null.strata)}
    values = np.array([direct_h(graph, np.array(moved), model) for moved in outcomes])
    exact = np.mean(values <= direct_h(graph, labels, model) + 1e-9)
    result = run(graph, labels, null, model=model, n_resamples=20_000)
    assert result.concentration is None
    assert result.pvalue == pytest.approx(exact, abs=4 * np.sqrt(exact * (1 - exact) / 20_000) + 1e-4)
    assert result.null_distribution.mean() == pytest.approx(values.mean(), abs=4 * values.std() / 141 + 1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_joint_pvalue_matches_exact_enumeration(kind):
    """The last node has a term and no label, so it counts in C and never moves."""
    n_nodes = 9 if "two-sided" in kind else 7
    graph, labels = random_graph(kind, n_nodes, 0.55, 4), np.append(np.arange(n_nodes - 1) % 2, -1)
    members = np.column_stack([labels == 0, labels == 1, np.random.default_rng(2).random((n_nodes, 4)) < 0.5])
    members[-1, -1] = True
    moves = list(orders(Null.free(graph, labels >= 0).strata))
    values = np.array([[-direct_h(graph, labels[at], "dc"), direct_c(edge_blocks(graph), members[at])] for at in moves])
    highest = ((values - values.mean(axis=0)) / values.std(axis=0)).max(axis=1)
    result = run(graph, labels, Null.free(graph, np.ones(n_nodes, bool)), members, n_resamples=40_000)
    assert result.concentration == pytest.approx(values[0, 1])
    assert result.concentration_null.mean() == pytest.approx(values[:, 1].mean(), abs=4 * values[:, 1].std() / 200)
    # The sample's means and spreads are estimates, which can reorder the two statistics' near ties.
    assert np.mean(highest >= highest[0] + 0.03) - 0.01 < result.pvalue < np.mean(highest >= highest[0] - 0.03) + 0.01


def test_concentration_of_common_rare_repeated_and_lone_terms():
    graph, rng = random_graph("simple", 400, 0.05, 1), np.random.default_rng(1)
    members = rng.random((400, 150)) < np.geomspace(0.002, 0.9, 150)
    members = np.column_stack([members, members[:, ::7]])
    result = run(graph, members.argmax(axis=1), members=members, n_resamples=9)
    assert result.concentration == pytest.approx(direct_c(edge_blocks(graph), members), rel=1e-12)


def test_the_second_statistic_joins_only_where_entropy_is_blind():
    graph, labels = random_graph("simple", 200, 0.03, 1), np.arange(200) % 4
    partition = labels[:, None] == np.arange(4)
    alone = run(graph, labels, members=partition)
    assert alone.concentration is None
    assert run(graph, labels, members=np.column_stack([partition, partition, np.eye(200)])).pvalue == alone.pvalue
    joint = run(graph, labels, members=np.column_stack([partition, labels < 2]))
    assert joint.concentration is not None
    assert joint.null_distribution == pytest.approx(alone.null_distribution, rel=1e-12)
    assert run(graph, np.where(np.arange(200) < 12, labels, -1)).concentration is not None


@pytest.mark.parametrize("kind", ["simple", "directed weighted"])
def test_one_seed_gives_one_result_for_any_number_of_jobs(kind):
    graph, members = random_graph(kind, 300, 0.2, 1), np.random.default_rng(1).random((300, 20)) < 0.3
    one, two = (run(graph, members.argmax(axis=1), None, members, n_resamples=3000, n_jobs=jobs) for jobs in (1, 2))
    assert np.array_equal(one.null_distribution, two.null_distribution)
    assert np.array_equal(one.concentration_null, two.concentration_null)


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1e12])
def test_the_unit_of_the_weights_does_not_matter(scale):
    graph, labels = random_graph("directed weighted", 14, 0.4, 1), np.arange(14) % 2
    scaled, plain = run(Graph(14, graph.edges, True, graph.weights * scale), labels), run(graph, labels)
    assert (scaled.pvalue, scaled.z) == (plain.pvalue, pytest.approx(plain.z))


def test_a_stream_of_shuffles_is_uniform_and_can_be_resumed():
    first, seed = np.array([0, 0, 0, 0, 4, 4], dtype=np.uint32), np.uint64(1)
    whole = successive_shuffles(np.arange(6, dtype=np.uint32), first, 0, 9600, seed)
    counts = np.unique(whole, axis=0, return_counts=True)[1]
    assert len(counts) == 48
    assert ((counts - 200) ** 2 / 200).sum() < 83  # chi-squared on 47 degrees of freedom, at 0.001
    assert np.array_equal(successive_shuffles(whole[4].copy(), first, 5, 7, seed), whole[5:12])


@pytest.mark.parametrize("seed", range(10))
def test_freedom_counts_distinct_partitions(seed):
    rng = np.random.default_rng(seed)
    labels, strata = rng.integers(4, size=8), rng.integers(-(seed % 2), 3, size=8)
    outcomes = {tuple(labels[order]) for order in orders(strata)}
    partitions = {tuple(moved.index(label) for label in moved) for moved in outcomes}
    n_movable, log_outcomes = Null(strata).freedom(labels)
    assert np.exp(log_outcomes) == pytest.approx(len(partitions))
    assert np.exp(Null(strata).freedom(labels, nameless=False)[1]) == pytest.approx(len(outcomes))
    assert n_movable == np.any(np.array(list(outcomes)) != labels, axis=0).sum()


@pytest.mark.parametrize("kind", KINDS[1:])
def test_cells_keep_sides_keys_and_ties_and_cannot_be_cut_further(kind):
    graph, given = random_graph(kind, 300, 0.03, 1), np.arange(300) % 2
    movable, keys = np.arange(300) >= 20, matching_keys(graph)
    strata, classes = Null.matched(graph, movable, given).strata, Null.free(graph, movable, given).strata
    assert np.array_equal(strata == HELD, ~movable)
    for cell in range(strata.max() + 1):
        inside, ordered = strata == cell, np.sort(keys[strata == cell], axis=0)
        assert len(set(classes[inside])) == 1
        assert len(ordered) < 4 or (ordered[1] == ordered[-2]).all()
        tied = (keys[:, None] == keys[inside]).all(axis=2).any(axis=1) & (classes == classes[inside][0])
        assert np.array_equal(tied, inside)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_outliers_stay_in_place_unless_the_network_is_small(kind):
    large, small = random_graph(kind, 1000, 0.01, 1), random_graph(kind, 40, 0.2, 1)
    strata, keys = Null.matched(large, np.ones(1000, bool)).strata, matching_keys(large)
    assert max(np.ptp(keys[strata == cell], axis=0).max() for cell in set(strata)) < np.log(1.501)
    assert np.mean(np.bincount(strata)[strata] > 1) > 0.7
    assert np.bincount(Null.matched(small, np.ones(40, bool)).strata).min() >= 2


def test_what_cannot_be_tested():
    complete, rng = cliques(30)[0], np.random.default_rng(1)
    overlapping = rng.random((30, 6)) < 0.5
    arcs = np.argwhere(~np.eye(30, dtype=bool))
    for graph in (complete, Graph(30, arcs, True), Graph(30, complete.edges, weights=np.full(435, 0.3))):
        assert not run(graph, np.arange(30) % 3).testable(0.05)
        assert not run(graph, overlapping.argmax(axis=1), members=overlapping).testable(0.05)
    graph, groups = cliques(6, 7, 8, 9)
    assert not run(graph, groups).testable(0.05)
    assert not run(graph, overlapping.argmax(axis=1), members=overlapping).testable(0.05)
    for kind in KINDS:
        assert not run(random_graph(kind, 60, 0.2, 1), np.arange(60)).testable(0.05)


def test_what_can_be_tested():
    graph, groups = cliques(8, 8, 8)
    assert run(graph, groups).testable(0.05)
    assert run(graph, groups, n_resamples=5).testable(0.05)
    assert not run(*cliques(3, 3)).testable(0.05)
    assert run(*cliques(3, 3)).testable(0.1)
    by_terms_alone = run(graph, np.arange(24), members=np.column_stack([np.eye(24), groups < 1, groups < 2]))
    assert by_terms_alone.z is None
    assert by_terms_alone.testable(0.05)
    assert by_terms_alone.pvalue == 0.001

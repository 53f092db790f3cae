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


def quick(network, annotation, **options):
    return mt.bestest(network, annotation, **{"n_resamples": 999, "rng": 1, "n_jobs": 1, **options})


def flattened(network):
    return mt.Network.from_positions(network.nodes, *network.edges.T)


def rejections(cases, **options):
    """The share of (network, annotation) cases that are significant at 0.05."""
    return np.mean(
        [quick(*case, n_resamples=39, rng=seed, **options).pvalue <= 0.05 for seed, case in enumerate(cases)]
    )


@pytest.fixture(scope="module")
def buried():
    """Six terms that are the planted blocks, and 300 random sets of five that are each more specific."""
    network, labels = mt.synthetic.planted_partition(0.2, n_nodes=300, n_groups=6, rng=1)
    rng = np.random.default_rng(1)
    sets = {f"set {number}": rng.choice(labels.index, 5, replace=False) for number in range(300)}
    blocks = {f"block {group}": labels.index[labels == group] for group in range(6)}
    return network, mt.Annotation.from_sets(sets | blocks), mt.Annotation.from_sets(sets)


def test_large_terms_are_seen_beneath_small_ones(buried):
    network, all_terms, random_sets = buried
    result = quick(network, all_terms)
    assert (result.pvalue, result.n_terms) == (0.001, 306)
    assert abs(result.z) < 3
    assert result.concentration_z > 10
    assert next(iter(result.charts())) == "concentration"
    assert quick(network, random_sets).pvalue > 0.05


def test_overlapping_terms_add_nothing_to_a_copy_of_themselves(buried):
    network, all_terms, random_sets = buried
    assert not quick(network, all_terms, given=all_terms, null="free").testable
    assert quick(network, all_terms, given=random_sets, null="free").pvalue == 0.001


def test_explain_gives_the_same_pvalue(buried):
    network, _, random_sets = buried
    explained = mt.explain(network, random_sets, n_resamples=999, effort="quick", rng=1, n_jobs=1)
    assert explained.pvalue == quick(network, random_sets).pvalue


def test_a_number_that_generates_the_edges():
    rng = np.random.default_rng(1)
    values = rng.random(200)
    near = np.triu(rng.random((200, 200)) < 0.5 * np.exp(-np.abs(values[:, None] - values) / 0.08), 1)
    network = mt.Network.from_edges(np.argwhere(near), range(200))
    result = quick(network, values)
    assert (result.testable, result.pvalue) == (True, 0.001)
    assert "quantile" in result.methods()
    assert rejections([(network, rng.permutation(values)) for _ in range(40)]) <= 0.15
    assert not quick(network, values, numeric=False).testable


def test_baits_chosen_by_label_are_no_relation():
    screens = [mt.synthetic.bait_prey(rng=seed) for seed in range(40)]
    assert rejections(screens) <= 0.15
    assert quick(flattened(screens[0].network), screens[0].labels, null="free").pvalue == 0.001


@pytest.mark.parametrize("by", ["in-degree", "out-degree", "strength"])
def test_labels_from_any_kind_of_degree_are_no_relation(by):
    kind = {"weighted": True} if by == "strength" else {"directed": True}
    networks = [
        mt.synthetic.planted_partition(n_nodes=400, degree_corrected=True, **kind, rng=seed).network
        for seed in range(5)
    ]
    cases = [
        (network, mt.synthetic.from_degree(network, by=by, rng=seed)) for network in networks for seed in range(20)
    ]
    assert rejections(cases) <= 0.12


def test_weights_alone_can_show_a_relation():
    network, labels = mt.synthetic.correlation_modules(rng=1)
    result = quick(network, labels)
    assert (result.testable, result.pvalue) == (True, 0.001)
    assert not quick(flattened(network), labels).testable
    with pytest.raises(mt.InputError, match=r"bernoulli.*weights"):
        quick(network, labels, model="bernoulli")


@pytest.mark.parametrize("model", MODELS)
def test_direction_alone_can_show_a_relation(model):
    network, labels = mt.synthetic.planted_flow(rng=1)
    assert quick(network, labels, model=model).pvalue == 0.001
    assert quick(flattened(network), labels, model=model).pvalue > 0.05


def test_labels_on_one_side_can_be_related():
    network, labels = mt.synthetic.two_sided(0.2, rng=1)
    result = quick(network, labels[network.sides == 0])
    assert (result.z, result.testable, result.pvalue) == (None, True, 0.001)


def test_sides_are_no_relation():
    networks = [mt.synthetic.two_sided(0.75, n_first=80, n_second=120, rng=seed).network for seed in range(60)]
    cases = [(network, 2 * network.sides + np.arange(200) % 2) for network in networks]
    assert rejections(cases) <= 0.14
    assert rejections(cases, null="free") <= 0.14


def test_target_families_are_related_to_their_drugs(public):
    result = quick(mt.read_network(public / "drug-target"), "file")
    assert result.pvalue == 0.001
    assert result.concentration_z > 35


def test_abundance_is_related_to_collins(public):
    abundance = mt.read_annotation(public / "yeast/yeastgfp.csv.xz", column="abundance")
    result = quick(mt.read_network(public / "yeast/collins2007.txt"), abundance)
    assert result.pvalue == 0.001
    assert result.concentration_z > 10


@pytest.mark.parametrize(
    ("planted", "matched"),
    [
        (mt.synthetic.girvan_newman(rng=1), "nodes of equal degree"),
        (mt.synthetic.planted_flow(rng=1), "nodes of similar out- and in-degree"),
        (mt.synthetic.correlation_modules(rng=1), "nodes of similar degree and strength"),
        (mt.synthetic.two_sided(rng=1), "nodes of the same side and similar degree"),
    ],
)
def test_the_words_say_what_was_done_and_no_more(planted, matched):
    result = quick(*planted)
    methods = result.methods()
    assert matched in result.summary().lead
    assert matched in methods
    assert ("weights" in methods) == (planted.network.weights is not None)
    assert ("halving" in methods) == (matched != "nodes of equal degree")
    assert not any(word in methods for word in ("second statistic", "smallest term", "Unlabelled", "quantile"))
    assert "halving" not in quick(*planted, null="free").methods()


def test_two_statistics_are_saved_and_worded(buried, tmp_path):
    result = quick(*buried[:2])
    assert "second statistic" in result.methods()
    (tmp_path / "result.json").write_text(result.to_json())
    loaded = mt.load(tmp_path / "result.json")
    assert str(loaded) == str(result)
    assert np.array_equal(loaded.concentration_null, result.concentration_null)

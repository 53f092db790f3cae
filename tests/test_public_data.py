"""Reference values on public data sets. These skip where the data are absent."""

import numpy as np
import pandas as pd
import pytest

import metatest as mt

FLOOR = 1e-5
LAZEGA = {
    ("friendship", "bernoulli", "free"): (FLOOR, 0.033, FLOOR, 0.033, 0.133),
    ("cowork", "bernoulli", "free"): (0.0001, 0.093, FLOOR, FLOOR, 0.922),
    ("advice", "bernoulli", "free"): (FLOOR, 0.011, FLOOR, FLOOR, 0.205),
    ("friendship", "dc", "degree"): (FLOOR, 0.0004, FLOOR, 0.00005, 0.012),
    ("cowork", "dc", "degree"): (0.00005, 1.0, FLOOR, FLOOR, 0.730),
}


@pytest.mark.parametrize(("name", "model", "null"), LAZEGA)
def test_lazega(public, name, model, null):
    attributes = public / "lazega/attributes.tsv"
    network = mt.read_network(public / f"lazega/{name}.edges.tsv", nodes=attributes)
    assert network.n_nodes == 71
    for annotation, expected in zip(mt.read_annotations(attributes).values(), LAZEGA[name, model, null], strict=True):
        pvalue = mt.bestest(network, annotation, model=model, null=null, n_resamples=100_000, rng=1).pvalue
        # Four standard errors of the difference between two such estimates.
        assert pvalue == pytest.approx(expected, abs=4 * np.sqrt(2 * expected / 100_000))


@pytest.mark.parametrize(
    ("name", "sizes", "null", "chance", "labels", "plain", "aware"),
    [
        ("collins2007", (1101, 260), 43_709, 39_700, 26_000, 25_450, 22_700),
        ("krogan2006_core", (1110, 300), 45_986, 45_600, 37_900, 40_500, 37_700),
        ("ppi.biogrid.cleaned", (1625, 406), 304_316, 301_500, 277_850, 254_500, 252_800),
    ],
)
def test_complexes(public, name, sizes, null, chance, labels, plain, aware):
    result = mt.explain(public / f"yeast/{name}.txt", public / "yeast/CYC2008_complex.tab", rng=1)
    assert ((result.n_labelled, result.n_groups), round(result.lengths.null)) == (sizes, null)
    # The references come from another search for the hierarchy. Ours may find a shorter one, but not a longer.
    for ours, theirs in ((result.lengths.chance, chance), (result.lengths.labels, labels)):
        assert 0.98 * theirs < ours < theirs + 200
    assert result.lengths.plain <= plain
    assert result.lengths.aware <= aware
    assert result.verdict == "explains" or "biogrid" in name


def test_two_structures(public):
    folder = public / "two-structures"
    core = folder / "synth2_local_coreper_labels2.txt"
    for model in ("dc", "bernoulli"):
        assert len(mt.neosbm(folder / "synth2.txt", core, model=model, rng=1).jumps)


@pytest.fixture(scope="module")
def ontology(public):
    return mt.read_ontology(public / "ontology/go-basic.2021-12-15.obo.gz")


YEAST_GO, STRING = (
    "yeast/71242.S_cerevisiae_ATCC_204508.goa.gz",
    "yeast/4932.protein.physical.links.v12.0.txt.gz",
)


@pytest.mark.parametrize(
    ("path", "gaf", "size", "n_matched", "terms"),
    [
        (
            "yeast/collins2007.txt",
            YEAST_GO,
            (1622, 9074),
            1620,
            [[36, 322], [26, 273], [72, 636], [181, 2809]],
        ),
        (STRING, YEAST_GO, (3384, 43_030), 3384, [[39, 584], [26, 283], [96, 2165], [249, 11_569]]),
        (
            "human/HuRI.tsv.gz",
            "human/org.Hs.eg.2022-09.exported.gaf.gz",
            (8272, 52_068),
            8131,
            [[44, 22], [20, 2], [128, 85], [83, 4]],
        ),
    ],
)
def test_go_components(public, ontology, path, gaf, size, n_matched, terms):
    network = mt.read_network(public / path, min_score=700 if path == STRING else None)
    result = mt.scan(network, mt.read_annotation(public / gaf, ontology=ontology, aspect="C"), rng=1)
    rows = result.table.set_index("term").loc[["GO:0000502", "GO:0016592", "GO:0005681", "GO:0005840"]]
    assert ((network.n_nodes, network.n_edges), (result.matches["entry"] != "").sum()) == (size, n_matched)
    assert rows[["size", "edges"]].to_numpy().tolist() == terms
    assert (rows["qvalue"] < 0.001).all() or "HuRI" in path


def test_complex_portal_through_strings_aliases(public):
    network = mt.read_network(public / STRING, min_score=0.7)
    complexes = mt.read_annotation(public / "yeast/ComplexPortal_559292.tsv")
    assert (
        mt.match(network, complexes, id_map=public / "yeast/4932.protein.aliases.v12.0.txt.gz")["terms"] > 0
    ).sum() == 1937
    with pytest.raises(mt.InputError, match=r"4932\.Q0045.*id_map"):
        mt.match(network, complexes)


def test_all_channels_recombine_to_strings_own_score(public):
    path = public / "formats/9606.protein.links.detailed.v12.0.head.txt"
    channels = [
        "neighborhood",
        "fusion",
        "cooccurrence",
        "coexpression",
        "experimental",
        "database",
        "textmining",
    ]
    scores = pd.read_csv(path, sep=" ")["combined_score"]
    for threshold in (200, 400, 700):  # the file's channels are rounded, so the sum may be off by a little
        n_edges = mt.read_network(path, channels=channels, min_score=threshold).n_edges
        assert (scores >= threshold + 3).sum() <= n_edges <= (scores >= threshold - 3).sum()


@pytest.mark.parametrize(
    ("path", "n_nodes", "n_edges"),
    [
        ("karate/karate.gml", 34, 78),
        ("karate/g_kc_two_meta.graphml", 34, 78),
        ("formats/karate.paj", 34, 78),
        ("formats/polbooks.gml", 105, 441),
        ("formats/string_interactions.tsv", 270, 384),
        ("formats/10075675.txt", 3, 2),
        ("lazega/Friend.txt", 71, 575),
    ],
)
def test_sample_networks(public, path, n_nodes, n_edges):
    network = mt.read_network(public / path)
    assert (network.n_nodes, network.n_edges) == (n_nodes, n_edges)


def test_the_bundled_karate_club_is_zacharys(public, karate):
    assert np.array_equal(mt.read_network(public / "karate/karate.txt").edges, karate.edges)
    for name, annotation in mt.read_annotations(public / "karate/labels.tsv").items():
        assert mt.compare(annotation, karate.attributes[name]).vi == 0

"""What annotations save and explain on public data, against an independent implementation of the definitions.

Its savings were measured on the plain fit, so a search that knows the annotation may only add to them. Its fits were
other ones, which moves each figure by a few percent. These skip where the data are absent.
"""

import numpy as np
import pytest

import metatest as mt

FEW_SHUFFLES = {"n_resamples": 199, "rng": 1}
ASPECTS = ("cellular_component", "biological_process", "molecular_function")
YEAST_GO = "yeast/71242.S_cerevisiae_ATCC_204508.goa.gz"


@pytest.fixture(scope="module")
def ontology(public):
    return mt.read_ontology(public / "ontology/go-basic.2021-12-15.obo.gz")


@pytest.fixture(scope="module")
def yeast(public, ontology):
    return {"CYC2008": mt.read_annotation(public / "yeast/CYC2008_complex.tab")} | mt.read_annotations(
        public / YEAST_GO, ontology=ontology
    )


@pytest.fixture(scope="module")
def collins(public):
    return mt.read_network(public / "yeast/collins2007.txt")


def check(ranking, names, savings, shares):
    for name, saving, share in zip(names, savings, shares, strict=True):
        assert 0.92 * saving < ranking[name].saving < 1.25 * saving, name
        assert ranking[name].explained == pytest.approx(share, abs=0.04), name


def test_collins(collins, yeast):
    ranking = mt.rank(collins, yeast, **FEW_SHUFFLES)
    check(ranking, ["CYC2008", *ASPECTS], (3117, 3204, 2532, 1730), (0.79, 0.84, 0.73, 0.49))
    assert 0.92 * 3700 < ranking.joint.saving < 1.25 * 3700


def test_krogan(public, yeast):
    ranking = mt.rank(public / "yeast/krogan2006_core.txt", yeast, **FEW_SHUFFLES)
    check(ranking, ["CYC2008", *ASPECTS], (2068, 2112, 1398, 1005), (0.69, 0.72, 0.57, 0.40))


def test_huri(public, ontology):
    go = mt.read_annotations(public / "human/org.Hs.eg.2022-09.exported.gaf.gz", ontology=ontology)
    ranking = mt.rank(public / "human/HuRI.tsv.gz", go, effort="quick", **FEW_SHUFFLES)
    check(ranking, ASPECTS, (2349, 1376, 1514), (0.25, 0.15, 0.14))


def test_go_adds_to_the_complexes_mostly_outside_them(collins, yeast):
    added = mt.explain(collins, yeast["cellular_component"], given=yeast["CYC2008"], **FEW_SHUFFLES).addition
    assert added.outside.explained > added.inside.explained
    assert added.outside.saving > added.inside.saving


def test_padding_numbers_and_shuffled_go_on_collins(public, collins, yeast):
    rng, matches = np.random.default_rng(1), mt.match(collins, yeast["CYC2008"])
    complexes = yeast["CYC2008"]
    pairs = [
        (complexes.entries[row], complexes.terms[column])
        for row, column in zip(*complexes.membership.nonzero(), strict=True)
    ]
    blanks = matches["node"][matches["terms"] == 0]
    go = mt.match(collins, yeast["cellular_component"]).set_index("node")["entry"]
    go = go[go != ""]
    annotations = {
        "CYC2008": complexes,
        "unknown": mt.Annotation.from_pairs([*pairs, *((node, "unknown") for node in blanks)]),
        "junk": mt.Annotation.from_pairs([*pairs, *((node, f"junk {rng.integers(100)}") for node in blanks)]),
        "abundance": next(
            item
            for name, item in mt.read_annotations(public / "yeast/yeastgfp.csv.xz").items()
            if "abund" in name.lower()
        ),
        "shuffled GO": _reassigned(yeast["cellular_component"], dict(zip(go.index, rng.permutation(go), strict=True))),
    }
    ranking = mt.rank(collins, annotations, **FEW_SHUFFLES)
    assert ({ranking[0].annotation, ranking[1].annotation}, ranking[1].tied) == ({"CYC2008", "unknown"}, True)
    assert (ranking[2].annotation, ranking[2].tied) == ("junk", False)
    abundance, shuffled = ranking["abundance"], ranking["shuffled GO"]
    assert (abundance.verdict, abundance.concentration_z > 10) == ("partial", True)
    assert (abundance.explained, abundance.saving) == (pytest.approx(0.07, abs=0.03), pytest.approx(93, abs=50))
    assert (shuffled.saving < 20, shuffled.explained < 0.03) == (True, True)


def _reassigned(annotation, entry_of_node):
    rows = {entry: row for row, entry in enumerate(annotation.entries)}
    matrix = annotation.membership[[rows[entry] for entry in entry_of_node.values()]]
    return mt.Annotation(tuple(entry_of_node), annotation.terms, matrix)


def test_two_structures(public):
    folder = public / "two-structures"
    assortative, core = folder / "synth2_local_assort_labels.txt", folder / "synth2_local_coreper_labels2.txt"
    ranking = mt.rank(folder / "synth2.txt", [core, assortative], **FEW_SHUFFLES)
    assert list(ranking.table["explained"]) == pytest.approx([0.95, 0.65], abs=0.03)


def test_lazega_friendship(public):
    attributes = public / "lazega/attributes.tsv"
    ranking = mt.rank(mt.read_network(public / "lazega/friendship.edges.tsv", nodes=attributes), attributes, rng=1)
    assert [ranking[name].explained for name in ("status", "office")] == pytest.approx([0.36, 0.29], abs=0.04)


@pytest.mark.parametrize(
    ("network", "options", "labels", "explained"),
    [
        ("email/email-Eu-core.txt", {"directed": True}, "email/email-Eu-core-department-labels.txt", 0.79),
        ("fly/right_adjacency.csv", {}, "fly/right_cell_labels.csv", 0.54),
        ("drug-target", {}, None, 0.22),
    ],
)
def test_directed_weighted_and_two_sided(public, network, options, labels, explained):
    network = mt.read_network(public / network, **options)
    if labels is None:  # a target's family is the file that it is in
        targets = np.array(network.nodes)[network.sides == 0].tolist()
        families = {node: network.attributes["file"][node] for node in targets}
    result = mt.explain(network, public / labels if labels else families, **FEW_SHUFFLES)
    assert (result.pvalue, result.explained) == (0.005, pytest.approx(explained, abs=0.05))

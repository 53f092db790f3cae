"""What annotations save and explain on public data, against an independent implementation of the definitions.

Its savings were measured on the plain fit, to which a search that knows the annotation can add. Its fits were
other ones, which moves each figure by a few percent. These skip where the data are absent.
"""

import numpy as np
import pytest

import metatest as mt
from metatest.analyses.inputs import joined
from metatest.sbm.library import graph_tool
from metatest.stats.aware import AwareCode, partition_cost, visiting_order
from metatest.stats.prediction import predict

FEW_SHUFFLES = {"n_resamples": 199, "rng": 1}
ASPECTS = ("cellular_component", "biological_process", "molecular_function")
YEAST_GO = "yeast/71242.S_cerevisiae_ATCC_204508.goa.gz"


@pytest.fixture(scope="module")
def ontology(public):
    return mt.read_ontology(public / "ontology/go-basic.2021-12-15.obo.gz")


@pytest.fixture(scope="module")
def yeast(public, ontology):
    return {"CYC2008": mt.read_annotation(public / "yeast/CYC2008_complex.tab")} | mt.read_annotations(
        public / YEAST_GO, ontology=ontology, aspect=ASPECTS
    )


@pytest.fixture(scope="module")
def collins(public):
    return mt.read_network(public / "yeast/collins2007.txt")


def graph_tools_fit(network):
    """Its blocks and length. It is longer than ours, with fewer blocks."""
    library = graph_tool()
    graph = library.Graph(directed=network.directed)
    graph.add_vertex(network.n_nodes)
    graph.add_edge_list(network.edges.astype(np.int64))
    library.seed_rng(1)
    np.random.seed(1)  # noqa: NPY002
    with library.openmp_context(nthreads=1):
        state = library.inference.minimize_nested_blockmodel_dl(graph)
    return np.unique(state.levels[0].b.a, return_inverse=True)[1], state.entropy()


def saving_and_share(network, annotation, blocks):
    membership = joined(network, annotation)
    code = AwareCode(membership.matrix, membership.labels.codes, visiting_order(network.nodes))
    prediction = predict(network.graph, blocks, code.opinions(blocks), np.ones(len(blocks), dtype=bool))
    return partition_cost(blocks) - code.cost(blocks), prediction.share


def test_collins(collins, yeast):
    savings, shares = (3117, 3204, 2532, 1730), (0.79, 0.84, 0.73, 0.49)
    ranking = mt.rank(collins, yeast, **FEW_SHUFFLES)
    assert [ranking[name].saving for name in yeast] == pytest.approx(savings, rel=0.12)
    assert [ranking[name].explained for name in yeast] == pytest.approx(shares, abs=0.04)
    assert ranking.joint.saving == pytest.approx(3700, rel=0.12)


def test_krogan(public, yeast):
    """The reference's fit lies between graph-tool's coarser one and our finer one, and so must its savings."""
    network = mt.read_network(public / "yeast/krogan2006_core.txt")
    fits = graph_tools_fit(network)[0], mt.fit(network, rng=1).partition.to_numpy() - 1
    for annotation, saving, share in zip(
        yeast.values(), (2068, 2112, 1398, 1005), (0.69, 0.72, 0.57, 0.4), strict=True
    ):
        coarse, fine = (saving_and_share(network, annotation, blocks) for blocks in fits)
        assert 0.8 * saving < coarse[0] < saving < fine[0] < 1.25 * saving
        assert fine[1] == pytest.approx(share, abs=0.04)


def test_huri(public, ontology):
    """On our own fit, as graph-tool's takes most of a minute. It has far more blocks, hence the wider margin."""
    network = mt.read_network(public / "human/HuRI.tsv.gz")
    go = mt.read_annotations(public / "human/org.Hs.eg.2022-09.exported.gaf.gz", ontology=ontology)
    blocks = mt.fit(network, rng=1).partition.to_numpy() - 1
    savings, shares = zip(*(saving_and_share(network, go[aspect], blocks) for aspect in ASPECTS), strict=True)
    assert savings == pytest.approx((2349, 1376, 1514), rel=0.2)
    assert shares == pytest.approx((0.25, 0.15, 0.14), abs=0.04)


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


def test_email(public):
    """The reference holds on a default graph-tool fit. Ours is shorter, with blocks finer than departments."""
    network = mt.read_network(public / "email/email-Eu-core.txt", directed=True)
    labels, (blocks, length) = public / "email/email-Eu-core-department-labels.txt", graph_tools_fit(network)
    assert saving_and_share(network, labels, blocks)[1] == pytest.approx(0.79, abs=0.04)
    result = mt.explain(network, labels, **FEW_SHUFFLES)
    assert (result.verdict, result.lengths.plain < length) == ("explains", True)


def test_fly(public):
    result = mt.explain(public / "fly/right_adjacency.csv", public / "fly/right_cell_labels.csv", rng=1)
    assert (result.pvalue <= 0.05, result.explained) == (True, pytest.approx(0.54, abs=0.04))


def test_drug_targets(public):
    network = mt.read_network(public / "drug-target")
    families = {node: file for node, file in network.attributes["file"].items() if node.startswith("hsa")}
    result = mt.explain(network, families, **FEW_SHUFFLES)
    assert (result.verdict, result.pvalue, result.explained) == ("partial", 0.005, pytest.approx(0.22, abs=0.04))

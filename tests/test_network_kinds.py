"""Direction, weights, sides and layers, from every input that can carry them."""

import itertools

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from samples import NETWORKS, mitab_row, tsv
from scipy import sparse

import metatest as mt
from metatest.sbm.library import graph_tool

ARCS = [(0, 1, 2.0), (1, 0, 3.0), (1, 2, 0.5), (3, 2, 4.0), (3, 4, 1.0), (5, 4, 1.5)]
DRUGS = [
    (f"drug{'abcd'[drug]}", f"target{'vwxyz'[target]}")
    for drug in range(4)
    for target in range(5)
    if (drug + target) % 4
]


def arcs_of(network):
    weights = [None] * network.n_edges if network.weights is None else network.weights.tolist()
    return {(network.nodes[a], network.nodes[b]): weight for (a, b), weight in zip(network.edges, weights, strict=True)}


def directed_forms():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(ARCS)
    pairs, weights = [arc[:2] for arc in ARCS], [arc[2] for arc in ARCS]
    other = graph_tool().Graph(pairs, directed=True)
    other.ep["weight"] = other.new_ep("double", vals=weights)
    return [
        graph,
        igraph.Graph(pairs, directed=True, edge_attrs={"weight": weights}),
        other,
        nx.to_scipy_sparse_array(graph),
        nx.to_numpy_array(graph),
        nx.to_pandas_adjacency(graph),
        pd.DataFrame(ARCS, columns=["bait", "prey", "Weight"]).iloc[::-1, ::-1],
    ]


def test_every_form_carries_direction_and_weights():
    for form in directed_forms():
        network = mt.read_network(form)
        assert network.directed
        assert arcs_of(network) == {(str(a), str(b)): weight for a, b, weight in ARCS}
        assert {"direction", "weights"} <= network.provenance.filters.keys()
        flat = mt.read_network(form, directed=False, weights=False)
        assert (flat.directed, flat.weights, flat.n_edges) == (False, None, 5)
        assert arcs_of(mt.read_network(form, directed=False))["0", "1"] == 5
        assert mt.read_network(form, min_score=2).n_edges == 3


def test_plain_lists_and_databases_are_undirected(write):
    text = tsv(("source", "target", "score"), *ARCS)
    network = mt.read_network(write(text))
    assert (network.directed, network.weights, network.provenance.readings[0].unused_numbers) == (
        False,
        None,
        ["score"],
    )
    assert "--directed" in network.provenance.notes[0]
    assert arcs_of(mt.read_network(write(text), directed=True, weights="score")) == arcs_of(
        mt.read_network(directed_forms()[0])
    )
    for name in ("string", "biogrid", "mitab"):
        assert not mt.read_network(write(NETWORKS[name])).directed
    assert mt.read_network(write(NETWORKS["string"]), weights="combined_score").weights.tolist() == [0.9, 0.4]
    evidence = NETWORKS["mitab"] + tsv(mitab_row("uniprotkb:A", "uniprotkb:B"))
    assert mt.read_network(write(evidence), weights="intact-miscore").weights.tolist() == [0.9, 0.4]


def test_repeats_add_up_but_a_mirrored_pair_counts_once():
    rows = [("a", "b", 2), ("b", "a", 2), ("b", "c", 2), ("b", "c", 2), ("c", "d", 1), ("d", "c", 5)]
    for order in (rows, rows[::-1]):
        assert mt.Network.from_edges(order, weights=True).weights.tolist() == [2, 4, 6]
        assert mt.read_network(pd.DataFrame(order), weights="count").weights.tolist() == [2, 2, 2]


def test_weights_that_are_no_edge_are_counted(write):
    network = mt.read_network(write("from,to,weight\na,b,2\nb,c,0\nc,d,-1\nd,e,NA\ne,f,\na,f,1\n"))
    assert arcs_of(network) == {("a", "b"): 2, ("a", "f"): 1}
    counts = {"edges_without_weight_dropped": 2, "zero_weights_dropped": 1, "negative_weights_dropped": 1}
    assert network.provenance.counts == counts
    matrix = np.array([[1, 0.5, np.nan], [0.5, 1, 0.25], [np.nan, 0.25, 1]])
    assert arcs_of(mt.read_network(matrix)) == {("0", "1"): 0.5, ("1", "2"): 0.25}


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        ("a,b,weight\nx,y,1\ny,z,inf\n", {}, "line 3.*finite"),
        ("from,to,weight\nx,y,1\ny,z,strong\n", {}, "line 3.*'strong'"),
        ("from\tto\tweight\nx\ty\t1,234\n", {}, "decimals or thousands"),
        ("from,to,w\nx,y,1\n", {"weights": "strength"}, "no column 'strength'.*from, to, w"),
        ("from,to,w\nx,y,1\n", {"weights": "to"}, "holds ids"),
        ("from,to,u,w\nx,y,1,2\n", {"weights": True}, "u, w"),
        ("from,to,weight\nx,y,0\n", {}, "no weight is above 0"),
        (np.array([[0, np.inf, 0], [1, 0, 1], [0, 1, 0]]), {}, "0 and 1 is infinite"),
        (nx.Graph([(0, 1, {"weight": "high"})]), {}, "edge 1.*'high'"),
        (nx.Graph([(0, 1, {"w": 2})]), {"weights": "x"}, "no column 'x'"),
        (nx.cycle_graph(3), {"two_sided": True}, "no two clear sides"),
        (nx.cycle_graph(3), {"channels": "x"}, "cannot be used"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_weight_or_option_gets_one_message(write, form, options, message):
    with pytest.raises(mt.InputError, match=message):
        mt.read_network(write(form) if isinstance(form, str) else form, **options)


@pytest.mark.parametrize("weights", [[1, np.inf], [1, "x"], [1], "strength"])
def test_from_edges_refuses_bad_weights(weights):
    with pytest.raises(mt.InputError, match="weight"):
        mt.Network.from_edges([("a", "b"), ("b", "c")], weights=weights)


def test_the_only_number_of_most_pairs_is_their_weight(write):
    rows = [(f"g{a}", f"g{b}", (a + b) / 20) for a, b in itertools.combinations(range(8), 2)]
    assert mt.read_network(write(tsv(*rows))).weights is not None
    assert mt.read_network(write(tsv(*rows[::2]))).weights is None
    assert mt.read_network(write(tsv(("gene1", "gene2", "pvalue"), *rows))).weights is None
    assert mt.read_network(write(tsv(*rows)), max_score=0.3).weights is None


def test_commas_in_scores(write):
    assert mt.read_network(write("a\tb\t1,234\nb\tc\t56\nd\te\t7\n"), min_score=1000).n_edges == 1
    assert mt.read_network(write("a;b;1,234\nb;c;0,5\nd;e;7\n"), max_score=2).n_edges == 2


def test_two_sides_from_every_form(write):
    graph = nx.Graph()
    graph.add_nodes_from({target for _, target in DRUGS}, bipartite=1)
    graph.add_nodes_from({drug for drug, _ in DRUGS}, bipartite=0)
    graph.add_edges_from(DRUGS)
    table = pd.crosstab(*pd.DataFrame(DRUGS).T.to_numpy()).rename_axis(index=None, columns=None)
    typed = igraph.Graph.TupleList(DRUGS)
    typed.vs["type"] = [name.startswith("target") for name in typed.vs["name"]]
    for form in (DRUGS, write(tsv(*DRUGS)), graph, table, write(table.to_csv(), "matrix.csv"), typed):
        network = mt.read_network(form)
        assert arcs_of(network) == dict.fromkeys(DRUGS)
        assert network.sides.tolist() == [node.startswith("target") for node in network.nodes]
        flat = mt.read_network(form, two_sided=False)
        assert (flat.sides, flat.directed, flat.n_edges) == (None, False, len(DRUGS))
    assert mt.read_network(sparse.csr_array(table.to_numpy())).sides.tolist() == [0] * 4 + [1] * 5
    assert mt.Network.from_edges(DRUGS).sides.sum() == 5
    assert mt.read_network(nx.path_graph(5), two_sided=True).sides.tolist() == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "two_sided"),
    [
        ("a b\nc d\nc b\n", False),
        ("".join(f"hub n{leaf}\n" for leaf in range(30)), False),
        ("drug target\naspirin COX\nibuprofen COX\n", True),
        ("d1 t1\nd2 t1\nd2 t2\n", True),
        ("userId,movieId\n1,1\n1,2\n2,1\n", True),
    ],
)
def test_columns_that_share_no_id_by_accident_are_one_side(write, text, two_sided):
    assert (mt.read_network(write(text)).sides is not None) == two_sided


def test_a_matrix_of_baits_and_preys_has_one_set_of_nodes(write):
    network = mt.read_network(write(",B,C,D,E\nA,1,0,1,0\nB,0,1,1,1\n"))
    assert (network.sides, network.directed) == (None, True)
    assert set(arcs_of(network)) == {("A", "B"), ("A", "D"), ("B", "C"), ("B", "D"), ("B", "E")}


def test_mixed_graphs_take_their_edges_both_ways(write):
    network = mt.read_network(write(NETWORKS["pajek"]))
    assert arcs_of(network) == {("A", "B"): 0.9, ("B", "C"): 0.4, ("C", "B"): 0.4}


def test_layers(write):
    path = write("from,to,layer,score\na,b,work,1\nb,c,work,2\nc,d,play,3\nd,e,,4\nx,x,sleep,5\n")
    networks = mt.read_networks(path, by="layer", nodes=["a", "z"])
    assert {name: network.nodes for name, network in networks.items()} == {"play": tuple("acdz"), "work": tuple("abcz")}
    assert "sleep" in networks["play"].provenance.notes[0]
    assert networks["play"].provenance.counts["rows_without_layer_dropped"] == 1
    assert list(mt.read_networks(write(NETWORKS["sif"]), by="interaction")) == ["pd", "pp"]
    assert list(mt.read_networks(write(NETWORKS["biogrid"]), by="Experimental System Type")) == ["genetic", "physical"]
    relations = '*Vertices 3\n*Arcs :1 "likes"\n*Arcs :2 "knows"\n*Arcs\n1: 1 2 1\n2: 2 3 1\n'
    assert {
        name: set(arcs_of(network)) for name, network in mt.read_networks(write(relations), by="relation").items()
    } == {"knows": {("2", "3")}, "likes": {("1", "2")}}
    assert list(mt.read_networks(nx.MultiGraph([(0, 1, {"year": 2001}), (0, 1, {"year": 2002})]), by="year")) == [
        "2001",
        "2002",
    ]
    with pytest.raises(mt.InputError, match="no column 'kind'"):
        mt.read_networks(write("from,to\na,b\n"), by="kind")


def test_several_files_as_several_networks_or_as_one(tmp_path):
    for folder, text in (("one", ",d1,d2,d3\nt1,1,0,1\nt2,0,1,0\n"), ("two", ",d1,d4,d5\nt3,1,1,0\nt4,0,1,1\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "net.csv").write_text(text)
        (tmp_path / f"{folder}.csv").write_text(text)
    assert list(mt.read_networks(tmp_path)) == ["one", "two"]
    assert len(mt.read_networks([tmp_path / "one/net.csv", tmp_path / "two/net.csv"])) == 2
    whole = mt.read_network(tmp_path / "*.csv")
    assert (whole.n_edges, np.bincount(whole.sides).tolist()) == (7, [4, 5])
    assert whole.attributes["file"] == {"t1": "one", "t2": "one", "t3": "two", "t4": "two"}
    assert len(whole.provenance.files) == 2


def test_anndata():
    anndata = pytest.importorskip("anndata")
    cells = pd.DataFrame({"type": pd.Categorical(list("aabb")), "leiden": list("0011")}, index=list("wxyz"))
    data = anndata.AnnData(obs=cells)
    with pytest.raises(mt.InputError, match=r"scanpy\.pp\.neighbors"):
        mt.read_network(data)
    links = sparse.csr_matrix(np.array([[0, 1, 0.2, 0], [1, 0, 0, 0], [0.2, 0, 0, 1], [0, 0, 1, 0]]))
    data.obsp["connectivities"], data.obsp["distances"], data.obsp["spatial"] = links, links * 3, links > 0.5
    network = mt.read_network(data)
    assert arcs_of(network) == {("w", "x"): 1, ("w", "y"): 0.2, ("y", "z"): 1}
    assert (network.attributes["type"]["y"], network.derived_attributes) == ("b", {"leiden"})
    assert mt.read_network(data, weights="spatial").n_edges == 2


def test_public_data(public):
    expected = {
        "fly/right_adjacency.csv": (213, 7536, True, True),
        "lazega/Friend.txt": (71, 575, True, False),
        "opencell/opencell.csv": (5292, 31_052 - 1130, True, False),
        "drug-target": (989 + 791, 5127, True, False),
        "yeast/collins2007.txt": (1622, 9074, False, False),
    }
    for name, sizes in expected.items():
        network = mt.read_network(public / name)
        assert (network.n_nodes, network.n_edges, network.directed, network.weights is not None) == sizes
    assert mt.read_network(public / "email/email-Eu-core.txt", directed=True).n_edges == 25_571 - 642
    assert len(mt.read_network(public / "yeast/Hu-2007.txt", weights=3).weights) == 14_826


def test_a_matrix_with_totals_or_a_slip(write):
    table = pd.crosstab(*pd.DataFrame(DRUGS).T.to_numpy(), margins=True)
    network = mt.read_network(write(table.to_csv()))
    assert (arcs_of(network), network.provenance.counts) == (dict.fromkeys(DRUGS), {"totals_skipped": 2})
    square = ",A,B,C,D\nA,0,2,0,1\nB,2,0,1,0\nC,0,1,0,3\nD,1,0,3,0\n"
    renamed = mt.read_network(write(square.replace(",D\n", ",4-Mar\n")))
    assert (renamed.nodes, renamed.directed) == (tuple("ABCD"), False)
    with pytest.raises(mt.InputError, match=r"line 4.*#DIV/0!"):
        mt.read_network(write(square.replace("0,3\n", "0,#DIV/0!\n")))


def test_a_repeated_pajek_edge_makes_no_weights(write):
    assert mt.read_network(write("*Vertices 3\n*Edges\n1 2\n1 2\n2 3\n")).weights is None
    assert mt.read_network(write("*Vertices 3\n*Edges\n1 2\n2 3 4\n")).weights.tolist() == [1, 4]

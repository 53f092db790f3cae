"""One made-up network in many layouts. Each must read as that network, or be refused with its candidates."""

import itertools
import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from conftest import edge_set
from samples import tsv

import metatest as mt


def planted(seed, n_nodes=30, density=0.15):
    rng = random.Random(seed)
    ring = [(node, (node + 1) % n_nodes) for node in range(n_nodes)]
    chords = [(a, b) for a, b in itertools.combinations(range(n_nodes), 2) if 1 < b - a < n_nodes - 1]
    return sorted(ring + [pair for pair in chords if rng.random() < density])


PAIRS = planted(0)
SPELLINGS = {
    "symbol": lambda node: f"ZN{'ABCDE'[node % 5]}{node + 1}",
    "entrez": lambda node: str(1000 + 37 * node),
    "uniprot": lambda node: f"Q{node + 10_000}",
    "number": lambda node: str(node + 1),
    "word": lambda node: "BCDFGHKLMN"[node % 10] + "aeiou"[node % 5] + "rstvwx"[node // 10] + "a",
}
symbol, entrez, uniprot, number, word = SPELLINGS.values()


def spelled(pairs, spell):
    return {frozenset(map(spell, pair)) for pair in pairs}


def lines(header, row, separator="\t"):
    rows = [row(a, b, position) for position, (a, b) in enumerate(PAIRS)]
    return header + "".join(separator.join(map(str, cells)) + "\n" for cells in rows)


def neighbours(node):
    return [b for a, b in PAIRS if a == node]


def matrix_rows(cell=lambda linked, a, b: int(linked)):
    return [[cell((a, b) in PAIRS or (b, a) in PAIRS, a, b) for b in range(30)] for a in range(30)]


# The shapes of public tables: their text, how they spell nodes, and whether they are directed and weighted.
PUBLIC = {
    "HIPPIE": (
        lines(
            "",
            lambda a, b, i: (
                f"{symbol(a)}_HUMAN" if a else "",
                entrez(a),
                f"{symbol(b)}_HUMAN",
                entrez(b),
                0.5 + i / 1000,
                f"experiments:in vivo,Two-hybrid;pmids:{i},7;sources:HPRD",
            ),
        ),
        entrez,
        "",
    ),
    "HIPPIE with a header": (
        lines(
            "uniprot_accession_A\tuniprot_name_A\tentrez_A\tuniprot_accession_B\tuniprot_name_B\tentrez_B\tscore\tinfo\n",
            lambda a, b, i: (
                uniprot(a),
                f"{symbol(a)}_HUMAN",
                entrez(a),
                uniprot(b),
                f"{symbol(b)}_HUMAN",
                entrez(b),
                0.7,
                "x",
            ),
        ),
        uniprot,
        "",
    ),
    "BioPlex": (
        lines(
            '"GeneA"\t"GeneB"\t"UniprotA"\t"UniprotB"\t"SymbolA"\t"SymbolB"\t"pW"\t"pNI"\t"pInt"\n',
            lambda a, b, i: (
                entrez(a),
                entrez(b),
                uniprot(a) if a else "UNKNOWN",
                uniprot(b),
                symbol(a),
                symbol(b),
                1e-9,
                0.01,
                0.99,
            ),
        ),
        symbol,
        "",
    ),
    "BioPlex, directed": (
        lines(
            "Bait GeneID\tBait Symbol\tPrey GeneID\tPrey Symbol\tp(Wrong)\tp(No Interaction)\tp(Interaction)\n",
            lambda a, b, i: (entrez(a), symbol(a), entrez(b), symbol(b), 1e-9, 0.01, 0.99),
        ),
        symbol,
        "directed",
    ),
    "hu.MAP": (lines("", lambda a, b, i: (uniprot(a), uniprot(b), 1 - i / 1000)), uniprot, ""),
    "Reactome": (
        lines(
            "# Interactor 1 uniprot id\tInteractor 1 Ensembl gene id\tInteractor 1 Entrez Gene id\t"
            "Interactor 2 uniprot id\t"
            "Interactor 2 Ensembl gene id\tInteractor 2 Entrez Gene id\tInteraction type\t"
            "Interaction context\tPubmed references\n"
            "ChEBI:15\t-\t-\tuniprotkb:Q10000\t-\t-\tphysical association\treactome:R-HSA-1\t-\n",
            lambda a, b, i: (
                f"uniprotkb:{uniprot(a)}-2",
                f"ENSEMBL:ENSG{a}|ENSEMBL:ENSP{a}",
                "-",
                f"uniprotkb:{uniprot(b)}",
                "-",
                "-",
                "physical association",
                f"reactome:R-HSA-{i}",
                "1|2",
            ),
        ),
        uniprot,
        "",
    ),
    "Reactome FI": (
        lines(
            "Gene1\tGene2\tAnnotation\tDirection\tScore\n",
            lambda a, b, i: (symbol(a), symbol(b), "complex; input", "<-" if i % 2 else "-", "1.00"),
        ),
        symbol,
        "",
    ),
    "OmniPath": (
        lines(
            "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_directed\tis_stimulation\tis_inhibition\tsources\n",
            lambda a, b, i: (
                uniprot(a),
                uniprot(b),
                symbol(a),
                symbol(b),
                True,
                i % 2 == 0,
                i % 3 == 0,
                "SIGNOR;SPIKE",
            ),
        ),
        uniprot,
        "directed",
    ),
    "SAINT": (
        lines(
            "Bait\tPrey\tPreyGene\tSpec\tSpecSum\tAvgSpec\tSaintScore\tBFDR\n",
            lambda a, b, i: (symbol(a), f"NP_{b:06}.1", symbol(b), f"{i % 7}|6", i % 7 + 6, 4.5, 0.99, 0.0),
        ),
        symbol,
        "directed",
    ),
    "HINT": (
        lines(
            "Uniprot_A\tUniprot_B\tGene_A\tGene_B\tORF_A\tORF_B\tAlias_A\tAlias_B\tpmid:method:quality\n",
            lambda a, b, i: (
                uniprot(a),
                uniprot(b),
                symbol(a) if a else "",
                symbol(b),
                "" if a % 3 else f"HCG_{a}",
                "" if b % 3 else f"HCG_{b}",
                f"HGNC:{a}",
                f"HGNC:{b}",
                f"{i}:0018:HT",
            ),
        ),
        uniprot,
        "",
    ),
    "HPRD": (
        lines(
            "",
            lambda a, b, i: (
                symbol(a),
                f"{a + 300:05}",
                f"NP_{a}.1",
                symbol(b),
                f"{b + 300:05}",
                f"NP_{b}.1",
                "in vivo",
                f"{16_000_000 + i},7",
            ),
        ),
        symbol,
        "",
    ),
    "WGCNA": (
        lines(
            "fromNode\ttoNode\tweight\tdirection\tfromAltName\ttoAltName\n",
            lambda a, b, i: (symbol(a), symbol(b), 0.1 + i / 1000, "undirected", "NA", "NA"),
        ),
        symbol,
        "weighted",
    ),
    "FlyWire": (
        lines(
            "pre_root_id,post_root_id,neuropil,syn_count,nt_type\n",
            lambda a, b, i: (720575940600000000 + a, 720575940600000000 + b, "ME_R", 5 + i % 9, "ACH"),
            ",",
        ),
        lambda node: str(720575940600000000 + node),
        "directed",
    ),
    "PrimeKG": (
        lines(
            "relation,display_relation,x_index,x_id,x_type,x_name,x_source,y_index,y_id,y_type,y_name,y_source\n",
            lambda a, b, i: (
                "protein_protein",
                "ppi",
                a,
                entrez(a),
                "gene/protein",
                symbol(a),
                "NCBI",
                b,
                entrez(b),
                "gene/protein",
                symbol(b),
                "NCBI",
            ),
            ",",
        ),
        symbol,
        "",
    ),
    "WormAtlas": (
        lines(
            "Neuron 1,Neuron 2,Type,Nbr\n", lambda a, b, i: (word(a), word(b), "EJ" if i % 2 else "Sp", 1 + i % 4), ","
        ),
        word,
        "",
    ),
    "multiplex": (lines("", lambda a, b, i: (1 + i // 30, number(a), number(b), 1), " "), number, ""),
    "SocioPatterns": (
        lines(
            "", lambda a, b, i: (1385982020 + 20 * (i // 3), entrez(a), entrez(b), f"MP{a // 10}", f"MP{(b + 0) // 10}")
        ),
        entrez,
        "",
    ),
    "SNAP": (
        lines(
            "# Directed graph (each unordered pair of nodes is saved once): x.txt\n# FromNodeId\tToNodeId\n",
            lambda a, b, i: (number(a), number(b)),
        ),
        number,
        "directed",
    ),
    "KONECT": (
        lines(
            "% asym posweighted\n% 90 30 30\n",
            lambda a, b, i: (number(a), number(b), 1 + i % 5, 1_000_000_000 + i),
            " ",
        ),
        number,
        "directed weighted",
    ),
    "Gephi": (
        lines(
            "Source,Target,Type,Id,Label,timeset,Weight\n",
            lambda a, b, i: (number(a), number(b), "Directed", i, "", "", 1 + i % 3),
            ",",
        ),
        number,
        "directed weighted",
    ),
    "DoRothEA": (
        lines("tf,confidence,target,mor\n", lambda a, b, i: (symbol(a), "ABC"[i % 3], symbol(b), 1 - 2 * (i % 2)), ","),
        symbol,
        "directed",
    ),
    "Cytoscape": (
        lines(
            '"SUID","interaction","name","selected"\n',
            lambda a, b, i: (500 + i, "pp", f'"{symbol(a)} (interacts with) {symbol(b)}"', "false"),
            ",",
        ),
        symbol,
        "",
    ),
    "R's write.table": (
        lines('"V1" "V2"\n', lambda a, b, i: (f'"{i + 1}"', f'"{symbol(a)}"', f'"{symbol(b)}"'), " "),
        symbol,
        "",
    ),
    "R's write.csv of numbers": (
        lines('"","V1","V2"\n', lambda a, b, i: (f'"{i + 1}"', number(a), number(b)), ","),
        number,
        "",
    ),
    "pandas without names": (lines("0,1\n", lambda a, b, i: (word(a), word(b)), ","), word, ""),
    "pandas with a float column": (
        lines("source,target\n", lambda a, b, i: (number(a), f"{number(b)}.0"), ","),
        number,
        "",
    ),
    "numpy.savetxt": (lines("", lambda a, b, i: (f"{a + 1:.18e}", f"{b + 1:.18e}"), " "), number, ""),
    "NetworkX's edge list": (
        lines("", lambda a, b, i: (number(a), number(b), {"weight": 1 + i % 3, "kind": "x"}), " "),
        number,
        "weighted",
    ),
    "a line of counts": (lines(f"30 {len(PAIRS)}\n", lambda a, b, i: (a, b), " "), str, ""),
    "three counts": (lines(f"30 30 {len(PAIRS)}\n", lambda a, b, i: (number(a), number(b)), " "), number, ""),
    "counts above weights": (lines(f"30 {len(PAIRS)}\n", lambda a, b, i: (a, b, 0.5), " "), str, ""),
    "bars inside ids": (
        lines("", lambda a, b, i: (f"sp|{uniprot(a)}|X", f"sp|{uniprot(b)}|X"), " "),
        lambda node: f"sp|{uniprot(node)}|X",
        "",
    ),
    "SIF with scores": (lines("", lambda a, b, i: (symbol(a), "pp", symbol(b), 0.5)), symbol, ""),
    "SIF with several targets": (
        tsv(*([symbol(a), "binds", *map(symbol, neighbours(a))] for a in range(30))),
        symbol,
        "",
    ),
    "adjacency list": (tsv(*([symbol(a), *map(symbol, neighbours(a))] for a in range(30))), symbol, ""),
    "adjacency list of numbers": ("".join(f"{a}: {' '.join(map(str, neighbours(a)))}\n" for a in range(30)), str, ""),
    "neighbours in one cell": (
        tsv(*((symbol(a), ",".join(map(symbol, neighbours(a)))) for a in range(30))),
        symbol,
        "",
    ),
    "neighbours under a header": (
        tsv(("gene", "partners"), *((symbol(a), ";".join(map(symbol, neighbours(a)))) for a in range(30))),
        symbol,
        "",
    ),
    "R's matrix of numbered nodes": (
        tsv(["", *(f"X{entrez(a)}" for a in range(30))], *([entrez(a), *row] for a, row in enumerate(matrix_rows()))),
        entrez,
        "",
    ),
    "R's matrix without names": (
        tsv(["", *(f"V{number(a)}" for a in range(30))], *([number(a), *row] for a, row in enumerate(matrix_rows()))),
        number,
        "",
    ),
    "matrix with a named corner": (
        tsv(["id", *map(symbol, range(30))], *([symbol(a), *row] for a, row in enumerate(matrix_rows()))),
        symbol,
        "",
    ),
    "matrix with row ids only": (tsv(*([symbol(a), *row] for a, row in enumerate(matrix_rows()))), symbol, ""),
    "matrix with column ids only": (tsv(map(symbol, range(30)), *matrix_rows()), symbol, ""),
    "lower triangle": (
        tsv(["", *map(symbol, range(30))], *([symbol(a), *row[: a + 1]] for a, row in enumerate(matrix_rows()))),
        symbol,
        "",
    ),
    "upper triangle": (
        tsv(
            ["", *map(symbol, range(30))],
            *(
                [symbol(a), *row]
                for a, row in enumerate(matrix_rows(lambda linked, a, b: "NA" if b <= a else int(linked)))
            ),
        ),
        symbol,
        "",
    ),
    "true and false": (
        tsv(
            ["", *map(word, range(30))],
            *([word(a), *row] for a, row in enumerate(matrix_rows(lambda linked, a, b: str(linked).upper()))),
        ),
        word,
        "",
    ),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_shapes_of_public_tables(write, name):
    text, spell, kind = PUBLIC[name]
    network = mt.read_network(write(text))
    assert edge_set(network) == spelled(PAIRS, spell)
    assert (network.directed, network.weights is not None) == ("directed" in kind, "weighted" in kind)
    if network.directed:
        assert {(network.nodes[a], network.nodes[b]) for a, b in network.edges} == {
            (spell(a), spell(b)) for a, b in PAIRS
        }


def test_other_ids_become_aliases_and_symbols(write):
    network = mt.read_network(write(PUBLIC["OmniPath"][0]))
    assert (network.symbols[uniprot(3)], network.aliases[uniprot(3)]) == (symbol(3), [symbol(3)])
    assert mt.read_network(write(PUBLIC["PrimeKG"][0])).aliases[symbol(3)] == [entrez(3)]
    reading = mt.read_network(write(PUBLIC["BioPlex"][0]), min_score=0.9).provenance.readings[0]
    assert (reading.used["source"], reading.used["score"], reading.unused_numbers) == (
        ["SymbolA"],
        ["pInt"],
        ["pW", "pNI"],
    )
    assert mt.read_network(write(PUBLIC["HIPPIE"][0]), min_score=0.51).n_edges == len(PAIRS) - 10


def test_two_kinds_of_node_among_other_columns(write):
    header = "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),"
    header += "Species (Target Gene),Support Type,References (PMID)\n"
    text = lines(
        header,
        lambda a, b, i: (
            f"MIRT{i}",
            f"hsa-miR-{a}",
            "hsa",
            symbol(b),
            entrez(b),
            "hsa",
            "Functional MTI",
            17_000_000 + i,
        ),
        ",",
    )
    network = mt.read_network(write(text))
    assert edge_set(network) == {frozenset((f"hsa-miR-{a}", symbol(b))) for a, b in PAIRS}
    assert network.sides.sum() == 30
    numbered = mt.read_network(write(lines("% bip unweighted\n", lambda a, b, i: (number(a), number(b)), " ")))
    assert (numbered.n_nodes, numbered.n_edges, numbered.sides.sum()) == (60, len(PAIRS), 30)


END_NAMES = [
    ("source", "target"),
    ("Gene A", "Gene B"),
    ("protein1", "protein2"),
    ("from", "to"),
    ("hook", "fish"),
    ("V1", "V2"),
]
EXTRAS = {
    "score": lambda rng, a, b: round(rng.random(), 3),
    "count": lambda rng, a, b: rng.randint(1, 6),
    "reads": lambda rng, a, b: rng.randint(1, 40),
    "year": lambda rng, a, b: rng.randint(1995, 2020),
    "pubmed": lambda rng, a, b: rng.randint(10**7, 3 * 10**7),
    "method": lambda rng, a, b: rng.choice(["y2h", "apms", "pca"]),
    "organism": lambda rng, a, b: "human",
    "note": lambda rng, a, b: rng.choice(["", "", "seen twice"]),
}


def random_layout(rng):
    """A table's columns as (name, cells), and the spellings in which it gives the network."""
    pairs = planted(rng.random(), rng.choice([12, 30, 60]), rng.choice([0.05, 0.15]))
    if rng.random() < 0.5:
        pairs = [pair if rng.random() < 0.5 else pair[::-1] for pair in rng.sample(pairs, len(pairs))]
    kinds = rng.sample(sorted(SPELLINGS), rng.choice([1, 1, 2, 3]))
    names = [rng.choice(END_NAMES), *((f"{kind}_a", f"{kind}_b") for kind in kinds[1:])]
    columns = [
        (pair_names[end], [SPELLINGS[kind](pair[end]) for pair in pairs])
        for kind, pair_names in zip(kinds, names, strict=True)
        for end in (0, 1)
    ]
    columns += [
        (name, [EXTRAS[name](rng, *pair) for pair in pairs]) for name in rng.sample(sorted(EXTRAS), rng.randrange(4))
    ]
    if rng.random() < 0.5:
        rng.shuffle(columns)
    if rng.random() < 0.3:
        start = rng.randrange(2)
        columns.insert(0, (rng.choice(["", "index", "id"]), range(start, start + len(pairs))))
    return columns, [spelled(pairs, SPELLINGS[kind]) for kind in kinds]


def check_layouts(write, seeds):
    n_read = 0
    for seed in seeds:
        rng = random.Random(seed)
        columns, answers = random_layout(rng)
        frame = pd.DataFrame(dict(columns))
        form = rng.choice(["header", "header", "bare", "frame"])
        text = frame.to_csv(sep=rng.choice("\t,;"), index=False, header=form != "bare")
        try:
            network = mt.read_network(frame if form == "frame" else write(text))
        except mt.InputError as error:
            assert "--columns" in str(error), (seed, str(error), text[:300])  # noqa: PT017
            continue
        # A header of unknown words above words, and nothing else, cannot be told from an edge.
        edges = edge_set(network)
        if any("line 1 was read as an edge" in note for note in network.provenance.notes):
            edges -= {frozenset(("hook", "fish"))}
        assert edges in answers, (seed, text[:300])
        assert (network.directed, network.sides) == (False, None), seed
        n_read += 1
    return n_read


def test_any_layout_gives_the_network_or_a_refusal(write):
    assert check_layouts(write, range(200)) > 185


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            lines("", lambda a, b, i: (symbol(a), symbol(b), symbol((a + 7 * b) % 30))),
            r"--columns 1,2.*\n.*--columns 1,3",
        ),
        (
            lines(
                "gene1,gene2,protein1,protein2\n",
                lambda a, b, i: (symbol(a), symbol(b), uniprot(i % 30), uniprot((7 * i + 1) % 30)),
                ",",
            ),
            "--columns protein1,protein2",
        ),
        (tsv(*((symbol(a), entrez(a)) for a in range(30))), "isolated pairs"),
        (tsv(*((symbol(a), f"set{a % 3}") for a in range(30))), "swapped"),
        (tsv(*((symbol(a), a / 7) for a in range(30))), "two columns of node ids"),
        (tsv(*((a, (a + 1) % 30, (a + 5) % 30, (a + 9) % 30) for a in range(30))), "adjacency"),
        ("5 6\n2 3 4 5\n1 3\n1 2 4\n1 3\n1\n", "METIS"),
        ("digraph G {\n a -> b;\n b -> c;\n}\n", "Graphviz DOT"),
        ("DL n=3\nformat = edgelist1\ndata:\n1 2\n2 3\n", "UCINET"),
        ("nodedef>name VARCHAR\na\nb\nedgedef>node1 VARCHAR,node2 VARCHAR\na,b\n", "GDF"),
        ("c a graph\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ('<?xml version="1.0"?><graph xmlns="http://www.cs.rpi.edu/XGMML"/>', "XGMML.*CX2"),
        ('<?xml version="1.0"?><entrySet level="2"/>', "PSI-MI XML.*MITAB"),
        ('[{"numberVerification": []}]', "CX version 1"),
        ('{"data": {}, "elements": {"nodes": []}}', "Cytoscape.js"),
        (b"\x89HDF\r\n\x1a\n\0\0", "h5ad"),
        (b"\x80\x04\x95\0\0", "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unclear_or_unread_file_is_refused_with_the_remedy(write, text, message):
    with pytest.raises(mt.InputError, match=message):
        mt.read_network(write(text))


def test_graph_files_as_their_libraries_write_them(tmp_path):
    graph = nx.DiGraph()
    graph.add_nodes_from((symbol(node), {"group": f"g{node % 3}"}) for node in range(30))
    graph.add_weighted_edges_from((symbol(a), symbol(b), 1.5 + a) for a, b in PAIRS)
    expected = mt.read_network(graph).canonical
    for writer in (nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek):
        writer(graph, tmp_path / "graph")
        network = mt.read_network(tmp_path / "graph").canonical
        assert (network.nodes, network.directed) == (expected.nodes, True)
        assert (network.edges.tolist(), network.weights.tolist()) == (
            expected.edges.tolist(),
            expected.weights.tolist(),
        )
        assert writer is nx.write_pajek or network.attributes == expected.attributes
    scipy.io.mmwrite(tmp_path / "graph.mtx", nx.to_scipy_sparse_array(graph))
    network = mt.read_network(tmp_path / "graph.mtx")
    assert (edge_set(network), network.directed, network.weights.sum()) == (
        spelled(PAIRS, number),
        True,
        expected.weights.sum(),
    )
    nx.write_adjlist(graph, tmp_path / "lists")
    assert edge_set(mt.read_network(tmp_path / "lists")) == spelled(PAIRS, symbol)


def test_cx2(write):
    declared = {
        "nodes": {"name": {"d": "string", "a": "n"}, "kind": {"d": "string", "v": "protein"}},
        "edges": {"weight": {"d": "double"}},
    }
    nodes = [
        {"id": 7, "v": {"n": "A", "represents": "uniprot:P1"}},
        {"id": 8, "v": {"n": "B", "represents": "hgnc:5", "kind": "rna"}},
    ]
    document = [
        {"CXVersion": "2.0", "hasFragments": True},
        {"attributeDeclarations": [declared]},
        {"nodes": nodes},
        {"edges": [{"id": 0, "s": 7, "t": 8, "v": {"weight": 2.0}}, {"id": 1, "s": 8, "t": 9, "v": {"weight": 0.5}}]},
        {"nodes": [{"id": 9, "v": {"n": "C"}}]},
    ]
    network = mt.read_network(write(json.dumps(document)))
    assert (network.nodes, network.weights.tolist(), network.directed) == (("A", "B", "C"), [2, 0.5], False)
    assert network.attributes == {"kind": {"A": "protein", "B": "rna", "C": "protein"}}
    assert network.aliases == {"A": ["P1"], "B": ["hgnc:5"]}


def test_a_file_a_frame_and_parquet_agree(tmp_path):
    rows = [(f"row{position}", symbol(a), symbol(b), 0.5 + a) for position, (a, b) in enumerate(PAIRS)]
    frame = pd.DataFrame(rows, columns=["", "left_gene", "right_gene", "weight"]).set_index("").rename_axis(None)
    frame.to_csv(tmp_path / "edges.csv")
    frame.to_parquet(tmp_path / "edges.parquet")
    frame.to_excel(tmp_path / "edges.xlsx")
    forms = [frame, pd.read_csv(tmp_path / "edges.csv"), *sorted(tmp_path.iterdir())]
    networks = [mt.read_network(form, min_score=3) for form in forms]
    assert all(edge_set(network) == spelled([pair for pair in PAIRS if pair[0] > 2], symbol) for network in networks)
    assert all(np.array_equal(network.weights, networks[0].weights) for network in networks)


def test_a_label_beside_two_ends_and_an_edge_in_a_frames_header(write):
    path = write(lines("Gene,Partner,complex\n", lambda a, b, i: (symbol(a), symbol(b), f"c{a % 3}"), ","))
    assert edge_set(mt.read_network(path)) == spelled(PAIRS, symbol)
    frame = pd.read_csv(write(lines("", lambda a, b, i: (symbol(a), symbol(b)), ",")))
    assert "header=None" in mt.read_network(frame).provenance.notes[0]

import bz2
import datetime
import gzip
import io
import itertools
import lzma
import os
import zipfile

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import edge_set
from samples import ANNOTATIONS, NETWORKS, OBO, mitab_row, tsv

import metatest as mt
from metatest.io.networks.objects import as_network
from metatest.io.tables import source
from metatest.sbm.library import graph_tool

AB, BC = frozenset("AB"), frozenset("BC")


@pytest.mark.parametrize("name", NETWORKS)
def test_each_format_is_recognised_and_read(write, name):
    network = mt.read_network(write(NETWORKS[name]))
    assert (network.provenance.filters["format"], edge_set(network)) == (name, {AB, BC})
    if name not in ("sif", "biogrid"):
        assert edge_set(mt.read_network(write(NETWORKS[name]), min_score=2 if name == "matrix" else 0.9)) == {AB}


@pytest.mark.parametrize("name", ["graphml", "gml", "pajek"])
def test_node_attributes_are_annotations(write, name):
    path = write(NETWORKS[name])
    assert mt.compare(mt.read_network(path).attributes["side"], {"A": 1, "B": 1, "C": 2}).vi == 0
    assert list(mt.read_annotations(path)) == ["side"]


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.txt", content)
    return buffer.getvalue()


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


SAVED_AS = {
    "plain": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned": lambda text: text.replace(",", "   "),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Table 1 of the supplement,,\n\n" + text,
    "comments": lambda text: "# made yesterday\n" + text + "# the end\n",
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode(), 5),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": zipped,
    "excel": lambda text: workbook(line.split(",") for line in text.splitlines()),
}


@pytest.mark.parametrize("n_filler", [0, 5000], ids=["small", "large"])
@pytest.mark.parametrize("header", ["", "Bait,Prey,Score\n"], ids=["bare", "header"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it(write, form, header, n_filler):
    rows = "NA,nan,0.9\n007,7,0.8\nNA,Zoë,0.75\n7,nan,0.2\n" + "".join(
        f"gene{i}x,gene{i + 1}x,0.1\n" for i in range(n_filler)
    )
    network = mt.read_network(write(SAVED_AS[form](header + rows)), min_score=0.75)
    assert edge_set(network) == {frozenset(pair) for pair in (("NA", "nan"), ("007", "7"), ("NA", "Zoë"))}
    assert network.provenance.counts["rows_outside_score_filter_dropped"] == 1 + n_filler


@pytest.mark.parametrize("name", ["string", "biogrid", "matrix", "edges"])
def test_a_title_may_stand_above_any_header(write, name):
    assert edge_set(mt.read_network(write("Supplementary table 2\n\n" + NETWORKS[name]))) == {AB, BC}


def test_look_alike_ids(write):
    assert mt.read_network(write("Zo\u00eb\tx\u00a0y\nZoe\u0308\tx y\n")).n_edges == 1
    assert "2, 2.0, A, a" in mt.read_network(write("A,2\na,2.0\nA,a\n")).provenance.notes[0]
    assert edge_set(mt.read_network(write(",c,a,b\nA,0,0,1\nB,1,1,0\nC,0,0,1\n"))) == {AB, BC}


def test_blocks_join_with_true_line_numbers(write, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK_BYTES", 60_000)
    lines = [f"protein{i}x\tprotein{i + 1}x\n" for i in range(20_000)]
    lines[12_344] = "alone\n"
    network = mt.read_network(write("".join(lines)))
    assert (network.n_edges, network.provenance.counts) == (19_999, {"malformed_rows_skipped": 1})
    assert "12345" in network.provenance.notes[0]


def test_what_is_removed_is_counted(write):
    counts = mt.read_network(write(NETWORKS["edges"]), nodes=["D", "A"]).provenance.counts
    assert counts == {"isolates_added": 1, "self_loops_removed": 1, "repeated_edges_merged": 1}


def test_the_users_own_columns(write):
    path = write("run,Hook,Fish,FDR,count\nr1,A,B,0.01,5\nr1,B,C,0.3,9\n")
    assert edge_set(mt.read_network(path, columns=("hook", "fish"), score_column="fdr", max_score=0.05)) == {AB}
    with pytest.raises(mt.InputError, match="FDR, count"):
        mt.read_network(path, columns=(2, 3), min_score=1)


def test_nodes_with_the_names_of_headers_are_kept(write):
    assert mt.read_network(write("node1 node2\nnode2 node3\n")).n_edges == 2
    assert mt.read_network(write("0 1 {'weight': 4}\n1 2 {}\n2 3 {'weight': 1}\n")).n_edges == 3


def test_excel_dates_are_reported_and_whole_numbers_stay_whole(write):
    network = mt.read_network(
        write(workbook([("a1", 1), ("a1", 2.0), (datetime.date(2024, 9, 2), "a1"), ("1-Mar", "a1")]))
    )
    assert {"1", "2"} <= set(network.nodes)
    assert "line 3" in network.provenance.notes[0]
    assert "'1-Mar' on line 4" in network.provenance.notes[0]


def test_string_scores_and_channels(write):
    path = write(
        "protein1 protein2 experimental database combined_score\n1.A 1.B 600 600 833\n1.B 1.C 0 700 "
        "700\n1.B 1.A 600 600 833\n"
    )
    assert [mt.read_network(path, min_score=score).n_edges for score in (700, 0.7, 701, 0.701)] == [
        2,
        2,
        1,
        1,
    ]
    assert mt.read_network(path, channels="experimental").n_edges == 1
    # 1 - (0.4 / 0.959)^2 * 0.959 = 0.8332
    assert mt.read_network(path, channels=["experiments", "database"], min_score=833).n_edges == 1
    with pytest.raises(mt.InputError, match="from 700 to 833"):
        mt.read_network(path, channels=["experiments", "database"], min_score=834)


def test_organisms_and_kinds_of_link(write):
    path = write(NETWORKS["biogrid"])
    assert "using yeast" in mt.read_network(path).provenance.notes[0]
    assert edge_set(mt.read_network(path, taxon="human")) == {frozenset("HI")}
    assert edge_set(mt.read_network(path, interactions="genetic")) == {frozenset("AC")}
    assert list(mt.match(path, {"YAW": 1, "YBW": 1, "10C": 2})["entry"]) == ["YAW", "YBW", "10C"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("# nothing\n", {}, "no data"),
        ("source,target\n", {}, "no rows"),
        ("a a\n", {}, "self-loops"),
        ("a b\nb c\nd\nc e\nf g\n", {}, "line 3"),
        ("a,b\nb,c\nd,e,f\nc,e\n", {}, "line 3"),
        ("a b 1\nb c high\n", {"min_score": 1}, "line 2"),
        ("a;b;0.5\nb;c;1,234\n", {"min_score": 1}, "line 2"),
        ("a b\n", {"min_score": 1}, "no column of scores"),
        ("a b 1\n", {"min_score": 2}, "from 1 to 1"),
        ("a b\n", {"channels": "x"}, "channels cannot"),
        ("a b\n", {"format": "x"}, "format must be"),
        ("x,y\na,b\n", {"columns": ("x", "z")}, "no column 'z'"),
        ("0 1 0 0\n1 0 1 0\n0 1 0 1\n", {"format": "matrix"}, "square"),
        (gzip.compress(b"a b\n" * 9999)[:-20], {}, "truncated"),
        (b"\x89PNG\0\0", {}, "not a text file"),
        ("<html><body>404</body></html>", {}, "web page"),
        (NETWORKS["gml"][:-3], {}, "truncated"),
        (NETWORKS["graphml"].replace("<graphml", '<!DOCTYPE a [<!ENTITY b "c">]><graphml'), {}, "entities"),
        ("*Vertices 99999999999\n", {}, "limit"),
        (ANNOTATIONS["gaf"], {}, "swapped"),
        (ANNOTATIONS["table"], {}, "swapped"),
        (OBO, {}, "ontology"),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(write, content, options, message):
    with pytest.raises(mt.InputError, match=message):
        mt.read_network(write(content), **options)


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active["A1"] = "About this file"
    for name, pair in (("first", "AB"), ("second", "BC")):
        book.create_sheet(name).append([None, *pair])
    book.save(path)
    assert edge_set(mt.read_network(path, sheet="second")) == {BC}
    with pytest.raises(mt.InputError, match="first, second"):
        mt.read_network(path)
    book.active["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(mt.InputError, match="XFD1048576"):
        mt.read_network(path)


def test_limits(write, monkeypatch):
    with pytest.raises(mt.InputError, match="line is longer"):
        mt.read_network(write(b"a" * (source.MAX_LINE_BYTES + 1)))
    monkeypatch.setattr(source, "FREE_EXPANSION_BYTES", 10**6)
    for pack in (gzip.compress, zipped):
        with pytest.raises(mt.InputError, match="unpacks to more"):
            mt.read_network(write(pack(b"a b\n" * 10**6)))
    monkeypatch.setattr(source, "MAX_BYTES", 10)
    with pytest.raises(mt.InputError, match="larger than the limit"):
        mt.read_network(write("a b\n" * 3))


def test_networks_in_memory():
    graph = nx.karate_club_graph()
    for _, _, data in graph.edges(data=True):
        data.clear()
    pairs, clubs = list(graph.edges), [club for _, club in graph.nodes(data="club")]
    other = graph_tool().Graph(pairs, directed=False)
    other.vp["club"] = other.new_vp("string", vals=clubs)
    with_attributes = [
        graph,
        nx.MultiGraph(graph),
        igraph.Graph(pairs, vertex_attrs={"club": clubs}),
        other,
    ]
    frame = pd.DataFrame(pairs, columns=["source", "target"]).assign(weight=1.0)[["weight", "target", "source"]]
    bare = [
        pairs,
        np.array(pairs),
        frame,
        nx.to_scipy_sparse_array(graph),
        nx.to_numpy_array(graph),
        nx.to_pandas_adjacency(graph),
    ]
    assert all(edge_set(as_network(form)) == edge_set(as_network(pairs)) for form in with_attributes + bare)
    results = [mt.bestest(form, "club", rng=1) for form in with_attributes] + [
        mt.bestest(form, clubs, rng=1) for form in bare
    ]
    assert len({(result.statistic, result.z) for result in results}) == 1


def test_a_bare_sequence_follows_the_callers_node_order():
    graph = nx.Graph([("z", "y"), ("y", "a"), ("a", "b")])
    nodes = mt.fit(graph, ["first", "first", "last", "last"], effort="quick").nodes
    assert dict(zip(nodes["node"], nodes["label"], strict=True)) == {
        "z": "first",
        "y": "first",
        "a": "last",
        "b": "last",
    }
    with pytest.raises(mt.InputError, match="same id"):
        as_network(nx.Graph([(1, "1")]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_that_spans_many_blocks(write, monkeypatch, encoding, ending):
    monkeypatch.setattr(source, "_BLOCK_BYTES", 1001)
    monkeypatch.setattr(source, "_HEAD_BYTES", 500)
    names = [*(f"n{number}" for number in range(300)), *(f'"Zoë\n{number}"' for number in range(300))]
    text = "".join(f"{first},{second}\n" for first, second in itertools.pairwise(names)).replace("\n", ending)
    network = mt.read_network(write((("\ufeff" if "16" in encoding else "") + text).encode(encoding)))
    assert (network.n_edges, network.provenance.counts) == (599, {})
    assert set(network.nodes) == {name.strip('"') for name in names}


def test_a_very_long_cell_and_stray_quotes(write):
    assert mt.read_network(write(f'from,to,note\na,b,"{"x" * 200_000}"\nb,c,\n')).n_edges == 2
    assert mt.read_network(write('from\tto\tnote\na\tb\t"open\nb\tc\t-\nc\td\tshut"\nd\te\t"\n')).n_edges == 4


def test_what_is_no_edge_is_counted(write):
    network = mt.read_network(write("#red,b\nfrom,to\na,b\n% section\nb,\nfrom,to\nb,c\n"))
    assert edge_set(network) == {frozenset("ab"), frozenset("bc")}
    counts = {"comment_lines_skipped": 2, "repeated_headers_skipped": 1, "rows_with_blank_id_skipped": 1}
    assert network.provenance.counts == counts


def test_a_workbook_with_merged_cells_through_a_pipe():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (("bait", "prey"), ("B", "A"), (None, "C")):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(buffer)
    reader, writer = os.pipe()
    with open(reader), open(writer, "wb") as pipe:
        pipe.write(buffer.getvalue())
        pipe.close()
        network = mt.read_network(f"/dev/fd/{reader}")
    assert (edge_set(network), network.provenance.counts) == ({AB, BC}, {"merged_cells_filled": 1})


def test_a_download_that_was_unpacked_but_kept_its_suffix(write):
    assert edge_set(mt.read_network(write("A B\nB C\n", "links.txt.gz"))) == {AB, BC}


def test_row_numbers_left_in_a_frame_are_not_nodes():
    frame = pd.DataFrame([(first, (first + step) % 9) for first in range(9) for step in (1, 2)])
    for part in (frame[frame[0] != 3], pd.concat([frame, frame]).set_axis(["p", "q"], axis=1)):
        assert edge_set(mt.read_network(part)) == {frozenset(map(str, pair)) for pair in part.to_numpy()}


def test_mitab_keeps_physical_links_between_proteins(write):
    def row(other, kind="MI:0915", molecule="MI:0326", alternative="-"):
        cells = list(mitab_row("uniprotkb:P00001-2", other, kind=f'psi-mi:"{kind}"(x)'))
        cells[3], cells[20], cells[21] = alternative, 'psi-mi:"MI:0326"(protein)', f'psi-mi:"{molecule}"(x)'
        return cells

    rows = [row("entrez gene/locuslink:7", alternative="biogrid:112399"), row("biogrid:7", "MI:0217")]
    rows += [row("uniprotkb:P00002", kind) for kind in ("MI:2370", "MI:0403", "MI:2364", "MI:1110", "MI:2286")]
    rows += [row("ensembl:ENSG1", molecule="MI:0250"), row("rnacentral:URS1", molecule="MI:0320")]
    network = mt.read_network(write(tsv(*rows)))
    assert network.nodes == ("7", "P00001", "biogrid:7")
    assert (network.aliases["7"], network.symbols["7"]) == (["G7", "biogrid:112399"], "G7")
    counts = {"rows_of_other_kinds_dropped": 5, "rows_not_of_proteins_dropped": 2, "isoforms_merged": 1}
    assert network.provenance.counts == counts
    genetic = mt.read_network(write(tsv(*rows)), interactions="genetic", isoforms="keep")
    assert genetic.nodes == ("P00001-2", "P00002")


def test_names_in_graph_files(write):
    names = ["7157", "4193", "4193"]
    nodes = "".join(
        f'node [ id {72 + at} name "{name}" complex "x" complex "y{at}" ] ' for at, name in enumerate(names)
    )
    network = mt.read_network(write(f'Creator "me" graph [ {nodes} edge [ source 72 target 73 ] ]'))
    assert network.nodes == ("7157", "4193 (node 73)", "4193 (node 74)")
    assert network.aliases == {"4193 (node 73)": ["4193"], "4193 (node 74)": ["4193"]}
    assert network.attributes["complex"]["7157"] == ["x", "y0"]
    two_mode = mt.read_network(write("*Vertices 5 2\n*Matrix\n1 0 1\n0 1 1\n"))
    assert (two_mode.n_edges, two_mode.sides.tolist()) == (4, [0, 0, 1, 1, 1])


@pytest.mark.parametrize("spelling", ["{:.0e}", "{:.2E}", "{:.1f}"])
def test_a_column_of_whole_ids_written_as_floats_names_the_same_nodes(write, spelling):
    rows = "".join(f"{spelling.format(node)},{node % 9 + 1}\n" for node in range(1, 10))
    network = mt.read_network(write(f"source,target\n{rows}"))
    assert (network.nodes, network.provenance.counts) == (tuple("123456789"), {"ids_with_decimals_made_whole": 9})

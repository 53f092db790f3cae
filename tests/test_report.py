"""What summaries, figures and the map say, checked without a browser."""

import json
import re
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from conftest import sets_of
from matplotlib.figure import Figure

import metatest as mt
from metatest.report import methods
from metatest.report.block_map import block_map
from metatest.report.citations import cited_in
from metatest.report.map_files import for_cytoscape
from metatest.report.summary import Section, Summary
from metatest.report.terminal import SCREEN_LINES, WIDTH, as_text
from metatest.report.text import wrapped

QUICK = {"effort": "quick", "n_resamples": 99, "rng": 1}


def words(result):
    return " ".join(str(result).split())


def drawn(result, name):
    return result.plot(name, ax=Figure().add_subplot())


@pytest.fixture(scope="module")
def explained(ppi):
    return mt.explain(*ppi, **QUICK)


def test_long_names_wrap_whole_and_markup_stays_text():
    names = [f"[bold red]negative regulation of[/] the {'very ' * 20}long process :smile: {end}" for end in "ab"]
    table = pd.DataFrame({"name": names, "id": ["x" * 40] * 2, "n": [1234567, 2]})
    text = as_text(Summary("", "", [Section("Terms", table=table)]))
    assert max(map(len, text.splitlines())) <= WIDTH
    assert " ".join(names) in " ".join(re.sub(r"x{40} +[\d,]+", "", text).split())
    assert "1,234,567" in text


@pytest.mark.parametrize("name", ["a" * 70, "regulation of " * 9, "ER-to-Golgi " * 3, "one " + "b" * 30 + " two"])
def test_a_name_in_a_figure_loses_only_its_end(name):
    lines = wrapped(name, 20, 2)
    assert len(lines) <= 2
    assert max(map(len, lines)) <= 20
    assert name.replace(" ", "").startswith("".join(lines).replace(" ", "").removesuffix("..."))


def test_many_annotations_fit_a_screen_and_nothing_dropped_goes_uncounted(karate):
    labels = {f"trait {k}": {node: int(node) % 3 for node in karate.nodes[k % 5 :]} for k in range(45)}
    results = mt.each(mt.bestest, karate, labels | {"constant": [1] * 34}, n_resamples=19, rng=1)
    assert len(str(results).splitlines()) <= SCREEN_LINES
    for passage in ("up to 4 nodes not found", "Skipped constant", "more rows", "--details", "undirected"):
        assert passage in words(results)
    details = results.to_text(details=True)
    assert ("more rows" in details, details.count("= trait ")) == (False, 45)


def test_the_account_of_many_files_gives_way_before_the_table_does(karate, write):
    rows = "".join(f"{node}\t{int(node) % 3}\t{int(node) % 2}\n" for node in karate.nodes)
    paths = [write(f"node\tkind {n}\t{'unused and long ' * 3}{n}\n{rows}", f"file{n}.tsv") for n in range(12)]
    annotations = [mt.read_annotation(path, column=2) for path in paths]
    results = mt.each(mt.bestest, karate, annotations, n_resamples=19, rng=1)
    assert len(str(results).splitlines()) <= SCREEN_LINES
    assert ("more rows" in str(results), "file0.tsv as a table" in words(results)) == (False, True)
    assert "left out: unused and long" in " ".join(results.to_text(details=True).split())


def test_networks_and_annotations_get_a_table_whose_lowest_pvalues_keep_their_sign(karate):
    ring = mt.Network.from_edges([(node, node % 34 + 1) for node in range(1, 35)])
    labels = {"faction": karate.attributes["faction"], "odd": {node: int(node) % 2 for node in karate.nodes}}
    results = mt.each(mt.bestest, {"club": karate, "ring": ring}, labels, n_resamples=999, rng=1)
    table = results.tables()["networks"].set_index("network")
    assert all(table.loc[result.network_name, result.annotation] == result.pvalue for result in results)
    assert results["club", "odd"].pvalue > 0.05
    assert re.search(r"club <=0\.001 [\d.]+ ring \S+ <=0\.001", words(results))
    cells = [text.get_text() for text in drawn(results, "networks").texts]
    assert (len(cells), cells[0], cells[3]) == (4, "\u22640.001", "\u22640.001")


def test_the_first_lines_say_how_the_network_was_taken(write):
    rows = "".join(f"n{node}\tn{(node + step) % 12}\t{step}.5\t0.{node + 1}\n" for node in range(12) for step in (1, 2))
    labels = {f"n{node}": node // 6 for node in range(12)}
    result = mt.bestest(write(f"bait\tprey\tweight\tfdr\n{rows}"), labels, n_resamples=19, rng=1)
    opening = " ".join(str(result).split("\n\n")[0].split())
    for passage in ("taken as directed", "--undirected", "and weighted", "--weights none", "fdr were not used"):
        assert passage in opening
    assert "as an edge list (source: bait; target: prey; weight: weight; left out: fdr)" in words(result)
    assert "taken as directed and weighted" in result.methods()


def test_the_lead_figure_shows_the_results_own_numbers(explained):
    widths = [bar.get_width() for bar in drawn(explained, "explained").patches]
    left = explained.tables()["blocks"]["unexplained"]
    expected = [explained.explained, *explained.terms["part"][:5], 1 - explained.explained, *left.nlargest(3)]
    assert widths == pytest.approx(expected)
    assert left.sum() == pytest.approx(1 - explained.explained)
    lengths = [bar.get_width() for bar in drawn(explained, "lengths").patches]
    assert lengths == pytest.approx(list(vars(explained.lengths).values()))


def test_the_map_and_its_exports_hold_the_blocks_and_their_edges(explained, ppi):
    chart, block_of = block_map(explained), explained.nodes.set_index("node")["block"].astype(str)
    files = for_cytoscape(chart, explained.nodes.groupby("block")["node"].agg(list).to_dict())
    expected = nx.Graph()
    for pair in np.array(ppi[0].nodes)[ppi[0].edges]:
        ends = tuple(block_of[pair])
        expected.add_edge(*ends, edges=expected.get_edge_data(*ends, {"edges": 0})["edges"] + 1)
    for graph in (nx.parse_graphml(files["graphml"]), nx.cytoscape_graph(json.loads(files["cyjs"]))):
        graph.add_edges_from([(block, block, {"edges": n}) for block, n in graph.nodes(data="edges") if n])
        assert nx.utils.edges_equal(graph.edges(data="edges"), expected.edges(data="edges"))
        for row in explained.blocks.itertuples():
            exported = graph.nodes[str(row.block)]
            assert set(exported["members"].split("|")) == set(block_of.index[block_of == str(row.block)])
            assert exported["score"] == pytest.approx(row.explained)
            if row.best_terms:
                assert exported["name"] == row.best_terms[0]
            elif not row.labelled:
                assert exported["name"].startswith("such as SYN")
    assert not chart.blocks.duplicated(["x", "y"]).any()


def test_the_adjacency_figure_keeps_direction_weights_and_sides():
    def image(**options):
        network = mt.Network.from_edges([("a", "x"), ("a", "y"), ("b", "x")], **options)
        return drawn(mt.fit(network, effort="quick", rng=1), "adjacency").images[0].get_array().filled(0)

    undirected, directed = image(two_sided=False), image(two_sided=False, directed=True, weights=[1, 2, 4])
    assert (undirected.sum(), directed.sum()) == (6, 7)
    assert (undirected == undirected.T).all()
    assert sorted(directed.sum(axis=1)) == [0, 0, 3, 4]
    assert (image(two_sided=True).shape, image(two_sided=True).sum()) == ((2, 2), 3)


def test_numbers_get_a_figure_of_their_values_by_block(explained):
    nodes = explained.nodes.assign(value=explained.nodes["block"] * -1.5)
    ax = drawn(replace(explained, nodes=nodes), "values")
    blocks = [int(label.get_text().split()[1]) for label in ax.get_yticklabels()]
    assert [line.get_xdata()[0] for line in ax.lines[:-1]] == [-1.5 * block for block in blocks]


def test_an_audit_keeps_its_terms_members_for_the_search(ppi):
    result = mt.audit(*ppi, rng=1)
    terms, expected = result.view.terms(result), sets_of(ppi[1])
    assert len(terms) == result.n_terms
    assert all(set(row.members) == expected[row.term] & set(ppi[0].nodes) for row in terms.itertuples())


def test_every_work_that_the_methods_cite_has_a_reference():
    sources = " ".join(path.read_text() for path in Path(methods.__file__).parent.glob("*.py"))
    cited = re.findall(r"(?:[A-Z]\w+ and )?[A-Z]\w+(?: et al\.)? (?:19|20)\d\d", re.sub(r'"\s+f?"', "", sources))
    assert len(set(cited)) > 10
    assert {work for work in cited if not cited_in(work)} == set()


@pytest.mark.parametrize("name", ["explain", "rank", "scan", "neosbm"])
def test_results_of_format_version_1_still_print_and_save(name, tmp_path):
    result = mt.load(Path(__file__).parent / "saved" / "1" / f"{name}.json")
    assert "Data, and what was dropped" in result.to_text(details=True)
    assert "<figure" in result.save(tmp_path).read_text()

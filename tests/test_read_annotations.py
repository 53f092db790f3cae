import numpy as np
import pandas as pd
import pytest
from conftest import sets_of
from samples import ANNOTATIONS, GAF, NETWORKS, OBO, gaf_row, tsv

import metatest as mt
from metatest.analyses.inputs import joined


def path_through(*nodes):
    return mt.Network.from_edges(zip(nodes, nodes[1:], strict=False))  # noqa: RUF007


def node_sets(network, annotation):
    columns = joined(network, annotation).matrix.T.toarray()
    return sorted("".join(np.array(network.canonical.nodes)[column > 0]) for column in columns)


@pytest.mark.parametrize("name", ANNOTATIONS)
def test_each_format_is_recognised_and_read(write, name):
    annotation = mt.read_annotation(write(ANNOTATIONS[name]))
    assert annotation.provenance.filters["format"] == name
    assert node_sets(path_through(*"ABC"), annotation) == ["AB", "BC"]


@pytest.mark.parametrize(
    "form",
    [
        "A B\nB C D\n",
        "A,x\nB,x\nB,y\nC,y\nD,y\n",
        "x\tA\nx\tB\ny\tB\ny\tC\ny\tD\n",
        "complex;gene\nx;A\nx;B\ny;B\ny;C\ny;D\n",
        "gene,terms\nA,x\nB,x; y\nC,y\nD,y\n",
        "complex\tmembers\nx\tA, B\ny\tB;C;D\n",
        {"x": ["A", "B"], "y": {"B", "C", "D"}},
        {"A": ["x"], "B": ["x", "y"], "C": "y", "D": ("y",)},
        [{"A", "B"}, {"B", "C", "D"}],
        pd.Series(list("xxyyy"), index=list("ABBCD")),
        pd.DataFrame({"term": list("xxyyy"), "gene": list("ABBCD")}),
    ],
)
def test_other_ways_to_write_sets(write, form):
    assert node_sets(path_through(*"ABCD"), write(form) if isinstance(form, str) else form) == ["AB", "BCD"]


def test_a_dict_that_reads_both_ways_is_refused():
    with pytest.raises(mt.InputError, match="from_sets"):
        mt.match(path_through(*"ABCD"), {"A": ["B", "C"], "D": ["A"]})
    assert mt.match(path_through(*range(20)), {0: range(10), 1: range(10, 20)})["terms"].sum() == 20


def test_node_tables(write):
    path = write("Survey of 2020\n\nnode,team,floor\nNA,red,1\n007,red,\n7,NA,1\nnan,blue,2\n")
    found = mt.read_annotations(path)
    assert sets_of(found["team"]) == {"red": {"NA", "007"}, "blue": {"nan"}}
    assert found["team"].provenance.counts["missing_cells"] == 1
    assert sets_of(mt.read_annotation(path, column="Floor")) == {"1": {"NA", "7"}, "2": {"nan"}}
    assert "NA" in mt.read_annotation(path, column=2, missing=[]).terms
    with pytest.raises(mt.InputError, match="team, floor"):
        mt.read_annotation(path)


def test_a_whole_label_beside_a_missing_one_stays_whole():
    assert joined(path_through(1, 2, 3), pd.Series([1, None, 2], index=[1.0, 2.0, 3.0])).terms == ("1", "2")


def test_one_label_a_line_needs_numbered_nodes(write):
    path = write("x\nx\ny\ny\n")
    assert node_sets(path_through(10, 9, 2, 1), path) == ["12", "910"]
    with pytest.raises(mt.InputError, match="no stated order"):
        mt.match(path_through(*"ABCD"), path)
    with pytest.raises(mt.InputError, match="4 labels"):
        mt.match(path_through(1, 2, 3), path)


def test_overlap_takes_the_most_specific_term():
    sets = {"big": "ABCD", "z tie": "AB", "a tie": "BC", "alone": "E", "mostly absent": "DWXYZ"}
    labels = joined(path_through(*"ABCDE"), mt.Annotation.from_sets({k: list(v) for k, v in sets.items()})).labels
    assert labels.spell(labels.codes) == ["z tie", "a tie", "a tie", "big", ""]
    partition = joined(path_through(*"ABC"), {"A": 1, "B": 1, "C": 2}).labels
    assert list(partition.codes) == [0, 0, 1]


@pytest.fixture
def go(write):
    return lambda **options: mt.read_annotations(write(GAF, "a.gaf"), ontology=write(OBO, "a.obo"), **options)


def test_go_is_filtered_remapped_and_propagated(go):
    found = go()
    assert sets_of(found["cellular_component"]) == {
        "GO:1": {"IDA", "IDNOTCH", "IDC"},
        "GO:2": {"IDA", "IDNOTCH"},
        "GO:3": {"IDA"},
        "GO:4": {"IDC"},
    }
    assert sets_of(found["biological_process"]) == {"GO:7": {"IDA"}}
    provenance = found["cellular_component"].provenance
    assert sorted(provenance.counts.values()) == [1, 1, 1, 1, 2]
    assert provenance.releases == ["GO annotations of 2020-02-02", "go ontology releases/2020-01-01"]


def test_evidence_and_slims(go, write):
    def nucleus(**options):
        return sets_of(go(aspect="C", **options)["cellular_component"])["GO:2"]

    assert nucleus(evidence="ida") == {"IDA"}
    assert nucleus(exclude_evidence=[]) == {"IDA", "IDNOTCH", "IDD"}
    assert "circular" in go(exclude_evidence="IEA")["cellular_component"].provenance.notes[0]
    assert go(slim="slim")["cellular_component"].terms == ("GO:1",)
    assert go(slim=write("[Term]\nid: GO:20\n", "slim.obo"))["cellular_component"].terms == ("GO:2",)
    assert "not propagated" in mt.read_annotation(write(GAF), aspect="C").provenance.notes[0]
    for options, message in (
        ({"evidence": "TAS"}, "nothing is left"),
        ({"evidence": "XYZ"}, "not an evidence"),
        ({"aspect": "F"}, "no aspect"),
    ):
        with pytest.raises(mt.InputError, match=message):
            go(**options)


def test_ids_match_in_tiers(go, write):
    expected = {
        "IDC": ("IDC", "id"),
        "A": ("IDA", "symbol"),  # also a synonym of C
        "4932.YB": ("IDNOTCH", "synonym"),
        "H4a": ("IDA", "synonym"),
        "H4b": ("IDA", "synonym"),
        "SHARED": ("", "ambiguous"),
        "notch": ("IDNOTCH", "symbol, ignoring case"),
        "D": ("IDD", "symbol"),  # all of its rows were filtered out
        "c": ("IDNOTCH", "id map"),  # an exact match in a late tier beats one that ignores case
        "E2": ("", "ambiguous"),
        "other": ("", "unmatched"),
    }
    annotation = go(id_map=write("ensembl,accession\nc,IDNOTCH|X\nE2,IDA\nE2,IDC\n", "ids.csv"))["cellular_component"]
    table = mt.match(path_through(*expected), annotation)
    assert {row.node: (row.entry, row.matched_by) for row in table.itertuples()} == expected


def test_strings_aliases(write):
    rows = [
        ("1.A", "P1", "UniProt_AC"),
        ("1.A", "P2", "UniProt_AC"),
        ("1.B", "P3", "UniProt_AC"),
        ("1.C", "P3", "SGD_SYNONYM"),
    ]
    aliases = write(tsv(("#string_protein_id", "alias", "source"), *rows))
    table = mt.match(path_through("A", "1.B", "C"), {"P1": "x", "P2": "x", "P3": "y"}, id_map=aliases).set_index("node")
    assert table["entry"].to_dict() == {"1.B": "P3", "A": "P1", "C": ""}


def test_mixed_species_follow_the_network(write):
    path = write(ANNOTATIONS["corum"])
    assert list(mt.match(path_through("a", "c"), path)["entry"]) == ["Q1", "Q3"]
    assert list(mt.match(path_through("A", "C"), mt.read_annotation(path, taxon=10090))["entry"]) == [
        "Q1",
        "Q3",
    ]
    assert "using human" in joined(path_through("A", "C"), path).provenance.notes[0]


def test_a_few_malformed_database_rows_are_skipped_by_line(write):
    rows = tsv(*(gaf_row(f"G{number}", "GO:1") for number in range(300))).splitlines(keepends=True)
    rows[99] = "DB\tID\tcut short\n"
    annotation = mt.read_annotation(write("!gaf-version: 2.1\n" + "".join(rows)))
    assert (len(annotation.entries), annotation.provenance.counts) == (299, {"malformed_rows_skipped": 1})
    assert "lines 101" in annotation.provenance.notes[0]
    with pytest.raises(mt.InputError, match="line 101"):
        mt.read_annotation(write("!gaf-version: 2.1\n" + "".join(rows[:100] + rows[99:100] * 20)))


def test_cyclic_and_deep_ontologies(write):
    with pytest.raises(mt.InputError, match=r"cycle.*GO:1, GO:2, GO:3"):
        mt.read_ontology(write(OBO.replace("subset: slim", "is_a: GO:3")))
    with pytest.raises(mt.InputError, match="deeper than the limit"):
        mt.read_ontology(write("".join(f"[Term]\nid: T:{n}\nis_a: T:{n + 1}\n" for n in range(300))))


def test_mismatched_inputs_are_explained(write, data):
    with pytest.raises(mt.InputError, match=r"such as A, B.*has X, Y.*id_map"):
        mt.match(path_through(*"AB"), {"X": 1, "Y": 2})
    with pytest.raises(mt.InputError, match="from 1, but annotation from 0"):
        mt.match(data / "karate.edges.tsv", {node: node % 2 for node in range(34)})
    with pytest.raises(mt.InputError, match="swapped"):
        mt.match(data / "karate.labels.tsv", data / "karate.edges.tsv")
    with pytest.raises(mt.InputError, match="swapped"):
        mt.read_annotation(write(NETWORKS["biogrid"]))
    with pytest.raises(mt.InputError, match="ontology cannot be used"):
        mt.read_annotation(write(ANNOTATIONS["gmt"]), ontology=write(OBO, "a.obo"))

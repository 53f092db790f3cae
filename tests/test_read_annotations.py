import numpy as np
import pandas as pd
import pytest
from conftest import sets_of
from samples import ANNOTATIONS, GAF, NETWORKS, OBO, gaf_row, tsv

import metatest as mt
from metatest.analyses.inputs import joined
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import symbols_of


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


def test_several_files_share_their_options(write, tmp_path):
    (tmp_path / "other").mkdir()
    tables = [write(ANNOTATIONS["table"], name) for name in ("t.tsv", "other/t.tsv")]
    found = mt.read_annotations([*tables, write(GAF)], ontology=write(OBO, "a.obo"), aspect="C", missing="?")
    assert list(found) == [*(f"complex ({path})" for path in tables), "cellular_component"]
    assert [annotation.source for annotation in found.values()][:2] == list(map(str, tables))
    with pytest.raises(mt.InputError, match="evidence cannot be used"):
        mt.read_annotations(tables, evidence="IDA")


def test_a_member_given_as_text_is_one_member():
    assert mt.Annotation.from_sets({"t": "RPL3"}).entries == ("RPL3",)


def test_relations_are_counted_and_can_be_excluded(write):
    relations = {"A": "part_of", "B": "colocalizes_with", "C": "acts_upstream_of_or_within"}
    path = write(tsv(*(gaf_row(gene, "GO:1", qualifier=relation) for gene, relation in relations.items())))
    assert mt.read_annotation(path).provenance.counts == {"colocalising_rows_kept": 1, "upstream_rows_kept": 1}
    assert sets_of(mt.read_annotation(path, exclude_relations=["acts_upstream_of"])) == {"GO:1": {"IDA", "IDB"}}
    with pytest.raises(mt.InputError, match="not a relation"):
        mt.read_annotation(path, exclude_relations="near")


@pytest.mark.parametrize(
    "text",
    [
        tsv(gaf_row("A", "GO:1"), gaf_row("B", "GO:2")).replace("PMID:1", "SGD:7|PMID:12", 1),
        "ORF\tName\tComplex\tPubMed_id\nA\ta\tx\t12\nB\tb\tx\nC\tc\ty\t1\n",
        "gene\tcomplex\tpubmed\nA\tx\t3;12\nB\ty\t1\n",
        tsv(
            ("#Complex ac", "Recommended name", "Taxonomy identifier", "Cross references", "Expanded participant list"),
            ("CPX-1", "x", 9606, "wwpdb:1(identity)|pubmed:12(see-also)", "A(1)"),
            ("CPX-2", "y", 9606, "pubmed:123(see-also)", "B(1)"),
        ),
    ],
)
def test_annotations_that_cite_a_paper_can_be_excluded(write, text):
    def terms(**options):
        return next(iter(mt.read_annotations(write(text), **options).values())).terms

    assert terms(exclude_references="PMID:12") == terms(exclude_references=12) == terms()[1:]
    assert terms(exclude_references=["2"]) == terms()


def test_predicted_complexes_are_dropped(write):
    header = ("#Complex ac", "Recommended name", "Taxonomy identifier", "Evidence Code", "Expanded participant list")
    rows = [(f"CPX-{n}", n, 9606, f"ECO:{eco:07}(x)", "A(1)|B(1)") for n, eco in enumerate((5547, 353, 8004))]
    curated = mt.read_annotation(write(tsv(header, *rows)))
    assert curated.terms == ("CPX-0", "CPX-1")
    assert curated.provenance.counts == {"predicted_complexes_dropped": 1, "complexes_from_interactions": 1}
    with pytest.raises(mt.InputError, match="predicted=True"):
        mt.read_annotation(write(tsv(header, rows[2])))
    assert "circular" in mt.read_annotation(write(tsv(header, rows[2])), predicted=True).provenance.notes[0]


def test_other_organisms_go_before_propagation(write):
    path, ontology = write(ANNOTATIONS["gene2go"].replace("M\tGO:2", "M\tGO:3")), write(OBO, "a.obo")
    assert "GO:3" in mt.read_annotation(path, ontology=ontology).terms
    for annotation in (
        mt.read_annotation(path, ontology=ontology, taxon="human"),
        mt.read_annotation(path, path_through(*"ABC"), ontology=ontology),
    ):
        assert (annotation.terms, annotation.provenance.counts["rows_of_other_organisms"]) == (("GO:1", "GO:2"), 1)


@pytest.mark.parametrize("header", ["", "Ensembl\tEntrez\tChromosome\n"])
def test_an_id_map_links_one_column_to_each_side(write, header):
    rows = [(f"E{number}", "" if number == 5 else number * 10, number % 2 + 1) for number in range(1, 6)]
    annotation = {1: "x", 2: "x", 10: "y", 20: "y", 30: "z", 40: "z"}
    table = mt.match(path_through(*(row[0] for row in rows)), annotation, id_map=write(header + tsv(*rows)))
    assert table["entry"].tolist() == ["10", "20", "30", "40", ""]


def test_genes_with_marks_in_their_names_match_whole(write):
    network = path_through("ARG5,6", "PIP1;2", "X1")
    assert node_sets(network, write("s\tna\tARG5,6\tPIP1;2\n", "a.gmt")) == ["ARG5,6PIP1;2"]
    assert node_sets(network, write("complex\tmembers\ns\tARG5,6, PIP1;2\nt\tX1, X2\n")) == ["ARG5,6PIP1;2", "X1"]
    id_map = write("locus\tsymbol\nL1\tARG5,6\nL2\tPIP1;2\nL3\tX0;X1\nL4\tPIP1;1\n")
    table = mt.match(network, {"L1": 1, "L2": 1, "L3": 2, "L4": 2}, id_map=id_map)
    assert table["entry"].tolist() == ["L1", "L2", "L3"]


def test_isoforms_versions_and_floats_match_after_exact_ids():
    network = path_through("P00001-2", "P00002-2", "P00003", "ENSG00000000001.7", "7", "NKX2-5")
    labels = dict.fromkeys(["P00001", "P00002", "P00002-2", "P00003-PRO_01", "ENSG00000000001", "7.0", "NKX2"], "x")
    assert mt.match(network, labels)["entry"].tolist() == [
        *("7.0", "ENSG00000000001", ""),
        *("P00001", "P00002-2", "P00003-PRO_01"),
    ]


def test_symbols_come_from_the_annotation_or_an_id_map(write):
    membership = joined(path_through("A", "B", "Z"), write(ANNOTATIONS["cyc2008"]))
    assert (membership.symbols, membership.unmatched.to_numpy().tolist()) == (("a", "b", ""), [["C", "c"]])
    info = write(tsv(("#string_protein_id", "preferred_name"), ("1.A", "Alpha"), ("1.B", "Beta")))
    assert joined(path_through("1.A", "B"), {"A": 1, "B": 2}, info).symbols == ("Alpha", "Beta")
    assert symbols_of(path_through("1.A", "Z"), as_id_maps(info)) == ("Alpha", "")


def test_a_pajek_partition_labels_by_position(write):
    assert node_sets(path_through(1, 2, 3), write("*Vertices 3\n1\n1\n2\n")) == ["12", "3"]


def test_labels_without_ids_follow_the_numbers_in_ids_that_count_off(write):
    network = mt.Network.from_edges((f"v{node}", f"v{node % 12 + 1}") for node in range(1, 13))
    labels = write("*Vertices 12\n" + "1\n" * 9 + "2\n" * 3, "groups.clu")
    spelled = joined(network, labels).labels
    assert {node for node, code in zip(network.nodes, spelled.codes, strict=True) if code} == {"v10", "v11", "v12"}

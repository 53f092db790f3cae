"""One annotation in many layouts gives one result, or a refusal that names the cause."""

import csv
import io
import os
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from samples import OBO, tsv
from scipy import sparse

import metatest as mt
from metatest.analyses.inputs import joined

N_NODES = 40
SPELLINGS = {
    "symbols": lambda node: f"GEN{node + 1}",
    "from 0": str,
    "from 1": lambda node: str(node + 1),
    "entrez": lambda node: str(7 + node**3),
    "words": lambda node: "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{node:02}").title(),
}


def ring(ids):
    return mt.Network.from_edges(zip(ids, [*ids[1:], ids[0]], strict=True))


def groups(network, annotation):
    nodes = np.array(network.canonical.nodes)
    return {frozenset(nodes[column > 0].tolist()) for column in joined(network, annotation).matrix.T.toarray()}


def layout(rng):
    """A network, its true sets, and a table of them: its header and rows."""
    spelling = rng.choice(list(SPELLINGS))
    ids = [SPELLINGS[spelling](node) for node in range(N_NODES)]
    titles = rng.choice([["red", "pale blue", "green", "grey"], ["t1", "t2", "t3", "t4"], ["1", "2", "3", "4"]])
    shape = rng.choice(["node a row", "lists", "long", "set a row", "flags"])
    labels = {node: rng.sample(titles, 1 if shape == "node a row" else rng.choice([1, 1, 2])) for node in ids}
    truth = {frozenset(node for node in ids if title in labels[node]) for title in titles}
    order, mark = rng.sample(ids, len(ids)), rng.choice(["|", ";", "; ", ", "])
    node_title, label_title = rng.choice(["gene", "Node", "id", "who"]), rng.choice(["group", "where"])
    if shape == "set a row":
        members = [mark.join(node for node in order if title in labels[node]) for title in titles]
        columns = {rng.choice(["members", "who"]): members, label_title: titles}
    elif shape == "long":
        pairs = [(node, title) for node in order for title in labels[node]]
        columns = dict(zip((node_title, label_title), map(list, zip(*pairs, strict=True)), strict=True))
    elif shape == "flags":
        no, yes = rng.choice(["01", "FT", ("", "x"), ("False", "True")])
        columns = {node_title: order} | {f"in {t}": [yes if t in labels[n] else no for n in order] for t in titles}
    else:
        columns = {node_title: order, label_title: [mark.join(sorted(labels[node])) for node in order]}
    nodes = next(iter(columns.values()))
    extras = {"release": ["v2"] * len(nodes), "remark": [""] * len(nodes)}
    if shape != "set a row":
        extras["ensembl_id"] = [f"ENSG{ids.index(node):011}" for node in nodes]
        extras["score"] = [f"{rng.random():.4f}" for _ in nodes]
    columns |= dict(rng.sample(list(extras.items()), rng.choice([0, 0, 1, 2])))
    header = rng.sample(list(columns), len(columns))
    rows = [list(row) for row in zip(*(columns[title] for title in header), strict=True)]
    if rng.random() < 0.2:
        rows.insert(rng.randrange(len(rows)), rng.choice(rows))
    titled = rng.random() < 0.7 or shape == "flags"
    if titled and rng.random() < 0.3:
        start = rng.choice([0, 1])
        header, rows = ["", *header], [[str(number), *row] for number, row in enumerate(rows, start)]
    return ring(ids), truth, header if titled else None, rows


@pytest.mark.parametrize("seed", range(4))
def test_no_layout_gives_another_result(write, seed):
    n_rounds, n_read = int(os.environ.get("LAYOUT_ROUNDS", 60)), 0
    for number in range(n_rounds):
        rng = random.Random(f"{seed} {number}")
        network, truth, header, rows = layout(rng)
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice("\t,;")).writerows([header, *rows] if header else rows)
        table = pd.DataFrame(rows, columns=header) if rng.random() < 0.2 else write(text.getvalue())
        try:
            found = mt.read_annotations(table, network if rng.random() < 0.7 else None)
            results = [groups(network, each) for each in found.values() if joined(network, each).values is None]
        except mt.InputError as error:
            assert "column=" in str(error), text.getvalue()  # noqa: PT017
            continue
        assert results == [truth], text.getvalue()
        n_read += 1
    assert n_read > 0.85 * n_rounds


GENES = [f"GEN{number}" for number in range(1, 13)]
ACCESSIONS = [f"P{number:05}" for number in range(1, 13)]
ENTREZ = [str(number**4 + 9) for number in range(1, 13)]
GROUP = [0] * 5 + [1] * 4 + [2] * 3
NAMES = ["first wall", "second, thicker wall", "third wall"]
EACH = list(zip(GENES, ACCESSIONS, ENTREZ, GROUP, strict=True))


def members(group, ids=GENES):
    return [name for name, other in zip(ids, GROUP, strict=True) if other == group]


def with_a_second_term(row):
    """The rows of a long table in which two genes have a fourth term."""
    return [*(row(*gene) for gene in EACH), row(*EACH[0][:3], 3), row(*EACH[11][:3], 3)]


# The shapes of public tables, with made-up content: the text, the network's ids, and the annotation to look at.
PUBLIC = {
    "UniProt": (
        tsv(
            ("Entry", "Reviewed", "Entry Name", "Gene Names", "Length", "Gene Ontology (cellular component)"),
            *((p, "reviewed", f"{g}_HUMAN", f"{g} OLD{e}", e, f"{NAMES[k]} [GO:000000{k}]") for g, p, e, k in EACH),
        ),
        [GENES, ACCESSIONS],
        "Gene Ontology (cellular component)",
    ),
    "UniProt's locations": (
        tsv(
            ("Entry", "Subcellular location [CC]"),
            *((p, f"SUBCELLULAR LOCATION: {NAMES[k]} {{ECO:1|PubMed:{e}}}. Note=In {g}.") for g, p, e, k in EACH),
        ),
        [ACCESSIONS],
        "Subcellular location [CC]",
    ),
    "hu.MAP": (
        "HuMAP2_ID,Confidence,Uniprot_ACCs,genenames\n"
        + "".join(
            f"HuMAP2_0{k},{k // 2},{' '.join(members(k, ACCESSIONS))} ,{' '.join(members(k))}\n" for k in range(3)
        ),
        [GENES, ACCESSIONS],
        "HuMAP2_ID",
    ),
    "hu.MAP 1, and MCL": ("".join(" ".join(members(k, ENTREZ)) + "\n" for k in range(3)), [ENTREZ], "input"),
    "Reactome's complexes": (
        tsv(
            ("identifier", "name", "participants", "participatingComplex", "pubMedIdentifiers"),
            *(
                (
                    f"R-HSA-{k}",
                    NAMES[k],
                    "|".join(["chebi:5", *(f"uniprot:{p}" for p in members(k, ACCESSIONS))]),
                    "-",
                    k,
                )
                for k in range(3)
            ),
        ),
        [ACCESSIONS],
        "identifier",
    ),
    "Reactome's physical entities": (
        tsv(
            *(
                (p + "-2", f"R-HSA-9{e}", g, f"R-HSA-{k}", "https://reactome.org/x", NAMES[k], "TAS", "Homo sapiens")
                for g, p, e, k in EACH
            )
        ),
        [ACCESSIONS],
        "input",
    ),
    "eggNOG-mapper": (
        "## emapper-2.1.9\n##\n"
        + tsv(
            ("#query", "seed_ortholog", "evalue", "COG_category", "Preferred_name", "GOs", "KEGG_ko"),
            *((p, f"9.X{e}", f"1e-{e[:2]}", "S", g, "-", f"ko:K0000{k}") for g, p, e, k in EACH),
        )
        + "## 12 queries scanned\n",
        [ACCESSIONS],
        "KEGG_ko",
    ),
    "Human Protein Atlas": (
        tsv(
            ("Gene", "Gene name", "Reliability", "Main location", "Additional location"),
            *((f"ENSG{e:0>11}", g, ("Approved", "Enhanced")[int(e) % 2], NAMES[k], "") for g, _, e, k in EACH),
        ),
        [GENES, [f"ENSG{e:0>11}.4" for e in ENTREZ]],
        "Main location",
    ),
    "HPO": (
        tsv(
            ("ncbi_gene_id", "gene_symbol", "hpo_id", "hpo_name", "frequency", "disease_id"),
            *with_a_second_term(lambda g, _, e, k: (e, g, f"HP:000000{k}", f"sign {k}", "-", f"OMIM:{int(e) % 2}")),
        ),
        [GENES, ENTREZ],
        "hpo_id",
    ),
    "STRING's enrichment terms": (
        tsv(
            ("#string_protein_id", "category", "term", "description"),
            *with_a_second_term(lambda _, p, e, k: (f"9606.{p}", f"Keywords {k // 2}", f"KW-000{k}", f"word {k}")),
        ),
        [ACCESSIONS],
        "term",
    ),
    "DisGeNET": (
        tsv(
            ("geneId", "geneSymbol", "DSI", "diseaseId", "diseaseName", "diseaseType", "score", "source"),
            *with_a_second_term(lambda g, _, e, k: (e, g, f"0.{e}", f"C000{k}", f"ill {k}", k % 2, 0.3, "CTD")),
        ),
        [GENES, ENTREZ],
        "diseaseId",
    ),
    "DAVID": (
        tsv(
            ("Category", "Term", "Count", "%", "PValue", "Genes", "List Total"),
            *(
                ("GOTERM_CC", f"GO:000000{k}~{NAMES[k]}", 5 - k, 1.5, f"0.0{k}1", ", ".join(members(k)), 40)
                for k in range(3)
            ),
        ),
        [GENES],
        "Term",
    ),
    "Gephi": (
        "Id,Label,timeset,modularity_class\n" + "".join(f"{n},{GENES[n]},,{GROUP[n]}\n" for n in range(12)),
        [GENES, list(map(str, range(12)))],
        "modularity_class",
    ),
    "a set in each column": (
        pd.DataFrame({name: pd.Series(members(k)) for k, name in enumerate(NAMES)}).to_csv(index=False),
        [GENES],
        "input",
    ),
    "R's write.table": (
        '"wall" "odd"\n' + "".join(f'"{g}" "{NAMES[k]}" {int(e) % 2}\n' for g, _, e, k in EACH),
        [GENES],
        "wall",
    ),
    "nodes along the top": (tsv(("trait", *GENES), ("wall", *(NAMES[k] for k in GROUP))), [GENES], "wall"),
    "a name and its members": (tsv(*((NAMES[k], *members(k)) for k in range(3))), [GENES], "input"),
    "lists as pandas writes them": (
        pd.DataFrame({"gene": GENES, "walls": [[NAMES[k]] for k in GROUP]}).to_csv(),
        [GENES],
        "walls",
    ),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_shapes_of_public_tables(write, name):
    text, kinds_of_id, column = PUBLIC[name]
    for ids in kinds_of_id:
        network = ring(ids)
        expected = {frozenset(members(group, ids)) for group in range(3)}
        if text.count("\n") == 15 and name != "eggNOG-mapper":
            expected.add(frozenset((ids[0], ids[11])))
        found = mt.read_annotations(write(text), network)
        assert groups(network, found[column]) == expected
        if len(found) == len(mt.read_annotations(write(text))) == 1:
            assert groups(network, mt.read_annotation(write(text))) == expected


def test_terms_and_nodes_get_their_names(write):
    for name, first in (("HPO", "sign 0"), ("UniProt", NAMES[0])):
        text, (_, ids), column = PUBLIC[name]
        membership = joined(ring(ids), mt.read_annotations(write(text), ring(ids))[column])
        assert (membership.names[0], set(membership.symbols)) == (first, set(GENES))
    assert "derived=True" in mt.read_annotation(write(PUBLIC["hu.MAP"][0])).provenance.notes[0]


def test_an_unclear_table_is_refused_with_its_candidates(write):
    network, order = ring(list(map(str, range(12)))), [5, 3, 8, 1, 0, 11, 2, 4, 6, 10, 7, 9]
    rows = tsv(*zip(range(12), order, GROUP, strict=True))
    with pytest.raises(mt.InputError, match=r"node_column='index' \(0, 1, 2\).*node_column='id' \(5, 3, 8\)"):
        mt.match(network, write("index\tid\tteam\n" + rows))
    by_id = mt.read_annotation(write("index\tid\tteam\n" + rows), node_column="id")
    assert frozenset(map(str, order[:5])) in groups(network, by_id)
    assert frozenset("01234") in groups(network, write("# index\tid\tteam\n" + rows))


def test_small_numbers_that_match_by_chance_are_no_match(write):
    entrez, numbered = ring([str(1 + n**2) for n in range(30)]), ring(list(map(str, range(1, 13))))
    with pytest.raises(mt.InputError, match="None of the ids"):
        mt.match(entrez, write(",gene,group\n" + "".join(f"{n},GEN{n},g{n % 3}\n" for n in range(100))))
    with pytest.raises(mt.InputError, match="only small numbers"):
        mt.match(entrez, pd.Series(np.arange(100) % 3))
    ranked = write(tsv(("gene", "rank", "group"), *zip(GENES, range(12, 0, -1), GROUP, strict=True)))
    with pytest.raises(mt.InputError, match="node_column='rank'"):
        mt.match(numbered, ranked)
    assert frozenset("12345") in groups(numbered, mt.read_annotation(ranked, id_map=dict(enumerate(GENES, 1))))


@pytest.mark.parametrize("index", [[f"AAAC-{n}" for n in range(12)], [0, 1, 2, 4, 5, 7, 8, 9, 10, 11, 13, 14]])
def test_a_matrix_and_a_series_of_its_length_are_never_misjoined(index):
    matrix, labels = sparse.csr_array(np.roll(np.eye(12), 1, axis=1)), pd.Series(GROUP, index=index)
    with pytest.raises(mt.InputError, match=r"by position.*to_numpy"):
        mt.match(matrix, labels)
    assert mt.match(matrix, labels.to_numpy())["terms"].sum() == 12


def test_useless_columns_are_skipped_by_name(write):
    path = write(tsv(("name", "alias", "module", "seen", "note"), *((g, p, k, "false", "NA") for g, p, _, k in EACH)))
    (annotation,) = mt.read_annotations(path).values()
    assert "alias (no value is shared), seen (one value), note (empty)" in annotation.provenance.notes[0]
    assert annotation.provenance.readings[0].left_out == ["alias", "seen", "note"]
    with pytest.raises(mt.InputError, match="gives none of the nodes") as raised:
        mt.match(ring(GENES), mt.read_annotations(path, column=["module", "note"])["note"])
    assert type(raised.value).__name__ == "UnusableAnnotationError"


def test_an_id_map_given_as_an_annotation_is_recognised(write):
    with pytest.raises(mt.InputError, match="id_map="):
        mt.read_annotations(write(tsv(("entrez", "symbol", "uniprot"), *((n**2, f"G{n}", f"P{n}") for n in range(30)))))


def test_true_or_false_columns_are_one_annotation(write):
    rows = [(g, f"{e}.5", *("FT"[k == other] for other in range(3))) for g, _, e, k in EACH]
    path = write(tsv(("orf", "mass", *"abc"), *rows), "places.tsv")
    assert list(mt.read_annotations(path)) == ["mass", "places"]
    assert mt.read_annotation(path, column="places").terms == ("a", "b", "c")
    assert mt.read_annotation(path, column="b").terms == ("F", "T")


def test_the_rows_of_other_networks_are_left_out(write):
    strangers = [("reef", f"fish {n}", 0) for n in range(20)]
    path = write(
        tsv(("web", "species", "diet"), ("reef", "GEN1", 2), *strangers, *(("sea", g, k) for g, *_, k in EACH))
    )
    expected = {frozenset(members(group)) for group in range(3)}
    assert groups(ring(GENES), path) == groups(ring(GENES), mt.read_annotation(path, where="web=sea")) == expected
    assert joined(ring(GENES), path).provenance.counts["rows_of_other_networks"] == 21


@pytest.mark.parametrize(
    ("cells", "terms"),
    [
        (["Paris, France", "Lyon, France", "Bonn, Germany"], 3),
        (["nucleus, wall", "wall, bud", "nucleus", "bud"], 3),
        (["1,5", "2,5", "1", "2", "5"], 5),
        (["1,2", "2,3", "1", "2", "3"], 3),
        (["1,234", "2,234", "17"], 3),
        (["cluster 1", "cluster 2"], 2),
        (["a; n/a", "a;b", "None"], 2),
    ],
)
def test_commas_and_spaces_split_only_lists(write, cells, terms):
    path = write(tsv(("gene", "label"), *zip(GENES, cells * 6, strict=False)))
    assert len(mt.read_annotation(path).terms) == terms
    assert len(mt.read_annotation(path, split="none", missing=[]).terms) == len(cells)


def test_a_plain_table_of_go_terms_is_filtered_and_propagated(write):
    rows = [("A", "GO:3", "IDA"), ("B", "GO:20", "IEA"), ("C", "GO:2", "IPI"), ("C", "GO:7", "IDA"), ("C", "", "")]
    path = write(tsv(("Gene stable ID", "GO term accession", "GO term evidence code"), *rows))
    found = mt.read_annotations(path, ontology=write(OBO, "a.obo"))
    assert groups(ring(list("ABC")), found["cellular_component"]) == {frozenset("AB"), frozenset("A")}
    assert found["biological_process"].terms == ("GO:7",)
    sets = mt.read_annotation(write("GO:3\tna\tA\nGO:2\tna\tB\n", "go.gmt"), ontology=write(OBO, "a.obo"))
    assert groups(ring(list("ABC")), sets) == {frozenset("AB"), frozenset("A")}
    with pytest.raises(mt.InputError, match="ontology cannot be used"):
        mt.read_annotations(write("gene,team\nA,x\nB,x\n"), ontology=write(OBO, "a.obo"))


def test_an_annotation_from_a_table_can_be_sent_to_a_worker(write):
    annotation = mt.read_annotation(write(PUBLIC["HPO"][0]), ring(ENTREZ))
    assert groups(ring(GENES), pickle.loads(pickle.dumps(annotation))) == groups(ring(GENES), annotation)

"""Small made-up files in each format, laid out as its specification says."""


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def biogrid_row(a, b, kind="physical", taxa=(559292, 559292)):
    return (1, f"10{a}", f"10{b}", f"Y{a}W", f"Y{b}W", a, b, kind, *taxa, "-")


def mitab_row(a, b, kind='psi-mi:"MI:0915"(physical association)', taxon=9606, score=0.9, negative="false"):
    names = [f"uniprotkb:G{one[-1]}(gene name)|uniprotkb:OLD(gene name synonym)" for one in (a, b)]
    taxa = [f'taxid:{taxon}(human)|taxid:{taxon}("Homo sapiens (x)")'] * 2
    return (
        a,
        b,
        "-",
        "-",
        *names,
        *"---",
        *taxa,
        kind,
        "-",
        "-",
        f"author score:high|intact-miscore:{score}",
        *"-" * 20,
        negative,
    )


def gaf_row(gene, term, evidence="IDA", qualifier="located_in", synonyms="", aspect="C", taxon=559292):
    return (
        "DB",
        f"ID{gene}",
        gene,
        qualifier,
        term,
        "PMID:1",
        evidence,
        "",
        aspect,
        '"a name',
        synonyms,
        "protein",
        f"taxon:{taxon}",
        20200101,
        "DB",
        "",
        "",
    )


OBO = (
    """format-version: 1.2
data-version: releases/2020-01-01
ontology: go
"""
    + "".join(
        f"\n[Term]\nid: GO:{number}\nname: {name}\nnamespace: {space}\n{more}"
        for number, name, space, more in [
            (1, "cell", "cellular_component", "subset: slim\nxref: bad xref [\n"),
            (2, "nucleus", "cellular_component", "is_a: GO:1 ! cell\nalt_id: GO:20\n"),
            (
                3,
                "nucleolus",
                "cellular_component",
                "relationship: part_of GO:2 ! nucleus\nrelationship: regulates GO:4\n",
            ),
            (4, "wall", "cellular_component", 'is_a: GO:1 {source="x"}\n'),
            (5, "old", "cellular_component", "is_obsolete: true\nreplaced_by: GO:4\n"),
            (6, "gone", "cellular_component", "is_obsolete: true\n"),
            (7, "growth", "biological_process", "relationship: part_of GO:1\n"),
        ]
    )
    + "\n[Typedef]\nid: part_of\nis_a: GO:7\n"
)

GAF = "!gaf-version: 2.2\n!date-generated: 2020-02-02T10:00\n" + tsv(
    gaf_row("A", "GO:3", synonyms="YA|SHARED|H4a|H4b"),
    gaf_row("NOTCH", "GO:20", "IEA", synonyms="YB|SHARED"),
    gaf_row("C", "GO:5", synonyms="A"),
    gaf_row("C", "GO:6"),
    gaf_row("C", "GO:2", qualifier="NOT|located_in"),
    gaf_row("D", "GO:2", "IPI"),
    gaf_row("D", "GO:1", "ND"),
    gaf_row("A", "GO:7", aspect="P", qualifier=""),
)

# Each holds the edges A-B and B-C, under its default filters.
NETWORKS = {
    "edges": "source,target,score\nA,B,0.9\nB,C,0.4\nC,B,0.4\nC,C,1\n",
    "sif": "B pp A C\nA pd B\n",
    "matrix": ",A,B,C\nA,0,2,0\nB,2,0,1\nC,0,1,0\n",
    "string": tsv(
        (
            "#node1",
            "node2",
            "node1_string_id",
            "node2_string_id",
            "coexpression",
            "automated_textmining",
            "combined_score",
        ),
        ("A", "B", "9606.P1", "9606.P2", 0.8, 0.5, 0.9),
        ("B", "C", "9606.P2", "9606.P3", 0, 0.4, 0.4),
    ),
    "biogrid": tsv(
        [
            "#BioGRID Interaction ID",
            *(
                f"{kind} Interactor {side}"
                for kind in ("Entrez Gene", "Systematic Name", "Official Symbol")
                for side in "AB"
            ),
            *("Experimental System Type", "Organism ID Interactor A", "Organism ID Interactor B", "Score"),
        ],
        biogrid_row("A", "B"),
        biogrid_row("B", "C"),
        biogrid_row("A", "C", "genetic"),
        biogrid_row("A", "H", taxa=(559292, 9606)),
        biogrid_row("H", "I", taxa=(9606, 9606)),
    ),
    "mitab": tsv(
        mitab_row("uniprotkb:A", "uniprotkb:B"),
        mitab_row("uniprotkb:B", "uniprotkb:C", score=0.4),
        mitab_row("uniprotkb:A", "uniprotkb:C", negative="true"),
        mitab_row("uniprotkb:A", "uniprotkb:D", kind='psi-mi:"MI:0208"(genetic interaction)'),
        mitab_row("uniprotkb:A", 'chebi:"CHEBI:1"'),
        mitab_row("uniprotkb:M", "uniprotkb:N", taxon=10090),
    ),
    "graphml": """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="k" for="node" attr.name="side"><default>left</default></key><key id="w" for="edge" attr.name="weight"/>
<graph edgedefault="directed"><node id="A"/><node id="B"/><node id="C"><data key="k">right</data></node>
<edge source="A" target="B"><data key="w">0.9</data></edge><edge source="C" target="B"><data key="w">0.4</data></edge>
</graph></graphml>""",
    "gml": """Creator "x [y]"
graph [ node [ id 0 label "A" side "left" graphics [ id 9 ] ] # a comment
node [ id 1 label "B" side "left" ] node [ id 2 label "C" side "right" ]
edge [ source 0 target 1 value 0.9 ] edge [ source 1 target 2 value 0.4 ] edge [ source 1 target 2 value 0.1 ] ]""",
    "pajek": '*Vertices 3\n1 "A" 0.1 0.2\n2 "B"\n3 C\n% note\n'
    "*Arcs\n1 2 0.9\n*Edges\n2 3 0.4\n*Partition side\n*Vertices 3\n1\n1\n2\n",
}

# Each holds one set of A and B, and another of B and C.
ANNOTATIONS = {
    "table": "gene\tcomplex\tpubmed\nA\tx\t1\nB\tx\t1\nB\ty\nC\ty\t2\n",
    "gmt": "x\thttp://x\tA\tB\ny\thttp://y\tB,1.0\tC\n",
    "cyc2008": "ORF\tName\tComplex\tPubMed_id\nA\ta\tx\t1\nB\tb\tx\nB\tb\ty\nC\tc\ty\n",
    "gaf": tsv(*(gaf_row(gene, term) for gene, term in (("A", "GO:1"), ("B", "GO:1"), ("B", "GO:2"), ("C", "GO:2")))),
    "gpad": "!gpad-version: 2.0\n"
    + tsv(
        *(
            (f"DB:{gene}", negation, "RO:0001025", term, "PMID:1", f"ECO:{eco:07}", "", "", "2020-01-01", "DB")
            for gene, negation, term, eco in (
                *(("A", "", "GO:1", 314), ("B", "", "GO:1", 314), ("B", "", "GO:2", 7322), ("C", "", "GO:2", 314)),
                *(("A", "NOT", "GO:2", 314), ("C", "", "GO:1", 353), ("C", "", "GO:3", 5805), ("A", "", "GO:4", 307)),
            )
        )
    ),
    "reactome": tsv(
        *(
            (
                gene,
                f"R-HSA-{number}",
                f"https://reactome.org/PathwayBrowser/#/R-HSA-{number}",
                name,
                "TAS",
                "Homo sapiens",
            )
            for gene, number, name in (("A", 1, "x"), ("B", 1, "x"), ("B", 2, "y"), ("C", 2, "y"))
        ),
        ("M", "R-MMU-1", "https://reactome.org/PathwayBrowser/#/R-MMU-1", "x", "IEA", "Mus musculus"),
    ),
    "gene2go": "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"
    + tsv(
        *(
            (9606, gene, term, "IDA", "-", "name", "-", "Component")
            for gene, term in (("A", "GO:1"), ("B", "GO:1"), ("B", "GO:2"), ("C", "GO:2"))
        ),
        (9606, "A", "GO:2", "IDA", "NOT located_in", "name", "-", "Component"),
        (10090, "M", "GO:2", "IDA", "-", "name", "-", "Component"),
    ),
    "sgd-slim": tsv(
        *(
            (gene, "", "S0001", "C", "name", term, "ORF|Verified")
            for gene, term in (("A", "GO:1"), ("B", "GO:1"), ("B", "GO:2"), ("C", "GO:2"))
        ),
        ("CPX-1", "a complex", "S0002", "C", "name", "GO:1", "protein complex"),
        ("A", "", "S0001", "C", "other", "", "ORF|Verified"),
    ),
    "complex-portal": tsv(
        ("#Complex ac", "Recommended name", "Taxonomy identifier", "Expanded participant list"),
        ("CPX-1", "x", 9606, "A-PRO_0001(2)|B-2(0)|CHEBI:1(1)"),
        ("CPX-2", "y", 9606, "[B,C](1)|URS0001_9606(1)"),
    ),
    "corum": tsv(
        ("ComplexID", "ComplexName", "Organism", "subunits(UniProt IDs)", "subunits(Gene name)"),
        (1, "x", "Human", "P1;P2", "A;B"),
        (2, "x", "Human", "P2;P3;None", "B;C;None"),
        (3, "z", "Mouse", "Q1;Q3", "a;c"),
    ),
}

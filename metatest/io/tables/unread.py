"""Text formats that we recognise and do not read. Taken for tables, some would give nonsense without an error."""

from __future__ import annotations

import re

from metatest.io.tables.source import Source

_XML, _JSON = r"\s*(?=<).*?", r"\s*(?=[{\[]\s*[\"{\[]).*?"
_FROM_CYTOSCAPE = "Export it from Cytoscape as CX2, GraphML or SIF"
# How each starts, its name, and what to do.
_UNREAD = (
    (r"\s*(<!doctype html|<html)", "a web page", "Download the file that it links to"),
    (r"%PDF", "a PDF document", "Use the table's spreadsheet or text version"),
    (_XML + r"(xgmml|<att name=)", "XGMML", _FROM_CYTOSCAPE),
    (_XML + r"<entrySet\b", "PSI-MI XML", "Download the MITAB version"),
    (_XML + r"biopax", "BioPAX", "Download the SIF version, or convert it with Paxtools"),
    (_XML + r"<sbml\b", "an SBML model", "Export its network as an edge list or GraphML"),
    (_XML + r"<pathway\b", "a KGML or GPML pathway", _FROM_CYTOSCAPE),
    (_XML + r"<(owl:|Ontology\b)", "an OWL ontology", "Download the OBO version"),
    (r"\s*<\?xml", "an XML document of an unknown kind", "Export a table, or GraphML"),
    (_JSON + r'"numberVerification"', "CX version 1", "Download it from NDEx, or export it from Cytoscape, as CX2"),
    (_JSON + r'"elements"\s*:', "Cytoscape.js JSON", _FROM_CYTOSCAPE),
    (_JSON + r'"graphs"\s*:', "OBO Graphs JSON", "Download the OBO version"),
    (_JSON + r'"(nodes|links)"\s*:', "node-link JSON", "Load it with networkx.node_link_graph, or export GraphML"),
    (_JSON, "a JSON document", "Export a table, or GraphML"),
    (r'(\s*(//|#)[^\n]*\n)*\s*(strict\s+)?(di)?graph\s*(\w+|"[^"]*")?\s*\{', "Graphviz DOT", "Convert it with gv2gml"),
    (r"\s*dl\b[\s,]+(n|nr|nm|format)\s*=", "UCINET DL", "Export it from UCINET as Pajek, or as an edge list"),
    (r"\s*nodedef>", "GDF", "Export it from Gephi as GEXF or GraphML"),
    (r"\s*\*node data", "VNA", "Export it from NetDraw as Pajek"),
    (r"\s*LEDA\.GRAPH", "a LEDA graph", "Load it with networkx.read_leda, or export GraphML"),
    (r"(c\b[^\n]*\n)*p (edge|col|sp|max) \d+ \d+", "DIMACS", "Save the last cells of its edge lines as an edge list"),
    (r"\s*\(tlp ", "a Tulip graph", "Export it as GML"),
    (r">>(graph|sparse)6<<", "graph6", "Load it with networkx.read_graph6, or export an edge list"),
    (r"version https://git-lfs", "a Git LFS pointer", "Fetch the file itself with git lfs pull"),
)
_HEAD_CHARACTERS = 20_000


def refuse_unread(source: Source) -> None:
    for start, name, remedy in _UNREAD:
        if re.match(start, source.head[:_HEAD_CHARACTERS], re.DOTALL | re.IGNORECASE):
            raise source.error(f"this is {name}, which metatest does not read. {remedy}.")

"""Recognising a file's format from its content."""

from __future__ import annotations

import re
from collections.abc import Callable

from metatest.io.tables.layout import Layout
from metatest.io.tables.source import Source
from metatest.io.tables.unread import refuse_unread

DESCRIPTIONS = {
    "string": "a STRING network",
    "biogrid": "a BioGRID network",
    "mitab": "a PSI-MITAB network",
    "reactome-pairs": "Reactome's interaction network",
    "matrix-market": "a Matrix Market network",
    "gexf": "a GEXF network",
    "cx2": "a CX2 network",
    "sif": "a SIF network",
    "matrix": "an adjacency matrix",
    "gaf": "a GO annotation file (GAF)",
    "gpad": "a GO annotation file (GPAD)",
    "reactome": "Reactome's annotations",
    "gene2go": "NCBI's gene2go annotations",
    "sgd-slim": "SGD's GO slim annotations",
    "complex-portal": "Complex Portal's annotations",
    "corum": "CORUM's annotations",
    "cyc2008": "CYC2008's annotations",
    "gmt": "a GMT annotation file",
    "obo": "an OBO ontology",
    "string-ids": "STRING's table of names",
}

GML_START = re.compile(r'^[ \t]*(\w+[ \t]+("[^"\n]*"|[\d.]+)[ \t]+){0,3}(?P<graph>graph)\s*\[', re.M | re.I)
_DOCUMENTS = {
    "graphml": re.compile(r"\A\s*(?=<).*?<(\w+:)?graphml\b", re.DOTALL),
    "gexf": re.compile(r"\A\s*(?=<).*?<gexf\b", re.DOTALL),
    "cx2": re.compile(r'\A\s*\[\s*\{[^{}]*"CXVersion"'),
    "matrix-market": re.compile(r"\A\s*%%?MatrixMarket", re.IGNORECASE),
    "gml": GML_START,
    "pajek": re.compile(r"^[ \t]*\*vertices[ \t]+\d", re.MULTILINE | re.IGNORECASE),
    "obo": re.compile(r"^[ \t]*(format-version:|\[Term\])", re.MULTILINE),
    "gaf": re.compile(r'^[ "]*!\s*gaf-version', re.MULTILINE | re.IGNORECASE),
    "gpad": re.compile(r'^[ "]*!\s*gpad?-version', re.MULTILINE | re.IGNORECASE),
}

# A format is known by any one of its sets of header keywords.
_HEADERS = {
    "string": [
        {"protein1", "protein2", "combinedscore"},
        {"node1", "node2", "combinedscore"},
        {"preferrednamea", "preferrednameb", "score"},
    ],
    "string-ids": [{"stringproteinid", "alias"}, {"stringproteinid", "preferredname"}],
    "biogrid": [{"officialsymbolinteractora", "experimentalsystemtype"}],
    "mitab": [{"idsinteractora"}, {"idinteractora", "altidsinteractora"}, {"uniqueidentifiera"}],
    "reactome-pairs": [{"interactor1uniprotid", "interactor2uniprotid"}],
    "gene2go": [{"taxid", "geneid", "goid", "evidence"}],
    "complex-portal": [{"complexac", "recommendedname"}],
    "corum": [{"complexid", "subunitsuniprotids"}, {"complexid", "subunitsuniprotid"}],
    "cyc2008": [{"orf", "name", "complex"}],
}

_TERM_ID = re.compile(r"[A-Za-z_]+:\w+").fullmatch
_ROWS: dict[str, Callable[[list[str]], object]] = {
    "gaf": lambda cells: len(cells) >= 13 and _TERM_ID(cells[4]) and len(cells[8]) == 1,
    "mitab": lambda cells: len(cells) >= 11 and ":" in cells[0] and cells[9].lower().startswith("taxid:"),
    "gpad": lambda cells: len(cells) >= 9 and _TERM_ID(cells[3]) and cells[5].startswith("ECO:"),
    "reactome": lambda cells: len(cells) in (6, 8) and cells[-5].startswith("R-") and "reactome" in cells[-4].lower(),
    "sgd-slim": lambda cells: len(cells) == 7 and cells[3].upper() in ("C", "F", "P") and cells[2][:2].upper() == "S0",
}


def database_layout(source: Source, name: str) -> Layout:
    """The layout of a database's table, below its header or any titles."""
    layout = Layout.sniff(source)
    found = layout.under_header(lambda words: any(keys <= set(words) for keys in _HEADERS.get(name, ())))
    if found is None and name not in _ROWS:
        raise source.error(f"the header of {DESCRIPTIONS[name]} is missing. Check format= (--format).")
    return found or layout.without_titles()


def detect(source: Source) -> str:
    """The name of a database's or a graph's format, or "table" where only the reader can say more."""
    head = source.head[:100_000]
    for name, pattern in _DOCUMENTS.items():
        if pattern.search(head):
            return name
    refuse_unread(source)
    layout = Layout.sniff(source)
    for name, headers in _HEADERS.items():
        if layout.under_header(lambda words, headers=headers: any(keys <= set(words) for keys in headers)):  # type: ignore[misc]
            return name
    layout = layout.without_titles()
    for name, test in _ROWS.items():
        if sum(bool(test(row.cells)) for row in layout.rows) > len(layout.rows) / 2:
            return name
    if ".gmt" in source.suffixes or _is_gmt(layout):
        return "gmt"
    if ".sif" in source.suffixes:
        return "sif"
    return "table"


def _is_gmt(layout: Layout) -> bool:
    if min(len(row.cells) for row in layout.rows) < 3:
        return False
    descriptions = [row.cells[1].lower() for row in layout.rows]
    if all(text.startswith("http") for text in descriptions):
        return True
    described = all(text in ("", "na") or " " in text for text in descriptions) or len(set(descriptions)) == 1
    return described and is_ragged(layout) and len(set(layout.sample(0))) == len(layout.rows) and are_sets(layout, 2)


def is_ragged(layout: Layout) -> bool:
    return len({len(row.cells) for row in layout.rows}) > 1


def are_sets(layout: Layout, first_column: int = 0) -> bool:
    """Whether each row lists distinct ids, where a table would repeat labels down its columns."""
    rows = [row.cells[first_column:] for row in layout.rows]
    if any("" in cells or any(" " in cell for cell in cells[1:]) for cells in rows):
        return False
    if layout.width >= 50 or len({len(cells) for cells in rows}) > 3:
        return True
    columns = [layout.sample(column) for column in range(first_column, layout.width)]
    if any(len(set(values)) <= len(values) / 2 for values in columns):
        return False
    return is_ragged(layout) or len({cell for cells in rows for cell in cells}) > 0.8 * sum(map(len, rows))

"""Recognising a file's format from its content."""

from __future__ import annotations

import re
from collections.abc import Callable

from metatest.io.tables.column import is_number
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.source import Source

DESCRIPTIONS = {
    "string": "a STRING network",
    "biogrid": "a BioGRID network",
    "mitab": "a PSI-MITAB network",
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

_DOCUMENTS = {
    "graphml": re.compile(r"\A\s*<.*?graphml\b", re.DOTALL),
    "gml": re.compile(r"^[ \t]*graph\s*\[", re.MULTILINE | re.IGNORECASE),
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

_ENDPOINT = re.compile(
    r"(source|src|target|tgt|dst|from|to|bait|prey|tf|regulator)(node|gene|protein)?(id|name|symbol)?"
    r"|(node|vertex|gene|protein|prot|interactor|partner|id|orf|symbol|uniprot|name)(id|name|symbol)?[12ab]"
)
NODE_KEYWORDS = (
    *("node", "nodeid", "nodes", "vertex", "gene", "geneid", "orf", "protein", "proteinid", "genesymbol"),
    *(
        "genename",
        "symbol",
        "uniprot",
        "entry",
        "members",
        "genes",
        "proteins",
        "subunits",
        "member",
        "id",
        "name",
    ),
)
TERM_KEYWORDS = (
    *("complex", "complexid", "complexname", "term", "termid", "goid", "goterm", "pathway", "geneset", "set"),
    *("label", "annotation", "group", "cluster", "community", "module", "block", "class", "category"),
)


def endpoint_columns(keywords: list[str]) -> list[int]:
    return [index for index, word in enumerate(keywords) if _ENDPOINT.fullmatch(word)]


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
    if re.match(r"\s*(<!doctype html|<html|<\?xml|%PDF|[{\[]\s*[\"{\[])", head, re.IGNORECASE):
        raise source.error("this is a web page, or a PDF, XML or JSON document, not a table or a graph file.")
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


def is_sif(layout: Layout) -> bool:
    """Whether the second column holds a few kinds of link, between ids in the first and third."""
    sources, kinds, targets = (set(layout.sample(column)) for column in range(3))
    if not targets or not kinds or any(map(is_number, kinds)) or kinds & (sources | targets):
        return False
    usual = {keyword(kind) for kind in kinds} <= {
        "pp",
        "pd",
        "pr",
        "rc",
        "cr",
        "gl",
        "pm",
        "mp",
        "interactswith",
    }
    return usual or (bool(sources & targets) and len(kinds) <= max(1, len(layout.rows) // 4))


def has_row_ids(layout: Layout) -> bool:
    """Whether the first column repeats the ids in the first row, as in a labelled matrix."""
    top, left = ([cell.casefold() for cell in cells] for cells in (layout.rows[0].cells, layout.sample(0, 1)))
    return len(set(left)) == len(left) > 2 and set(left) <= set(top) and len(set(top[1:])) == len(top) - 1


def is_matrix(layout: Layout) -> bool:
    """Whether the table is a square of numbers, with or without ids along its top and left."""
    body = layout.rows[1:]
    if not body or not all(is_number(cell) for row in body[:20] for cell in row.cells[1:] if cell):
        return False
    if len(layout.rows[0].cells) > 2 and has_row_ids(layout):
        return True
    width = len(body[0].cells)
    if is_ragged(layout) or not all(is_number(row.cells[0]) for row in body):
        return False
    # Three rows of three numbers could as well be three edges with scores.
    binary = all(cell in ("0", "1") for row in layout.rows for cell in row.cells)
    return (width >= 3 and binary) or width > 20 or (width > 3 and len(layout.rows) - width in (0, 1))

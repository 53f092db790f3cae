"""Gene Ontology annotations in the formats of the GO Consortium (GAF, GPAD), NCBI (gene2go) and SGD (its slim)."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from metatest.io.annotations.building import Request, names_by_id
from metatest.io.annotations.evidence_codes import RELATIONS, aspect_of_relation
from metatest.io.annotations.filters import (
    citing,
    count_loose_relations,
    filter_evidence,
    filter_organism,
    filter_qualifiers,
)
from metatest.io.annotations.propagation import ASPECT, ENTRY, NOT_PROPAGATED, TERM, by_aspect
from metatest.io.tables.column import Column
from metatest.io.tables.formats import database_layout
from metatest.io.tables.layout import Layout
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.annotation import Annotation
from metatest.model.arrays import Mask, indicator
from metatest.model.organisms import taxon_id

_TERM_ID = re.compile(r"[A-Za-z_]+:\w+")
_ROOTS = ("GO:0008150", "GO:0003674", "GO:0005575")
_MOST_MIXED_ROWS = 5_000_000  # propagating more rows of several organisms would take gigabytes
_GAF = (
    *("database", "id", "symbol", "qualifier", "term", "reference", "evidence", "with", "aspect", "name", "synonyms"),
    *("type", "taxon", "date", "assigned by", "extension", "product form"),
)
_GPAD_END = ("term", "reference", "evidence", "with", "other taxon", "date", "assigned by", "extension", "properties")
_SLIM = ("ORF", "gene", "SGD id", "aspect", "term name", "term", "feature type")
Pairs = Sequence[tuple[int, str]]


def _genes(
    ids: Column,
    symbols: Pairs = (),
    synonyms: Pairs = (),
    taxa: Column | None = None,
    term_names: Mapping[str, str] | None = None,
) -> Annotation:
    """All the genes of a file under all their names, as yet without terms."""
    no_terms = indicator(ids.codes[:0], ids.codes[:0], (len(ids.values), 0))
    organisms = [] if taxa is None else list(dict(ids.pairs(taxa)).values())
    return Annotation(tuple(ids.values), (), no_terms, "", term_names or {}, symbols, synonyms, organisms)


def _split_pairs(pairs: Pairs) -> Pairs:
    return [(code, name) for code, cell in pairs for name in map(str.strip, cell.split("|")) if name]


def _not_terms(column: Column) -> Mask:
    return column.where(lambda cell: not _TERM_ID.fullmatch(cell))


def _read_fixed(request: Request, format: str, titles: Sequence[str], **roles: Sequence[int]) -> Table:
    """Read a format whose columns are known by their position."""
    layout = replace(database_layout(request.source, format), fixed_width=len(titles))
    request.source.record.read(replace(layout, header=list(titles)).reading(format, **roles))
    if date := re.search(r"^!\s*(?:date-generated|Generated):\s*([\d-]+)", request.source.head, re.MULTILINE):
        request.source.record.release(f"GO annotations of {date[1]}")
    return read_table(layout, [column for columns in roles.values() for column in columns])


def _if_needed(request: Request, references: int | None) -> list[int]:
    """The column of references is large, and seldom used."""
    return [references] if request.options.exclude_references and references is not None else []


def read_gaf(request: Request) -> dict[str, Annotation]:
    gene, symbol, qualifier, term, reference, evidence, aspect, synonyms, taxon = 1, 2, 3, 4, 5, 6, 8, 10, 12
    filters = [qualifier, evidence, taxon, *_if_needed(request, reference)]
    table = _read_fixed(
        request, "gaf", _GAF, node=[gene], name=[symbol, synonyms], label=[term, aspect], filter=filters
    )
    bad = table.any_empty(gene, evidence, aspect) | _not_terms(table[term]) | table[aspect].where(lambda c: len(c) > 1)
    table.drop_malformed(bad, "GAF's 17 columns, with an id, a term, evidence and an aspect", database=True)
    note_dates(request.source, table[symbol], table.lines)
    filter_organism(table, taxon, [gene, symbol], request)
    ids = table[gene]
    genes = _genes(ids, ids.pairs(table[symbol]), _split_pairs(ids.pairs(table[synonyms])), table[taxon])
    table.columns.update({ENTRY: ids, TERM: table[term], ASPECT: table[aspect]})
    return _filtered(table, genes, request, qualifier, evidence, reference)


def read_gpad(request: Request) -> dict[str, Annotation]:
    """Version 1 begins with a database, an id and a qualifier; version 2 with a prefixed id, NOT and a relation."""
    qualifier, term, reference, evidence = 2, 3, 4, 5
    prefixed = all(":" in cell for cell in Layout.sniff(request.source).sample(0)[:1])
    titles, gene = (("id", "negation", "relation"), 0) if prefixed else (("database", "id", "qualifier"), 1)
    filters = [*([1] if prefixed else []), qualifier, evidence, *_if_needed(request, reference)]
    table = _read_fixed(request, "gpad", (*titles, *_GPAD_END), node=[gene], label=[term], filter=filters)
    bad = table.any_empty(gene, qualifier, evidence) | _not_terms(table[term])
    table.drop_malformed(bad, "GPAD's 12 columns, with an id, a relation, a term and evidence", database=True)
    ids = table[gene].map(lambda cell: cell.partition(":")[2] or cell) if prefixed else table[gene]
    genes = _genes(ids, synonyms=ids.pairs(table[gene]) if prefixed else ())
    table.columns[qualifier] = table[qualifier].map(lambda cell: RELATIONS.get(cell, cell))
    table.columns.update({ENTRY: ids, TERM: table[term], ASPECT: table[qualifier].map(aspect_of_relation)})
    if prefixed:
        table.drop(table[1].where(lambda cell: cell.upper() == "NOT"), "not_rows_dropped")
    return _filtered(table, genes, request, qualifier, evidence, reference)


def read_gene2go(request: Request) -> dict[str, Annotation]:
    layout = database_layout(request.source, "gene2go")
    words = ("taxid", "geneid", "goid", "evidence", "qualifier", "goterm", "category")
    taxon, gene, term, evidence, qualifier, name, aspect = columns = [layout.need(word) for word in words]
    reference = layout.find("pubmed")
    filters = [taxon, evidence, qualifier, *_if_needed(request, reference)]
    request.source.record.read(layout.reading("gene2go", node=[gene], label=[term, name, aspect], filter=filters))
    table = read_table(layout, [*columns, *filters])
    bad = table.any_empty(taxon, gene, evidence, aspect) | _not_terms(table[term])
    table.drop_malformed(bad, "a taxon, a gene, a term, evidence and a category", database=True)
    filter_organism(table, taxon, [gene], request)
    if len(table[taxon].values) > 1 and len(table) > _MOST_MIXED_ROWS:
        raise request.source.error(
            f"it has more than the limit of {_MOST_MIXED_ROWS:,} rows for several organisms. "
            "Choose one with taxon= (--taxon)."
        )
    genes = _genes(table[gene], taxa=table[taxon], term_names=names_by_id(table[term], table[name]))
    table.columns.update({ENTRY: table[gene], TERM: table[term], ASPECT: table[aspect]})
    return _filtered(table, genes, request, qualifier, evidence, reference)


def _filtered(
    table: Table, genes: Annotation, request: Request, qualifier: int, evidence: int, reference: int | None
) -> dict[str, Annotation]:
    # Only the columns still needed are carried through the filters.
    needed = (ENTRY, TERM, ASPECT, qualifier, evidence, *_if_needed(request, reference))
    table.columns = {key: table[key] for key in needed}
    filter_qualifiers(table, qualifier, request.options)
    table.drop(citing(table, reference, request.options), "rows_excluded_by_reference")
    filter_evidence(table, evidence, request.options)
    count_loose_relations(table, qualifier)
    if request.options.ontology is None:
        request.source.record.note(NOT_PROPAGATED)
    return by_aspect(table, genes, request.options)


def read_sgd_slim(request: Request) -> dict[str, Annotation]:
    orf, symbol, sgd_id, aspect, name, term = range(6)
    table = _read_fixed(request, "sgd-slim", _SLIM, node=[orf], name=[symbol, sgd_id], label=[term, name, aspect])
    table.drop_malformed(table.any_empty(orf, aspect, name), "an ORF, an aspect and a slim term", database=True)
    table.drop(table[orf].where(lambda cell: cell.upper().startswith("CPX-")), "rows_for_complexes")
    ids, yeast = table[orf], Column(np.zeros(len(table), dtype=np.int32), [taxon_id("yeast")])
    symbols, names = _split_pairs(ids.pairs(table[symbol])), names_by_id(table[term], table[name])
    genes = _genes(ids, symbols, ids.pairs(table[sgd_id]), yeast, names)
    table.columns.update({ENTRY: ids, TERM: table[term], ASPECT: table[aspect]})
    table.drop(_not_terms(table[term]) | table[term].where(_ROOTS.__contains__), "rows_of_unknown_function")
    request.source.record.note("SGD's slim table has no evidence codes, so IPI annotations could not be left out.")
    return by_aspect(table, genes, request.options)

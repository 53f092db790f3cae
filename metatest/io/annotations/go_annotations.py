"""Gene Ontology annotations (GAF, gene2go, SGD's slim table): filters, propagation and aspects."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metatest.io.annotations.obo import read_ontology
from metatest.io.annotations.options import AnnotationOptions
from metatest.io.tables.column import Column
from metatest.io.tables.formats import database_layout
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table, note_dates, read_table
from metatest.model.annotation import Annotation
from metatest.model.arrays import Mask, indicator
from metatest.model.errors import listing
from metatest.model.ontology import Ontology
from metatest.model.organisms import taxon_id

# ND says that nothing is known. IPI is inferred from interactions: the very edges under test.
EXCLUDED_EVIDENCE = ("ND", "IPI")
_EVIDENCE = frozenset(
    "EXP IDA IPI IMP IGI IEP HTP HDA HMP HGI HEP IBA IBD IKR IRD ISS ISO ISA ISM IGC RCA TAS NAS IC ND IEA".split()  # noqa: SIM905
)
_ASPECTS = {
    alias: aspect
    for aspect, aliases in {
        "biological_process": ("p", "bp", "process"),
        "molecular_function": ("f", "mf", "function"),
        "cellular_component": ("c", "cc", "component"),
    }.items()
    for alias in (aspect, *aliases)
}
_TERM_ID = re.compile(r"[A-Za-z_]+:\w+")
_ROOTS = ("GO:0008150", "GO:0003674", "GO:0005575")
_ENTRY, _TERM, _ASPECT = -1, -2, -3  # where the shared steps keep their columns in a table


def aspect_name(text: str) -> str:
    return _ASPECTS.get(text.strip().lower().replace(" ", "_"), text)


@dataclass
class _Entries:
    """All the genes of a file, indexed before any filter, so that a gene's id still matches when it has no terms."""

    ids: Sequence[str]
    symbols: list[tuple[int, str]] = field(default_factory=list)
    synonyms: list[tuple[int, str]] = field(default_factory=list)
    taxa: list[str] = field(default_factory=list)
    term_names: dict[str, str] = field(default_factory=dict)


def _split_pairs(pairs: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(code, name) for code, cell in pairs for name in map(str.strip, cell.split("|")) if name]


def _taxa(ids: Column, taxa: Column) -> list[str]:
    by_entry = dict(ids.pairs(taxa.map(lambda cell: taxon_id(cell.split("|")[0]))))
    return [by_entry[code] for code in range(len(ids.values))]


def _not_terms(column: Column) -> Mask:
    return column.where(lambda cell: not _TERM_ID.fullmatch(cell))


def read_gaf(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    """Columns 2-3 hold the id and symbol, 4 qualifiers, 5 the term, 7 evidence, 9 aspect, 11 synonyms, 13 taxon."""
    layout = replace(database_layout(source, "gaf"), fixed_width=17)
    table = read_table(layout, (1, 2, 3, 4, 6, 8, 10, 12))
    bad = table.any_empty(1, 6, 8) | _not_terms(table[4]) | table[8].where(lambda cell: len(cell) > 1)
    table.drop_malformed(bad, "GAF's 17 columns, with an id, a term, evidence and an aspect", database=True)
    note_dates(source, table[2], table.lines)
    if date := re.search(r"^!\s*(?:date-generated|Generated):\s*([\d-]+)", source.head, re.MULTILINE):
        source.provenance.releases.append(f"GO annotations of {date[1]}")
    ids = table[1]
    entries = _Entries(ids.values, ids.pairs(table[2]), _split_pairs(ids.pairs(table[10])), _taxa(ids, table[12]))
    table.columns.update({_ENTRY: ids, _TERM: table[4], _ASPECT: table[8]})
    _filter(table, options, qualifier=3, evidence=6)
    return _by_aspect(table, entries, options)


def read_gene2go(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    layout = database_layout(source, "gene2go")
    words = ("taxid", "geneid", "goid", "evidence", "qualifier", "goterm", "category")
    taxon, gene, term, evidence, qualifier, name, aspect = columns = [layout.need(word) for word in words]
    table = read_table(layout, columns)
    bad = table.any_empty(taxon, gene, evidence, aspect) | _not_terms(table[term])
    table.drop_malformed(bad, "a taxon, a gene, a term, evidence and a category", database=True)
    entries = _Entries(table[gene].values, taxa=_taxa(table[gene], table[taxon]))
    entries.term_names = {table[term].values[code]: text for code, text in table[term].pairs(table[name])}
    table.columns.update({_ENTRY: table[gene], _TERM: table[term], _ASPECT: table[aspect]})
    _filter(table, options, qualifier, evidence)
    return _by_aspect(table, entries, options)


def read_sgd_slim(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
    """The columns are ORF, gene, SGD id, aspect, term name, term id and feature type."""
    table = read_table(database_layout(source, "sgd-slim"), range(6))
    table.drop_malformed(table.any_empty(0, 3, 4), "an ORF, an aspect and a slim term", database=True)
    table.drop(table[0].where(lambda cell: cell.upper().startswith("CPX-")), "rows for complexes, not genes, dropped")
    entries = _Entries(table[0].values, _split_pairs(table[0].pairs(table[1])), table[0].pairs(table[2]))
    entries.taxa = [taxon_id("yeast")] * len(entries.ids)
    entries.term_names = {table[5].values[code]: text for code, text in table[5].pairs(table[4])}
    table.columns.update({_ENTRY: table[0], _TERM: table[5], _ASPECT: table[3]})
    table.drop(
        _not_terms(table[5]) | table[5].where(_ROOTS.__contains__),
        "rows of unknown or other function dropped",
    )
    source.provenance.notes.append("SGD's slim table has no evidence codes, so IPI annotations could not be left out.")
    return _by_aspect(table, entries, options, slim_table=True)


def _filter(table: Table, options: AnnotationOptions, qualifier: int, evidence: int) -> None:
    provenance, codes = table.source.provenance, table[evidence].map(str.upper)
    only = {code.upper() for code in options.evidence or ()}
    default = () if only else EXCLUDED_EVIDENCE
    excluded = {code.upper() for code in (default if options.exclude_evidence is None else options.exclude_evidence)}
    if unknown := (only | excluded) - _EVIDENCE - set(codes.values):
        raise table.source.error(
            f"{listing(sorted(unknown))} is not an evidence code. It has {listing(sorted(codes.values), 30)}."
        )
    provenance.filters["exclude_evidence"] = sorted(excluded)
    # Only the columns still needed are carried through the filters.
    table.columns = {key: table[key] for key in (_ENTRY, _TERM, _ASPECT, qualifier)} | {evidence: codes}
    table.drop(table[qualifier].where(lambda cell: "NOT" in re.split(r"[|\s]", cell.upper())), "NOT rows dropped")
    for code in sorted(excluded):
        table.drop(table[evidence].where(code.__eq__), f"{code} rows dropped")
    if only:
        table.drop(table[evidence].where(lambda code: code not in only), "rows with other evidence dropped")
    if "IPI" in table[evidence].values:
        provenance.notes.append(
            "IPI annotations were kept. They are inferred from interactions, so the test may be circular."
        )


def _by_aspect(
    table: Table, entries: _Entries, options: AnnotationOptions, slim_table: bool = False
) -> dict[str, Annotation]:
    source, ontology = table.source, options.ontology
    table.columns[_TERM] = table[_TERM].map(lambda term: term.upper() if term.startswith("go:") else term)
    if ontology is not None:
        ontology = ontology if isinstance(ontology, Ontology) else read_ontology(ontology)
        _conform(table, ontology)
    elif options.slim is not None:
        raise source.error("a slim needs the full ontology too: add ontology= (--ontology).")
    elif not slim_table:
        source.provenance.notes.append(
            "No ontology was given, so terms were not propagated to their parents, and most sets are too small. "
            "Add ontology= (--ontology go-basic.obo)."
        )
    position = {entry: index for index, entry in enumerate(entries.ids)}
    rows = np.array([position[entry] for entry in table[_ENTRY].values])[table[_ENTRY].codes]
    aspects, terms = table[_ASPECT].map(aspect_name), table[_TERM]
    all_terms, names, spread = tuple(terms.values), entries.term_names, None
    if ontology is not None:
        all_terms, names = ontology.terms, dict(zip(ontology.terms, ontology.names, strict=True))
        index = {term: at for at, term in enumerate(all_terms)}
        direct = np.array([index[term] for term in terms.values])
        spread = ontology.ancestors(direct)
        namespaces = Column.of(ontology.namespaces)
        allowed = _slim_mask(source, ontology, options.slim)
        if all(ontology.namespaces[at] for at in direct):
            aspects = namespaces[direct[terms.codes]]
    annotations = {}
    for aspect in sorted(aspects.values):
        chosen = aspects.where(aspect.__eq__)
        matrix = indicator(rows[chosen], terms.codes[chosen], (len(entries.ids), len(terms.values)))
        kept = np.ones(len(all_terms), dtype=bool)
        if spread is not None:
            matrix = (matrix @ spread).sign()
            # part_of can lead from a function to a process, which belongs to another annotation.
            kept = allowed & namespaces.where({aspect, ""}.__contains__) if aspect in namespaces.values else allowed
        present = np.flatnonzero(kept & (matrix.sum(axis=0) > 0))
        own_terms = tuple(all_terms[at] for at in present.tolist())
        annotations[aspect] = Annotation(
            tuple(entries.ids),
            own_terms,
            matrix[:, present].tocsr(),
            aspect,
            {term: names[term] for term in own_terms if term in names},
            entries.symbols,
            entries.synonyms,
            entries.taxa,
            provenance=source.provenance.copy(),
        )
    return annotations


def _conform(table: Table, ontology: Ontology) -> None:
    """Bring the table's terms up to date with the ontology."""
    provenance, live = table.source.provenance, set(ontology.terms)
    provenance.include(ontology.provenance)
    provenance.filters["propagated_over"] = ["is_a", "part_of"]
    provenance.count(
        "rows remapped from alternative or replaced terms", table[_TERM].where(ontology.redirects.get).sum()
    )
    table.columns[_TERM] = table[_TERM].map(lambda term: ontology.redirects.get(term, term))
    unknown = table[_TERM].where(lambda term: term not in live)
    if unknown.mean() > 0.5:
        raise table.source.error(
            f"{ontology.name} lacks the terms of {unknown.mean():.0%} of the rows, such as "
            f"{listing(table[_TERM][unknown].values[:3])}. Give the full ontology as ontology=, and a slim as slim=."
        )
    table.drop(unknown, "rows with unknown or obsolete terms dropped")


def _slim_mask(source: Source, ontology: Ontology, slim: object) -> Mask:
    if slim is None:
        return np.ones(len(ontology.terms), dtype=bool)
    if isinstance(slim, str) and slim in ontology.subsets:
        name, terms = slim, ontology.subsets[slim]
    elif isinstance(slim, Ontology) or (isinstance(slim, str | os.PathLike) and os.path.exists(slim)):
        subset = slim if isinstance(slim, Ontology) else read_ontology(slim)
        source.provenance.files.update(subset.provenance.files)
        name, terms = subset.name, subset.terms
    else:
        subsets = listing(sorted(ontology.subsets), 30) or "none"
        raise source.error(f"the slim {slim} is neither a file nor a subset of {ontology.name}, which has: {subsets}.")
    source.provenance.filters["slim"] = name
    chosen = {ontology.redirects.get(term, term) for term in terms}
    return np.array([term in chosen for term in ontology.terms])

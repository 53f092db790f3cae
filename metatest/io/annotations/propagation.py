"""From direct annotations to one annotation an aspect, with each term's ancestors."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metatest.io.annotations.obo import read_ontology
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.tables.column import Column
from metatest.io.tables.source import Source
from metatest.io.tables.table import Table
from metatest.model.annotation import Annotation
from metatest.model.arrays import Mask, indicator
from metatest.model.errors import listing
from metatest.model.ontology import Ontology

ENTRY, TERM, ASPECT = -1, -2, -3  # where a table keeps the columns that are needed here
NOT_PROPAGATED = (
    "No ontology was given, so terms were not propagated to their parents, and most sets are too small. "
    "Add ontology= (--ontology go-basic.obo)."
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


def aspect_name(text: str) -> str:
    return _ASPECTS.get(text.strip().lower().replace(" ", "_"), text)


def by_aspect(table: Table, genes: Annotation, options: AnnotationOptions) -> dict[str, Annotation]:
    """`genes` has every entry of the file, so that a gene's id still matches when the filters left it no terms."""
    source, ontology = table.source, options.ontology
    table.columns = {key: table[key] for key in (ENTRY, TERM, ASPECT)}
    table.columns[TERM] = table[TERM].map(lambda term: term.upper() if term.startswith("go:") else term)
    if ontology is not None:
        _conform(table, ontology)
    elif options.slim is not None:
        raise source.error("a slim needs the full ontology too: add ontology= (--ontology).")
    position = {entry: index for index, entry in enumerate(genes.entries)}
    rows = np.array([position[entry] for entry in table[ENTRY].values])[table[ENTRY].codes]
    aspects, terms = table[ASPECT].map(aspect_name), table[TERM]
    all_terms, names, spread = tuple(terms.values), genes.term_names, None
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
    for aspect in _wanted_aspects(source, sorted(aspects.values), options):
        chosen = aspects.where(aspect.__eq__)
        matrix = indicator(rows[chosen], terms.codes[chosen], (len(genes.entries), len(terms.values)))
        kept = np.ones(len(all_terms), dtype=bool)
        if spread is not None:
            matrix = (matrix @ spread).sign()
            # part_of can lead from a function to a process, which belongs to another annotation.
            kept = allowed & namespaces.where({aspect, ""}.__contains__) if aspect in namespaces.values else allowed
        present = np.flatnonzero(kept & (matrix.sum(axis=0) > 0))
        used = tuple(all_terms[at] for at in present.tolist())
        annotations[aspect] = replace(
            genes,
            terms=used,
            membership=matrix[:, present].tocsr(),
            name=aspect,
            term_names={term: names[term] for term in used if term in names},
            numeric=False,
            provenance=source.provenance,
        )
    return annotations


def propagated(source: Source, annotations: Sequence[Annotation], options: AnnotationOptions) -> dict[str, Annotation]:
    """The terms of a plain file's annotations, which share their entries, pooled and then parted by aspect."""
    first = annotations[0]
    pairs = {(row, each.terms[at]) for each in annotations for row, at in zip(*each.membership.nonzero(), strict=True)}
    rows, terms = zip(*sorted(pairs), strict=True)
    zeros = np.zeros(len(rows), dtype=np.int32)
    columns = {
        ENTRY: Column(np.array(rows), first.entries),
        TERM: Column.of(terms),
        ASPECT: Column(zeros, [first.name]),
    }
    apart = Source(source.path)  # what is counted here does not concern the file's other annotations
    apart.record.provenance = first.provenance
    return by_aspect(Table(apart, columns, zeros, zeros.astype(bool), zeros.astype(bool)), first, options)


def propagated_sets(source: Source, found: dict[str, Annotation], options: AnnotationOptions) -> dict[str, Annotation]:
    """Sets are propagated if most are named by the ids of the ontology's terms."""
    (sets,) = found.values()
    if options.ontology is None or len(set(options.ontology.terms).intersection(sets.terms)) <= len(sets.terms) / 2:
        return found
    return propagated(source, [sets], options)


def _wanted_aspects(source: Source, present: list[str], options: AnnotationOptions) -> list[str]:
    wanted = [aspect_name(name) for name in listed(options.aspect)]
    if absent := set(wanted).difference(present):
        raise source.error(f"it has no aspect {listing(absent)}. Its aspects are {listing(present)}.")
    return wanted or present


def _conform(table: Table, ontology: Ontology) -> None:
    """Bring the table's terms up to date with the ontology."""
    record, live = table.source.record, set(ontology.terms)
    record.include(ontology.provenance)
    record.filter(propagated_over=["is_a", "part_of"])
    record.count("rows_with_remapped_terms", table[TERM].where(ontology.redirects.get).sum())
    table.columns[TERM] = table[TERM].map(lambda term: ontology.redirects.get(term, term))
    unknown = table[TERM].where(lambda term: term not in live)
    if unknown.mean() > 0.5:
        raise table.source.error(
            f"{ontology.name} lacks the terms of {unknown.mean():.0%} of the rows, such as "
            f"{listing(table[TERM][unknown].values[:3])}. Give the full ontology as ontology=, and a slim as slim=."
        )
    table.drop(unknown, "rows_with_unknown_terms")


def _slim_mask(source: Source, ontology: Ontology, slim: object) -> Mask:
    if slim is None:
        return np.ones(len(ontology.terms), dtype=bool)
    if isinstance(slim, str) and slim in ontology.subsets:
        name, terms = slim, ontology.subsets[slim]
    elif isinstance(slim, Ontology) or (isinstance(slim, str | os.PathLike) and os.path.exists(slim)):
        subset = slim if isinstance(slim, Ontology) else read_ontology(slim)
        source.record.add_files(subset.provenance)
        name, terms = subset.name, subset.terms
    else:
        subsets = listing(sorted(ontology.subsets), 30) or "none"
        raise source.error(f"the slim {slim} is neither a file nor a subset of {ontology.name}, which has: {subsets}.")
    source.record.filter(slim=name)
    chosen = {ontology.redirects.get(term, term) for term in terms}
    return np.array([term in chosen for term in ontology.terms])

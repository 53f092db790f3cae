"""`read_annotation` and `read_annotations`: choose the reader for each file, and check that every option was used."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from metatest.io.annotations import complexes, go_annotations
from metatest.io.annotations.building import Request
from metatest.io.annotations.obo import read_ontology
from metatest.io.annotations.options import AnnotationOptions, listed
from metatest.io.annotations.plain import files, set_lines, single_column
from metatest.io.matching.checks import SWAPPED
from metatest.io.matching.evidence import Evidence
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import node_ids, only_taxon
from metatest.io.matching.numbers import are_measurements
from metatest.io.networks.readers import GRAPH_FORMATS, read_node_attributes
from metatest.io.tables import formats
from metatest.io.tables.frames import is_frame
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.model.annotation import Annotation, as_list
from metatest.model.arrays import Frame
from metatest.model.errors import InputError, UnusableAnnotationError, listing
from metatest.model.network import Network
from metatest.model.ontology import Ontology
from metatest.model.options import takes
from metatest.model.organisms import taxon_id
from metatest.model.provenance import Reading


class Reader(NamedTuple):
    """A format's reader, and the options that always mean something for it."""

    read: Callable[[Request], dict[str, Annotation]]
    options: tuple[str, ...] = ()


def attribute_annotation(attributes: Mapping[str, Mapping[str, Any]], key: str, owner: str) -> Annotation:
    if key not in attributes:
        raise InputError(f"{owner} has no node attribute {key!r}. It has: {listing(sorted(attributes), 20) or 'none'}.")
    return Annotation.from_labels(attributes[key], name=key)


def _read_graph_attributes(format: str, request: Request) -> dict[str, Annotation]:
    source = request.source
    attributes = read_node_attributes(source, format)
    if not attributes:
        raise source.error("its nodes have no attributes to use as an annotation.")
    keys = listed(request.options.column) or list(attributes)
    source.record.read(Reading(source.name, format, {"label": keys}, [key for key in attributes if key not in keys]))
    return {
        key: replace(attribute_annotation(attributes, key, source.name), provenance=source.provenance) for key in keys
    }


_CELLS = ("header", "missing", "split", "numeric")
_TABLE = ("column", "node_column", "where", *_CELLS)
_TERMS = ("ontology", "slim", "aspect")
_GO = (*_TERMS, "exclude_relations")
READERS = {
    "table": Reader(files.read_node_table, _TABLE),
    "gmt": Reader(set_lines.read_gmt),
    "sets": Reader(set_lines.read_sets),
    "list": Reader(single_column.read_list, ("header",)),
    "labels": Reader(single_column.read_labels, _CELLS),
    "gaf": Reader(go_annotations.read_gaf, _GO),
    "gpad": Reader(go_annotations.read_gpad, _GO),
    "gene2go": Reader(go_annotations.read_gene2go, _GO),
    "sgd-slim": Reader(go_annotations.read_sgd_slim, _TERMS),
    "complex-portal": Reader(complexes.read_complex_portal, ("predicted",)),
    "corum": Reader(complexes.read_corum),
    "cyc2008": Reader(complexes.read_cyc2008),
    "reactome": Reader(complexes.read_reactome),
    **{name: Reader(partial(_read_graph_attributes, name), ("column", "numeric")) for name in GRAPH_FORMATS},
}
_ALWAYS_USED = ("ignore_unused", "format", "id_map", "taxon")
# Whether these options apply depends on a file's columns. They did if its record has this filter.
_USED_BY_FILTER = {
    "propagated_over": _TERMS,
    "exclude_evidence": ("evidence", "exclude_evidence"),
    "exclude_relations": ("exclude_relations",),
    "exclude_references": ("exclude_references",),
}
_RECORDED = ("column", "node_column", "header", "missing", "split", "where", "numeric", "predicted")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@takes(AnnotationOptions)
def read_annotations(
    path: PathLike | Frame | Sequence[PathLike | Frame], network: Network | None = None, *, options: AnnotationOptions
) -> dict[str, Annotation]:
    """Read every annotation in some files: one for each column of labels or GO aspect.

    Parameters
    ----------
    path : path, DataFrame or a list of them
        An option applies to the files whose format can use it. With `network`, a node attribute's name will do too.
    network : Network, optional
        The network to be labelled. Its ids show which column of a table holds the nodes.

    Returns
    -------
    dict of Annotation
        Under distinct names, in the order of the files.

    Examples
    --------
    >>> list(read_annotations("data/karate.labels.tsv"))
    ['club', 'faction']
    """
    items: list[Any] = [path] if is_frame(path) else as_list(path)
    if not items:
        raise InputError("The list of annotation files is empty.")
    if network is not None and not isinstance(network, Network):
        raise InputError(f"network must be a Network, as read_network returns; got {type(network).__name__}.")
    if options.ontology is not None and not isinstance(options.ontology, Ontology):
        options = replace(options, ontology=read_ontology(options.ontology))
    id_maps = as_id_maps(options.id_map)
    evidence = None if network is None else Evidence(node_ids(network), id_maps)

    def read(item: Any) -> tuple[list[Annotation], set[str]]:
        if network is not None and _names_attribute(item, network):
            return [attribute_annotation(network.attributes, item, network.name)], {"numeric"}
        if len(items) > 1 and not _title(item).lower().endswith(_WORKBOOKS):
            return _read_file(item, replace(options, sheet=None), evidence)
        found, accepted = _read_file(item, options, evidence)
        return found, {*accepted, "sheet"}

    with ThreadPoolExecutor(2) as pool:  # Arrow parses one file while Python works on another
        outcomes = list(pool.map(read, items) if len(items) > 1 else map(read, items))
    annotations = [annotation for found, _ in outcomes for annotation in found]
    used = set(_ALWAYS_USED).union(*(accepted for _, accepted in outcomes))
    if not options.ignore_unused and (unused := sorted(options.given().keys() - used)):
        raise InputError(f"{listing(unused)} cannot be used with the format of {listing(map(_title, items))}.")
    annotations = distinctly_named(_with_numeric(annotations, options))
    return {annotation.name: replace(annotation, id_maps=id_maps) for annotation in annotations}


@takes(AnnotationOptions)
def read_annotation(
    path: PathLike | Frame, network: Network | None = None, *, options: AnnotationOptions
) -> Annotation:
    """Read one annotation. If the file holds several, `column` or `aspect` chooses.

    Parameters
    ----------
    path : path or DataFrame
        A table, a file of sets, or a database's file.
    network : Network, optional
        The network to be labelled. Its ids show which column of a table holds the nodes.

    Returns
    -------
    Annotation

    Examples
    --------
    >>> read_annotation("data/karate.labels.tsv", column="faction")
    <Annotation 'faction': 34 entries, 2 terms>
    """
    found = read_annotations(path, network, **options.given())
    if len(found) > 1:
        raise InputError(
            f"{_title(path)} holds {len(found)} annotations ({listing(found, 20)}). Choose one with column= "
            "(--column) or aspect= (--aspect), or read them all with read_annotations."
        )
    return next(iter(found.values()))


def distinctly_named(annotations: Sequence[Annotation]) -> list[Annotation]:
    """Annotations that share a name get their file's name too or, failing that, its path or their number."""
    names = [annotation.name for annotation in annotations]
    details: list[Callable[[int, str], object]] = [
        lambda _, source: os.path.basename(source),
        lambda _, source: source,
        lambda number, _: number,
    ]
    for detail in details:
        repeats = Counter(names)
        for index, annotation in enumerate(annotations):
            if repeats[names[index]] > 1 and (text := detail(index + 1, annotation.source or "")):
                names[index] = f"{annotation.name} ({text})"
    return [replace(annotation, name=name) for annotation, name in zip(annotations, names, strict=True)]


def _title(item: PathLike | Frame) -> str:
    return os.fspath(item) if isinstance(item, str | os.PathLike) else "the DataFrame"


def _names_attribute(item: object, network: Network) -> bool:
    if not isinstance(item, str) or not network.attributes:
        return False
    return item in network.attributes or not (os.path.exists(item) or os.path.splitext(item)[1])


def _with_numeric(annotations: list[Annotation], options: AnnotationOptions) -> list[Annotation]:
    """`numeric=True` applies to the annotations that have numbers."""
    if options.numeric is None:
        return annotations
    marks = [each.numeric is None and are_measurements(each, options.numeric) for each in annotations]
    if options.numeric and not any(marks) and not options.ignore_unused:
        names = listing(each.name for each in annotations)
        raise InputError(f"numeric=True (--numeric) needs numbers, but there are none in {names}.")
    return [replace(each, numeric=mark) for each, mark in zip(annotations, marks, strict=True)]


def _read_file(
    item: PathLike | Frame, options: AnnotationOptions, evidence: Evidence | None
) -> tuple[list[Annotation], set[str]]:
    """The annotations in a file, and the names of the options that applied to it."""
    path = os.fspath(item) if isinstance(item, str | os.PathLike) else None
    with open_source(item, options.sheet) as source:
        format = options.format or _detect(source, options)
        reader = READERS[format]
        given = options.given().items()
        recorded = {key: _plain(value) for key, value in given if key in _RECORDED and key in reader.options}
        source.record.filter(**recorded, format=format)
        read = files.read_plain if format == "table" and options.format is None else reader.read
        found = list(read(Request(source, options, evidence, path is None and _index_counts_rows(item))).values())
    if not any(annotation.membership.nnz for annotation in found):
        raise UnusableAnnotationError(f"{source.name}: it gives no node a label.")
    accepted = set(READERS[found[0].provenance.filters["format"]].options)
    for annotation in found:
        accepted.update(*(names for key, names in _USED_BY_FILTER.items() if key in annotation.provenance.filters))
    if options.taxon is not None:
        found = [_of_taxon(source, annotation, options.taxon) for annotation in found]
    return [replace(annotation, source=path) for annotation in found], accepted


def _plain(value: object) -> object:
    """An option's value as JSON can hold it."""
    if isinstance(value, Mapping):
        return [f"{key}={text}" for key, values in value.items() for text in listed(values)]
    return value if isinstance(value, bool | str | int) else listed(value)


def _index_counts_rows(frame: Any) -> bool:
    return frame.index.names == [None] and np.array_equal(frame.index, np.arange(len(frame)))


def _of_taxon(source: Source, annotation: Annotation, taxon: str | int) -> Annotation:
    if annotation.taxa and taxon_id(taxon) not in annotation.taxa:
        raise source.error(f"it has nothing of taxon {taxon}. Its taxa are {listing(np.unique(annotation.taxa), 10)}.")
    return only_taxon(annotation, taxon_id(taxon)) if annotation.taxa else annotation


def _detect(source: Source, options: AnnotationOptions) -> str:
    """A database's format, or "table" where the cells and the network must say more."""
    name = formats.detect(source)
    if name == "cyc2008" and (options.column or options.node_column):
        return "table"
    if name == "pajek" and single_column.is_pajek_partition(source):
        return "labels"
    if name in READERS:
        return name
    remedies = {"obo": "Pass it as ontology= (--ontology).", "string-ids": "Pass it as id_map= (--id-map)."}
    raise source.error(f"this is {formats.DESCRIPTIONS[name]}, not an annotation. {remedies.get(name, SWAPPED)}")

"""`read_annotation` and `read_annotations`: choose the reader for a file, and the parts of it to keep."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.annotations import complexes, go_annotations, label_tables
from metatest.io.annotations.label_tables import AnnotationOptions
from metatest.io.annotations.objects import attribute_annotation
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import only_taxon
from metatest.io.networks.draft import NetworkOptions
from metatest.io.networks.reading import READERS as NETWORK_READERS
from metatest.io.tables import formats
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.model.annotation import Annotation, as_list
from metatest.model.errors import InputError, check_choice, listing
from metatest.model.ontology import Ontology
from metatest.model.organisms import taxon_id

Reader = Callable[[Source, AnnotationOptions], dict[str, Annotation]]


def _graph_attributes(name: str) -> Reader:
    def read(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
        attributes = NETWORK_READERS[name][0](source, NetworkOptions()).attributes
        if not attributes:
            raise source.error("its nodes have no attributes to use as an annotation.")
        found = (attribute_annotation(attributes, str(key), source.name) for key in options.columns or attributes)
        return {one.name: replace(one, provenance=source.provenance.copy()) for one in found}

    return read


_GO = {"ontology", "slim", "evidence", "exclude_evidence"}
# Each format's reader, and the options that mean something for it.
READERS: dict[str, tuple[Reader, set[str]]] = {
    "table": (label_tables.read_node_table, {"columns", "node_column", "header", "missing"}),
    "gmt": (label_tables.read_gmt, set()),
    "sets": (label_tables.read_sets, set()),
    "list": (label_tables.read_list, {"header"}),
    "labels": (label_tables.read_labels, {"header", "missing"}),
    "gaf": (go_annotations.read_gaf, _GO),
    "gene2go": (go_annotations.read_gene2go, _GO),
    "sgd-slim": (go_annotations.read_sgd_slim, {"ontology", "slim"}),
    "complex-portal": (complexes.read_complex_portal, set()),
    "corum": (complexes.read_corum, set()),
    "cyc2008": (complexes.read_cyc2008, set()),
    **{name: (_graph_attributes(name), {"columns"}) for name in ("graphml", "gml", "pajek")},
}


def read_annotations(
    path: PathLike,
    *,
    format: str | None = None,
    column: str | int | Sequence[str | int] | None = None,
    node_column: str | int | None = None,
    header: bool | None = None,
    missing: Sequence[str] | None = None,
    aspect: str | Sequence[str] | None = None,
    ontology: PathLike | Ontology | None = None,
    slim: PathLike | Ontology | None = None,
    evidence: str | Sequence[str] | None = None,
    exclude_evidence: str | Sequence[str] | None = None,
    taxon: str | int | None = None,
    id_map: Any = None,
    sheet: str | None = None,
) -> dict[str, Annotation]:
    """Read every annotation in a file: one for each label column or GO aspect.

    `column` and `node_column` name (or number, from 1) a table's columns, `header` says whether it
    has one, and `missing` lists the cells that mean no label. `ontology` propagates GO terms, and
    `slim` (a file, or a subset's name) narrows them. `evidence` keeps only the codes listed;
    `exclude_evidence` replaces the default of ND and IPI. `id_map` gives tables of equivalent ids.
    """
    options = annotation_options(column, node_column, header, missing, ontology, slim, evidence, exclude_evidence)
    found, used = read_file(path, options, format, aspect, taxon, sheet)
    check_all_used(str(path), options, aspect, used)
    id_maps = as_id_maps(id_map)
    return {name: replace(annotation, id_maps=id_maps) for name, annotation in found.items()}


def read_annotation(
    path: PathLike,
    *,
    format: str | None = None,
    column: str | int | None = None,
    node_column: str | int | None = None,
    header: bool | None = None,
    missing: Sequence[str] | None = None,
    aspect: str | None = None,
    ontology: PathLike | Ontology | None = None,
    slim: PathLike | Ontology | None = None,
    evidence: str | Sequence[str] | None = None,
    exclude_evidence: str | Sequence[str] | None = None,
    taxon: str | int | None = None,
    id_map: Any = None,
    sheet: str | None = None,
) -> Annotation:
    """Read one annotation. If the file holds several, `column` or `aspect` chooses. See `read_annotations`."""
    found = read_annotations(**locals())
    if len(found) > 1:
        raise InputError(
            f"{path} holds {len(found)} annotations ({listing(found, 20)}). "
            "Choose one with column= or aspect=, or read them all with read_annotations."
        )
    return next(iter(found.values()))


def annotation_options(
    column: Any,
    node_column: Any,
    header: Any,
    missing: Any,
    ontology: Any,
    slim: Any,
    evidence: Any,
    exclude: Any,
) -> AnnotationOptions:
    def listed(value: Any) -> list[Any] | None:
        return None if value is None else as_list(value)

    return AnnotationOptions(
        listed(column),
        node_column,
        header,
        listed(missing),
        ontology,
        slim,
        listed(evidence),
        listed(exclude),
    )


def check_all_used(files: str, options: AnnotationOptions, aspect: object, used: set[str]) -> None:
    """An option that changed nothing is a mistake that the user should hear of."""
    given = {key for key, value in {**vars(options), "aspect": aspect}.items() if value is not None}
    if unused := sorted("column" if key == "columns" else key for key in given - used):
        raise InputError(f"{listing(unused)} cannot be used with the format of {files}.")


def read_file(
    path: PathLike, options: AnnotationOptions, format: str | None, aspect: Any, taxon: Any, sheet: str | None
) -> tuple[dict[str, Annotation], set[str]]:
    """The annotations in a file, and the names of the options that apply to its format."""
    with open_source(path, sheet) as source:
        format = format or _detect(source, options)
        check_choice("format", format, READERS)
        reader, accepted = READERS[format]
        recorded = accepted - {"ontology", "slim"}
        given = {key: value for key, value in vars(options).items() if key in recorded and value is not None}
        source.provenance.filters.update(given, format=format)
        found = reader(source, options)
    if "ontology" in accepted:
        accepted = {*accepted, "aspect"}
        wanted = [] if aspect is None else [go_annotations.aspect_name(name) for name in as_list(aspect)]
        if absent := set(wanted) - found.keys():
            raise source.error(f"it has no aspect {listing(absent)}. Its aspects are {listing(found)}.")
        found = {name: found[name] for name in wanted or found}
    if not any(annotation.membership.nnz for annotation in found.values()):
        raise source.error("it gives no node a label.")
    if taxon is not None:
        found = {name: _of_taxon(source, annotation, taxon) for name, annotation in found.items()}
    return found, accepted


def _of_taxon(source: Source, annotation: Annotation, taxon: str | int) -> Annotation:
    if annotation.taxa and taxon_id(taxon) not in annotation.taxa:
        raise source.error(f"it has nothing of taxon {taxon}. Its taxa are {listing(np.unique(annotation.taxa), 10)}.")
    return only_taxon(annotation, taxon_id(taxon)) if annotation.taxa else annotation


def _detect(source: Source, options: AnnotationOptions) -> str:
    name = formats.detect(source)
    if name == "table":
        return label_tables.detect_plain(source, options)
    if name in READERS:
        return "table" if name == "cyc2008" and (options.columns or options.node_column) else name
    remedies = {"obo": "Pass it as ontology= (--ontology).", "string-ids": "Pass it as id_map= (--id-map)."}
    remedy = remedies.get(name, "Are the arguments swapped? The network comes first.")
    raise source.error(f"this is {formats.DESCRIPTIONS[name]}, not an annotation. {remedy}")

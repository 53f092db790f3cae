"""`read_annotation` and `read_annotations`: choose the reader for a file, and the parts of it to keep."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.annotations import complexes, go_annotations, label_tables
from metatest.io.annotations.objects import as_annotation, attribute_annotation
from metatest.io.annotations.obo import read_ontology
from metatest.io.annotations.options import AnnotationOptions
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import only_taxon
from metatest.io.networks.draft import NetworkOptions
from metatest.io.networks.reading import READERS as NETWORK_READERS
from metatest.io.tables import formats
from metatest.io.tables.source import PathLike, Source, open_source
from metatest.model.annotation import Annotation, as_list
from metatest.model.errors import InputError, check_choice, listing
from metatest.model.network import Network
from metatest.model.ontology import Ontology
from metatest.model.options import takes
from metatest.model.organisms import taxon_id

Reader = Callable[[Source, AnnotationOptions], dict[str, Annotation]]


def _graph_attributes(name: str) -> Reader:
    def read(source: Source, options: AnnotationOptions) -> dict[str, Annotation]:
        attributes = NETWORK_READERS[name][0](source, NetworkOptions()).attributes
        if not attributes:
            raise source.error("its nodes have no attributes to use as an annotation.")
        found = (attribute_annotation(attributes, str(key), source.name) for key in options.column or attributes)
        return {one.name: replace(one, provenance=source.provenance.copy()) for one in found}

    return read


_GO = {"ontology", "slim", "evidence", "exclude_evidence"}
# Each format's reader, and the options that mean something for it.
READERS: dict[str, tuple[Reader, set[str]]] = {
    "table": (label_tables.read_node_table, {"column", "node_column", "header", "missing", "numeric"}),
    "gmt": (label_tables.read_gmt, set()),
    "sets": (label_tables.read_sets, set()),
    "list": (label_tables.read_list, {"header"}),
    "labels": (label_tables.read_labels, {"header", "missing", "numeric"}),
    "gaf": (go_annotations.read_gaf, _GO),
    "gene2go": (go_annotations.read_gene2go, _GO),
    "sgd-slim": (go_annotations.read_sgd_slim, {"ontology", "slim"}),
    "complex-portal": (complexes.read_complex_portal, set()),
    "corum": (complexes.read_corum, set()),
    "cyc2008": (complexes.read_cyc2008, set()),
    **{name: (_graph_attributes(name), {"column", "numeric"}) for name in ("graphml", "gml", "pajek")},
}


_ALWAYS = {"ignore_unused", "format", "id_map", "taxon", "sheet"}
_LISTS = ("column", "missing", "aspect", "evidence", "exclude_evidence")


@takes(AnnotationOptions)
def read_annotations(
    path: PathLike | Sequence[PathLike], network: Network | None = None, *, options: AnnotationOptions
) -> dict[str, Annotation]:
    """Read every annotation in some files: one for each column of labels or GO aspect.

    Parameters
    ----------
    path : path or list of paths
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
    paths = as_list(path)
    options = replace(options, **{key: as_list(value) for key, value in options.given().items() if key in _LISTS})
    if options.ontology is not None and not isinstance(options.ontology, Ontology):
        options = replace(options, ontology=read_ontology(options.ontology))
    id_maps, used, annotations = as_id_maps(options.id_map), set(_ALWAYS), []
    for item in paths:
        if network and network.attributes and (item in network.attributes or not os.path.exists(item)):
            annotations.append(replace(as_annotation(item, network), numeric=options.numeric))
            used.add("numeric")
            continue
        found, accepted = read_file(item, options, options.format, options.aspect, options.taxon, options.sheet)
        annotations += found.values()
        used |= accepted
    if not options.ignore_unused and (unused := sorted(options.given().keys() - used)):
        raise InputError(f"{listing(unused)} cannot be used with the format of {listing(paths)}.")
    return {annotation.name: replace(annotation, id_maps=id_maps) for annotation in distinctly_named(annotations)}


@takes(AnnotationOptions)
def read_annotation(path: PathLike, network: Network | None = None, *, options: AnnotationOptions) -> Annotation:
    """Read one annotation. If the file holds several, `column` or `aspect` chooses.

    Parameters
    ----------
    path : path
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
            f"{path} holds {len(found)} annotations ({listing(found, 20)}). Choose one with column= (--column) or "
            "aspect= (--aspect), or read them all with read_annotations."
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
        column=listed(column),
        node_column=node_column,
        header=header,
        missing=listed(missing),
        ontology=ontology,
        slim=slim,
        evidence=listed(evidence),
        exclude_evidence=listed(exclude),
    )


def check_all_used(files: str, options: AnnotationOptions, aspect: object, used: set[str]) -> None:
    """An option that changed nothing is a mistake that the user should hear of."""
    given = {key for key, value in {**vars(options), "aspect": aspect}.items() if value is not None}
    if unused := sorted(given - used):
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
    numeric = options.numeric if "numeric" in accepted else False
    return {name: replace(each, numeric=numeric, source=os.fspath(path)) for name, each in found.items()}, accepted


def _of_taxon(source: Source, annotation: Annotation, taxon: str | int) -> Annotation:
    if annotation.taxa and taxon_id(taxon) not in annotation.taxa:
        raise source.error(f"it has nothing of taxon {taxon}. Its taxa are {listing(np.unique(annotation.taxa), 10)}.")
    return only_taxon(annotation, taxon_id(taxon)) if annotation.taxa else annotation


def _detect(source: Source, options: AnnotationOptions) -> str:
    name = formats.detect(source)
    if name == "table":
        return label_tables.detect_plain(source, options)
    if name in READERS:
        return "table" if name == "cyc2008" and (options.column or options.node_column) else name
    remedies = {"obo": "Pass it as ontology= (--ontology).", "string-ids": "Pass it as id_map= (--id-map)."}
    remedy = remedies.get(name, "Are the arguments swapped? The network comes first.")
    raise source.error(f"this is {formats.DESCRIPTIONS[name]}, not an annotation. {remedy}")

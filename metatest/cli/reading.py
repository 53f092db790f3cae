"""From the command's flags to a network and its annotations."""

from __future__ import annotations

import os
from dataclasses import replace

from metatest.analyses.inputs import distinctly_named, several_annotations
from metatest.cli.options import AnnotationFlags, NetworkFlags
from metatest.io.annotations.objects import as_annotation
from metatest.io.annotations.obo import read_ontology
from metatest.io.annotations.reading import annotation_options, check_all_used, read_file
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks.reading import read_network
from metatest.model.annotation import Annotation
from metatest.model.errors import InputError, listing
from metatest.model.network import Network
from metatest.runtime.progress import report


def _commas(values: list[str] | None) -> list[str] | None:
    return None if values is None else [part.strip() for value in values for part in value.split(",") if part.strip()]


def network_from(path: str, flags: NetworkFlags, taxon: str | None) -> Network:
    report("Reading the network", 0, 1)
    return read_network(
        path,
        format=flags.network_format,
        min_score=flags.min_score,
        max_score=flags.max_score,
        score_column=flags.score_column,
        columns=_commas([flags.columns] if flags.columns else None),
        header=flags.network_header,
        channels=_commas(flags.channel),
        interactions=_commas(flags.interaction),
        taxon=taxon,
        nodes=flags.nodes,
        sheet=flags.network_sheet,
    )


def annotations_from(
    paths: list[str], flags: AnnotationFlags, network: Network | None, strict: bool = True
) -> list[list[Annotation]]:
    """The annotations in each file. A flag applies to the files whose format can use it."""
    report("Reading annotations", 0, 1)
    ontology = read_ontology(flags.ontology) if flags.ontology else None
    evidence = _commas(flags.evidence), _commas(flags.exclude_evidence)
    options = annotation_options(
        flags.column, flags.node_column, flags.header, flags.missing, ontology, flags.slim, *evidence
    )
    id_maps, used, found = as_id_maps(flags.id_map), set[str](), []
    for path in paths:
        if network and network.attributes and (path in network.attributes or not os.path.exists(path)):
            own = [as_annotation(path, network)]
        else:
            annotations, accepted = read_file(
                path, options, flags.format, _commas(flags.aspect), flags.taxon, flags.sheet
            )
            own, used = list(annotations.values()), used | accepted
        found.append([replace(annotation, id_maps=id_maps) for annotation in own])
    if strict:
        check_all_used(", ".join(paths), options, flags.aspect, used)
    return found


def all_annotations(paths: list[str] | None, flags: AnnotationFlags, network: Network) -> list[Annotation]:
    """Without paths: the network's own node attributes, or those that --column names."""
    if not paths:
        return several_annotations(flags.column, network)
    return distinctly_named([one for own in annotations_from(paths, flags, network) for one in own])


def _only(found: list[Annotation], path: str) -> Annotation:
    if len(found) > 1:
        names = listing((one.name for one in found), 20)
        raise InputError(f"{path} holds {len(found)} annotations ({names}). Choose one with --column or --aspect.")
    return found[0]


def given_annotation(given: str, paths: list[str], flags: AnnotationFlags, network: Network) -> Annotation:
    """A file, a node attribute, or a column of the first annotation file."""
    if given in network.attributes or os.path.exists(given) or not paths:
        return _only(
            annotations_from([given], replace(flags, column=None, format=None), network, strict=False)[0],
            given,
        )
    return _only(annotations_from(paths[:1], replace(flags, column=[given]), network)[0], given)


def annotation_pair(paths: list[str], flags: AnnotationFlags) -> tuple[Annotation, Annotation]:
    """Two files take one --column each, or the same one. A single file must hold both annotations."""
    if len(paths) == 2 and len(flags.column or ()) == 2:
        each = [
            annotations_from([path], replace(flags, column=[name]), None)[0]
            for path, name in zip(paths, flags.column or (), strict=True)
        ]
    else:
        each = annotations_from(paths, flags, None)
    found = each[0] if len(paths) == 1 else [_only(own, path) for own, path in zip(each, paths, strict=True)]
    if len(found) != 2:
        raise InputError(
            f"compare needs two annotations; got {len(found)} "
            f"({listing(one.name for one in found)}). Choose with --column."
        )
    return found[0], found[1]

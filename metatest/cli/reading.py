"""From the command's arguments to calls of the public readers."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import metatest as mt
from metatest.cli.flags import Keywords
from metatest.model.errors import listing
from metatest.runtime.progress import report

if TYPE_CHECKING:
    from metatest.model.provenance import Provenance

Annotations = dict[str, "mt.Annotation"]


@dataclass(frozen=True)
class Inputs:
    """`annotations` is empty if none is named: the verb then takes the node attributes, or needs none."""

    networks: dict[str, mt.Network]
    annotations: Annotations
    given: mt.Annotation | None = None

    @property
    def network(self) -> mt.Network | dict[str, mt.Network]:
        return self.networks if len(self.networks) > 1 else next(iter(self.networks.values()))

    def provenances(self) -> list[Provenance]:
        annotations = [*self.annotations.values(), *filter(None, [self.given])]
        return [network.provenance for network in self.networks.values()] + [each.provenance for each in annotations]


def read_inputs(
    arguments: list[str], reading: Keywords, layers: Keywords, labelling: Keywords, given: str | None = None
) -> Inputs:
    network_paths, paths = layers.get("networks", []), arguments
    if len(network_paths) < 2:
        network_paths, paths = [arguments[0], *network_paths], arguments[1:]
    report("Reading the network", 0, 1)
    if len(network_paths) > 1 or "by" in layers:
        networks = mt.read_networks(network_paths, by=layers.get("by"), **reading)
    else:
        network = mt.read_network(network_paths[0], **reading)
        networks = {network.name: network}
    report("Reading annotations", 0, 1)
    # The largest network's ids say most about which column of a table holds the nodes.
    largest = max(networks.values(), key=lambda network: network.n_nodes)
    if given is None:
        return Inputs(networks, _annotations(paths, largest, labelling))
    return Inputs(networks, *_with_given(given, paths, largest, labelling))


def _annotations(paths: list[str], network: mt.Network, labelling: Keywords) -> Annotations:
    """Without paths, --column names node attributes, and other flags apply to all of them."""
    if not paths and _without(labelling, "taxon"):
        paths, labelling = labelling.get("column") or list(network.attributes), _without(labelling, "column")
    return mt.read_annotations(paths, network, **labelling) if paths else {}


def _with_given(
    given: str, paths: list[str], network: mt.Network, labelling: Keywords
) -> tuple[Annotations, mt.Annotation]:
    """--given is a file, a node attribute, or a column or aspect of the annotation files. Each file is read once."""
    if given in network.attributes or os.path.exists(given) or not paths:
        options = _without(labelling, "column", "format")
        condition = mt.read_annotation(given, network, ignore_unused=True, **options)
        annotations = _annotations(paths, network, labelling) or _annotations(list(network.attributes), network, {})
    else:
        choice = "aspect" if "aspect" in labelling else "column"
        wanted = {choice: list(dict.fromkeys([*labelling[choice], given]))} if choice in labelling else {}
        annotations = _annotations(paths, network, labelling | wanted)
        if given in annotations:
            condition = annotations[given]
        else:
            condition = mt.read_annotation(paths[0], network, **dict(labelling, **{choice: given}))
    others = {
        name: annotation
        for name, annotation in annotations.items()
        if (annotation.source, annotation.name) != (condition.source, condition.name)
    }
    return others or annotations, condition


def _without(keywords: Keywords, *names: str) -> Keywords:
    return {name: value for name, value in keywords.items() if name not in names}


def annotation_pair(paths: list[str], labelling: Keywords) -> tuple[mt.Annotation, mt.Annotation]:
    """Two files take one --column each, or the same one. A single file must hold both annotations."""
    columns = labelling.get("column", [])
    if len(paths) == len(columns) == 2:
        pair = [
            mt.read_annotation(path, **labelling | {"column": name}) for path, name in zip(paths, columns, strict=True)
        ]
    else:
        pair = list(mt.read_annotations(paths, **labelling).values())
    if len(pair) != 2:
        raise mt.InputError(
            f"compare needs two annotations; got {len(pair)} ({listing(annotation.name for annotation in pair)}). "
            "Choose with --column or --aspect."
        )
    return pair[0], pair[1]

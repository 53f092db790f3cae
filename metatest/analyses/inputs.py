"""From whatever the caller passed to a network with labels on it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metatest.analyses.result import NetworkRecord
from metatest.io.annotations.objects import as_annotation
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import join
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Annotation, Labels, Membership, is_collection
from metatest.model.arrays import Frame, Ints
from metatest.model.errors import InputError, check_choice
from metatest.model.network import Network

ASSUMPTION = "This assumes that the labels were made without looking at these edges."


def joined(network: Network, annotation: Any, id_map: Any = None) -> Membership:
    found = as_annotation(annotation, network)
    return join(network, replace(found, id_maps=found.id_maps + as_id_maps(id_map)))


def match(network: Any, annotation: Any, *, id_map: Any = None) -> Frame:
    """The match table: each node's entry in the annotation, how it was found, and its number of terms."""
    return joined(as_network(network), annotation, id_map).matches


@dataclass(frozen=True, eq=False)
class LabelledNetwork:
    """`network` is in canonical order, and `kept` holds its nodes' positions in the whole one."""

    original: Network
    network: Network
    kept: Ints
    membership: Membership
    labels: Labels

    @classmethod
    def of(
        cls, network: Network, membership: Membership, unlabelled: str, labels: Labels | None = None
    ) -> LabelledNetwork:
        check_choice("unlabelled", unlabelled, ("keep", "drop"))
        labels, analysed = labels or membership.labels, network.canonical
        if not labels.terms:
            raise InputError(
                f"{membership.name} labels no node: its terms overlap, but none has two nodes of {network.name}."
            )
        kept = np.flatnonzero(labels.labelled | (unlabelled == "keep"))
        if len(kept) < network.n_nodes:
            analysed = replace(analysed.subnetwork(kept), provenance=network.provenance.copy())
            if not analysed.n_edges:
                raise InputError(f"No edge joins two nodes that {membership.name} labels. Keep the unlabelled nodes.")
            analysed.provenance.count("unlabelled nodes dropped", network.n_nodes - len(kept))
            analysed.provenance.count("edges of unlabelled nodes dropped", network.n_edges - analysed.n_edges)
        return cls(network, analysed, kept, membership, labels.restricted(kept))

    @property
    def n_labelled(self) -> int:
        return int(self.labels.labelled.sum())

    def require_groups(self) -> None:
        if len(self.labels.terms) < 2:
            raise InputError(
                f"{self.membership.name} puts every labelled node in one group ({self.labels.names[0]}), so there is "
                "nothing to shuffle. To test one set against the rest of the network, use scan."
            )

    def record(self, drawn: bool = False) -> dict[str, Any]:
        """The fields that every result takes from its inputs."""
        return {
            "network": NetworkRecord.of(self.network, drawn),
            "annotation": self.membership.name,
            "provenance": self.labels.provenance,
            "matches": self.membership.matches,
        }

    def node_table(self, **columns: Any) -> Frame:
        return node_table(self.original, self.network, label=self.labels.spell(self.labels.codes), **columns)


def require_a_choice(network: Network, annotations: list[Annotation]) -> None:
    """Raise unless at least one of the annotations has two groups."""
    for number, annotation in enumerate(annotations, 1):
        data = LabelledNetwork.of(network, joined(network, annotation), "keep")
        if len(data.labels.terms) > 1 or number == len(annotations):
            return data.require_groups()
    return None


def node_table(original: Network, analysed: Network, **columns: Any) -> Frame:
    """One row for each analysed node, in the caller's order."""
    import pandas as pd

    table = pd.DataFrame({"node": analysed.nodes, "degree": analysed.degrees, **columns})
    if original.canonical is original:
        return table
    rows = pd.Index(analysed.nodes).get_indexer(pd.Index(original.nodes))
    return table.iloc[rows[rows >= 0]].reset_index(drop=True)


def several_annotations(value: Any, network: Network) -> list[Annotation]:
    """A dict or list of annotations, a DataFrame of label columns, a file, or None for all node attributes."""
    from metatest.io.annotations.reading import read_annotations

    def expand(item: Any) -> list[Annotation]:
        is_file = isinstance(item, str | os.PathLike) and item not in network.attributes and os.path.exists(item)
        return list(read_annotations(item).values()) if is_file else [as_annotation(item, network)]

    value = list(network.attributes) if value is None else value
    if hasattr(value, "columns"):
        named = [column for column in value.columns if str(column).lower() in ("node", "id", "gene")]
        value = dict((value.set_index(named[0]) if named else value).items())
    if isinstance(value, Mapping):
        found = [replace(as_annotation(item, network), name=str(name)) for name, item in value.items()]
    else:
        single = not is_collection(value) or hasattr(value, "items")
        found = [annotation for item in ([value] if single else value) for annotation in expand(item)]
    if not found:
        raise InputError(f"No annotation was given, and {network.name} has no node attributes to use.")
    return distinctly_named(found)


def distinctly_named(annotations: list[Annotation]) -> list[Annotation]:
    names = [annotation.name for annotation in annotations]
    return [
        replace(
            one,
            name=f"{one.name} ({next(iter(one.provenance.files), '')}{', ' * bool(one.provenance.files)}{number})",
        )
        if names.count(one.name) > 1
        else one
        for number, one in enumerate(annotations, 1)
    ]

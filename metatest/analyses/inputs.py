"""From whatever the caller passed to a network with labels on it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from metatest.analyses.result import NetworkRecord
from metatest.io.annotations.objects import as_annotation
from metatest.io.annotations.reading import distinctly_named, read_annotations
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import join
from metatest.io.networks.objects import as_network
from metatest.model.annotation import Annotation, Labels, Membership, is_collection
from metatest.model.arrays import Frame, Ints
from metatest.model.errors import InputError, UnusableAnnotationError
from metatest.model.network import Network

FITTED_TO = "metatest.fitted_to"  # in the `attrs` of a fit's partition: the fingerprint of its network


@dataclass(frozen=True, eq=False, repr=False)
class FittedBlocks(Annotation):
    """Blocks that were fitted to the network with this fingerprint."""

    fitted_to: str = ""


def fingerprint(nodes: Sequence[str], edges: Ints) -> str:
    """Of a network in canonical order, whatever its direction and weights."""
    pairs = np.unique(np.sort(edges, axis=1).astype(np.int64) @ [len(nodes), 1])
    return hashlib.sha256("\n".join(nodes).encode(errors="replace") + pairs.tobytes()).hexdigest()


def one_annotation(value: Any, network: Network) -> Annotation:
    """Any accepted form of an annotation. A fit, or its partition, remembers its network.

    So do the attributes that a network knows were made from its edges, such as an AnnData's Leiden clusters.
    """
    annotation = as_annotation(value, network)
    labels = value.partition if hasattr(value, "description_length") else value
    fitted_to = getattr(labels, "attrs", {}).get(FITTED_TO)
    if annotation.source is None and annotation.name in network.derived_attributes:
        fitted_to = _fingerprint_of(network)
    if not fitted_to:
        return annotation
    content = {field.name: getattr(annotation, field.name) for field in fields(Annotation)}
    return FittedBlocks(**content, fitted_to=fitted_to)


def _fingerprint_of(network: Network) -> str:
    return fingerprint(network.canonical.nodes, network.canonical.edges)


def made_from(annotation: Annotation, network: Network) -> bool:
    """Whether the annotation is a fit of this same network."""
    return isinstance(annotation, FittedBlocks) and annotation.fitted_to == _fingerprint_of(network)


def several_annotations(value: Any, network: Network) -> list[Annotation]:
    """A dict or list of annotations, a DataFrame of label columns, a file, or None for all node attributes."""

    def expand(item: Any) -> list[Annotation]:
        is_file = isinstance(item, str | os.PathLike) and item not in network.attributes and os.path.exists(item)
        return list(read_annotations(item, network).values()) if is_file else [one_annotation(item, network)]

    value = list(network.attributes) if value is None else value
    if hasattr(value, "columns"):
        value = read_annotations(value, network)
    if isinstance(value, Mapping):
        annotations = [replace(one_annotation(item, network), name=str(name)) for name, item in value.items()]
    else:
        single = not is_collection(value) or hasattr(value, "items")
        annotations = [annotation for item in ([value] if single else value) for annotation in expand(item)]
    if not annotations:
        raise InputError(f"No annotation was given, and {network.name} has no node attributes to use.")
    return distinctly_named(annotations)


def several_networks(value: Any) -> list[Network]:
    """A dict of networks, which take its keys as their names, or one network."""
    if not isinstance(value, dict):
        return [as_network(value)]
    if not value:
        raise InputError("The dict of networks is empty.")
    return [replace(as_network(network), name=str(name)) for name, network in value.items()]


def name_on(name: str, network: Network, networks: Sequence[Network]) -> str:
    """An annotation's name, with its network's if there are several."""
    return f"{name} on {network.name}" if len(networks) > 1 else name


def joined(network: Network, annotation: Any, id_map: Any = None, numeric: bool | None = None) -> Membership:
    annotation = as_annotation(annotation, network)
    return join(network, replace(annotation, id_maps=annotation.id_maps + as_id_maps(id_map)), numeric=numeric)


def joined_for_a_test(network: Network, annotation: Any, id_map: Any = None, numeric: bool | None = None) -> Membership:
    """As `joined`, for the verbs whose p-values would mean nothing for blocks fitted to these edges."""
    annotation = one_annotation(annotation, network)
    if made_from(annotation, network):
        raise UnusableAnnotationError(
            f"{annotation.name} was fitted to this same network, so it would pass any shuffle test. "
            "Use explain, which judges it on description lengths."
        )
    return joined(network, annotation, id_map, numeric)


def match(network: Any, annotation: Any, *, id_map: Any = None) -> Frame:
    """Show how each node is matched to an annotation.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
    annotation : Annotation, path, attribute name, Series, dict or sequence
    id_map : path, DataFrame, dict or a list of them, optional
        Tables of equivalent ids.

    Returns
    -------
    DataFrame
        Each node's entry in the annotation, how it was found, and its number of terms.

    Examples
    --------
    >>> match([("a", "b"), ("b", "c")], {"a": 1, "B": 2})["matched_by"].tolist()
    ['id', 'id, ignoring case', 'unmatched']
    """
    return joined(as_network(network), annotation, id_map).matches


@dataclass(frozen=True, eq=False)
class LabelledNetwork:
    """`network` is what is analysed, in canonical order, and `kept` holds its nodes' positions in the whole one.

    `membership` is on the whole network; `labels`, `analysed` and `given` are on the kept nodes.
    """

    original: Network
    network: Network
    kept: Ints
    membership: Membership
    labels: Labels
    given: Membership | None = None

    @classmethod
    def of(cls, network: Network, membership: Membership, unlabelled: str) -> LabelledNetwork:
        labels, analysed = membership.labels, network.canonical
        if not labels.terms:
            raise UnusableAnnotationError(
                f"{membership.name} labels no node: none of its terms has two nodes of {network.name}."
            )
        kept = np.flatnonzero(labels.labelled | (unlabelled == "keep"))
        if len(kept) < network.n_nodes:
            analysed = analysed.subnetwork(kept)
            if not analysed.n_edges:
                raise UnusableAnnotationError(
                    f"No edge joins two nodes that {membership.name} labels. Keep the unlabelled nodes."
                )
            provenance = network.provenance.counted(
                unlabelled_nodes_dropped=network.n_nodes - len(kept),
                edges_of_unlabelled_nodes_dropped=network.n_edges - analysed.n_edges,
            )
            analysed = replace(analysed, provenance=provenance)
        return cls(network, analysed, kept, membership, labels.restricted(kept))

    @cached_property
    def analysed(self) -> Membership:
        return self.membership if len(self.kept) == self.original.n_nodes else self.membership.on(self.kept)

    @property
    def n_labelled(self) -> int:
        return int(self.labels.labelled.sum())

    def require_groups(self) -> None:
        if len(self.labels.terms) < 2:
            raise UnusableAnnotationError(
                f"{self.membership.name} puts every labelled node in one group ({self.labels.names[0]}), so there is "
                "nothing to shuffle. To test one set against the rest of the network, use scan."
            )

    def within(self, given: Membership) -> LabelledNetwork:
        """Keep this annotation's shuffles within the groups of another."""
        given = given.on(self.kept)
        outside = np.sum(self.labels.labelled & ~given.labels.labelled)
        provenance = self.labels.provenance.with_files(given.provenance).counted(nodes_outside_given=outside)
        return replace(self, labels=replace(self.labels, provenance=provenance), given=given)

    def record(self, drawn: bool = False) -> dict[str, Any]:
        """The fields that every result takes from its inputs."""
        return {
            "network": NetworkRecord.of(self.network, drawn),
            "annotation": self.membership.name,
            "provenance": self.labels.provenance,
            "matches": self.membership.matches,
            "unmatched": self.membership.unmatched,
        }

    def node_table(self, **columns: Any) -> Frame:
        described: dict[str, Any] = {"label": self.labels.spell(self.labels.codes)}
        if self.analysed.values is not None:
            described["value"] = self.analysed.values
        return node_table(self.original, self.network, self.analysed.symbols, **described, **columns)


def node_table(original: Network, analysed: Network, symbols: Sequence[str], **columns: Any) -> Frame:
    """One row for each analysed node, in the caller's order. It has a `name` column if any node has a symbol."""
    import pandas as pd

    names = {"name": symbols} if any(symbols) else {}
    table = pd.DataFrame({"node": analysed.nodes, **names, "degree": analysed.degrees, **columns})
    if original.canonical is original:
        return table
    rows = pd.Index(analysed.nodes).get_indexer(pd.Index(original.nodes))
    return table.iloc[rows[rows >= 0]].reset_index(drop=True)

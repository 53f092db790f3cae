"""`inspect`: how is this file read, and do its ids match?"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from metatest.analyses.result import NetworkRecord, Result
from metatest.io.annotations.objects import as_annotation
from metatest.io.annotations.reading import read_annotations
from metatest.io.matching.joining import join
from metatest.io.matching.numbers import are_measurements
from metatest.io.networks.objects import as_network
from metatest.io.networks.reading import read_network
from metatest.io.tables.frames import is_frame
from metatest.model.annotation import Annotation, Membership
from metatest.model.arrays import Frame, row_entries
from metatest.model.errors import InputError
from metatest.model.network import Network
from metatest.model.provenance import Provenance
from metatest.report import inspect as inspect_report

N_ROWS = 5  # enough to show a wrong column, and few enough to take in at a glance
Keywords = Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inspection(Result):
    """How a network, its annotations, or both were read.

    `first_edges` and `first_entries` show a few rows as they were understood. `annotations` has a row for each
    annotation: with a network, `matched` and `coverage` are the shares of its nodes that were found and labelled.
    `problems` says why an annotation could not be joined to the network.
    """

    verb = "inspect"
    view = inspect_report.VIEW

    first_edges: Frame | None = None
    annotations: Frame | None = None
    first_entries: Frame | None = None
    problems: dict[str, str] = field(default_factory=dict)
    unmatched_nodes: tuple[str, ...] = ()  # the first few


def inspect(
    file: Any,
    annotation: Any = None,
    *,
    network_options: Keywords | None = None,
    annotation_options: Keywords | None = None,
) -> Inspection:
    """Show how a file is read: its format, the columns used and left out, its first rows, and the ids that match.

    Parameters
    ----------
    file : path, DataFrame or network
        A network or, alone, an annotation. A table is taken as an annotation if it reads as one, and as a network
        would only tie each id to a few labels.
    annotation : path, DataFrame or annotation, optional
        Matched to the network in `file`. If the ids do not match, the result says why, and nothing is raised.
    network_options, annotation_options : dict, optional
        Keywords for `read_network` and `read_annotations`. Giving only one of them says what `file` is.

    Returns
    -------
    Inspection

    Examples
    --------
    >>> result = inspect("data/karate.edges.tsv", "data/karate.labels.tsv")
    >>> result.network.n_edges, result.annotations["matched"].tolist()
    (78, [1.0, 1.0])
    """
    reading, labelling = dict(network_options or {}), dict(annotation_options or {})
    if annotation is None and _is_table(file):
        return _of_one_file(file, reading, labelling)
    network = read_network(file, **reading) if _is_table(file) else as_network(file)
    if annotation is None:
        return _inspection(network, _attributes(network))
    if _is_table(annotation):
        return _inspection(network, list(read_annotations(annotation, network, **labelling).values()))
    return _inspection(network, [as_annotation(annotation, network)])


def _is_table(value: Any) -> bool:
    return isinstance(value, str | os.PathLike) or is_frame(value)


def _attributes(network: Network) -> list[Annotation]:
    return [as_annotation(name, network) for name in network.attributes]


def _of_one_file(file: Any, reading: Keywords, labelling: Keywords) -> Inspection:
    said_network, said_annotation = (bool(options.keys() - {"taxon"}) for options in (reading, labelling))
    if said_network and said_annotation:
        raise InputError("One file is a network or an annotation, but options for reading both were given.")
    network, failure = None, None
    if not said_annotation:
        try:
            network = read_network(file, **reading)
        except InputError as error:
            if said_network:
                raise
            failure = error
    if network is not None and (said_network or not _could_be_labels(network)):
        return _inspection(network, _attributes(network))
    try:
        return _inspection(None, list(read_annotations(file, **labelling).values()))
    except InputError as error:
        if network is not None:
            return _inspection(network, _attributes(network))
        if failure is None or str(failure) == str(error):
            raise
        raise InputError(f"As a network: {failure} As an annotation: {error}") from None


def _could_be_labels(network: Network) -> bool:
    """A plain table of labels, read as edges, has two sides or is a forest of stars."""
    if any(reading.format not in ("edges", "adjacency") for reading in network.provenance.readings):
        return False
    in_stars = np.mean(network.degrees[network.edges].min(axis=1) == 1) > 0.5
    return bool(in_stars or network.sides is not None or network.n_edges <= network.n_nodes)


def _inspection(network: Network | None, annotations: Sequence[Annotation]) -> Inspection:
    import pandas as pd

    result = Inspection()
    if network is not None:
        result = replace(result, network=NetworkRecord.of(network), first_edges=_first_edges(network))
    if not annotations:
        return result
    memberships, problems = ({}, {}) if network is None else _joined(network, annotations)
    rows = [_row(annotation, memberships.get(annotation.name), network is not None) for annotation in annotations]
    # The first annotation stands for all in what is counted, since those of one file share their entries.
    records = [memberships.get(annotation.name, annotation).provenance for annotation in annotations]
    result = replace(
        result,
        annotations=pd.DataFrame(rows),
        first_entries=_first_entries(annotations),
        problems=problems,
        provenance=reduce(Provenance.merged, [replace(record, counts={}) for record in records], records[0]),
    )
    if not memberships:
        return result
    first = next(iter(memberships.values()))
    lost = first.matches["node"][first.matches["entry"] == ""]
    return replace(result, unmatched_nodes=tuple(lost.head(N_ROWS)), unmatched=first.unmatched)


def _joined(network: Network, annotations: Sequence[Annotation]) -> tuple[dict[str, Membership], dict[str, str]]:
    memberships, problems = {}, {}
    for annotation in annotations:
        try:
            memberships[annotation.name] = join(network, annotation)
        except InputError as error:
            problems[annotation.name] = str(error)
    return memberships, problems


def _first_edges(network: Network) -> Frame:
    import pandas as pd

    ends = network.edges[:N_ROWS].tolist()
    table = pd.DataFrame([[network.nodes[end] for end in edge] for edge in ends], columns=["source", "target"])
    return table if network.weights is None else table.assign(weight=network.weights[:N_ROWS])


def _row(annotation: Annotation, membership: Membership | None, has_network: bool) -> dict[str, Any]:
    kind = "sets" if (np.diff(annotation.membership.indptr) > 1).any() else "labels"
    row = {
        "annotation": annotation.name,
        "kind": "numbers" if are_measurements(annotation, annotation.numeric) else kind,
        "entries": len(annotation.entries),
        "terms": len(annotation.terms),
    }
    if not has_network:
        return row
    if membership is None:
        return row | {"matched": 0.0, "coverage": 0.0}
    matched = (membership.matches["entry"] != "").mean()
    return row | {"matched": float(matched), "coverage": float(membership.annotated.mean())}


def _first_entries(annotations: Sequence[Annotation]) -> Frame:
    """The first entries of the first annotation, with their terms in each."""
    import pandas as pd

    first = annotations[0]
    entries = first.entries[:N_ROWS]
    columns = {"position" if first.positional else "id": list(entries)}
    symbols = {at: name for at, name in reversed(first.symbols) if at < N_ROWS}
    if any(symbols.values()):
        columns["symbol"] = [symbols.get(at, "") for at in range(len(entries))]
    for annotation in annotations:
        title = f"{annotation.name} (labels)" if annotation.name in columns else annotation.name
        columns[title] = [_terms_of(annotation, entry) for entry in entries]
    return pd.DataFrame(columns)


def _terms_of(annotation: Annotation, entry: str) -> str:
    if entry not in annotation.entries:
        return ""
    terms = [annotation.terms[at] for at in row_entries(annotation.membership, annotation.entries.index(entry))]
    return " | ".join(annotation.term_names.get(term) or term for term in terms)

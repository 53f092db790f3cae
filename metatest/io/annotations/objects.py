"""Annotations that are already in memory, in other libraries' types."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metatest.io.annotations.reading import read_annotation
from metatest.io.tables.frames import is_frame, is_from
from metatest.model.annotation import Annotation, is_collection
from metatest.model.errors import InputError, listing
from metatest.model.ids import as_text
from metatest.model.network import Network


def as_annotation(value: Any, network: Network | None = None) -> Annotation:
    """Any accepted form of one annotation. `network` supplies node attributes by name."""
    if isinstance(value, Annotation):
        return value
    if isinstance(value, str | os.PathLike) or is_frame(value):
        return read_annotation(value, network)
    if hasattr(value, "partition") and hasattr(value, "description_length"):
        return as_annotation(value.partition)
    if hasattr(value, "items"):
        return _from_mapping(value)
    if hasattr(value, "membership"):  # an igraph clustering
        value = value.membership
    if not is_collection(value) or isinstance(value, set | frozenset):
        raise InputError(
            "An annotation must be a path, an attribute's name, a Series, a dict, a list of sets or a list of "
            f"labels; got {type(value).__name__}. For one gene list, pass {{'name': genes}}."
        )
    items = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if items and all(isinstance(item, set | frozenset | list) for item in items):
        return Annotation.from_sets({f"set {number}": item for number, item in enumerate(items, 1)})
    return replace(Annotation.from_pairs(enumerate(items)), positional=True)


def _from_mapping(value: Any) -> Annotation:
    name = as_text(getattr(value, "name", None)) if is_from(value, "pandas") else ""
    values = {type(item): item for _, item in value.items()}.values()  # one of each type
    if any(isinstance(item, Annotation) for item in values):
        raise InputError(f"This dict holds several annotations ({listing(value)}). Pass one of them, or use rank.")
    annotation = Annotation.from_labels(value, name=name or "annotation")
    return replace(annotation, reversible=isinstance(value, Mapping) and any(map(is_collection, values)))

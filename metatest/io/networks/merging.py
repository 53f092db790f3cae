"""One network from several files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from metatest.io.networks.draft import Draft
from metatest.io.tables.column import Column
from metatest.io.tables.recorder import Recorder
from metatest.model.arrays import Floats
from metatest.model.errors import listing
from metatest.model.sides import NO_SIDE


def merged(drafts: Mapping[str, Draft], record: Recorder) -> Draft:
    """All the rows of all the files. The attribute "file" says where each node, of the first side if any, is listed."""
    parts = list(drafts.values())
    for kind, reason in (("directed", "direction"), ("two-sided", "siding"), ("weighted", "weighting")):
        having = [name for name, draft in drafts.items() if getattr(draft, reason)]
        # A matrix of ones is weighted too, beside others.
        if 0 < len(having) < len(parts) and not (kind == "weighted" and all(part.scores is not None for part in parts)):
            raise record.error(
                f"only some of the files are {kind} ({listing(having)}), so they make no single network. "
                "Read them as several, with read_networks (--network)."
            )
    ids = Column.of(node for part in parts for node in part.nodes)
    places = np.split(ids.codes, np.cumsum([len(part.nodes) for part in parts[:-1]]))
    whole = replace(
        next((part for part in parts if part.weighting), parts[0]),
        nodes=ids.values,
        sources=np.concatenate([place[part.sources] for place, part in zip(places, parts, strict=True)]),
        targets=np.concatenate([place[part.targets] for place, part in zip(places, parts, strict=True)]),
        weights=_joined([part.weights for part in parts], parts, 1.0),
        scores=_joined([part.scores for part in parts], parts, np.nan),
        layers=None
        if parts[0].layers is None
        else Column.joined([part.layers for part in parts if part.layers is not None]),
        sides=None if parts[0].sides is None else np.full(len(ids.values), NO_SIDE),
        attributes={},
        aliases={node: names for part in parts for node, names in part.aliases.items()},
        symbols={node: symbol for part in parts for node, symbol in part.symbols.items()},
    )
    files: dict[str, list[str]] = {}
    for place, (name, part) in zip(places, drafts.items(), strict=True):
        if whole.sides is not None and part.sides is not None:
            if (whole.sides[place] == 1 - part.sides).any():
                raise record.error(f"{name} has nodes on the other side than an earlier file has them.")
            whole.sides[place] = part.sides
        for position, node in enumerate(part.nodes):
            if part.sides is None or part.sides[position] == 0:
                files.setdefault(node, []).append(name)
        for key, labels in part.attributes.items():
            whole.attributes.setdefault(key, {}).update(labels)
    whole.attributes.setdefault("file", {node: names[0] if len(names) == 1 else names for node, names in files.items()})
    return whole


def _joined(values: list[Floats | None], parts: list[Draft], default: float) -> Floats | None:
    if all(numbers is None for numbers in values):
        return None
    pairs = zip(values, parts, strict=True)
    return np.concatenate([np.full(len(part), default) if numbers is None else numbers for numbers, part in pairs])

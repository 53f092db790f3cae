"""`read_network` and `read_networks`."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from metatest.io.networks.draft import Draft
from metatest.io.networks.finishing import finish, split_layers
from metatest.io.networks.in_memory import is_adjacency_frame, read_object
from metatest.io.networks.merging import merged
from metatest.io.networks.node_lists import listed_nodes
from metatest.io.networks.options import NetworkOptions, NetworksOptions
from metatest.io.networks.readers import EDGE_VALUES, read_source, record_options
from metatest.io.networks.string_links import in_thousandths
from metatest.io.tables.frames import has_names, is_frame
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.source import Source, open_source
from metatest.model.arrays import Frame
from metatest.model.errors import InputError
from metatest.model.network import Network
from metatest.model.options import takes


@takes(NetworkOptions)
def read_network(path: Any, *, options: NetworkOptions) -> Network:
    """Read a network, recognising its format from its content.

    Parameters
    ----------
    path : path, list of paths, DataFrame, graph, matrix, AnnData or list of pairs
        A file in any of the formats, or a network in memory. Several files, given as a list, a folder or a pattern
        such as ``parts/*.tsv``, make one network, whose attribute "file" says where each node is listed.

    Returns
    -------
    Network
        Its `provenance` says how the input was read, and counts all that was dropped or merged.

    Examples
    --------
    >>> import pandas as pd
    >>> screen = pd.DataFrame({"bait": ["A", "A", "B"], "prey": ["B", "C", "A"], "peptides": [7, 2, 4]})
    >>> read_network(screen, weights="peptides")
    <Network 'network': 3 nodes, 3 edges, directed, weighted>
    """
    return _networks(path, NetworksOptions(**vars(options)))[0]


@takes(NetworksOptions)
def read_networks(path: Any, *, options: NetworksOptions) -> dict[str, Network]:
    """Read several networks: one for each value of a column, or one for each file.

    Parameters
    ----------
    path : path, list of paths, dict, or any network that `read_network` takes
        With `by`, a table or graph to split. Else a list of files, a folder, a pattern, or a dict from names to
        networks in any form. Every option applies to every network.

    Returns
    -------
    dict
        From distinct names to networks, as `rank` takes them.

    Examples
    --------
    >>> import pandas as pd
    >>> ties = pd.DataFrame({"from": ["a", "b", "a"], "to": ["b", "c", "c"], "layer": ["advice", "advice", "work"]})
    >>> read_networks(ties, by="layer")
    {'advice': <Network 'advice': 3 nodes, 2 edges>, 'work': <Network 'work': 2 nodes, 1 edges>}
    """
    files = _files(path)
    inputs = (
        path
        if isinstance(path, Mapping)
        else dict(zip(_names(files), files, strict=True))
        if files
        else {"network": path}
    )
    networks = {}
    for input_name, value in inputs.items():
        for network in _networks(value, options):
            if options.by is None:
                name = str(input_name)
            else:
                name = network.name if len(inputs) == 1 else f"{input_name}: {network.name}"
            networks[name] = replace(network, name=name)
    return networks


def _networks(value: Any, options: NetworksOptions) -> list[Network]:
    if isinstance(value, Network):
        if options.given():
            raise InputError(f"{value.name} has been read already, so options for reading cannot apply to it.")
        return [value]
    draft, record = _read(value, options)
    if record.provenance.filters.get("format") == "string":
        options = in_thousandths(options)
    extra = listed_nodes(options.nodes, draft.nodes, record)
    if options.by is None:
        return [finish(draft, record, options, extra)]
    if draft.layers is None:
        raise record.error("its edges carry no values, so by= (--by) cannot split them.")
    return list(split_layers(draft, record, options, extra).values())


def _read(value: Any, options: NetworksOptions) -> tuple[Draft, Recorder]:
    files = _files(value)
    if len(files) > 1:
        parts = {name: _read(file, options) for name, file in zip(_names(files), files, strict=True)}
        record = Recorder(f"{Path(files[0]).name} and {len(files) - 1} more")
        for _, part in parts.values():
            record.include(part.provenance)
            record.filter(**part.provenance.filters)
        if (
            len({part.provenance.filters["format"] == "string" for _, part in parts.values()}) > 1
            and options.filters_scores
        ):
            raise record.error("STRING's scores and those of other files cannot share one threshold.")
        return merged({name: draft for name, (draft, _) in parts.items()}, record), record
    if files:
        with open_source(files[0], options.sheet) as source:
            return read_source(source, options), source.record
    if is_frame(value) and not is_adjacency_frame(value):
        with open_source(value, options.sheet, index=False if _has_leftover_index(value) else None) as source:
            return read_source(source, options), Recorder("network", source.provenance)
    record = Recorder("network")
    record_options(record, options, EDGE_VALUES, "a network in memory")
    return read_object(value, record, options), record


def _has_leftover_index(frame: Frame) -> bool:
    """Row numbers left from filtering or joining tables, which nothing would mark as such in the text."""
    is_numbered = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    return is_numbered and not (has_names(frame) and frame.index.is_unique)


def _files(value: Any) -> list[str]:
    """The paths that a value stands for, if any."""
    if isinstance(value, list | tuple) and value and all(isinstance(item, str | os.PathLike) for item in value):
        return [file for item in value for file in _files(item)]
    if not isinstance(value, str | os.PathLike):
        return []
    path = os.path.expanduser(value)
    if os.path.isdir(path):
        matches = glob.glob(os.path.join(glob.escape(path), "*"))
    else:
        matches = [] if os.path.exists(path) or "\0" in path else glob.glob(path)
    return sorted(filter(os.path.isfile, matches)) or [os.fspath(value)]


def _names(files: Sequence[str]) -> list[str]:
    """The shortest of each file's stem, name and path that tells it from the others, or else its number."""
    stems = [Source(Path(file)).stem for file in files]
    for names in (stems, [Path(file).name for file in files], list(files)):
        if max(Counter(names).values()) == 1:
            return names
    return [f"{stem} ({number})" for number, stem in enumerate(stems, 1)]

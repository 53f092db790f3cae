"""The table or list of nodes that adds isolates to a network."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any

from metatest.io.networks.column_names import names_an_id
from metatest.io.tables.frames import is_frame
from metatest.io.tables.layout import Layout, keyword
from metatest.io.tables.recorder import Recorder
from metatest.io.tables.source import open_source
from metatest.io.tables.table import read_table
from metatest.model.errors import InputError, listing
from metatest.model.ids import as_text
from metatest.model.provenance import Provenance


def listed_nodes(listed: Any, known: Sequence[str], record: Recorder) -> Sequence[str]:
    """The ids in a list, or in the column of a table that holds the most of the `known` nodes."""
    if listed is None:
        return ()
    if not isinstance(listed, str | os.PathLike) and not is_frame(listed):
        if not isinstance(listed, Iterable):
            raise InputError(f"nodes must be a list of ids or the path of a table; got {listed!r}.")
        return [as_text(node) for node in listed]
    nodes = set(known)
    with open_source(listed) as source:
        layout = Layout.sniff(source).without_titles()
        table = read_table(layout, range(layout.width))
        record.add_files(Provenance(source.provenance.files))
    first_row = [table[column].at(0) for column in range(layout.width)]
    hits = [len(nodes.intersection(table[column].values)) for column in range(layout.width)]
    if not max(hits):
        raise source.error(f"no column holds the network's ids, such as {listing(sorted(nodes), 3)}.")
    # Row numbers may match as well as the ids do, but they have no name.
    column = max(range(layout.width), key=lambda at: (hits[at], bool(first_row[at]), names_an_id(first_row[at])))
    ids, top = table[column].texts(), first_row[column]
    is_name = names_an_id(top) or names_an_id(keyword(top).removesuffix("s"))
    has_header = source.header or is_name or not first_row[0] or layout.first_row_stands_out((column,))
    return ids[1:] if has_header and top not in nodes else ids

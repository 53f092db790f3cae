"""Words that several verbs share: what ties nodes together in each kind of network, and nodes' names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame

if TYPE_CHECKING:
    from metatest.analyses.result import Result


def links_note(result: Result) -> list[str]:
    """What a column of links counts, where that is not simply edges."""
    network = result.network
    if network and network.two_sided:
        return ["A node's links here lead to the nodes with partners most like its own: one for each edge, up to 20."]
    if network and network.weighted:
        return ["A node's links here are its 20 strongest edges."]
    if network and network.directed:
        return ["A link is an edge in either direction."]
    return []


def members_by_block(nodes: Frame) -> dict[Any, list[str]]:
    """The best linked first, under their symbols where they have them."""
    nodes = nodes.sort_values("degree", ascending=False, kind="stable")
    names = nodes["name"].where(nodes["name"] != "", nodes["node"]) if "name" in nodes else nodes["node"]
    return {block: members.tolist() for block, members in names.groupby(nodes["block"])}


def with_id(symbol: str, node: str) -> str:
    return node if symbol == node else f"{symbol} ({node})"


def beside_ids(table: Frame, ids: str = "members", names: str = "member_names") -> Frame:
    """Join a column of lists of ids with that of their gene symbols, if there is one."""
    import pandas as pd

    if names not in table:
        return table
    lists = [
        [with_id(name, node) for node, name in zip(*pair, strict=True)]
        for pair in zip(table[ids], table[names], strict=True)
    ]
    joined = table.drop(columns=names)
    joined[ids] = pd.Series(lists, index=table.index, dtype=object)
    return joined

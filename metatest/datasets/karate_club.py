"""Zachary's karate club."""

from __future__ import annotations

from dataclasses import replace

from metatest.model.network import Network


def karate() -> Network:
    """The 34 members (numbered from 1) and 78 ties of Zachary (1977), with two node attributes.

    "faction" is the side that each member took in the dispute, and "club" the one they joined after the
    split. They differ at member 9, who sided with the officers but stayed with Mr. Hi.

    >>> network = karate()
    >>> network.attributes["faction"]["9"], network.attributes["club"]["9"]
    ('Officer', 'Mr. Hi')
    """
    import networkx as nx

    graph = nx.karate_club_graph()
    club = {str(node + 1): side for node, side in graph.nodes(data="club")}
    network = Network.from_edges(((u + 1, v + 1) for u, v in graph.edges), club, name="karate club")
    return replace(network, attributes={"club": club, "faction": club | {"9": "Officer"}})

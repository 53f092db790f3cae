"""The layout of result.json, in each format version.

A document lists single results under "results". The network that they share is written once, under "network".
Results on several networks name theirs instead, and "networks" holds them. The other fields of a collection of
results, such as a ranking's "joint", stand at the top.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from metatest.io.saved.serialise import decode, encode, with_tables

FORMAT_VERSION = 2


class NewerFormatError(Exception):
    """The document comes from a later release. The argument is its version."""


def as_document(whole: Any, members: Sequence[Any], bulk: bool) -> dict[str, Any]:
    networks = {member.network.name: member.network for member in members if member.network}
    records = [encode(network, bulk) for network in networks.values()]
    document = {"format_version": FORMAT_VERSION, "kind": type(whole).__name__, "network": None}
    if len(records) == 1:
        document["network"] = records[0]
    elif records:
        document["networks"] = records
    results = []
    for member in members:
        values = {"kind": type(member).__name__, **encode(replace(member, network=None), bulk)}
        del values["network"]
        if len(records) > 1:
            values["network"] = member.network.name
        results.append(values)
    if whole is not members[0]:
        document |= encode(replace(whole, results=()), bulk)
    return document | {"results": results}


def from_document(text: str, class_named: Callable[[str], Any], network_class: type[Any]) -> Any:
    document = json.loads(text, object_hook=with_tables)
    version = document["format_version"]
    if version > FORMAT_VERSION:
        raise NewerFormatError(version)
    networks = {record["name"]: decode(network_class, record) for record in document.get("networks", ())}
    networks[None] = document["network"] and decode(network_class, document["network"])
    members = []
    for values in document["results"]:
        network = networks[values.pop("network", None)]
        member = decode(class_named(values["kind"]), {"definitions": version} | values)
        members.append(replace(member, network=network))
    kind = class_named(document["kind"])
    if kind is type(members[0]):
        return members[0]
    return replace(decode(kind, document | {"results": ()}), results=tuple(members))

"""The groups of a neoSBM path, and the tables of the nodes that move along it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from metatest.analyses.inputs import LabelledNetwork
from metatest.model.arrays import UNLABELLED, Frame, Ints, Mask, indicator
from metatest.sbm.neo import Step
from metatest.stats.closeness import contacts
from metatest.stats.moves import Likelihood
from metatest.stats.terms import entries


@dataclass(frozen=True, eq=False)
class Groups:
    """A group for each label, on each side that has it. A side without labels gets as many groups, unnamed.

    `codes` gives each node's group or UNLABELLED; `labels` gives each group's label or UNLABELLED.
    """

    codes: Ints
    labels: Ints
    sides: Ints
    titles: list[str]

    @classmethod
    def of(cls, data: LabelledNetwork) -> Groups:
        titles, labelled = data.labels.titles(), data.labels.labelled
        node_sides = np.zeros(len(labelled), dtype=np.int64) if data.network.sides is None else data.network.sides
        codes = np.full(len(labelled), UNLABELLED)
        keys, codes[labelled] = np.unique((2 * data.labels.codes + node_sides)[labelled], return_inverse=True)
        labels, sides = np.divmod(keys, 2)
        on_both = np.bincount(labels) > 1
        names = [
            f"{titles[label]}, side {side + 1}" if on_both[label] else titles[label]
            for label, side in zip(labels, sides, strict=True)
        ]
        for side in np.setdiff1d(node_sides, sides):
            count = min(len(titles), int(np.sum(node_sides == side)))
            labels, sides = np.append(labels, [UNLABELLED] * count), np.append(sides, [side] * count)
            names += [f"unlabelled side, group {number}" for number in range(1, count + 1)]
        return cls(codes, labels, sides, names)

    def spell(self, codes: Ints) -> list[str]:
        return [self.titles[code] for code in codes]


def _identified(data: LabelledNetwork, nodes: Ints) -> dict[str, list[str]]:
    """The columns of ids and, if the inputs give any, gene symbols."""
    columns, symbols = {"node": [data.network.nodes[node] for node in nodes]}, data.analysed.symbols
    if any(symbols):
        columns["name"] = [symbols[node] for node in nodes]
    return columns


def _links_to(data: LabelledNetwork, groups: Groups, nodes: Ints, targets: Ints) -> Ints:
    """Each node's links to the nodes that carry the label beside it: a count that users can check."""
    labelled = np.flatnonzero(data.labels.labelled)
    carriers = indicator(labelled, groups.codes[labelled], (len(groups.codes), len(groups.titles)))
    return entries(contacts(data.network.graph) @ carriers, nodes, targets).astype(np.int64)


def _already_member(data: LabelledNetwork, groups: Groups, nodes: Ints, targets: Ints) -> Mask:
    """The path gives each node one label, but the annotation may list it under the other as well."""
    position = {term: index for index, term in enumerate(data.analysed.terms)}
    terms = np.array([position[term] for term in data.labels.terms])
    return entries(data.analysed.matrix, nodes, terms[groups.labels[targets]]) > 0


def disputed_table(data: LabelledNetwork, groups: Groups, path: list[Step], likelihood: Likelihood) -> Frame:
    """Each freed node, as it stands at the step that first frees it, and where it ends."""
    import pandas as pd

    codes = groups.codes
    first_step, preferred = np.zeros((2, len(codes)), dtype=np.int64)
    gain = np.zeros(len(codes))
    for index, step in enumerate(path):
        nodes = np.flatnonzero((first_step == 0) & data.labels.labelled & (step.blocks != codes))
        first_step[nodes], preferred[nodes] = index, step.blocks[nodes]
        gain[nodes] = likelihood.gains(step.blocks, nodes)
    nodes = np.flatnonzero(first_step)
    final = path[-1].blocks[nodes]
    table = pd.DataFrame(
        {
            **_identified(data, nodes),
            "label": groups.spell(codes[nodes]),
            "preferred": groups.spell(preferred[nodes]),
            "gain": gain[nodes],
            "edges_to_label": _links_to(data, groups, nodes, codes[nodes]),
            "edges_to_preferred": _links_to(data, groups, nodes, preferred[nodes]),
            "step": first_step[nodes],
            "already_member": _already_member(data, groups, nodes, preferred[nodes]),
            "final": groups.spell(final),
            "member_of_final": _already_member(data, groups, nodes, final),
            "returns": final == codes[nodes],
        }
    )
    return table.sort_values(["step", "gain"], ascending=[True, False], ignore_index=True)


def suggested_table(data: LabelledNetwork, groups: Groups, blocks: Ints) -> Frame:
    """The model must put every node somewhere, so only a group that the node has a link to is suggested."""
    import pandas as pd

    nodes = np.flatnonzero(~data.labels.labelled)
    support = _links_to(data, groups, nodes, blocks[nodes])
    table = pd.DataFrame(
        {
            **_identified(data, nodes),
            "suggested": groups.spell(blocks[nodes]),
            "edges_to_suggested": support,
            "degree": data.network.degrees[nodes],
        }
    )
    return table[support > 0].sort_values(["edges_to_suggested", "degree"], ascending=[False, True], ignore_index=True)


def moves_table(data: LabelledNetwork, groups: Groups, path: list[Step]) -> Frame:
    import pandas as pd

    rows = [
        (index, node, after.blocks[node])
        for index, (before, after) in enumerate(itertools.pairwise(path), 1)
        for node in np.flatnonzero(before.blocks != after.blocks)
    ]
    steps, nodes, targets = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return pd.DataFrame({"step": steps, **_identified(data, nodes), "group": groups.spell(targets)})

"""From scores to audit's two lists, with the evidence for each row."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metatest.analyses.chosen_terms import listed_nodes
from metatest.model.annotation import Membership
from metatest.model.arrays import Floats, Frame, Ints, Mask, Sparse, indicator
from metatest.model.network import Network
from metatest.stats.disputes import Doubts, doubts
from metatest.stats.membership import Scores
from metatest.stats.terms import entries

_LEAST_DOUBT = 0.8  # so that, where the model holds, four disputes in five are right at the very least
# A term's members must, on average, get this share of the way from chance to certainty. Otherwise the network does
# not reflect the term, and cannot speak against one member.
_LEAST_SKILL = 0.25
_LEAST_ODDS_RATIO = 3  # against the term's share of all nodes: a large term is probable without any evidence


@dataclass(frozen=True, eq=False)
class Audited:
    """`members` holds the `chosen` columns of the membership, and `links` each node's contacts."""

    network: Network
    membership: Membership
    chosen: Ints
    members: Sparse
    links: Sparse
    judged: Mask
    breadth: Ints

    @cached_property
    def by_term(self) -> Sparse:
        return self.members.T.tocsr()

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.by_term.indptr).astype(np.int64)

    @cached_property
    def ids(self) -> list[str]:
        return [self.membership.terms[term] for term in self.chosen]

    @cached_property
    def names(self) -> list[str]:
        return [self.membership.names[term] for term in self.chosen]

    def linked(self, nodes: Ints, terms: Ints) -> tuple[list[list[str]], ...]:
        """The members of each term that the node beside it is linked to, as ids and as names."""
        both = (self.links[nodes] * self.by_term[terms]).tocsr()
        return listed_nodes(self.network.nodes, self.membership.symbols, both)

    def table(self, nodes: Ints, terms: Ints, probability: Floats, **columns: Any) -> Frame:
        import pandas as pd

        linked, linked_names = self.linked(nodes, terms)
        return pd.DataFrame(
            {
                "node": pd.Series([self.network.nodes[node] for node in nodes], dtype=str),
                "name": pd.Series([self.membership.symbols[node] for node in nodes], dtype=str),
                "term": pd.Series([self.ids[term] for term in terms], dtype=str),
                "probability": probability.astype(float),
                "term_name": pd.Series([self.names[term] for term in terms], dtype=str),
                "size": self.sizes[terms],
                "degree": self.network.degrees[nodes],
                "links": np.array([len(group) for group in linked], dtype=np.int64),
                **columns,
                "linked": pd.Series(linked, dtype=object),
                "linked_names": pd.Series(linked_names, dtype=object),
            }
        )

    def most_specific(self, nodes: Ints, terms: Ints) -> Mask:
        """False for each pair whose term holds all of a narrower one that is paired with the same node."""
        used, terms = np.unique(terms, return_inverse=True)
        sizes = self.sizes[used]
        narrowness = np.argsort(np.lexsort((self.breadth[used], sizes)))
        shared = (self.by_term[used] @ self.by_term[used].T).tocoo()
        nested = (shared.data == sizes[shared.row]) & (narrowness[shared.row] < narrowness[shared.col])
        broader = indicator(shared.row[nested], shared.col[nested], (len(used), len(used)))
        implied = indicator(nodes, terms, (self.network.n_nodes, len(used))) @ broader
        return np.asarray(entries(implied, nodes, terms) == 0)


def call_lists(audited: Audited, scores: Scores, min_probability: float) -> tuple[Frame, Frame, dict[str, int]]:
    """The missing members, the disputed ones, and the counts of the calls that each list leaves out."""
    from scipy import sparse

    probabilities = sparse.csr_array((scores.probability, (scores.nodes, scores.terms)), shape=audited.members.shape)
    doubted = doubts(audited.links, audited.members, audited.network.sides)
    # The regression, which also sees beyond a node's own links, must not think the membership likely.
    agreed = (doubted.wrong >= _LEAST_DOUBT) & (entries(probabilities, doubted.nodes, doubted.terms) < 0.5)
    shares = audited.sizes / audited.judged.sum()
    recovered = np.bincount(scores.terms, scores.probability * scores.listed, len(shares)) / audited.sizes
    predictable = recovered - shares >= _LEAST_SKILL * (1 - shares)
    doubted = Doubts._make(column[agreed & predictable[doubted.terms]] for column in doubted)

    usual = shares[scores.terms]
    beyond_chance = scores.probability * (1 - usual) >= _LEAST_ODDS_RATIO * usual * (1 - scores.probability)
    likely = np.flatnonzero(~scores.listed & (scores.probability >= min_probability) & beyond_chance)
    calls = likely[_has_room(audited.membership, doubted.nodes)[scores.nodes[likely]]]
    specific = calls[audited.most_specific(scores.nodes[calls], scores.terms[calls])]
    specific = specific[np.lexsort((scores.terms[specific], scores.nodes[specific], -scores.probability[specific]))]
    nodes = scores.nodes[specific]
    missing = audited.table(
        nodes, scores.terms[specific], scores.probability[specific], annotated=audited.membership.annotated[nodes]
    )

    kept = audited.most_specific(doubted.nodes, doubted.terms)
    disputed = _disputed(audited, Doubts._make(column[kept] for column in doubted), probabilities, missing)
    left_out = {
        "calls_for_labelled_nodes": len(likely) - len(calls),
        "calls_of_broader_terms": len(calls) - len(specific) + int(np.sum(~kept)),
    }
    return missing, disputed, left_out


def _has_room(membership: Membership, disputed_nodes: Ints) -> Mask:
    """Where a node has one label or one number, it can lack another only if its own is missing or wrong."""
    if membership.overlapping and membership.values is None:
        return np.ones(membership.matrix.shape[0], dtype=bool)
    room = ~membership.annotated
    room[disputed_nodes] = True
    return room


def _disputed(audited: Audited, doubted: Doubts, probabilities: Sparse, missing: Frame) -> Frame:
    table = audited.table(
        doubted.nodes,
        doubted.terms,
        entries(probabilities, doubted.nodes, doubted.terms),
        expected_links=doubted.expected,
        stray_links=doubted.stray,
        wrong=doubted.wrong,
    )
    best = missing.drop_duplicates("node").set_index("node")
    better = best.reindex(table["node"])
    table["fits_better"] = better["term"].fillna("").to_numpy()
    table["better_name"] = better["term_name"].fillna("").to_numpy()
    table["better_linked_names"] = [names if isinstance(names, list) else [] for names in better["linked_names"]]
    return table.sort_values(["wrong", "probability"], ascending=[False, True], kind="stable", ignore_index=True)

"""The chance that a listed membership is wrong, from where the node's links go.

A true member sends about the same share of its links into the term as the other members do. A wrong one sends the
share that outsiders do, and often fits another term. Few links cannot tell the two apart, so they count for little.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, xlog1py, xlogy

from metatest.model.arrays import Floats, Ints, Mask, Sparse
from metatest.runtime.kernels import kernel
from metatest.stats.terms import entry_rows, weight_to_own_term, wide

# Both are chosen by likelihood. Past a fifth, the network is likelier to miss the terms than the terms to be wrong.
_ERROR_RATES = np.geomspace(1e-4, 0.2, 24)
_SPREADS = (1e-4, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.5)  # how much members' shares differ, as a correlation
# The chance that the node belongs to a term that does not list it. So fitting elsewhere counts tenfold at most.
_RIVAL_IF_WRONG, _RIVAL_IF_RIGHT = 0.5, 0.05
_ROUNDS = 3  # wrong members lower their term's share, so it is estimated again without them
_MOST_FITTED = 50_000  # memberships: plenty for two numbers


class Doubts(NamedTuple):
    """One row for each membership. `stray` counts the node's links to nodes that share none of its terms."""

    nodes: Ints
    terms: Ints
    inside: Ints
    stray: Ints
    expected: Floats
    wrong: Floats


def doubts(contacts: Sparse, members: Sparse, sides: Ints | None = None) -> Doubts:
    """`contacts` has a one for each link, and `members` is a node-by-term matrix. With sides, links stay within one."""
    by_term = members.T.tocsr()
    nodes, terms = by_term.indices, entry_rows(by_term)
    arrays = wide(contacts.indptr, contacts.indices, members.indptr, members.indices)
    inside = weight_to_own_term(by_term, contacts)
    # Links that another of the node's terms accounts for say nothing against this one.
    is_stray = _stray_links(*arrays, members.shape[1])
    stray = np.bincount(entry_rows(contacts), is_stray, members.shape[0]).astype(np.int64)
    trials = inside + stray[nodes]
    outsider = _outsider_shares(contacts, nodes, terms, inside, sides)
    # A hub cannot send a small term more links than its best-linked member does.
    most = np.maximum.reduceat(inside, by_term.indptr[:-1])[terms] / np.maximum(trials, 1)
    sizes = np.diff(by_term.indptr)
    strays_received = np.bincount(contacts.indices, is_stray, members.shape[0])
    stray_share = np.minimum((by_term @ strays_received + 0.5) / (stray.sum() - by_term @ stray + 1), 0.99)
    wrong = np.zeros(len(nodes))
    for _ in range(_ROUNDS):
        trust = 1 - wrong
        hits, seen = np.bincount(terms, trust * inside), np.bincount(terms, trust * trials)
        others_seen = np.maximum(seen[terms] - trust * trials, 0)
        member = np.clip((hits[terms] - trust * inside + outsider) / (others_seen + 1), 0, most)
        member_share = np.clip(hits / (seen + 1), stray_share, 0.99)
        elsewhere = _fit_elsewhere(*arrays, is_stray, sizes / sizes.sum(), member_share, stray_share)[nodes]
        rival = np.log((1 + _RIVAL_IF_WRONG * (elsewhere - 1)) / (1 + _RIVAL_IF_RIGHT * (elsewhere - 1)))
        cohesive = (member > outsider) & (trials > 0)
        wrong = np.zeros(len(nodes))
        if cohesive.any():
            wrong[cohesive] = _posterior(*(x[cohesive] for x in (inside, trials, member, outsider, others_seen, rival)))
    return Doubts(nodes, terms, inside.astype(np.int64), stray[nodes], member * trials, wrong)


def _outsider_shares(contacts: Sparse, nodes: Ints, terms: Ints, inside: Floats, sides: Ints | None) -> Floats:
    """For each membership, the share of their links that the term's non-members on that side send into it."""
    side = np.zeros(contacts.shape[0], dtype=np.int64) if sides is None else sides
    sent, received = contacts.sum(axis=1), contacts.sum(axis=0)
    parts = 2 * terms + side[nodes]
    into_term = np.bincount(parts, received[nodes] - inside)[parts]
    from_outsiders = np.bincount(side, sent)[side[nodes]] - np.bincount(parts, sent[nodes])[parts]
    return np.asarray((into_term + 0.5) / (from_outsiders + 1))


def _posterior(inside: Floats, trials: Floats, member: Floats, outsider: Floats, seen: Floats, rival: Floats) -> Floats:
    """Members are beta-binomial and outsiders binomial; the coefficient that both share is left out."""
    member = np.minimum(member, 1 - 1e-9)
    if_wrong = xlogy(inside, outsider) + xlog1py(trials - inside, -outsider) + rival

    def if_right(spread: float, rows: slice) -> Floats:
        # A share estimated from few links is uncertain too.
        weight = 1 / (spread / (1 - spread) + 1 / (seen[rows] + 1))
        hits, misses = weight * member[rows], weight * (1 - member[rows])
        return np.asarray(betaln(hits + inside[rows], misses + trials[rows] - inside[rows]) - betaln(hits, misses))

    sample = slice(None, None, len(inside) // _MOST_FITTED + 1)
    fits = []
    for spread in _SPREADS:
        right = if_right(spread, sample)
        for rate in _ERROR_RATES:
            fits.append((np.logaddexp(right + np.log1p(-rate), if_wrong[sample] + np.log(rate)).sum(), spread, rate))
    _, spread, rate = max(fits)
    return np.asarray(expit(if_wrong - if_right(spread, slice(None)) + np.log(rate / (1 - rate))))


@kernel
def _stray_links(link_indptr: Ints, neighbours: Ints, indptr: Ints, terms: Ints, n_terms: int) -> Mask:
    is_stray, owner = np.ones(len(neighbours), dtype=np.bool_), np.full(n_terms, -1)
    for node in range(len(indptr) - 1):
        for term in terms[indptr[node] : indptr[node + 1]]:
            owner[term] = node
        for link in range(link_indptr[node], link_indptr[node + 1]):
            for term in terms[indptr[neighbours[link]] : indptr[neighbours[link] + 1]]:
                if owner[term] == node:
                    is_stray[link] = False
                    break
    return is_stray


@kernel
def _fit_elsewhere(
    link_indptr: Ints,
    neighbours: Ints,
    indptr: Ints,
    terms: Ints,
    is_stray: Mask,
    prior: Floats,
    member: Floats,
    outsider: Floats,
) -> Floats:
    """How much likelier each node's stray links are if it belongs to one more term than if it does not."""
    ratios, counts = np.zeros(len(indptr) - 1), np.zeros(len(prior), dtype=np.int64)
    for_hit, for_miss = np.log(member / outsider), np.log((1 - member) / (1 - outsider))
    for node in range(len(ratios)):
        links = slice(link_indptr[node], link_indptr[node + 1])
        others = neighbours[links][is_stray[links]]
        for other in others:
            for term in terms[indptr[other] : indptr[other + 1]]:
                counts[term] += 1
        for other in others:
            for term in terms[indptr[other] : indptr[other + 1]]:
                if counts[term]:
                    nats = counts[term] * for_hit[term] + (len(others) - counts[term]) * for_miss[term]
                    ratios[node] += prior[term] * np.exp(min(nats, 100))
                    counts[term] = 0
    return ratios

"""What the network and the visible labels say for each pair of a hidden node and a term."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.runtime.seeds import derive
from metatest.stats.closeness import diffusion, peers
from metatest.stats.spectral import spectral_blocks
from metatest.stats.terms import entry_rows, internal_weight, mean_weight, wide

LINKS, DIFFUSION = 0, 1  # the first two kinds of voter
_PEER_POWER = 2  # of the cosine, so that a few close peers outweigh many distant ones


class Evidence(NamedTuple):
    """One row for each pair that some voter supports. `votes` has a column for each kind of voter.

    `shares` are of the node's labelled voters, and `leads` of the votes for its best term.
    """

    nodes: Ints
    terms: Ints
    votes: Floats
    shares: Floats
    leads: Floats
    sizes: Floats  # the term's visible members
    cohesion: Floats  # the share of their weight that stays among them
    reach: Floats  # their strength


@dataclass(frozen=True, eq=False)
class Voters:
    """Who votes on each node's terms. All of it comes from the edges alone.

    A node's voters are its neighbours, the ends of its short walks, its peers, its block, and in a directed network
    its targets. Column j of `weights` is node j's vote as the first kind, column n + j as the second, and so on; the
    blocks come last, and each votes once for all of its members.
    """

    graph: Graph
    weights: Sparse
    speakers: Sparse  # the nodes whose labels each column stands for
    kinds: Ints

    @classmethod
    def of(cls, graph: Graph, seed: int) -> Voters:
        from scipy import sparse

        unit = mean_weight(graph)
        close = [graph.links / unit, diffusion(graph), peers(graph).power(_PEER_POWER)]
        if graph.directed and graph.sides is None:
            close.append(graph.arcs / unit)
        nodes = np.arange(graph.n_nodes)
        n_blocks = int(np.clip(math.sqrt(graph.n_edges) / 2, 1, graph.n_nodes))
        blocks = spectral_blocks(graph, n_blocks, derive(seed, "blocks"))
        in_block = indicator(nodes, blocks, (graph.n_nodes, int(blocks.max()) + 1))
        itself = indicator(nodes, nodes, (graph.n_nodes, graph.n_nodes))
        weights = sparse.hstack([*close, in_block], format="csr", dtype=np.float32)
        speakers = sparse.vstack([*[itself] * len(close), in_block.T], format="csr")
        kinds = np.minimum(np.arange(weights.shape[1]) // graph.n_nodes, len(close))
        return cls(graph, sparse.csr_array(weights), sparse.csr_array(speakers), kinds)

    def evidence(self, members: Sparse, hidden: Mask, most_terms: int) -> Evidence:
        """The evidence on each hidden node's best `most_terms` terms. Its own row of `members` is never read."""
        visible = members.astype(np.float32)
        visible.data[hidden[entry_rows(members)]] = 0
        visible.eliminate_zeros()
        ballots = (self.speakers @ visible).tocsr().astype(np.float32)
        ballots.sort_indices()
        turnout = self.speakers @ (np.diff(visible.indptr) > 0).astype(float)
        nodes = np.flatnonzero(hidden)
        weights = self.weights[nodes]
        sizes = np.asarray(visible.sum(axis=0), dtype=float)
        rows, terms, votes, shares, leads = _tally(
            *wide(weights.indptr, weights.indices),
            weights.data,
            *wide(ballots.indptr, ballots.indices),
            ballots.data,
            turnout,
            self.kinds,
            sizes,
            min(most_terms, members.shape[1]),
        )
        links = self.weights[:, : self.graph.n_nodes]
        reach = visible.T @ links.sum(axis=1)
        inside = internal_weight(visible.T.tocsr(), links)
        described = (sizes, inside / np.maximum(reach, 1e-9), reach)
        return Evidence(
            nodes[rows].astype(np.int32), terms, votes, shares, leads, *(x.astype(np.float32)[terms] for x in described)
        )


@kernel
def _tally(
    indptr: Ints,
    voters: Ints,
    weights: Floats,
    ballot_indptr: Ints,
    ballot_terms: Ints,
    ballot_counts: Floats,
    turnout: Floats,
    kinds: Ints,
    sizes: Floats,
    most_terms: int,
) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    n_kinds, room = kinds[-1] + 1, (len(indptr) - 1) * most_terms
    rows, terms = np.empty(room, np.int32), np.empty(room, np.int32)
    out = np.empty((3, room, n_kinds), np.float32)
    votes, last_seen = np.zeros((len(sizes), n_kinds)), np.full(len(sizes), -1)
    touched, n_pairs = np.empty(len(sizes), np.int64), 0
    for row in range(len(indptr) - 1):
        total, best, n_touched = np.full(n_kinds, 1e-12), np.full(n_kinds, 1e-12), 0
        for entry in range(indptr[row], indptr[row + 1]):
            voter, weight = voters[entry], weights[entry]
            kind = kinds[voter]
            total[kind] += weight * turnout[voter]
            for ballot in range(ballot_indptr[voter], ballot_indptr[voter + 1]):
                term = ballot_terms[ballot]
                if last_seen[term] != row:
                    last_seen[term], touched[n_touched] = row, term
                    n_touched += 1
                votes[term, kind] += weight * ballot_counts[ballot]
        support = np.zeros(n_touched)
        for index in range(n_touched):
            for kind in range(n_kinds):
                best[kind] = max(best[kind], votes[touched[index], kind])
                support[index] -= votes[touched[index], kind] / total[kind]
        for rank, index in enumerate(np.argsort(support) if n_touched > most_terms else np.arange(n_touched)):
            term = touched[index]
            if rank < most_terms:
                rows[n_pairs], terms[n_pairs] = row, term
                for kind in range(n_kinds):
                    out[0, n_pairs, kind] = votes[term, kind]
                    out[1, n_pairs, kind] = votes[term, kind] / total[kind]
                    out[2, n_pairs, kind] = votes[term, kind] / best[kind]
                n_pairs += 1
            for kind in range(n_kinds):
                votes[term, kind] = 0
    kept = out[:, :n_pairs].copy()
    return rows[:n_pairs].copy(), terms[:n_pairs].copy(), kept[0], kept[1], kept[2]


def features(evidence: Evidence, degrees: Ints) -> Floats:
    """The regression's inputs. A log beside each share lets the effect bend."""
    sizes, votes = evidence.sizes[:, None], evidence.votes
    log_degree, log_size = np.log1p(degrees[evidence.nodes], dtype=np.float32), np.log(evidence.sizes)
    touched = np.minimum(votes[:, LINKS] / evidence.sizes, 1)
    columns = [
        evidence.shares,
        np.log(evidence.shares + np.float32(0.01)),
        evidence.leads,
        np.log(votes / sizes + np.float32(0.001)),
        np.log1p(votes[:, LINKS]),
        np.log(votes[:, DIFFUSION] + np.float32(0.01)),
        touched,
        log_degree,
        log_size,
        np.log1p(evidence.reach),
        evidence.cohesion,
        np.log(evidence.cohesion + np.float32(0.01)),
        evidence.cohesion * evidence.leads[:, DIFFUSION],
        log_degree * evidence.shares[:, LINKS],
    ]
    return np.column_stack(columns)

"""Sequential shuffle tests of many terms' internal weight (Besag and Clifford's stopping rule)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from metatest.model.arrays import Floats, Ints, Sparse
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel, prefetch
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.multiple import adjusted
from metatest.stats.null import Null, by_stratum, draw_below
from metatest.stats.terms import single_links

EXCEEDANCES = 10
_FIRST_ROUND = 200  # every term gets these, so that its z has a standard deviation to stand on
_PACK = 64  # terms that share the bits of one word, and so one walk over the edges
_AHEAD = 24  # members whose edges are already loading: a large network does not fit in the processor's cache
_TASK_WORK = 10_000_000  # node visits: about a tenth of a second
_TIES = 1e-9  # sums of the same weights in another order differ by far less


class _Links(NamedTuple):
    """Each link once, in the kernel's types, so that no task has to copy them. `weights` is None if all are 1.

    Node i has row `rows[i]`. The rows are sorted by length, so that a walk in their order runs forward through
    memory, and each row ends where the processor expects it to.
    """

    rows: Ints
    indptr: Ints
    neighbours: Ints
    weights: Floats | None

    @classmethod
    def of(cls, links: Sparse) -> _Links:
        by_length = np.argsort(np.diff(links.indptr), kind="stable")
        rows, links = np.argsort(by_length).astype(np.uint32), links[by_length]
        weights = None if (links.data == 1).all() else links.data
        return cls(rows, links.indptr.astype(np.uint32), rows[links.indices], weights)


@dataclass(frozen=True)
class TermTests:
    pvalues: Floats
    qvalues: Floats
    shuffles: Ints
    deviations: Floats


def sequential_tests(
    terms: Sparse,
    observed: Floats,
    graph: Graph,
    null: Null,
    n_resamples: int,
    alpha: float,
    seed: int,
    n_jobs: int | None,
) -> TermTests:
    """Shuffle until each term is matched ten times, or is significant, or more shuffles cannot matter."""
    nodes, first = by_stratum(null.strata)
    links = _Links.of(single_links(graph, nodes))
    goals: Ints | Floats = np.rint(observed).astype(np.int64) if links.weights is None else observed * (1 - _TIES)
    terms = terms[:, nodes].tocsr()
    n_terms = terms.shape[0]
    exceeded, shuffles = np.zeros((2, n_terms), dtype=np.int64)
    moments = np.zeros((3, n_terms))
    running, done = _related_together(terms), 0
    limit = max(n_resamples, math.ceil(2 * n_terms / alpha))
    pvalues = np.ones(n_terms)
    while len(running) and done < limit:
        goal = min(max(3 * done, _FIRST_ROUND), n_resamples if done < n_resamples else limit)
        batches = _batches(terms, running, goal - done)
        tasks = [
            partial(_shuffle_pack, terms[pack], goals[pack], links, first, size, derive(seed, done, number))
            for number, (pack, size) in enumerate(batches)
        ]
        what = f"Shuffling {len(running):,} terms, up to {goal:,} times"
        for (pack, size), (hits, sums) in zip(
            batches,
            run_tasks(what, tasks, n_jobs=n_jobs, prefer="threads", small=len(tasks) < 3),
            strict=True,
        ):
            moments[:, pack] += sums
            wanted = EXCEEDANCES - exceeded[pack]
            found = np.minimum((hits > 0).sum(axis=1), wanted)
            last = hits[np.arange(len(pack)), wanted - 1]
            shuffles[pack] += np.where(wanted == 0, 0, np.where(found == wanted, last, size))
            exceeded[pack] += found
        done = goal
        pvalues = np.where(exceeded == EXCEEDANCES, EXCEEDANCES / shuffles, (exceeded + 1) / (shuffles + 1))
        running = running[exceeded[running] < EXCEEDANCES]
        if done >= n_resamples:
            running = running[adjusted(pvalues)[running] > alpha]
    count, total, squares = moments
    return TermTests(
        pvalues, adjusted(pvalues), shuffles, np.sqrt(np.maximum(squares / count - (total / count) ** 2, 0))
    )


def _related_together(terms: Sparse) -> Ints:
    """An order in which neighbouring terms share members, so that a pack has fewer nodes to place."""
    by_popularity = terms[:, np.argsort(-terms.sum(axis=0), kind="stable")].tocsr()
    by_popularity.sort_indices()
    starts, stops = by_popularity.indptr[:-1], by_popularity.indptr[1:]
    return np.lexsort([by_popularity.indices[np.minimum(starts + step, stops - 1)] for step in (2, 1, 0)])


def _batches(terms: Sparse, running: Ints, n_shuffles: int) -> list[tuple[Ints, int]]:
    sizes = np.diff(terms.indptr)
    batches = []
    for start in range(0, len(running), _PACK):
        pack = running[start : start + _PACK]
        most = max(_TASK_WORK // min(int(sizes[pack].sum()) + _PACK, terms.shape[1] + _PACK), 1)
        batches += [(pack, min(most, n_shuffles - begun)) for begun in range(0, n_shuffles, most)]
    return batches


def _shuffle_pack(
    terms: Sparse, observed: Ints | Floats, links: _Links, first: Ints, n_shuffles: int, seed: int
) -> tuple[Ints, Floats]:
    """The numbers of the first ten shuffles that match each term, and the moments of its counts."""
    nodes, rank = np.unique(terms.indices, return_inverse=True)
    words = np.zeros(len(nodes), dtype=np.uint64)
    bits = np.repeat(np.arange(len(observed), dtype=np.uint64), np.diff(terms.indptr))
    np.bitwise_or.at(words, rank, np.uint64(1) << bits)
    # The k-th member in a stratum draws its place from those that the first k - 1 left.
    slots = first[nodes] + np.arange(len(nodes)) - np.searchsorted(first[nodes], first[nodes])
    choices = np.searchsorted(first, first[nodes], side="right") - slots
    draws = slots.astype(np.uint32), choices.astype(np.uint32)
    hits, sums = _count_shuffles(words, *draws, *links, observed, n_shuffles, np.uint64(seed))
    return hits, sums


@kernel
def _count_shuffles(
    words: Ints,
    slots: Ints,
    choices: Ints,
    rows: Ints,
    indptr: Ints,
    neighbours: Ints,
    weights: Floats | None,
    observed: Floats,
    n_shuffles: int,
    state: np.uint64,
) -> tuple[Ints, Floats]:
    order = rows.copy()
    carried = np.zeros(len(order), dtype=np.uint64)
    taken = np.zeros(len(order) // 64 + 1, dtype=np.uint64)  # a bit for each node
    shared, via = np.empty(len(neighbours) + 1, dtype=np.uint64), np.empty(len(neighbours) + 1, dtype=np.uint32)
    places, starts, stops = np.zeros((3, len(slots) + _AHEAD), dtype=np.uint32)
    counts, n_hits = np.zeros(_PACK, dtype=observed.dtype), np.zeros(_PACK, dtype=np.int64)
    hits, sums = np.zeros((len(observed), EXCEEDANCES), dtype=np.int64), np.zeros((3, len(observed)))
    sums[0] = n_shuffles
    for shuffle in range(n_shuffles):
        for member, slot in enumerate(slots):
            state, offset = draw_below(state, np.uint64(choices[member]))
            node = order[slot + offset]
            order[slot + offset], order[slot] = order[slot], node
            places[member] = node
        # Apart from the swaps, which depend on each other, these stores can all be under way at once.
        for member, word in enumerate(words):
            node = np.uint64(places[member])
            carried[node] = word
            taken[node >> np.uint64(6)] |= np.uint64(1) << (node & np.uint64(63))
        if len(words) > len(taken):  # or reading the bits would cost more than the members do
            _list_in_order(taken, places)
        for member in range(len(words)):
            starts[member], stops[member] = indptr[places[member]], indptr[places[member] + np.uint32(1)]
        members = places[: len(words)]
        n_shared = _shared_words(members, starts, stops, neighbours, weights, carried, shared, via)
        for node in members:
            carried[node] = taken[node >> np.uint32(6)] = 0
        _add_up(shared, via, n_shared, weights, counts)
        for term in range(len(observed)):
            count, counts[term] = counts[term], 0
            sums[1, term] += count
            sums[2, term] += count * count
            if count >= observed[term] and n_hits[term] < EXCEEDANCES:
                hits[term, n_hits[term]] = shuffle + 1
                n_hits[term] += 1
    return hits, sums


@kernel
def _list_in_order(taken: Ints, places: Ints) -> None:
    n_listed = np.uint64(0)
    for index, bits in enumerate(taken):
        while bits:
            places[n_listed] = 64 * index + np.int64(trailing_zeros(bits))
            bits &= bits - np.uint64(1)
            n_listed += np.uint64(1)


@kernel
def _shared_words(
    members: Ints,
    starts: Ints,
    stops: Ints,
    neighbours: Ints,
    weights: Floats | None,
    carried: Ints,
    shared: Ints,
    via: Ints,
) -> np.uint64:
    """List the terms that the two ends of a link share, for each link whose ends share any."""
    n_shared = np.uint64(0)
    for member, node in enumerate(members):
        word = carried[node]
        prefetch(neighbours, starts[member + _AHEAD])
        prefetch(neighbours, stops[member + _AHEAD])
        for link in range(np.uint64(starts[member]), np.uint64(stops[member])):
            both = word & carried[neighbours[link]]
            shared[n_shared] = both
            if weights is not None:
                via[n_shared] = link
            n_shared += np.uint64(both != 0)
    return n_shared


@kernel
def _add_up(shared: Ints, via: Ints, n_shared: np.uint64, weights: Floats | None, counts: Floats) -> None:
    # One bit of every word a pass: a loop over each word's own bits would end unpredictably.
    while n_shared:
        n_left = np.uint64(0)
        for index in range(n_shared):
            both = shared[index]
            if weights is None:
                counts[trailing_zeros(both)] += 1
            else:
                counts[trailing_zeros(both)] += weights[via[index]]
                via[n_left] = via[index]
            both &= both - np.uint64(1)
            shared[n_left] = both
            n_left += np.uint64(both != 0)
        n_shared = n_left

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
_AHEAD = 8  # members whose edges are already loading: a large network does not fit in the processor's cache
_TASK_WORK = 10_000_000  # node visits: about a tenth of a second
_CACHED_NODES = 50_000  # a word for each still fits in a second-level cache; past that, only a bit for each does
_TIES = 1e-9  # sums of the same weights in another order differ by far less


class _Links(NamedTuple):
    """Each link once, in the kernel's types, so that no task has to copy them. `weights` is None if all are 1."""

    indptr: Ints
    neighbours: Ints
    weights: Floats | None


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
    inner = single_links(graph, nodes)
    weights = None if (inner.data == 1).all() else inner.data
    links = _Links(inner.indptr.astype(np.uint32), inner.indices.astype(np.uint32), weights)
    goals: Ints | Floats = np.rint(observed).astype(np.int64) if weights is None else observed * (1 - _TIES)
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
    indptr: Ints,
    neighbours: Ints,
    weights: Floats | None,
    observed: Floats,
    n_shuffles: int,
    state: np.uint64,
) -> tuple[Ints, Floats]:
    order = np.arange(len(indptr) - 1, dtype=np.uint32)
    carried = np.zeros(len(order), dtype=np.uint64)
    sieve = np.zeros(len(order) // 64 + 1, dtype=np.uint64)
    sieving = len(order) > _CACHED_NODES
    shared, via = np.empty(len(neighbours) + 1, dtype=np.uint64), np.empty(len(neighbours) + 1, dtype=np.uint32)
    places, starts, stops = np.zeros((3, len(slots) + _AHEAD), dtype=np.uint32)
    counts, n_hits = np.zeros(_PACK, dtype=observed.dtype), np.zeros(_PACK, dtype=np.int64)
    hits, sums = np.zeros((len(observed), EXCEEDANCES), dtype=np.int64), np.zeros((3, len(observed)))
    sums[0] = n_shuffles
    for shuffle in range(n_shuffles):
        for member, slot in enumerate(slots):
            state, offset = draw_below(state, np.uint64(choices[member]))
            place = slot + offset
            node = order[place]
            order[place], order[slot] = order[slot], node
            places[member] = node
        # Apart from the swaps, which depend on each other, these loads can all be under way at once.
        for member, word in enumerate(words):
            node = places[member]
            carried[node] = word
            starts[member], stops[member] = indptr[node], indptr[node + np.uint32(1)]
        if sieving:
            n_shared = _sieved_words(words, places, starts, stops, neighbours, carried, sieve, shared, via)
        else:
            n_shared = _shared_words(words, starts, stops, neighbours, weights, carried, shared, via)
        for member in range(len(words)):
            carried[places[member]] = 0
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
def _shared_words(
    words: Ints,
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
    for member, word in enumerate(words):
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
def _sieved_words(
    words: Ints,
    places: Ints,
    starts: Ints,
    stops: Ints,
    neighbours: Ints,
    carried: Ints,
    sieve: Ints,
    shared: Ints,
    via: Ints,
) -> np.uint64:
    """The same list. Most links lead to a node without a member, and one bit says so without loading its word."""
    one, low, high = np.uint64(1), np.uint64(63), np.uint64(6)
    for member in range(len(words)):
        sieve[places[member] >> high] |= one << (places[member] & low)
    n_passed = np.uint64(0)
    for member, word in enumerate(words):
        prefetch(neighbours, starts[member + _AHEAD])
        prefetch(neighbours, stops[member + _AHEAD])
        for link in range(np.uint64(starts[member]), np.uint64(stops[member])):
            other = np.uint64(neighbours[link])
            shared[n_passed], via[n_passed] = word, link
            n_passed += (sieve[other >> high] >> (other & low)) & one
    for member in range(len(words)):
        sieve[places[member] >> high] = 0
    n_shared = np.uint64(0)
    for index in range(n_passed):
        both = shared[index] & carried[neighbours[via[index]]]
        shared[n_shared], via[n_shared] = both, via[index]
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

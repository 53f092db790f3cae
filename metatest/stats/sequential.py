"""Sequential shuffle tests of many terms' internal edges (Besag and Clifford's stopping rule)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from metatest.model.arrays import Floats, Ints, Sparse, degrees, forward_links, induced_edges
from metatest.runtime.kernels import kernel, prefetch
from metatest.runtime.seeds import derive
from metatest.runtime.tasks import run_tasks
from metatest.stats.multiple import adjusted
from metatest.stats.null import by_stratum, draw_below

EXCEEDANCES = 10
_FIRST_ROUND = 200  # every term gets these, so that its z has a standard deviation to stand on
_PACK = 64  # terms that share the bits of one word, and so one walk over the edges
_AHEAD = 8  # members whose edges are already loading: a large network does not fit in the processor's cache
_TASK_WORK = 10_000_000  # node visits: about a tenth of a second


@dataclass(frozen=True)
class TermTests:
    pvalues: Floats
    qvalues: Floats
    shuffles: Ints
    deviations: Floats


def sequential_tests(
    terms: Sparse,
    observed: Ints,
    edges: Ints,
    strata: Ints,
    n_resamples: int,
    alpha: float,
    seed: int,
    n_jobs: int | None,
) -> TermTests:
    """Shuffle until each term is matched ten times, or is significant, or more shuffles cannot matter."""
    nodes, first = by_stratum(strata)
    inner = induced_edges(edges, nodes, len(strata))
    links = forward_links(inner, degrees(inner, len(nodes)))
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
            partial(_shuffle_pack, terms[pack], observed[pack], links, first, size, derive(seed, done, number))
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
    terms: Sparse, observed: Ints, links: Sparse, first: Ints, n_shuffles: int, seed: int
) -> tuple[Ints, Floats]:
    """The numbers of the first ten shuffles that match each term, and the moments of its counts."""
    nodes, rank = np.unique(terms.indices, return_inverse=True)
    words = np.zeros(len(nodes), dtype=np.uint64)
    bits = np.repeat(np.arange(len(observed), dtype=np.uint64), np.diff(terms.indptr))
    np.bitwise_or.at(words, rank, np.uint64(1) << bits)
    # The k-th member in a stratum draws its place from those that the first k - 1 left.
    slots = first[nodes] + np.arange(len(nodes)) - np.searchsorted(first[nodes], first[nodes])
    choices = np.searchsorted(first, first[nodes], side="right") - slots
    arrays = (array.astype(np.uint32) for array in (slots, choices, links.indptr, links.indices))
    hits, sums = _count_shuffles(words, *arrays, observed.astype(np.int64), n_shuffles, np.uint64(seed))
    return hits, sums


@kernel
def _count_shuffles(
    words: Ints,
    slots: Ints,
    choices: Ints,
    indptr: Ints,
    neighbours: Ints,
    observed: Ints,
    n_shuffles: int,
    state: np.uint64,
) -> tuple[Ints, Floats]:
    order = np.arange(len(indptr) - 1).astype(np.uint32)
    carried = np.zeros(len(order), dtype=np.uint64)
    shared = np.empty(len(neighbours) + 1, dtype=np.uint64)
    starts, stops = np.zeros((2, len(slots) + _AHEAD), dtype=np.uint32)
    counts, n_hits = np.zeros(_PACK, dtype=np.int64), np.zeros(_PACK, dtype=np.int64)
    hits, sums = np.zeros((len(observed), EXCEEDANCES), dtype=np.int64), np.zeros((3, len(observed)))
    sums[0] = n_shuffles
    for shuffle in range(n_shuffles):
        for member, slot in enumerate(slots):
            state, offset = draw_below(state, np.uint64(choices[member]))
            node = order[slot + offset]
            order[slot + offset], order[slot] = order[slot], node
            carried[node] = words[member]
            starts[member], stops[member] = indptr[node], indptr[node + np.uint32(1)]
        n_shared = np.uint64(0)
        for member, word in enumerate(words):
            prefetch(neighbours, starts[member + _AHEAD])
            prefetch(neighbours, stops[member + _AHEAD])
            for link in range(np.uint64(starts[member]), np.uint64(stops[member])):
                both = word & carried[neighbours[link]]
                shared[n_shared] = both
                n_shared += np.uint64(both != 0)
        for slot in slots:
            carried[order[slot]] = 0
        # One bit of every word a pass: a loop over each word's own bits would end unpredictably.
        while n_shared:
            n_left = np.uint64(0)
            for both in shared[:n_shared]:
                counts[trailing_zeros(both)] += 1
                both &= both - np.uint64(1)
                shared[n_left] = both
                n_left += np.uint64(both != 0)
            n_shared = n_left
        for term in range(len(observed)):
            count, counts[term] = counts[term], 0
            sums[1, term] += count
            sums[2, term] += count * count
            if count >= observed[term] and n_hits[term] < EXCEEDANCES:
                hits[term, n_hits[term]] = shuffle + 1
                n_hits[term] += 1
    return hits, sums

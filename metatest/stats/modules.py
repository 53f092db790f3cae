"""Connected, dense parts of blocks that no term, and no union of terms, accounts for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, betaln

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.terms import entry_rows, internal_weight, root, saving_from_totals, wide

LEAST_FOLD = 1.5  # over the weight that degrees give; two equal, separate halves of a network reach only 2
_SMALLEST = 3
_CORE_LINKS = 3
_REACH = 10  # nats: about what a member that the fit put in another block can add
_DENSER = 10  # a part this many times denser than a term that holds it has a structure that the term does not give
_RARE_OVERLAP = 1e-3  # the chance of sharing as many nodes with a term at random


class Module(NamedTuple):
    """`surprise` is the nats that the module saves, less those needed to name its nodes. `known` is a share."""

    nodes: Ints
    fold: float
    surprise: float
    known: float


def new_modules(graph: Graph, unit: float, blocks: Ints, members: Sparse) -> list[Module]:
    """The most surprising first. `members` has a column for each term of every annotation; a `unit` is one edge."""
    from scipy import sparse

    # Widened once, and not for each part.
    indices, indptr = wide(graph.links.indices, graph.links.indptr)
    links = sparse.csr_array((graph.links.data / unit, indices, indptr), shape=graph.links.shape)
    search = _Search.of(links, members)
    order = np.argsort(blocks, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1)
    candidates = [module for nodes in parts for module in search.within(nodes)]
    modules, taken = [], np.zeros(graph.n_nodes, dtype=bool)
    for module in sorted(candidates, key=lambda module: -module.surprise):
        if taken[module.nodes].mean() < 0.5:
            modules.append(module)
            taken[module.nodes] = True
    return modules


@dataclass(frozen=True, eq=False)
class _Search:
    links: Sparse
    strengths: Floats
    total: float
    members: Sparse
    blank: Mask  # the nodes without any term
    n_blank: int
    sizes: Floats
    densities: Floats
    folds: Floats

    @classmethod
    def of(cls, links: Sparse, members: Sparse) -> _Search:
        terms, strengths, blank = members.T.tocsr(), links.sum(axis=1), np.diff(members.indptr) == 0
        sizes, inside, total = np.diff(terms.indptr).astype(float), internal_weight(terms, links), strengths.sum()
        densities = inside / np.maximum(sizes * (sizes - 1), 1)
        folds = inside * total / np.maximum((terms @ strengths) ** 2, 1e-300)
        return cls(
            links, strengths.astype(float), float(total), members, blank, int(blank.sum()), sizes, densities, folds
        )

    def within(self, nodes: Ints) -> Iterator[Module]:
        """The new modules among these nodes. Where terms account for some of a dense part, the rest is tried first."""
        for module in self._dense_parts(nodes):
            known, part = self._accounted_for(module), np.intersect1d(module.nodes, nodes)
            rest = np.setdiff1d(part, module.nodes[known])
            inner = list(self.within(rest)) if len(rest) < len(part) else []
            if inner:
                yield from inner
            elif known.mean() < 0.5:
                yield module._replace(known=float(known.mean()))

    def _dense_parts(self, nodes: Ints) -> list[Module]:
        """Chains of triangles that share an edge. A large, sparse module has few, so then the connected cores too."""
        from scipy.sparse.csgraph import connected_components

        if len(nodes) < _SMALLEST:
            return []
        inner = self.links[nodes][:, nodes].sorted_indices()
        chains = _triangle_chains(*wide(inner.indptr, inner.indices))
        parts = self._standing_out(chains, nodes[entry_rows(inner)])
        if sum(self._inside(np.intersect1d(part.nodes, nodes)) for part in parts) < inner.sum() / 2:
            core = np.flatnonzero(_core(inner))
            if len(core):
                parts += self._standing_out(connected_components(inner[core][:, core])[1], nodes[core])
        return parts

    def _standing_out(self, groups: Ints, nodes: Ints) -> list[Module]:
        """Of the sets with each node in the group beside it, those that are too dense for chance once completed."""
        if not len(groups):
            return []
        sets = indicator(groups, nodes, (int(groups.max()) + 1, len(self.strengths)))
        hopeful = [part for part in self._scored(sets[np.diff(sets.indptr) >= _SMALLEST]) if part.surprise > -_REACH]
        return [module for module in map(self._completed, hopeful) if module.surprise > 0 and module.fold >= LEAST_FOLD]

    def _scored(self, sets: Sparse) -> list[Module]:
        inside, strength = internal_weight(sets, self.links), sets @ self.strengths
        folds = inside * self.total / strength**2
        sizes, n_blank, n_nodes = np.diff(sets.indptr), sets @ self.blank.astype(int), len(self.blank)
        # Where terms cover most nodes, a set drawn from the few others is cheaper to name, and rarer by chance.
        apart = _log_choose(self.n_blank, n_blank) + _log_choose(n_nodes - self.n_blank, sizes - n_blank)
        naming = np.minimum(_log_choose(n_nodes, sizes), apart + np.log(sizes + 1))
        surprises = saving_from_totals(inside / 2, strength, strength, self.total, False) - naming
        return [
            Module(sets.indices[sets.indptr[row] : sets.indptr[row + 1]], folds[row], surprises[row], 0.0)
            for row in range(len(sizes))
        ]

    def _inside(self, nodes: Ints) -> float:
        return float(self.links[nodes][:, nodes].sum())

    def _completed(self, part: Module) -> Module:
        """Add the nodes of any block that are tied to the part at least half as closely as its own are."""
        rows = self.links[part.nodes]
        others, position, n_links = np.unique(rows.indices, return_inverse=True, return_counts=True)
        expected = self.strengths[others] * self.strengths[part.nodes].sum() / self.total
        excess = np.bincount(position, rows.data) - expected
        close = (n_links >= 2) & (excess >= excess[np.isin(others, part.nodes)].mean() / 2)
        nodes = np.union1d(part.nodes, others[close])
        [grown] = self._scored(indicator(0 * nodes, nodes, (1, len(self.strengths))))
        # A part of something larger is judged with it, so it keeps the added nodes even if they lower its score.
        return grown if grown.surprise > min(part.surprise, 0) else part._replace(nodes=nodes)

    def _accounted_for(self, module: Module) -> Mask:
        """Its nodes in a term that is mostly inside it, or that is concentrated there and about as dense as it is."""
        rows, size, n_nodes = self.members[module.nodes], len(module.nodes), len(self.blank)
        terms, position, shared = np.unique(rows.indices, return_inverse=True, return_counts=True)
        sizes, density = self.sizes[terms], self._inside(module.nodes) / (size * (size - 1))
        rare = (bdtrc(shared - 1, sizes.astype(int), size / n_nodes) <= _RARE_OVERLAP) | (shared == sizes)
        holds_most = (shared > size / 2) & (shared / size >= LEAST_FOLD * sizes / n_nodes)
        as_dense = (self.densities[terms] * _DENSER >= density) | (self.folds[terms] * _DENSER >= module.fold)
        counts = (shared >= 2) & (rare | holds_most) & (as_dense | (shared >= sizes / 2))
        return np.bincount(entry_rows(rows), counts[position], size) > 0


def _core(links: Sparse) -> Mask:
    """The nodes with enough links to others that have enough. Sparse random edges form trees and rings, but no core."""
    pattern, core = links.astype(bool).astype(np.int32), np.ones(links.shape[0], dtype=bool)
    while (weak := core & (pattern @ core.astype(np.int32) < _CORE_LINKS)).any():
        core &= ~weak
    return core


def _log_choose(n: int, k: Ints) -> Floats:
    return np.asarray(-np.log(n + 1) - betaln(n - k + 1, k + 1))


@kernel
def _triangle_chains(indptr: Ints, neighbours: Ints) -> Ints:
    """A number for each stored link of a symmetric matrix. Links that chains of triangles join get the same."""
    parent, link_to = np.arange(len(neighbours)), np.full(len(indptr) - 1, -1)
    for node in range(len(link_to)):
        for link in range(indptr[node], indptr[node + 1]):
            link_to[neighbours[link]] = link
        for link in range(indptr[node], indptr[node + 1]):
            for onward in range(indptr[neighbours[link]], indptr[neighbours[link] + 1]):
                if neighbours[onward] == node or link_to[neighbours[onward]] >= 0:
                    parent[root(parent, onward)] = root(parent, link)
        for link in range(indptr[node], indptr[node + 1]):
            link_to[neighbours[link]] = -1
    for link in range(len(parent)):
        parent[link] = root(parent, link)
    return parent

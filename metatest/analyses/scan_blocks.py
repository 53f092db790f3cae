"""The best terms of each fitted block, and the new modules that no term accounts for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metatest.analyses.chosen_terms import member_columns
from metatest.analyses.scan_terms import unit_weight
from metatest.model.annotation import Membership
from metatest.model.arrays import Frame, Ints, Sparse, indicator
from metatest.model.network import Network
from metatest.stats.modules import new_modules
from metatest.stats.projection import counted_graph
from metatest.stats.terms import internal_edges, internal_structure, single_links

_SHOWN_TERMS = 3


@dataclass(frozen=True, eq=False)
class Blocks:
    """A fit's blocks, numbered from 1, and its new modules as judged against every annotation.

    `members` has a row for each block and `modules` one for each new module. `links` says what hangs together.
    """

    network: Network
    numbers: Ints
    members: Sparse
    links: Sparse
    modules: Sparse
    module_table: Frame

    @classmethod
    def of(cls, network: Network, numbers: Ints, memberships: Sequence[Membership]) -> Blocks:
        import pandas as pd
        from scipy import sparse

        graph, matrices = network.graph, [membership.matrix for membership in memberships]
        counted, terms = counted_graph(graph, matrices), sparse.csr_array(sparse.hstack(matrices, format="csr"))
        new = new_modules(counted, unit_weight(graph), numbers, terms)
        sizes = np.array([len(module.nodes) for module in new], dtype=np.int64)
        nodes = np.concatenate([np.zeros(0, dtype=np.int64), *(module.nodes for module in new)])
        modules = indicator(np.repeat(np.arange(len(new)), sizes), nodes, (len(new), graph.n_nodes))
        symbols = [next(filter(None, names), "") for names in zip(*(each.symbols for each in memberships), strict=True)]
        links = single_links(counted)
        table = pd.DataFrame(
            {
                "module": np.arange(1, len(new) + 1),
                "size": sizes,
                "edges": internal_edges(modules, graph),
                "density": internal_structure(modules, links)[0] / (sizes * (sizes - 1) / 2),
                "fold": np.array([module.fold for module in new], dtype=float),
                "surprise": np.array([module.surprise for module in new], dtype=float),
                "covered": np.array([module.known for module in new], dtype=float),
                "block": np.array([np.bincount(numbers[module.nodes]).argmax() for module in new], dtype=np.int64),
                "nearest_terms": pd.Series(_nearest_terms(modules, terms, memberships), dtype=object),
                **member_columns(network.nodes, symbols, modules),
            }
        )
        members = indicator(numbers - 1, np.arange(len(numbers)), (int(numbers.max()), len(numbers)))
        return cls(network, numbers, members, links, modules, table)

    def table(self, membership: Membership, chosen: Ints, alpha: float) -> Frame:
        """Terms account for a block if those that are over-represented there hold at least half of its nodes."""
        import pandas as pd

        sizes, terms = np.diff(self.members.indptr).astype(np.int64), membership.matrix[:, chosen]
        pairs = _over_represented(self.members, terms, membership, alpha)
        counting = indicator(pairs["block"].to_numpy(), pairs["term"].to_numpy(), (len(sizes), len(chosen)))
        listed = terms.tocoo()
        is_covered = np.zeros(len(self.numbers))
        is_covered[listed.row[np.asarray(counting[self.numbers[listed.row] - 1, listed.col]) > 0]] = 1
        covered = self.members @ is_covered / sizes
        best_terms: list[list[str]] = [[] for _ in sizes]
        for block, term, shared in pairs.groupby("block").head(_SHOWN_TERMS).to_numpy().tolist():
            best_terms[block].append(f"{membership.names[chosen[term]]} ({shared / sizes[block]:.0%})")
        is_new = self.members @ (self.modules.sum(axis=0) > 0).astype(float) >= sizes / 2
        return pd.DataFrame(
            {
                "block": np.arange(1, len(sizes) + 1),
                "size": sizes,
                "edges": internal_edges(self.members, self.network.graph),
                "connected": internal_structure(self.members, self.links)[1] / sizes,
                "status": np.select([covered >= 0.5, is_new], ["explained", "unexplained module"], "unexplained"),
                "covered": covered,
                "best_terms": best_terms,
                **member_columns(self.network.nodes, membership.symbols, self.members),
            }
        )


def _overlaps(sets: Sparse, terms: Sparse) -> Frame:
    """The nodes that each set shares with each term, the most alike first. One shared node says least."""
    import pandas as pd

    cells = (sets @ terms).tocoo()
    jaccard = cells.data / (np.diff(sets.indptr)[cells.row] + terms.sum(axis=0)[cells.col] - cells.data)
    table = pd.DataFrame({"block": cells.row, "term": cells.col, "shared": cells.data})
    return table.iloc[np.lexsort((cells.col, -jaccard, cells.data < 2))]


def _over_represented(blocks: Sparse, terms: Sparse, membership: Membership, alpha: float) -> Frame:
    from scipy.stats import hypergeom

    pairs = _overlaps(blocks, terms)
    pairs = pairs[pairs["shared"] >= 2]
    annotated = blocks @ membership.annotated.astype(np.int64)
    # Few of the triples are distinct, and each tail is slow to sum.
    block, term, shared = pairs.to_numpy().T
    columns = [shared, terms.sum(axis=0)[term], annotated[block]]
    triples, position = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
    pvalues = np.take(hypergeom.sf(triples[:, 0] - 1, annotated.sum(), triples[:, 1], triples[:, 2]), position.ravel())
    significant: Frame = pairs[pvalues * terms.shape[1] <= alpha]
    return significant


def _nearest_terms(modules: Sparse, terms: Sparse, memberships: Sequence[Membership]) -> list[list[str]]:
    """Each with how many of its members are in the module. A near copy of an earlier term is passed over."""
    several = len(memberships) > 1
    names = [f"{each.name}: {name}" if several else name for each in memberships for name in each.names]
    pairs = _overlaps(modules, terms)
    pairs = pairs.assign(size=terms.sum(axis=0)[pairs["term"]]).drop_duplicates(["block", "shared", "size"])
    nearest: list[list[str]] = [[] for _ in range(modules.shape[0])]
    for module, term, shared, size in pairs.groupby("block").head(_SHOWN_TERMS).to_numpy().tolist():
        nearest[module].append(f"{names[term]} ({shared:,} of its {size:,})")
    return nearest

"""The best terms of each fitted block, and the blocks that no term accounts for."""

from __future__ import annotations

import numpy as np

from metatest.model.annotation import Membership
from metatest.model.arrays import Frame, Ints, forward_links, indicator, row_entries
from metatest.model.network import Network
from metatest.stats.terms import internal_structure

_SHOWN_TERMS = 3


def block_table(network: Network, blocks: Ints, membership: Membership, chosen: Ints, alpha: float) -> Frame:
    """A term accounts for a block if it is over-represented there and holds at least half of its nodes."""
    import pandas as pd
    from scipy.stats import hypergeom

    members = indicator(blocks - 1, np.arange(len(blocks)), (int(blocks.max()), len(blocks)))
    terms = membership.matrix[:, chosen]
    sizes, term_sizes = np.diff(members.indptr).astype(np.int64), terms.sum(axis=0)
    annotated = members @ membership.annotated.astype(np.int64)
    cells = (members @ terms).tocoo()
    block, term, shared = (array[cells.data >= 2] for array in (cells.row, cells.col, cells.data))
    # Few of the triples are distinct, and each tail is slow to sum.
    triples, position = np.unique(
        np.column_stack([shared, term_sizes[term], annotated[block]]), axis=0, return_inverse=True
    )
    pvalues = hypergeom.sf(triples[:, 0] - 1, annotated.sum(), triples[:, 1], triples[:, 2])[position.ravel()]
    pairs = pd.DataFrame({"block": block, "term": chosen[term], "share": shared / sizes[block]})
    pairs["fit"] = shared / (sizes[block] + term_sizes[term] - shared)
    pairs = pairs[pvalues * len(chosen) <= alpha].sort_values(["fit", "term"], ascending=[False, True])
    best = dict(iter(pairs.groupby("block")))
    edges, largest = internal_structure(members, forward_links(network.edges, network.degrees))
    expected = (members @ network.degrees) ** 2 / (4 * network.n_edges)
    rows = []
    for index, size in enumerate(sizes):
        own = best.get(index, pairs[:0])
        covered = float(own["share"].max()) if len(own) else 0.0
        cohesive = size >= 3 and largest[index] >= size / 2 and edges[index] >= 2 * expected[index] > 0
        shown = own.head(_SHOWN_TERMS)
        rows.append(
            {
                "block": index + 1,
                "size": size,
                "edges": edges[index],
                "connected": largest[index] / size,
                "status": "explained" if covered >= 0.5 else "unexplained module" if cohesive else "unexplained",
                "covered": covered,
                "best_terms": [
                    f"{membership.names[t]} ({part:.0%})" for t, part in zip(shown["term"], shown["share"], strict=True)
                ],
                "members": [network.nodes[node] for node in row_entries(members, index)],
            }
        )
    return pd.DataFrame(rows)

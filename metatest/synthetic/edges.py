"""Drawing distinct edges within and between groups, in proportion to their ends' propensities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.model.errors import InputError
from metatest.synthetic.planted import check_exponent

_MOST_DRAWING_ROUNDS = 60
_DEGREE_RANGE = 20  # the largest propensity over the smallest


def power_law(generator: np.random.Generator, groups: Ints, exponent: float) -> Floats:
    """A propensity for each node, with a mean of 1 in every group."""
    check_exponent("exponent", exponent, above=1)
    values = (1 - generator.random(len(groups)) * (1 - _DEGREE_RANGE ** (1 - exponent))) ** (1 / (1 - exponent))
    return np.asarray(values / (np.bincount(groups, values) / np.bincount(groups))[groups])


@dataclass(frozen=True)
class Ends:
    """Each node's group, and its propensities to be an edge's first and second end. One of 0 rules that out."""

    groups: Ints
    sending: Floats
    receiving: Floats
    directed: bool = False

    @classmethod
    def even(cls, groups: Ints) -> Ends:
        return cls(groups, np.ones(len(groups)), np.ones(len(groups)))

    def draw(self, generator: np.random.Generator, n_edges: float, mu: float) -> Ints:
        """About `n_edges` edges, a share `mu` of them between groups."""
        parts = []
        for within, wanted in ((True, n_edges * (1 - mu)), (False, n_edges * mu)):
            pairs = self._n_pairs(within)
            if wanted > pairs:
                raise InputError(
                    f"These parameters ask for {wanted:,.0f} edges {'within' if within else 'between'} groups, "
                    f"which have only {pairs:,} pairs of nodes. Lower mean_degree, or change mu."
                )
            parts.append(
                self._distinct_pairs(generator, within, int(generator.binomial(pairs, wanted / max(pairs, 1))))
            )
        return np.column_stack(np.divmod(np.concatenate(parts), len(self.groups)))

    def _n_pairs(self, within: bool) -> int:
        sends, receives = self.sending > 0, self.receiving > 0
        senders, receivers = np.bincount(self.groups, sends), np.bincount(self.groups, receives)
        inside = int(senders @ receivers)
        ordered = inside - int(np.sum(sends & receives)) if within else int(senders.sum() * receivers.sum()) - inside
        return ordered if self.directed else ordered // 2

    def _distinct_pairs(self, generator: np.random.Generator, within: bool, count: int) -> Ints:
        """Draw until `count` distinct pairs are found, as keys."""
        groups, order = self.groups, np.argsort(self.groups, kind="stable")
        sent, received = np.cumsum(self.sending[order]), np.cumsum(self.receiving[order])
        totals = np.bincount(groups, self.receiving)
        starts = np.cumsum(totals) - totals
        keys = np.empty(0, dtype=np.int64)

        def node_at(bounds: Floats, points: Floats) -> Ints:
            return order[np.minimum(np.searchsorted(bounds, points), len(order) - 1)]

        for _ in range(_MOST_DRAWING_ROUNDS):
            if len(keys) >= count:
                return keys[:count]
            first = node_at(sent, generator.random(count + 100) * sent[-1])
            group, shares = groups[first], generator.random(len(first))
            second = node_at(received, starts[group] + shares * totals[group] if within else shares * received[-1])
            valid = (first != second) & ((groups[second] == group) == within)
            valid &= (self.sending[first] > 0) & (self.receiving[second] > 0)
            if not self.directed:
                first, second = np.minimum(first, second), np.maximum(first, second)
            keys = np.append(keys, (first * len(groups) + second)[valid])
            keys = keys[np.sort(np.unique(keys, return_index=True)[1])]
        raise InputError("The groups are too dense for such uneven degrees. Lower mean_degree, or raise exponent.")

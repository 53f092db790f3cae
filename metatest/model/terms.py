"""What the search for blocks needs to know of an annotation."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from metatest.model.arrays import Floats, Ints, Sparse


class Priors(NamedTuple):
    """Node i's log prior for block r is `base[r] + bonus[i, r]`, up to a constant of its own.

    `bonus` is a CSR matrix of positive values with a few entries a row, so it stays small with many blocks.
    """

    base: Floats
    bonus: Sparse


class Terms(Protocol):
    """Blocks are numbered 0, 1, 2, ... without gaps. Both methods may be called from several threads."""

    @property
    def labels(self) -> Ints:
        """One label a node, or UNLABELLED."""

    def cost(self, blocks: Ints) -> float:
        """The nats that describe the blocks given the annotation, in place of their plain cost."""

    def priors(self, blocks: Ints) -> Priors:
        """What the annotation says of each node's block, given the blocks of all the others."""

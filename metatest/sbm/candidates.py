"""What the search is asked for, and what it hands back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from metatest.model.arrays import Ints


@dataclass(frozen=True)
class Model:
    degree_corrected: bool = True
    nested: bool = True


@dataclass(frozen=True, eq=False)
class Candidate:
    """A partition, the hierarchy above it, and graph-tool's description length for them.

    `partition_cost` is the part of `length` that describes the lowest level's blocks.
    """

    levels: tuple[Ints, ...]
    length: float
    partition_cost: float

    @property
    def blocks(self) -> Ints:
        return self.levels[0]

    @property
    def length_given_blocks(self) -> float:
        return self.length - self.partition_cost


def shortest(candidates: Iterable[Candidate]) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.length)

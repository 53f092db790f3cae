"""A graph of terms, and the propagation of annotations up it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from metatest.model.arrays import Ints, Sparse, indicator
from metatest.model.errors import InputError, listing
from metatest.model.provenance import Provenance

MAX_DEPTH = 200
MAX_ANCESTOR_LINKS = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Ontology:
    """The live terms of an ontology. Build one with `read_ontology`.

    `parents[i, j]` is set where term `i` is a, or is part of, term `j`. `redirects` maps alternative
    and replaced ids to live ones, and `subsets` maps the name of a slim to its terms.
    """

    terms: tuple[str, ...]
    names: Sequence[str]
    namespaces: Sequence[str]
    parents: Sparse
    redirects: Mapping[str, str] = field(default_factory=dict)
    subsets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    name: str = "ontology"
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        # After k steps, the terms that are left have a chain of k ancestors.
        deep = np.ones(len(self.terms), dtype=bool)
        for _ in range(MAX_DEPTH + 1):
            deep = self.parents @ deep > 0
            if not deep.any():
                return
        from scipy.sparse.csgraph import connected_components

        component = connected_components(self.parents, connection="strong")[1]
        cyclic = (np.bincount(component)[component] > 1) | (self.parents.diagonal() > 0)
        if cyclic.any():
            raise InputError(
                f"{self.name}: the ontology has a cycle of is_a or part_of links through "
                f"{listing(self.terms[index] for index in np.flatnonzero(cyclic))}. "
                "Use an acyclic release, such as go-basic.obo."
            )
        raise InputError(f"{self.name}: the ontology is deeper than the limit of {MAX_DEPTH} levels.")

    def ancestors(self, positions: Ints) -> Sparse:
        """One row for each term at `positions`, marking the term itself and all above it."""
        found = frontier = indicator(np.arange(len(positions)), positions, (len(positions), len(self.terms)))
        while frontier.nnz:
            frontier = (frontier @ self.parents).sign()
            found = found + frontier
            if found.nnz > MAX_ANCESTOR_LINKS:
                raise InputError(
                    f"{self.name}: the terms have more than the limit of {MAX_ANCESTOR_LINKS:,} ancestors."
                )
        return found.sign()

    def __repr__(self) -> str:
        return f"<Ontology {self.name!r}: {len(self.terms):,} terms>"

"""Where an input came from, and what happened to it on the way in."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Provenance:
    """Readers fill one of these; every result carries those of its inputs.

    `files` maps file names to SHA-256 checksums, `counts` says how much was dropped, merged or
    remapped, and `notes` holds whatever else a reader of the result should know.
    """

    files: dict[str, str] = field(default_factory=dict)
    releases: list[str] = field(default_factory=list)
    filters: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def count(self, what: str, number: Any) -> None:
        if number:
            self.counts[what] = self.counts.get(what, 0) + int(number)

    def copy(self) -> Provenance:
        return copy.deepcopy(self)

    def include(self, other: Provenance) -> None:
        """Add the record of a supporting file, such as an ontology."""
        self.files.update(other.files)
        self.releases.extend(release for release in other.releases if release not in self.releases)
        self.notes.extend(note for note in other.notes if note not in self.notes)
        for what, number in other.counts.items():
            self.count(what, number)

"""Where an input came from, and what happened to it on the way in."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, SupportsInt


@dataclass(frozen=True)
class Reading:
    """How one file or table was read.

    `used` maps a role, such as "source", "weight", "node" or "label", to the columns that played it. `left_out` names
    every other column, and `unused_numbers` those of them that hold numbers.
    """

    file: str
    format: str
    used: dict[str, list[str]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unused_numbers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Provenance:
    """A record that every result carries for each of its inputs. Its methods return a new one.

    `files` maps file names to SHA-256 checksums. `counts` says how much was dropped, merged or remapped, under fixed
    keys that `report.counts` words. `notes` holds whatever else a reader of the result should know.
    """

    files: dict[str, str] = field(default_factory=dict)
    releases: list[str] = field(default_factory=list)
    filters: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    def counted(self, **numbers: SupportsInt) -> Provenance:
        counts = dict(self.counts)
        for key, number in numbers.items():
            if int(number):
                counts[key] = counts.get(key, 0) + int(number)
        return replace(self, counts=counts)

    def noted(self, note: str) -> Provenance:
        return self if note in self.notes else replace(self, notes=[*self.notes, note])

    def filtered(self, **filters: Any) -> Provenance:
        return replace(self, filters=self.filters | filters)

    def with_files(self, other: Provenance) -> Provenance:
        """Add the other's files. Different files of one name are all kept: the checksums protect them from output."""
        files = dict(self.files)
        for name, checksum in other.files.items():
            key, number = name, 1
            while files.setdefault(key, checksum) != checksum:
                number += 1
                key = f"{name} ({number})"
        releases = list(dict.fromkeys([*self.releases, *other.releases]))
        readings = [*self.readings, *(reading for reading in other.readings if reading not in self.readings)]
        return replace(self, files=files, releases=releases, readings=readings)

    def merged(self, other: Provenance) -> Provenance:
        """Add the whole record of a supporting file, such as an ontology."""
        notes = list(dict.fromkeys([*self.notes, *other.notes]))
        return replace(self.with_files(other).counted(**other.counts), notes=notes)

"""The running account of one reading."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, SupportsInt

from metatest.model.errors import InputError
from metatest.model.provenance import Provenance, Reading


@dataclass
class Recorder:
    """Readers report here as they go. `provenance` is the record so far, which later calls never change."""

    name: str
    provenance: Provenance = field(default_factory=Provenance)

    def error(self, message: str, line: int | None = None) -> InputError:
        place = f"{self.name}, line {line}" if line else self.name
        return InputError(f"{place}: {message}")

    def count(self, key: str, number: SupportsInt) -> None:
        self.provenance = self.provenance.counted(**{key: number})

    def note(self, text: str) -> None:
        self.provenance = self.provenance.noted(text)

    def filter(self, **filters: Any) -> None:
        self.provenance = self.provenance.filtered(**filters)

    def release(self, release: str) -> None:
        self.add_files(Provenance(releases=[release]))

    def read(self, reading: Reading) -> None:
        self.provenance = replace(self.provenance, readings=[*self.provenance.readings, reading])

    def add_files(self, other: Provenance) -> None:
        """Add another record's checksums, releases and readings."""
        self.provenance = self.provenance.with_files(other)

    def include(self, other: Provenance) -> None:
        """Add the whole record of a supporting file."""
        self.provenance = self.provenance.merged(other)

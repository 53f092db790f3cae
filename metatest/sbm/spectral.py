"""The spectral start, for callers that still hold bare edges."""

from metatest.stats.spectral import spectral_groups as spectral_blocks

__all__ = ["spectral_blocks"]

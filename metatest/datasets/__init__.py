"""Data to try metatest on: the karate club, and downloads from public databases."""

from metatest.datasets.downloads import Download, download
from metatest.datasets.karate_club import karate

__all__ = ["Download", "download", "karate"]

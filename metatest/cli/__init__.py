"""The `metatest` command: arguments in, summaries out."""

from __future__ import annotations

import atexit
import gc

from metatest.cli.interrupts import exit_promptly_on_interrupt


def main() -> None:
    # The libraries create a million lasting objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    with exit_promptly_on_interrupt():
        from metatest.cli.verbs import app

        app(prog_name="metatest")

"""The `metatest` command: arguments in, summaries out."""

from __future__ import annotations


def main() -> None:
    from metatest.cli.interrupts import exit_promptly_on_interrupt

    with exit_promptly_on_interrupt():
        from metatest.cli.verbs import app

        app(prog_name="metatest")

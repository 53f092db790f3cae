"""The exceptions that metatest raises, and the checks on options that raise them."""

from __future__ import annotations

import importlib
import importlib.util
import numbers
from collections.abc import Iterable
from typing import Any


class MetatestError(Exception):
    """Base of every error that metatest raises on purpose."""


class InputError(MetatestError, ValueError):
    """A file, an object or an option that cannot be used. The message names the cause."""


class UnusableAnnotationError(InputError):
    """One annotation labels no node, or has nothing to test. A caller with several can skip it and go on."""


class MissingDependencyError(MetatestError, ImportError):
    """An optional library is needed. The message gives the install command."""


def listing(items: Iterable[object], most: int = 5) -> str:
    """Show the first few items, for a message.

    >>> listing("abcd", most=2)
    'a, b and 2 more'
    """
    texts = [str(item) for item in items]
    shown = ", ".join(text if len(text) <= 60 else text[:57] + "..." for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def check_choice(option: str, value: object, choices: Iterable[str]) -> None:
    allowed = list(choices)
    if value not in allowed:
        raise InputError(f"{option} must be one of {listing(allowed, 20)}; got {value!r}.")


def check_count(option: str, value: object, least: int = 1, most: int = 10**8) -> None:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{option} must be a whole number from {least:,} to {most:,}; got {value!r}.")


def check_share(option: str, value: object) -> None:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{option} must be between 0 and 1; got {value!r}.")


def check_alpha(alpha: object) -> None:
    if not isinstance(alpha, numbers.Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha must be above 0 and below 1; got {alpha!r}.")


def require(module: str, purpose: str, conda_package: str) -> None:
    """Raise unless `module` is installed. A broken install passes, so that its import shows the real error."""
    if importlib.util.find_spec(module) is None:
        raise MissingDependencyError(
            f"{purpose} needs {module.replace('_', '-')}, which is not installed. "
            f'Install it with: conda install -c conda-forge "{conda_package}"'
        )


def optional_import(module: str, purpose: str, conda_package: str) -> Any:
    require(module, purpose, conda_package)
    return importlib.import_module(module)

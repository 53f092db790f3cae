"""Turning classes of options into the command's flags."""

from __future__ import annotations

import functools
import inspect
import re
import types
import typing
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from metatest.model.options import Declared, declared

Keywords = dict[str, Any]


@dataclass(frozen=True)
class Flags:
    """Marks a verb's parameter, as in `reading: Annotated[Keywords, Flags(NetworkOptions)]`.

    The verb receives the options that the user gave, as keywords for the public function. A flag that two
    classes declare is shown once, and goes to both.
    """

    options: type
    panel: str | None = None
    without: Collection[str] = ()

    def fields(self) -> list[Declared]:
        return [
            field for field in declared(self.options) if not field.option.python_only and field.name not in self.without
        ]


def with_flags(verb: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's options as flags, and hand the verb a dict for each group."""
    plain, groups = [], {}
    flags: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(verb).parameters.items():
        group = typing.get_args(parameter.annotation)[-1]
        if not isinstance(group, Flags):
            plain.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        groups[name] = group.fields()
        for field in groups[name]:
            flags.setdefault(_key(field), _parameter(field, group.panel))

    @functools.wraps(verb)
    def flat(**values: Any) -> None:
        keywords = {name: _given(fields, values) for name, fields in groups.items()}
        verb(**{parameter.name: values[parameter.name] for parameter in plain}, **keywords)

    shown = [*plain, *flags.values()]
    flat.__dict__["__signature__"] = inspect.Signature(shown)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return flat


def _key(field: Declared) -> str:
    """Options of one name in different groups differ in their flag, as --header and --network-header do."""
    if not field.option.flags:
        return field.name
    return re.sub(r"\W", "_", field.option.flags[0])


def _parameter(field: Declared, panel: str | None) -> inspect.Parameter:
    option = field.option
    kind = str if field.choices else option.typed_as or field.kind
    text = option.help
    if field.choices:
        text += f" One of: {', '.join(map(str, field.choices))}."
    if typing.get_origin(kind) is list:
        text += " Repeatable."
    # An option that the command types differently is passed only if given, so that Python's default holds.
    default = None if option.typed_as else field.default
    if default is None and not isinstance(kind, types.UnionType):
        kind |= None
    flag = typer.Option(*option.flags, help=text, rich_help_panel=option.panel or panel, metavar=option.metavar)
    return inspect.Parameter(
        _key(field), inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
    )


def _given(fields: list[Declared], values: Keywords) -> Keywords:
    keywords = {}
    for field in fields:
        value = values[_key(field)]
        if value is None:
            continue
        if field.option.commas:
            texts = [value] if isinstance(value, str) else value
            value = [part.strip() for text in texts for part in text.split(",") if part.strip()]
        keywords[field.name] = value
    return keywords

"""Options are declared once, as the fields of a dataclass. Signatures, help, checks and flags all follow from it.

Modules that declare options load no numerical library, because `metatest --help` imports them.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import textwrap
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, ParamSpec, Protocol, TypeVar

from metatest.model.errors import check_choice

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """Describes a field: `size: Annotated[int, Option("The ...")] = 3`. A `Literal` type is checked.

    `check(name, value)` raises InputError for any other bad value; None is never checked. `flags` spells the option
    in the command, if not as its name with hyphens. `typed_as` is its type there, where Python accepts more;
    `list[str]` makes the flag repeatable, and `commas` also splits its values. A `python_only` option has no flag.
    `panel` is its heading in the command's help, if not that of its class.
    """

    help: str
    check: Callable[[str, Any], None] | None = None
    flags: tuple[str, ...] = ()
    typed_as: Any = None
    metavar: str | None = None
    commas: bool = False
    python_only: bool = False
    panel: str | None = None


class Declared(NamedTuple):
    name: str
    kind: Any
    default: Any
    option: Option

    @property
    def choices(self) -> tuple[Any, ...]:
        """The values of a `Literal` type, optional or not."""
        kinds = (self.kind, *typing.get_args(self.kind))
        return next((typing.get_args(kind) for kind in kinds if typing.get_origin(kind) is Literal), ())


@functools.cache
def declared(options: type) -> tuple[Declared, ...]:
    """The fields of a class of options. Its module must not postpone annotations."""
    fields = []
    for field in dataclasses.fields(options):
        kind, option = typing.get_args(field.type)
        fields.append(Declared(field.name, kind, field.default, option))
    return tuple(fields)


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for field in declared(typing.cast(type, type(self))):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if field.choices:
                check_choice(field.name, value, field.choices)
            if field.option.check:
                field.option.check(field.name, value)

    def given(self) -> dict[str, Any]:
        """The options that are not None."""
        return {name: value for name, value in vars(self).items() if value is not None}


class WithOptions(Protocol[P, R_co]):
    def __call__(self, first: Any = ..., second: Any = ..., /, *args: P.args, **kwargs: P.kwargs) -> R_co: ...


def takes(options: Callable[P, Options]) -> Callable[[Callable[..., R]], WithOptions[P, R]]:
    """Turn a function's keyword parameter `options` into one keyword for each field, and document them.

    The function's docstring must have a NumPy-style "Returns" section, above which the options go.
    """
    fields = declared(typing.cast(type, options))
    names = {field.name for field in fields}

    def decorate(function: Callable[..., R]) -> WithOptions[P, R]:
        @functools.wraps(function)
        def public(*inputs: Any, **keywords: Any) -> R:
            chosen = {name: keywords.pop(name) for name in names & keywords.keys()}
            build: Callable[..., Options] = options
            return function(*inputs, **keywords, options=build(**chosen))

        signature = inspect.signature(function)
        parameters = [parameter for name, parameter in signature.parameters.items() if name != "options"]
        parameters += [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default) for field in fields
        ]
        public.__dict__["__signature__"] = signature.replace(parameters=parameters)
        described = "".join(map(_described, fields))
        public.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("\nReturns\n", f"{described}\nReturns\n", 1)
        return public

    return decorate


def _described(field: Declared) -> str:
    kind = f"{{{', '.join(map(repr, field.choices))}}}, " if field.choices else ""
    text = textwrap.fill(field.option.help, 100, initial_indent="    ", subsequent_indent="    ")
    return f"{field.name} : {kind}default {field.default!r}\n{text}\n"

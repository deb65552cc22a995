"""Options declared once, as dataclass fields. Forms, flags and validation all read them."""

import dataclasses
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from intentlab.core.exceptions import UserError

T = TypeVar("T", bool, int, float, str)


@dataclass(frozen=True)
class Option:
    name: str
    type: type
    default: Any
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    any_of: tuple[str, ...] = ()  # the value is some of these, joined by +
    advanced: bool = False  # folded away in the form

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def check(self, value: Any) -> None:
        accepted = (int, float) if self.type is float else (self.type,)
        if type(value) not in accepted:
            raise UserError(f"{self.title} takes a value like {self.default!r}, not {value!r}.")
        if self.choices and value not in self.choices:
            raise UserError(f"{self.title} is one of {', '.join(self.choices)}, not {value!r}.")
        if self.low is not None and self.high is not None and not self.low <= value <= self.high:
            limits = f"{self.low:,.10g} to {self.high:,.10g}"
            raise UserError(f"{self.title} runs from {limits}, not {value}.")


def option(
    default: T,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    choices: tuple[str, ...] = (),
    any_of: tuple[str, ...] = (),
    advanced: bool = False,
) -> T:
    """A field of an `Options` dataclass. Numbers need both `low` and `high`."""
    limits = {"low": low, "high": high, "choices": choices, "any_of": any_of}
    details = {"help": help, "advanced": advanced, **limits}
    return dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True)
class Options:
    """A frozen dataclass of `option` fields that refuses values out of range."""

    def __post_init__(self) -> None:
        for each in describe(type(self)):
            each.check(getattr(self, each.name))


def describe(options: type) -> tuple[Option, ...]:
    types = get_type_hints(options)
    return tuple(
        Option(field.name, types[field.name], field.default, **field.metadata)
        for field in dataclasses.fields(options)
    )

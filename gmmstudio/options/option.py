"""Options, each declared once as a field of a frozen dataclass.

The command line's flag, the keyword of `analyse`, the control under Advanced, the saved form and
the text of "Copy as" all come from that declaration.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import StrEnum
from typing import Any, cast

from gmmstudio.errors import InputError
from gmmstudio.words import quoted


@dataclass(frozen=True)
class Option:
    """How users give a value. Without `parse`, the type of the default decides."""

    help: str
    metavar: str = ""
    name: str = ""  # of the keyword and, with dashes, of the flag; the field's name by default
    parse: Callable[[Any], Any] | None = None  # from text, or from what `show` gives
    show: Callable[[Any], Any] = lambda value: value  # to plain data
    repeats: bool = False  # whether the flag may be given several times
    label: str = ""  # of its control under Advanced; none if it has another control
    choices: Mapping[Any, str] = frozendict()  # what that control offers, each with its text
    path: tuple[str, ...] = ()  # of fields from the outermost dataclass; set by `options_in`

    @property
    def flag(self) -> str:
        """Such as "-k" or "--max-iter"."""
        return "-" * min(len(self.name), 2) + self.name.replace("_", "-")

    def get(self, settings: Any) -> Any:
        """This option's value in some settings."""
        for name in self.path:
            settings = getattr(settings, name)
        return settings

    def changes(self, settings: Any, value: Any) -> dict[str, Any]:
        """The arguments of `replace` that give this option a value in some settings."""
        name, *rest = self.path
        if rest:
            inner = getattr(settings, name)
            value = replace(inner, **replace(self, path=tuple(rest)).changes(inner, value))
        return {name: value}

    def read(self, given: Any, default: Any) -> Any:
        """Check a value that a user or a file gave. Raises InputError if it is no such value."""
        if given is None and default in (None, ""):  # as a script says "no column"
            return default
        if self.parse:
            return self.parse(given)
        if (self.choices and not isinstance(default, float)) or isinstance(default, StrEnum):
            allowed = {self.show(each): each for each in self.choices or type(default)}
            if isinstance(given, str) and given in allowed:
                return allowed[given]
            expected = f"choose from {', '.join(allowed)}"
        elif isinstance(default, str | None):
            if isinstance(given, str):
                return given
            expected = "give it as text"
        elif isinstance(default, bool):
            return bool(given)
        else:
            with suppress(TypeError, ValueError, OverflowError):
                if 0 <= (number := type(default)(given)) < 2**63:
                    return number
            expected = "give a number from 0 up"
        raise InputError(f"{self.flag} cannot be {quoted(str(given))}; {expected}.")


def option[Value](default: Value, help: str, metavar: str = "", **how: Any) -> Value:
    """A field that is an option. The keywords are those of `Option`."""
    return field(default=default, metadata={Option: Option(help, metavar, **how)})


def options_in(settings: Any) -> Iterator[Option]:
    """Every option of a dataclass instance, and of the dataclasses within it."""
    for each in fields(settings):
        if declared := each.metadata.get(Option):
            yield replace(declared, name=declared.name or each.name, path=(each.name,))
        elif is_dataclass(inner := getattr(settings, each.name)):
            yield from (replace(one, path=(each.name, *one.path)) for one in options_in(inner))


def from_options[Kind](defaults: Kind, given: Mapping[str, Any]) -> Kind:
    """Settings from options by name. Raises TypeError for a name that is no option."""
    settings: Any = defaults
    known = {each.name: each for each in options_in(defaults)}
    for name, value in given.items():
        if name not in known:
            raise TypeError(f"There is no option {name!r}.")
        read = known[name].read(value, known[name].get(defaults))
        settings = replace(settings, **known[name].changes(settings, read))
    return cast(Kind, settings)


def to_options(settings: Any) -> dict[str, Any]:
    """Every option by name, as plain data that `from_options` takes."""
    shown = {each.name: each.show(each.get(settings)) for each in options_in(settings)}
    return {name: str(x) if isinstance(x, StrEnum) else x for name, x in shown.items()}


def changed_options(settings: Any) -> dict[str, Any]:
    """The options that differ from their defaults."""
    defaults = to_options(type(settings)())
    return {name: x for name, x in to_options(settings).items() if x != defaults[name]}

"""How a file is read, and which of its rows and columns are fitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from gmmstudio.errors import InputError
from gmmstudio.options.option import option
from gmmstudio.options.parsing import (
    MissingCodes,
    Transforms,
    parse_codes,
    parse_names,
    parse_transforms,
    show_codes,
    show_transforms,
)


class Role(StrEnum):
    """What a column is for."""

    MEASUREMENT = "measurement"
    CATEGORY = "category"  # describes the clusters, and does not make them
    IDENTIFIER = "identifier"
    CATEGORICAL = "categorical"  # a category that is fitted
    KNOWN = "known"  # the classes of some rows, from which the others' are inferred
    LABEL = "label"
    WEIGHT = "weight"
    IGNORED = "ignored"


UNFITTED_ROLES = (Role.CATEGORY, Role.IDENTIFIER, Role.IGNORED)


class WeightType(StrEnum):
    """What a row's weight stands for, which decides the N that the criteria use."""

    AUTO = "auto"
    COUNTS = "counts"  # so many copies of the row: N is their total
    SAMPLING = "sampling"  # how much of a population it represents: N is the number of rows


def _parse_roles(given: str | Iterable[str]) -> tuple[tuple[str, Role], ...]:
    pairs = [each.rpartition("=") for each in ([given] if isinstance(given, str) else given)]
    if not all(name and role in UNFITTED_ROLES for name, _, role in pairs):
        raise InputError(f"Give --role as COL=NAME, with one of {', '.join(UNFITTED_ROLES)}.")
    return tuple((name, Role(role)) for name, _, role in pairs)


def _parse_known_rows(given: str | Iterable[str]) -> tuple[tuple[str, str], ...]:
    pairs = [str(each).rpartition("=") for each in ([given] if isinstance(given, str) else given)]
    if not all(name.strip() and rows for name, _, rows in pairs):
        raise InputError("Give --known-rows as CLASS=ROWS, as in healthy=3,7-12.")
    return tuple((name, rows) for name, _, rows in pairs)


def _parse_line(given: int | str) -> int:
    if not str(given).isdecimal():
        raise InputError("Lines count from 1; give --header-row a line, or 0 for no header.")
    return int(given)


@dataclass(frozen=True)
class Dialect:
    """How a file is written. In a request to read one, None means "work it out"."""

    encoding: str | None = option(None, "such as cp1251", "NAME")
    # One character; " " is any run of spaces, and "  " two or more.
    separator: str | None = option(None, "the separator, or tab or space", "MARK", name="sep")
    decimal: str | None = option(None, ". or ,", "MARK")
    header_row: int | None = option(None, "the line of names; 0 for none", "N", parse=_parse_line)
    sheet: str | None = option(None, "the sheet of a workbook", "NAME")


@dataclass(frozen=True)
class DataSettings:
    """None leaves a choice to the columns' default roles; an empty name means no such column."""

    columns: tuple[str, ...] | None = option(
        None,
        "columns to fit (the measurements)",
        "A,B",
        parse=parse_names,
        show=lambda names: names and list(names),
    )
    categorical: tuple[str, ...] | None = option(
        None,
        "columns to fit as categories (none, unless the table has no measurement)",
        "A,B",
        parse=parse_names,
        show=lambda names: None if names is None else list(names),
    )
    known: str = option("", "the classes of some rows; those left blank are inferred", "COL")
    known_rows: tuple[tuple[str, str], ...] = option(
        (),
        "give these rows a known class",
        "CLASS=3,7-12",
        parse=_parse_known_rows,
        show=lambda pairs: [f"{name}={rows}" for name, rows in pairs],
        repeats=True,
    )
    label: str | None = option(None, "true classes to score against; '' for none (guessed)", "COL")
    identifier: str | None = option(None, "the column that names rows (guessed)", "COL", name="id")
    roles: tuple[tuple[str, Role], ...] = option(
        (),
        "call a column that is not fitted a category, an identifier or ignored",
        "COL=NAME",
        name="role",
        parse=_parse_roles,
        show=lambda roles: [f"{name}={role}" for name, role in roles],
        repeats=True,
    )
    weights: str = option("", "row weights", "COL")
    weight_type: WeightType = option(WeightType.AUTO, "copies of rows, or survey weights")
    missing: MissingCodes = option(
        (),
        "values that mean “no value”: 9,-8 or COL=9",
        "CODES",
        parse=parse_codes,
        show=show_codes,
        repeats=True,
    )
    keep_codes: bool = option(False, "treat codes such as -999 as numbers")
    rows: str = option("", "fit only these rows of data, counted from 1", "3,7-12")
    exclude_rows: str = option("", "rows of data to leave out, counted from 1", "3,7-12")
    transforms: Transforms = option(
        (),
        "auto, none, log, sqrt, arcsinh[:C] or logit, for every column or as COL=NAME (auto)",
        "NAME",
        name="transform",
        parse=parse_transforms,
        show=show_transforms,
        repeats=True,
    )
    standardize: bool = option(
        True, "scale each column to a standard deviation of 1", label="Standardise the columns"
    )

"""What each column is for, until the user says otherwise."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data.cells import is_missing
from gmmstudio.data.table import Column, Role

MAX_UNNAMED_CLASSES = 20
_RESULTS = "results of a fit"
_GLANCE = 1000  # rows that settle most questions, so that few need the whole column

# Names are matched as lower-case words: "SampleID" is "sample id".
_THING = "row|record|case|sample|subject|patient|participant|respondent|customer|obs|serial"
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|code|zip|zipcode|postcode|plz|phone)( \d+)?|id .*"
    rf"|(({_THING}|order|account|invoice|item|phone) ?)?(id|number|num|index|idx|key)"
    rf"|({_THING})( no| nr| #)?|rownames|unnamed 0|index level \d+"
)
_SERIAL_NAME = re.compile(r"(.* )?(no|nr|#)")  # or nitric oxide, if values repeat
_RESULT_NAME = re.compile(
    r"(p \d+|uncertainty|log density|typicality|(kmeans )?cluster( name)?)( \d+)?"
)
_CLASS_NAMES = (  # the surest first, each with the most classes that it makes believable
    (re.compile(r"(.* )?(labels?|class(es)?|species|cultivar|variety)( id| name)?"), 10_000),
    (re.compile(r"target|(ground )?truth|diagnosis|outcome|klasse|classe|clase|gruppe"), 50),
    (re.compile(r"(.* )?(cluster|component|group|category|type|segment)( id| name)?"), 100),
)
_CALENDAR = (  # a name, and the values that make it a date rather than a duration
    (re.compile(r"\b(year|yr|jahr|année|año|anno|ano)\b"), 1000, 2200, "years"),
    (re.compile(r"^(month|day|weekday)$"), 0, 31, "dates"),
    (re.compile(r"\b(date|datum|fecha)\b"), 10_000, np.inf, "dates"),
    (re.compile(r"\b(timestamp|time|datetime|epoch)\b"), 1e9, np.inf, "dates"),
)
_DATE = r"^\s*(\d{1,4}[-/.](\d\d?|\p{L}{3})[-/.]\d{1,4}|\d\d?:\d\d|\d{4}-\d\d\s*$)"


def with_default_roles(columns: Sequence[Column], cells: pl.DataFrame) -> tuple[Column, ...]:
    was_exported = {"cluster", "log_density"} <= set(cells.columns)
    judged = []
    for position, column in enumerate(columns):
        if was_exported and _RESULT_NAME.fullmatch(_words(column.name)):
            role, reason = Role.IGNORED, _RESULTS
        elif column.numbers is None:
            role, reason = _judge_text(cells[column.name])
        else:
            role, reason = _judge_numbers(column, cells[column.name], first=position == 0)
        judged.append(replace(column, role=role, reason=reason))
    return _with_one_label(judged, cells)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _judge_text(cells: pl.Series) -> tuple[Role, str]:
    if cells.dtype.is_temporal():
        return Role.IGNORED, "dates"
    text = cells.drop_nulls().cast(pl.String)
    glance = _present(text.head(_GLANCE))
    if glance.n_unique() < 2:
        glance = _present(text.unique())
    if glance.is_empty():
        return Role.IGNORED, "empty"
    if glance.n_unique() == 1:
        return Role.IGNORED, "constant"
    if glance.str.contains(_DATE).sum() > len(glance) / 2:
        return Role.IGNORED, "dates"
    all_differ = glance.n_unique() == min(len(cells), _GLANCE) > MAX_UNNAMED_CLASSES
    if all_differ or _ID_NAME.fullmatch(_words(cells.name)):
        return Role.IDENTIFIER, "identifiers"
    return Role.IGNORED, "text"


def _present(text: pl.Series) -> pl.Series:
    return text.filter(~is_missing(text)).str.strip_chars()


def _judge_numbers(column: Column, cells: pl.Series, first: bool) -> tuple[Role, str]:
    assert column.numbers is not None
    glance = column.numbers[:_GLANCE]
    glance = glance[np.isfinite(glance)]
    name = _words(column.name)
    if not _are_whole(glance) and np.ptp(glance) > 0 and not _calendar_part(name, glance):
        return Role.MEASUREMENT, ""

    values = column.numbers[~np.isnan(column.numbers)]
    if len(column.numbers) > 1 and values.min() == values.max():
        return Role.IGNORED, "constant"
    if reason := _calendar_part(name, values):
        return Role.IGNORED, reason
    if not _are_whole(values):
        return Role.MEASUREMENT, ""
    is_index = first and column.heading == ""
    if _count_rows(values, first) or (is_index and _all_differ(values)):
        return Role.IDENTIFIER, "row numbers"
    if _ID_NAME.fullmatch(name) or (_SERIAL_NAME.fullmatch(name) and _all_differ(values)):
        return Role.IDENTIFIER, "identifiers"
    if _are_codes(values, cells):
        return Role.IDENTIFIER, "codes"
    return Role.MEASUREMENT, ""


def _are_whole(values: Floats) -> bool:
    return bool(np.all(values == np.rint(values)))


def _all_differ(values: Floats) -> bool:
    return pl.Series(values).n_unique() == len(values)


def _calendar_part(name: str, values: Floats) -> str:
    for pattern, low, high, reason in _CALENDAR:
        if pattern.search(name) and low <= values.min() and values.max() <= high:
            return reason
    return ""


def _count_rows(values: Floats, first: bool) -> bool:
    """Whole numbers with no gap or repeat. The fewer they are, the more must speak for it."""
    if values.max() != values.min() + len(values) - 1 or not _all_differ(values):
        return False
    in_order = bool(np.all(np.diff(values) == 1))
    if values.min() in (0, 1):
        return len(values) >= (5 if in_order and first else 10)
    return first and in_order and len(values) >= 10


def _are_codes(values: Floats, cells: pl.Series) -> bool:
    """Padded with zeros, or as long and as alike in length as bar codes and time stamps."""
    if cells.dtype == pl.String and cells.str.contains(r"^\s*0\d+\s*$").any():
        return True
    return bool(values.min() >= 1e11 and values.max() < 2 * values.min())


def _with_one_label(columns: list[Column], cells: pl.DataFrame) -> tuple[Column, ...]:
    named = [
        column
        for pattern, most in _CLASS_NAMES
        for column in columns
        if column.reason != _RESULTS
        if pattern.fullmatch(_words(column.name)) and _holds_classes(column, cells, most)
    ]
    candidates = named or [
        column
        for column in columns
        if column.reason == "text" and _holds_classes(column, cells, MAX_UNNAMED_CLASSES)
    ]
    if not named and len(candidates) != 1:
        return tuple(columns)
    changed = {column: replace(column, role=Role.IGNORED, reason="categories") for column in named}
    changed[candidates[0]] = replace(candidates[0], role=Role.LABEL, reason="known classes")
    return tuple(changed.get(column, column) for column in columns)


def _holds_classes(column: Column, cells: pl.DataFrame, most: int) -> bool:
    if column.numbers is not None and not _are_whole(np.nan_to_num(column.numbers[:_GLANCE])):
        return False
    n_classes = _present(cells[column.name].unique().cast(pl.String)).n_unique()
    return 2 <= n_classes <= most and n_classes < cells.height

"""Cells that are more than numbers: "68 kg", "1 - Never" and "Strongly agree"."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import pairwise

import numpy as np
lazy import polars as pl

from gmmstudio.arrays import Floats
from gmmstudio.data.cells import MISSING_NUMBER, is_missing, is_number, parse_numbers
from gmmstudio.data.table import Notation, Table
from gmmstudio.errors import InputError
from gmmstudio.resources import ASSETS
from gmmstudio.words import quoted

type _Scale = tuple[tuple[str, int], ...]

_SAMPLE_ROWS = 2000  # spread over the column; few enough to examine in Python
_MOST_ANSWERS = 16  # a scale of 0 to 10, and a few ways not to answer
_MOST_NON_ANSWERS = 3  # kinds of word beside a scale's own, such as "Don't know"
_WITH_UNIT = re.compile(r"([-+−]?[\d.,'’ \xa0]*\d)\s*((?:[^\W\d_]|[°/'\"])[^\s,;:]{0,11})")
_LEAST_BINS = 5  # fewer ranges may adjoin by chance
_BIN = re.compile(r"[(\[]?(-?\d+(?:\.\d+)?) *(?:[-–,]|to) *(-?\d+(?:\.\d+)?)[)\]]?")
_LABEL_AFTER = re.compile(r"(-?\d{1,2})\s*(?:[-–—=:.)(：．）]\s*|\s)([^\W\d_].*)")
_LABEL_BEFORE = re.compile(r"([^\W\d_].*?)\s*(?:[-–—=:(\[]\s*|\s)(\d{1,2})[)\]]?")


def find_notations(columns: Iterable[pl.Series]) -> dict[str, Notation]:
    """The notation of each of some text columns that has one. A scale is judged across them all."""
    samples = {text.name: _sample(text) for text in columns}
    words = {name: [c for c in cells if not is_number(c)] for name, cells in samples.items()}
    few = {name: each for name, each in words.items() if 0 < len(each) <= _MOST_ANSWERS}
    found = _scales_in_words({name: samples[name] for name in few})
    for name in filter(words.get, samples):
        cells, peers = samples[name], (each for other, each in few.items() if other != name)
        if name in few and _are_labelled_numbers(cells, few[name], peers):
            found[name] = Notation(labelled=True)
        elif _are_bins(cells):
            found[name] = Notation(bins=True)
        elif name not in found and (unit := _common_unit(cells)):
            found[name] = Notation(unit)
    return found


def as_plain_numbers(text: pl.Series, notation: Notation) -> pl.Series:
    """The cells with their units, labels and words rewritten. Any other cell stays as it is."""
    if notation.unit:
        stem = pl.escape_regex(_singular(notation.unit))
        text = text.str.replace(rf"(?i)(\d)\s*{stem}s?\s*$", "${1}")
    if notation.bins:
        edges = {cell: _BIN.fullmatch(cell.strip()) for cell in text.drop_nulls().unique()}
        return text.replace(
            {c: str((float(m[1]) + float(m[2])) / 2) for c, m in edges.items() if m}
        )
    if not (notation.labelled or notation.words):
        return text
    numbers = dict(notation.words)
    rewritten = {
        cell: str(number)
        for cell in text.drop_nulls().unique()
        if (number := numbers.get(_folded(cell), _split_label(cell.strip())[0])) is not None
    }
    return text.replace(rewritten)


def read_column(table: Table, name: str, notation: Notation) -> tuple[Floats, int]:
    """A column's numbers (N,) in a notation that is known, and how many more cells are unread.

    The reader judges a column as a whole: it is text if most cells are blank or odd, and its scale
    depends on the answers that occur. This reads each cell alone.
    """
    column, text = table.column(name), table.cells[name]
    unit = column.notation.unit
    if unit and notation.unit and _singular(unit).lower() != _singular(notation.unit).lower():
        raise InputError(
            f"{quoted(name)} is in {unit}, but the model's was in {notation.unit}; convert it."
        )
    in_words = text.dtype == pl.String and (
        notation.words or notation.bins or column.notation.words
    )
    if column.numbers is not None and not in_words:
        return column.numbers, 0
    text = text.cast(pl.String)
    plain = as_plain_numbers(text, notation)
    numbers = parse_numbers(plain, table.dialect.decimal or ".")
    unread = numbers.is_null() & ~is_missing(text, MISSING_NUMBER)
    return numbers.fill_null(np.nan).to_numpy(), int(unread.sum())


def units_in(text: pl.Series) -> list[str]:
    """The units that a column's cells carry, commonest first. Empty unless most cells have one."""
    cells = _sample(text)
    units = _count_units(cells)
    return [unit for unit, _ in units.most_common()] if units.total() > cells.total() / 2 else []


def is_usual_scale(answers: Collection[str]) -> bool:
    """Whether some words are all answers of one of the usual scales."""
    return any({*map(_folded, answers)} <= dict(scale).keys() for scale in _usual_scales())


def _sample(text: pl.Series) -> Counter[str]:
    """How often each cell occurs in an evenly spread sample, missing ones aside."""
    cells = text.gather_every(len(text) // _SAMPLE_ROWS + 1).drop_nulls().str.strip_chars()
    return Counter(cell for cell in cells.to_list() if cell not in MISSING_NUMBER)


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _count_units(cells: Counter[str]) -> Counter[str]:
    """Each unit under its first spelling, since "kg" is "Kg" and "year" is "years"."""
    spellings: dict[str, str] = {}
    units: Counter[str] = Counter()
    for cell, count in cells.items():
        if not is_number(cell) and (match := _WITH_UNIT.fullmatch(cell)) and is_number(match[1]):
            units[spellings.setdefault(_singular(match[2]).lower(), match[2])] += count
    return units


def _common_unit(cells: Counter[str]) -> str:
    """The one unit that the cells carry, if with it most of them are numbers."""
    units = _count_units(cells)
    bare = sum(count for cell, count in cells.items() if is_number(cell))
    # A unit on a few cells only may be what sets them apart: "3 lb" among kilograms.
    if len(units) != 1 or units.total() <= bare or units.total() + bare <= cells.total() / 2:
        return ""
    return next(iter(units))


def _are_bins(cells: Counter[str]) -> bool:
    """Whether ranges follow each other once each, unlike the age bands of a survey."""
    edges = [
        (float(m[1]), float(m[2]))
        for cell in cells
        if not is_number(cell) and (m := _BIN.fullmatch(cell))
    ]
    adjoining = all(low < high <= start <= high + 1 for (low, high), (start, _) in pairwise(edges))
    return adjoining and len(edges) == cells.total() > _LEAST_BINS


def _split_label(cell: str) -> tuple[int | None, str]:
    """The number and the label in "1 - Never" or "Never (1)". The number is None if it has none."""
    if match := _LABEL_AFTER.fullmatch(cell):
        return int(match[1]), match[2]
    if match := _LABEL_BEFORE.fullmatch(cell):
        return int(match[2]), match[1]
    return None, cell


def _are_labelled_numbers(
    cells: Counter[str], words: list[str], peers: Iterable[list[str]]
) -> bool:
    """Whether labels mark points of a scale, unlike "Site 1", "5 kg" or "1 - North"."""
    labels = {pair[0]: pair[1] for pair in map(_split_label, words) if pair[0] is not None}
    bare = [cell for cell in cells if is_number(cell)]
    if not labels or len(set(labels.values())) < len(labels) or len(cells) > _MOST_ANSWERS:
        return False
    if len(words) - len(labels) > _MOST_NON_ANSWERS or not all(c.isdigit() for c in bare):
        return False
    if bare:
        return not labels.keys() & map(int, bare)
    shared = any(len(set(words) & set(other)) > 1 for other in peers)
    return len(labels) > 2 and (shared or is_usual_scale(labels.values()))  # two are a category


def _folded(word: str) -> str:
    """A word without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return " ".join(re.findall(r"\w+", re.sub(r"[\u0300-\u036f]", "", letters)))


@cache
def _usual_scales() -> list[_Scale]:
    listed = tomllib.loads((ASSETS / "scales.toml").read_text(encoding="utf-8"))["scales"]
    return [
        tuple((_folded(word), n) for n, level in enumerate(scale, 1) for word in level.split("|"))
        for scale in sorted(listed, key=len)
    ]


def _scales_in_words(samples: Mapping[str, Counter[str]]) -> dict[str, Notation]:
    """Give each column the scale that explains the most of the table, and the shortest of equals.

    So a question that nobody answered with "Neutral" is numbered like the questions beside it.
    """
    found: dict[str, Notation] = {}
    levels_used: dict[str, dict[_Scale, set[int]]] = {}
    for name, cells in samples.items():
        answers: Counter[str] = Counter()
        for cell, count in cells.items():
            answers[cell if is_number(cell) else _folded(cell)] += count
        if any(map(is_number, answers)):
            found |= {name: ends} if (ends := _ends_in_words(answers)) else {}
        else:
            levels_used[name] = {s: used for s in _usual_scales() if (used := _levels(answers, s))}
    for name, fitting in levels_used.items():
        seen = {s: [levels[s] for levels in levels_used.values() if s in levels] for s in fitting}
        best = max(fitting, key=lambda s: (len(fitting[s]), sum(map(len, seen[s]))), default=None)
        # Two words, such as "Good" and "Poor", are a category.
        if best and len(set().union(*seen[best])) > 2:
            found[name] = Notation(words=best)
    return found


def _levels(answers: Counter[str], scale: _Scale) -> set[int]:
    """The levels that a column uses, or none if it is not on this scale."""
    numbers = dict(scale)
    known = [word for word in answers if word in numbers]
    levels = {numbers[word] for word in known}
    # Up to a quarter may be other words, such as "Don't know".
    mostly_known = sum(answers[word] for word in known) >= 0.75 * answers.total()
    fits = len(levels) == len(known) >= len(answers) - _MOST_NON_ANSWERS
    return levels if fits and mostly_known else set()


def _ends_in_words(answers: Counter[str]) -> Notation | None:
    """A scale such as "Never", 2, 3, 4, "Always": its numbers start at 2, and it ends by 10."""
    numbers = [int(cell) for cell in answers if cell.isdigit()]
    words = [cell for cell in answers if not is_number(cell)]
    if not numbers or min(numbers) != 2 or max(numbers) > 9:
        return None
    for scale in _usual_scales():
        places = {1: 1, scale[-1][1]: max(numbers) + 1}
        ends = {word: places[level] for word, level in scale if level in places}
        if set(words) <= ends.keys():
            return Notation(words=tuple(ends.items()))
    return None

"""Which character divides the cells, judged from the first lines."""

import re
from collections import Counter
from dataclasses import replace

from gmmstudio.data.cells import MISSING_NUMBER
from gmmstudio.data.numbers import is_number
from gmmstudio.data.table import Dialect
from gmmstudio.errors import InputError
from gmmstudio.files.tables.ambiguity import AmbiguousTable
from gmmstudio.files.tables.grid import SAMPLE_ROWS, Row
from gmmstudio.files.tables.splitting import ALIGNED, split
from gmmstudio.files.tables.wording import quoted

_CANDIDATES = ("\t", ";", "|", ",", " ", "  ")  # the first wins a tie
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_SAMPLE_LENGTH = 100_000


def checked_separator(given: str) -> str:
    separator = _SPELLED.get(given.lower(), given)
    if separator in ALIGNED or (re.fullmatch(r"[\x01-\x7f]", separator) and given not in '"\r\n'):
        if not separator.isalnum():
            return separator
    raise InputError(f"“{given}” cannot divide cells; give --sep one mark such as ; or “tab”.")


def detect_separator(start: str, dialect: Dialect) -> str:
    if declared := re.match(r'"?sep=([^\w"\n])', start):
        return checked_separator(declared[1])
    sample = _first_lines(start, skip=max((dialect.header_row or 1) - 1, 0))
    lines = [Row(row.line, row.cells[:1]) for row in split(sample, "\x1f").sample()]
    if _is_one_column(lines, dialect):
        return ";" if "," in sample else ","
    scores = {
        separator: _score(split(sample, separator).sample(), separator)
        for separator in _CANDIDATES
        if separator in sample
    }
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best) else ","


def _first_lines(text: str, skip: int) -> str:
    lines = text.split("\n", skip + SAMPLE_ROWS)[skip:-1]
    fitting = _SAMPLE_LENGTH * len(lines) // (sum(map(len, lines)) + 1)
    return "\n".join(lines[: max(fitting, 10)]) + "\n"


def _score(rows: list[Row], separator: str) -> float:
    """The right separator gives rows of one size, and leaves digits in cells that are numbers."""
    rows = [row for row in rows if not row.cells[0].startswith("#")] or rows
    sizes = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not sizes or sizes.total() < len(rows) / 4:
        return 0
    cells = [cell for row in rows for cell in row.cells]
    in_numbers = _count_digits("".join(filter(is_number, cells)))
    score = max(sizes.values()) / len(rows) + in_numbers / max(_count_digits("".join(cells)), 1)
    if separator not in ALIGNED:
        return score
    # Spaces also occur within cells and beside other separators, so they must win clearly.
    return 0.7 * score if in_numbers else 0


def _count_digits(text: str) -> int:
    return sum(map(text.count, "0123456789"))


def _is_one_column(rows: list[Row], dialect: Dialect) -> bool:
    """Whether each line is one number, even though it may hold a comma or a space."""
    lines = [row for row in rows if row.cells[0] not in MISSING_NUMBER]
    start = next((at for at, row in enumerate(lines) if is_number(row.cells[0])), len(lines))
    numbers = [row.cells[0] for row in lines[start:] if is_number(row.cells[0])]
    if len(numbers) <= 0.8 * (len(lines) - start) or len(numbers) < start / 2:
        return False
    marks = [mark for mark in ",\t " if any(mark in number for number in numbers)]
    if start:
        # In "Height, cm" the comma is prose, which a separator followed by digits is not.
        heading = lines[start - 1].cells[0].replace(", ", "")
        return not any(mark in heading for mark in marks)
    if not marks or not all(marks[0] in number for number in numbers):
        return True
    if marks != [","] or any("." in number for number in numbers):
        return False

    fractions = [number.partition(",")[2] for number in numbers]
    if dialect.decimal == "," or any(re.match(r"0\d", fraction) for fraction in fractions):
        return True
    if dialect.decimal == "." or len(set(map(len, fractions))) > 1 or "," in fractions[0]:
        return False
    raise AmbiguousTable(
        f"{quoted(numbers[0])} on line {lines[0].line} could be two numbers or one; "
        "give --sep , for two or --decimal , for one.",
        "separator",
        replace(dialect, separator=","),
    )

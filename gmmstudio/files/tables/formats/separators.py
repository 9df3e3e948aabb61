"""Which character divides the cells, judged from the first lines."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

from gmmstudio.data.cells import MISSING_NUMBER, is_number
from gmmstudio.errors import InputError
from gmmstudio.files.tables.formats.splitting import ALIGNED, split
from gmmstudio.files.tables.layout.grid import SAMPLE_ROWS, AmbiguousTable
from gmmstudio.files.tables.layout.sample import NUMBER, Row, first_rows
from gmmstudio.options.table_options import Dialect
from gmmstudio.words import quoted

_CANDIDATES = ("\t", ";", "|", ",", " ", "  ")  # the first wins a tie
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_SAMPLE_LENGTH = 100_000  # characters, since the sample is split once for each candidate


def checked_separator(given: str) -> str:
    """The separator that the user means by a mark or a word such as "tab", or else InputError."""
    separator = _SPELLED.get(given.lower(), given)
    if separator in ALIGNED or (separator.isascii() and re.fullmatch(r'[^\w"\r\n\0]', separator)):
        return separator
    raise InputError(f"“{given}” cannot divide cells; give --sep one mark such as ; or “tab”.")


def detect_separator(start: str, dialect: Dialect) -> str:
    """The separator that a `sep=` line declares, or else the one with the best score."""
    if declared := re.match(r'"?sep=([^\w"\n])', start):
        return checked_separator(declared[1])
    skip = max((dialect.header_row or 1) - 1, 0)
    sample = _first_lines(start, skip)
    lines = [(at, line.strip()) for at, line in enumerate(sample.split("\n"), skip + 1)]
    if _is_one_column(lines, dialect):
        return ";" if "," in sample else ","
    present = [each for each in _CANDIDATES if each in sample or (each == " " and "\t" in sample)]
    if present == [","]:  # also the choice if nothing scores, so it needs no score
        return ","
    scores = {each: _score(first_rows(split(sample, each)), each) for each in present}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best) else ","


def _first_lines(text: str, skip: int) -> str:
    lines = text.split("\n", skip + SAMPLE_ROWS)[skip:-1]
    fitting = _SAMPLE_LENGTH * len(lines) // (sum(map(len, lines)) + 1)
    return "\n".join(lines[: max(fitting, 10)]) + "\n"  # a few lines, however long they are


def _score(rows: list[Row], separator: str) -> float:
    """Up to 2: the share of rows of the commonest size, plus that of digits in numbers."""
    rows = [row for row in rows if not row.cells[0].startswith("#")] or rows
    sizes = Counter(row.size for row in rows if row.size > 1)
    if not sizes or sizes.total() < len(rows) / 4:  # it divides too few of the rows
        return 0
    cells = [cell for row in rows for cell in row.cells]
    kinds = "".join(row.kinds for row in rows)
    numbers = [cell for cell, kind in zip(cells, kinds, strict=True) if kind == NUMBER]
    in_numbers = _count_digits("".join(numbers))
    score = max(sizes.values()) / len(rows) + in_numbers / max(_count_digits("".join(cells)), 1)
    if not _suits_header(rows, sizes.most_common(1)[0][0]):
        score *= 0.6  # a penalty and not a veto, since the rows above may be only a title
    if separator not in ALIGNED:
        return score
    # Spaces also occur within cells and beside other separators, so they must win clearly.
    return 0.7 * score if in_numbers else 0


def _suits_header(rows: list[Row], size: int) -> bool:
    """Whether one of the rows above the data, if there are any, has a name for each column."""
    above = list(takewhile(lambda row: row.size != size or NUMBER not in row.kinds, rows))
    return not above or any(max(size - 1, 2) <= row.size <= size for row in above)


def _count_digits(text: str) -> int:
    return sum(map(text.count, "0123456789"))


def _is_one_column(lines: list[tuple[int, str]], dialect: Dialect) -> bool:
    """Whether each line is one number, even though it may hold a comma or a space.

    Over 80% of the lines must be, which leaves room for notes, and a preamble may be at most twice
    as long as the data. Raises AmbiguousTable if 161,4 could be one number or two.
    """
    lines = [(at, line) for at, line in lines if line not in MISSING_NUMBER]
    above = list(takewhile(lambda line: not is_number(line), (line for _, line in lines)))
    numbers = [line for _, line in lines if is_number(line)]
    if len(numbers) <= 0.8 * (len(lines) - len(above)) or len(numbers) < len(above) / 2:
        return False
    mark = next((mark for mark in ",\t " if any(mark in number for number in numbers)), None)
    heading = re.sub('"[^"]*"', "", above[-1]) if above else None
    if mark is None or (heading is not None and mark not in heading):
        return True
    # The comma in "Height, cm" may be no more than prose.
    if heading and mark in heading.replace(", ", ""):
        return False
    if not all(mark in number for number in numbers):
        return True
    if mark != "," or any("." in number or number.count(",") > 1 for number in numbers):
        return False

    fractions = [number.partition(",")[2] for number in numbers]
    if dialect.decimal == "," or any(re.match(r"0\d", fraction) for fraction in fractions):
        return True
    if dialect.decimal == "." or (not heading and len(set(map(len, fractions))) > 1):
        return False
    raise AmbiguousTable(
        f"{quoted(numbers[0])} on line {lines[len(above)][0]} could be two numbers or one; "
        "give --sep , for two or --decimal , for one.",
        "separator",
        replace(dialect, separator=","),
    )

"""Bytes to text, a block at a time, so that no step holds the GIL for long."""

import codecs
import math
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

lazy from charset_normalizer import from_bytes

from gmmstudio.errors import InputError
from gmmstudio.files.tables import limits

BLOCK_LENGTH = 2_000_000  # characters; longer blocks have less overhead, but stall the window
_PIECE_LENGTH = 50_000  # characters; a block is a whole number of these
_SAMPLE_BYTES = 2**16  # examined for the encoding, and for signs of a binary file
_MAX_LINES_IN_CELL = 1000  # beyond this, an open quote is taken to be a stray one
# The strictest first. With more candidates, Western files are often taken for something else.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = (
    "The file is binary, or text in an unusual encoding; "
    "save it as CSV in UTF-8, or name its encoding with --encoding."
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


def detect_encoding(file: BinaryIO, search_bytes: float = math.inf) -> str:
    """The strictest encoding that can decode the file, judged within its first `search_bytes`."""
    sample = _encoding_sample(file, search_bytes)
    # ASCII that declares no encoding leaves nothing to detect, and the detector is slow to import.
    if sample.isascii() and not any(word in sample.lower() for word in (b"coding", b"charset")):
        return "utf-8"
    # charset-normalizer's scores are for prose, and take a UTF-8 table with “№” for Windows-1252.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InputError(_NOT_TEXT)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
    return "utf-8-sig" if match.bom and match.encoding == "utf_8" else codec_name(match.encoding)


def _encoding_sample(file: BinaryIO, search_bytes: float) -> bytes:
    """The first stretch that is not all ASCII, since ASCII says nothing about the encoding."""
    sample = first = file.read(_SAMPLE_BYTES)
    while sample and sample.isascii() and file.tell() < search_bytes:
        sample = file.read(_SAMPLE_BYTES)
    # End on a whole character, or charset-normalizer would rule out UTF-8.
    while not sample[-2:].isascii() and len(sample) < 2 * _SAMPLE_BYTES and (pair := file.read(2)):
        sample += pair
    file.seek(0)
    return first if sample.isascii() else sample


def codec_name(encoding: str) -> str:
    """Python's standard name for a text encoding. Raises InputError if it is not one."""
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise InputError(
            f"“{encoding}” is not a text encoding; give --encoding one such as utf-8 or cp1252."
        ) from None
    return codecs.lookup(encoding).name


def check_is_text(start: str) -> None:
    """Refuse text that starts like a binary file, a document or JSON."""
    start = start[:_SAMPLE_BYTES]
    # Text has few; random bytes have 8%.
    if len(_CONTROL_CHARACTER.findall(start)) > len(start) / 20:
        raise InputError(_NOT_TEXT)
    if re.match(r'\s*(<[?!]|<(html|table)|\[?\s*\{\s*"|\[\s*\[|%PDF|\{\\rtf)', start, re.I):
        raise InputError("The file is a document or JSON, not a table; save the table as CSV.")


def blocks(text: TextIO, length: int) -> Iterator[str]:
    """Runs of whole lines, none of which ends inside a quoted cell."""
    # In pieces, since the temporary copies of one long read each take new memory from the system.
    piece = min(length, _PIECE_LENGTH)
    while parts := [part for _ in range(length // piece) if (part := text.read(piece))]:
        lines = [_line(text)]
        quotes = sum(part.count('"') for part in parts + lines if '"' in part)
        while quotes % 2 and len(lines) + 1 < _MAX_LINES_IN_CELL:
            lines.append(_line(text))
            quotes += lines[-1].count('"')
        # Joining files leaves byte-order marks in the middle too.
        block = "".join(parts + lines).replace("\ufeff", "")
        yield block if block.endswith("\n") else block + "\n"


def _line(text: TextIO) -> str:
    line = text.readline(limits.MAX_LINE_LENGTH)
    if len(line) == limits.MAX_LINE_LENGTH:
        raise InputError(
            f"A line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters; "
            "save the table with one row to a line."
        )
    return line

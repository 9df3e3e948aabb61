"""Finds the formulas of an xlsx sheet that were never computed, which calamine reads as blanks."""

import re
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from gmmstudio.files.opening import refusing_damage_to

_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"([^>]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?'
)


def column_number(letters: bytes) -> int:
    """A spreadsheet column's number from its letters: A is 1, and AA is 27."""
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))


def uncomputed_formulas(file: BinaryIO, sheet: str) -> dict[tuple[int, int], str]:
    """The row and column of each, from 0, with its name such as "C2"."""
    if not is_zipfile(file):
        return {}
    with refusing_damage_to("xlsx"), ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        book = archive.read("xl/workbook.xml")
        contents = archive.read(_member_of(sheet, book, archive))
    formulas = _FORMULA.findall(contents) if b"<f" in contents else []
    # Some writers store 0 for every formula, and ask the spreadsheet to compute them on loading.
    placeholders = b"fullCalcOnLoad" in book and {each[3] for each in formulas} <= {b"0", b""}
    return {
        (int(row) - 1, column_number(column) - 1): (column + row).decode()
        for column, row, attributes, value in formulas
        if (placeholders or not value) and b't="str"' not in attributes  # text may be empty
    }


def _member_of(sheet: str, book: bytes, archive: ZipFile) -> str:
    """The path within an xlsx archive of the sheet with this name."""
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"

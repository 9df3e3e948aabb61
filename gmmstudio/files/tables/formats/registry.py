"""The kinds of file, known by their first bytes, and the reader for each."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from compression import zstd
from typing import IO, BinaryIO, NamedTuple
from zipfile import ZipFile, is_zipfile

from gmmstudio.data.table import Table
from gmmstudio.errors import InputError, TooLarge
from gmmstudio.files.opening import refusing_damage_to, unpacking_limit
from gmmstudio.files.tables.formats.parquet import read_parquet
from gmmstudio.files.tables.formats.scientific import read_arff, read_fcs, read_las
from gmmstudio.files.tables.formats.statistical import read_spss, read_stata
from gmmstudio.files.tables.formats.text import read_text
from gmmstudio.files.tables.formats.workbook import read_workbook
from gmmstudio.files.tables.layout.grid import Progress
from gmmstudio.memory import require_memory
from gmmstudio.options.table_options import Dialect

type Reader = Callable[[BinaryIO, Dialect, Progress, int | None], Table]


class Format(NamedTuple):
    """A kind of file that holds a table."""

    start: bytes  # a pattern that the file's first bytes match
    suffixes: tuple[str, ...]  # for the file dialog only
    read: Reader  # takes the file, the overrides, a progress callback and the most rows wanted


_PREAMBLE = rb"(?:\xef\xbb\xbf)?(?:\s|%b[^\n]*\n)*+"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FORMATS = (
    Format(rb"PK\x03\x04|\xd0\xcf\x11\xe0", _WORKBOOKS, read_workbook),
    Format(rb"PAR1\x15", (".parquet",), read_parquet),
    Format(rb"\$FL[23]@", (".sav", ".zsav"), read_spss),
    Format(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", (".dta",), read_stata),
    Format(rb"FCS\d\.\d {4}", (".fcs",), read_fcs),
    Format(_PREAMBLE % b"#" + rb"~[Vv]", (".las",), read_las),
    Format(_PREAMBLE % b"%" + rb"(?i:@relation)\s", (".arff",), read_arff),
    Format(b"", (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), read_text),
)
READ_SUFFIXES = (*(suffix for each in FORMATS for suffix in each.suffixes), ".gz", ".zip")

_START_BYTES = 2**16  # room for the comments at the top of an ARFF file
_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zX": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
_PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyphei"
_NOT_TABLES = {
    _PICTURE: "is a picture, not a table; open the data itself, as CSV or a workbook.",
    rb'\s*\{\s*"format":\s*"gmmstudio-model"': (
        "is a GMM Studio model, not a table; apply it to one with `gmmstudio predict MODEL FILE`."
    ),
    rb"PK\x03\x04.{26}workspace\.json": (
        "is a GMM Studio workspace, not a table; open it in the window under a name that ends in "
        ".gmmstudio, or apply its model with `gmmstudio predict`."
    ),
    rb"LASF": "is a LAS point cloud, not a LAS well log; save its points as CSV.",
    rb"7z\xbc\xaf|Rar!": "is an archive; unpack it first.",
}


def format_of(file: BinaryIO, name: str) -> Format:
    """The format of a file, or else a refusal with advice that fits what the file is."""
    start = _start(file)
    if name.startswith("~$"):
        raise InputError(f"{name} only marks that {name[2:]} is open in Excel; open that instead.")
    for pattern, advice in _NOT_TABLES.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"{name} {advice}")
    return next(each for each in FORMATS if re.match(each.start, start))


def unpacked(file: BinaryIO, size: int) -> BinaryIO:
    """What a compressed file, or a zip of one file, holds. Any other file comes back as it is."""
    start, limit = _start(file), unpacking_limit(size)
    with refusing_damage_to("compressed"):
        opener = next((o for magic, o in _DECOMPRESSORS.items() if re.match(magic, start)), None)
        stream = opener(file) if opener else _only_member(file)
        if stream is None:
            file.seek(0)
            return file
        contents = io.BytesIO()
        with stream:
            while contents.write(stream.read(2**24)):  # in parts, to stop before memory fills
                require_memory(contents.tell(), "unpack this file")
                if contents.tell() > limit:
                    raise TooLarge(
                        f"The file would unpack to over {limit / 1e6:,.0f} MB, which is too much "
                        "for its size; unpack it first."
                    )
    if not contents.tell():
        raise InputError("The compressed file is empty; choose a file with data in it.")
    contents.seek(0)
    return contents


def _start(file: BinaryIO) -> bytes:
    start = file.read(_START_BYTES)
    file.seek(0)
    return start


def _only_member(file: BinaryIO) -> IO[bytes] | None:
    if not is_zipfile(file):
        return None
    archive = ZipFile(file)
    names = [name for name in archive.namelist() if not re.match(r"__MACOSX/|.*/$", name)]
    return archive.open(names[0]) if len(names) == 1 else None

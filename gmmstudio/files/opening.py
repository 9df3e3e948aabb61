"""Opens a file for reading, or says in one sentence why it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from zipfile import ZipFile

from gmmstudio.errors import InputError

MAX_FILE_BYTES = 4 * 10**9
MAX_UNPACKED_BYTES = 2 * 10**9
MAX_UNPACKED_RATIO = 200  # real workbooks unpack to 5 to 50 times their size

_SMALL_WHEN_UNPACKED = 20 * 10**6


@contextmanager
def opened(path: Path) -> Iterator[BufferedReader]:
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist; check its name and folder.")
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise InputError(f"{path} is {kind}; choose a file.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {MAX_FILE_BYTES / 1e9:g} GB; "
                "open a part of it."
            )
        if not size:
            raise InputError(f"{path.name} is empty; choose a file with data in it.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise InputError(f"Cannot read {path} ({cause}); check that you can open it.") from error


def check_unpacked_size(archive: ZipFile, kind: str, cure: str) -> None:
    packed = sum(member.compress_size for member in archive.infolist())
    unpacked = sum(member.file_size for member in archive.infolist())
    allowed = min(max(packed * MAX_UNPACKED_RATIO, _SMALL_WHEN_UNPACKED), MAX_UNPACKED_BYTES)
    if unpacked > max(allowed, packed):
        raise InputError(
            f"The {kind} would unpack to {unpacked / 1e6:,.0f} MB, which is too much for its size "
            f"or for memory; {cure}."
        )

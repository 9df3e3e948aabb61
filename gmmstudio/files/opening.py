"""Opens a file for reading, or says in one sentence why it cannot."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from gmmstudio.errors import InputError, TooLarge, cause_of
from gmmstudio.memory import require_memory

MAX_UNPACKED_BYTES = 2 * 10**9  # unpacked contents are held in memory
MAX_UNPACKED_RATIO = 200  # real workbooks unpack to 5 to 50 times their size

# RuntimeError is for a member that claims to be encrypted, or packed by an unknown method.
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError)

_SMALL_WHEN_UNPACKED = 20 * 10**6  # harmless whatever the ratio


@contextmanager
def opened(path: Path) -> Iterator[BufferedReader]:
    """Yield a file for binary reading. Any OSError, here or in the block, becomes InputError."""
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist; check its name and folder.")
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "a pipe or a device"
            raise InputError(f"{path} is {kind}; choose a file.")
        if not path.stat().st_size:
            raise InputError(f"{path.name} is empty; choose a file with data in it.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        # The block may read other files, such as the app's own.
        failed = Path(error.filename) if isinstance(error.filename, str) else path
        refuse_if_open_elsewhere(failed, error)
        raise InputError(
            f"Cannot read {failed} ({cause_of(error)}); check that you can open it."
        ) from error


def refuse_if_open_elsewhere(path: Path, error: OSError) -> None:
    """Name the cause of a denied access, where that is a spreadsheet's lock on the file."""
    if not (isinstance(error, PermissionError) and path.is_file()):
        return
    # Excel and LibreOffice keep a lock file beside a workbook, but Excel keeps none for a CSV file.
    locks = (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#")
    windows_denies = sys.platform == "win32" and os.access(path, os.W_OK)
    if windows_denies or any(path.with_name(lock).exists() for lock in locks):
        raise InputError(
            f"{path.name} is open in Excel or another program; close it there, and try again."
        ) from error


@contextmanager
def refusing_damage_to(kind: str, fault: str = "damaged or cut short") -> Iterator[None]:
    """Turn whatever a library raises at a bad file of this kind into InputError."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"The {kind} file is {fault}; save it again, or as CSV.") from error


def unpacking_limit(packed: int) -> int:
    """The most bytes that `packed` bytes may unpack to, as a guard against zip bombs."""
    allowed = min(max(packed * MAX_UNPACKED_RATIO, _SMALL_WHEN_UNPACKED), MAX_UNPACKED_BYTES)
    return max(allowed, packed)


def check_unpacked_size(archive: ZipFile, kind: str, advice: str, memory_per_byte: int) -> None:
    """Refuse an archive that unpacks to too much for its packed size, or for the free memory."""
    packed = sum(member.compress_size for member in archive.infolist())
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > unpacking_limit(packed):
        raise TooLarge(
            f"The {kind} would unpack to {unpacked / 1e6:,.0f} MB, which is too much for its size "
            f"or for memory; {advice}."
        )
    require_memory(memory_per_byte * unpacked, f"open this {kind}")

"""Replace a file whole or not at all."""

import errno
import hashlib
import ntpath
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gmmstudio.errors import InputError, cause_of
from gmmstudio.files.opening import refuse_if_open_elsewhere

type Stamp = tuple[int, int, int]

_WAITS = (0.05, 0.1, 0.2, 0.4, 0.8)  # seconds, between tries to replace a file on Windows


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once the block ends without an error."""
    check_target(path)
    with _as_input_error(path):
        target = Path(os.path.realpath(path))
        draft = _new_draft(target)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not draft.exists():
                raise OSError(errno.EBUSY, "another program is writing it")
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, contents: bytes) -> None:
    """Replace a file with these contents, atomically."""
    with atomic_write(path) as file:
        file.write(contents)


def check_target(path: Path, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a path that is sure to fail, or that has none of the suffixes."""
    with _as_input_error(path):
        _check_replaceable(Path(os.path.realpath(path)))
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path.name}; end its name in {', '.join(suffixes)}.")


def stamp_of(path: Path) -> Stamp | None:
    """Something that changes whenever the file is written. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def same_file(first: Path, second: Path) -> bool:
    """Whether two paths lead to one file, even if it does not exist yet."""
    try:
        return first.samefile(second)
    except OSError:  # one is yet to be written
        return os.path.realpath(first) == os.path.realpath(second)


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while either file is open, as a virus scanner briefly has a new file."""
    for seconds in _WAITS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def _new_draft(target: Path) -> Path:
    """A name to write under. Drafts of this target that a killed process left are removed."""
    prefix = f".gmmstudio-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}"
    for stale in target.parent.glob(f"{prefix}-*.tmp"):
        with suppress(OSError):  # it may be another user's
            stale.unlink()
    return target.with_name(f"{prefix}-{secrets.token_hex(4)}.tmp")


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        refuse_if_open_elsewhere(path, error)
        cause = cause_of(error)
        advice = "choose another place or name"
        if "space" in cause:
            advice = "free some space or choose another disk"
        raise InputError(f"Cannot write {path} ({cause}); {advice}.") from error


def _check_replaceable(target: Path) -> None:
    """Raise OSError where writing would fail, since a rename might succeed there all the same."""
    # Otherwise a:b.csv would be a hidden stream of the file a, and CON.csv the console.
    if sys.platform == "win32" and ntpath.isreserved(target.name):
        raise OSError(errno.EINVAL, "the system does not allow that name")
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, "its folder does not exist")
    if target.exists():
        if not target.is_file():
            raise OSError(errno.EISDIR, "it is a folder" if target.is_dir() else "it is not a file")
        if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise OSError(errno.EACCES, "it is read-only")
        if sys.platform == "win32":
            target.open("r+b").close()  # which fails while Excel has it open
    if not os.access(target.parent, os.W_OK):
        raise OSError(errno.EACCES, "its folder is read-only")

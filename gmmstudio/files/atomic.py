"""Replace a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gmmstudio.errors import InputError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once the block ends without an error."""
    check_target(path)
    with _explaining(path):
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, contents: bytes) -> None:
    with atomic_write(path) as file:
        file.write(contents)


def check_target(path: Path, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a path that is sure to fail, or that has none of the suffixes."""
    with _explaining(path):
        _check_replaceable(Path(os.path.realpath(path)))
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path.name}; end its name in {', '.join(suffixes)}.")


def same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise InputError(f"Cannot write {path} ({cause}); choose another place or name.") from error


def _check_replaceable(target: Path) -> None:
    """Renaming would replace things that writing could not, so ask first."""
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, "its folder does not exist")
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(errno.EISDIR, "it is a folder" if target.is_dir() else "it is not a file")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise OSError(errno.EACCES, "it is read-only")

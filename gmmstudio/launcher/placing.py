"""Writes a launcher's files."""

from pathlib import Path

from gmmstudio.files.atomic import write_bytes


def place(path: Path, contents: bytes) -> None:
    """Write a file atomically, making its folders if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, contents)

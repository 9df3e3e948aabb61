"""Seeded damage to files: to their bytes, and to what the bytes mean."""

import copy
import io
import json
import math
import zipfile

import numpy as np
import polars as pl

_ANYTHING = (None, True, "x", [], {}, 0, [[]])
_NUMBERS = (0, -1, 2, 7, 10**6, 2**31, 2**63, 10**400, 0.5, 1e-300, 1e150, -1e300, math.nan)
_MARKS = (
    b'"',
    b"\0",
    b"\n",
    b"\r",
    b",",
    b";",
    b"\xff",
    b"1e999",
    b"-",
    b"\xef\xbb\xbf",
    b"9" * 40,
)


def with_bytes_changed(contents, random):
    changed = bytearray(contents)
    for _ in range(random.choice((1, 1, 3, 20))):
        at, length = random.randrange(len(changed)), random.randint(1, 60)
        match random.randrange(7):
            case 0:
                del changed[at + 1 :]
            case 1:
                del changed[at + 1 : at + length]
            case 2:
                changed[at:at] = random.choice(_MARKS)
            case 3:
                changed[at:at] = changed[at : at + length]
            case _:
                changed[at] = random.choice((0, 127, 255, random.randrange(256)))
    return bytes(changed)


def places(node, path=()):
    """The path to each value, though only to the first and last of a list."""
    for key in node if isinstance(node, dict) else sorted({0, len(node) - 1} if node else ()):
        yield (*path, key)
        if isinstance(node[key], dict | list):
            yield from places(node[key], (*path, key))


def with_value(document, path, value):
    """A `value` of `...` removes the old one, and a function maps it."""
    node = changed = copy.deepcopy(document)
    for key in path[:-1]:
        node = node[key]
    if value is ...:
        del node[path[-1]]
    else:
        node[path[-1]] = value(node[path[-1]]) if callable(value) else value
    return changed


def with_json_changed(contents, random):
    def other(value):
        if random.random() < 0.15:
            return random.choice(_ANYTHING)
        match value:
            case bool():
                return not value
            case int() | float():
                return random.choice(_NUMBERS)
            case str():
                return random.choice(("", "x", "\ud800", "\0", "waiting", "cap", "EII", "E"))
            case list():
                return random.choice(([], value[:1], value[1:], value * 2, value[::-1]))
        return random.choice((*_ANYTHING, *_NUMBERS))

    document = json.loads(contents)
    path = random.choice(list(places(document)))
    return json.dumps(with_value(document, path, other if random.random() < 0.9 else ...)).encode()


def _with_array_changed(contents, random):
    array = np.load(io.BytesIO(contents))
    if random.random() < 0.7 and array.size:
        array.flat[random.randrange(array.size)] = random.choice((0, -1, 1e-300, 1e300, math.nan))
    else:
        array = random.choice((array[1:], array[:0], array.T, array.astype(str), array.sum()))
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def _with_frame_changed(contents, random):
    frame = pl.read_parquet(contents)
    first = pl.nth(0)
    changes = (first.cast(pl.String), first.implode(), first.is_null(), first.shift(10**6))
    changed = [frame.with_columns(change) for change in changes]
    changed += [frame[1:], frame[:0], frame[:, 1:], frame[:, ::-1], frame.reverse()]
    random.choice(changed).write_parquet(file := io.BytesIO())
    return file.getvalue()


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in contents.items():
            archive.writestr(name, member)
    return file.getvalue()


def damaged_workspace(path, random):
    contents, luck = members(path), random.random()
    name = random.choice(list(contents))
    if luck < 0.05:
        return with_bytes_changed(path.read_bytes(), random)
    if luck < 0.07:
        del contents[name]
    elif luck < 0.12:
        contents[name] = with_bytes_changed(contents[name], random)
    elif luck < 0.4 and name.endswith(".npy"):
        contents[name] = _with_array_changed(contents[name], random)
    elif luck < 0.4 and name.endswith(".parquet"):
        contents[name] = _with_frame_changed(contents[name], random)
    else:
        contents["workspace.json"] = with_json_changed(contents["workspace.json"], random)
    return zipped(contents)

"""The header of Orange's .tab files, which gives each column a type and a role."""

import re

from gmmstudio.files.tables.layout.columns import Declaration
from gmmstudio.files.tables.layout.grid import Grid, stripped
from gmmstudio.options.table_options import Role

_TYPES = {"c": None, "continuous": None, "d": Role.CATEGORY, "discrete": Role.CATEGORY}
_TYPES |= dict.fromkeys(("s", "string", "t", "time"), Role.IGNORED)
_FLAGS = {"c": Role.LABEL, "class": Role.LABEL}
_FLAGS |= dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), Role.IGNORED)
_PREFIXED = re.compile(r"([cmi]?)([CDST]?)#(.+)")


def orange_header(grid: Grid) -> tuple[list[Declaration], int] | None:
    """The columns and the first line of data, or None for any other kind of header.

    Types and flags fill two rows under the names, or prefix each name as in "cD#species".
    """
    rows = [*map(stripped, grid.cells.head(3).rows())]
    if len(rows) < 3:
        return None
    names, types, flags = rows
    roles = [[word for word in cell.split() if "=" not in word] for cell in flags]
    # A type may also be the list of a category's values.
    typed = all(kind in _TYPES or " " in kind or not kind for kind in types)
    flagged = all(word in _FLAGS for words in roles for word in words)
    if typed and flagged and ({"c", "continuous"} & set(types)):
        declared = [
            _declaration(name, "d" if " " in kind else kind, "".join(words[:1]))
            for name, kind, words in zip(names, types, roles, strict=True)
        ]
        return declared, grid.lines[2] + 1
    matches = [_PREFIXED.fullmatch(name) for name in names]
    if any(match and match[1] and match[2] for match in matches):
        declared = [
            _declaration(match[3], match[2].lower(), match[1]) if match else Declaration(name)
            for name, match in zip(names, matches, strict=True)
        ]
        return declared, grid.lines[0] + 1
    return None


def _declaration(name: str, kind: str, flag: str) -> Declaration:
    role = _FLAGS.get(flag) or _TYPES.get(kind)
    is_regression_target = role is Role.LABEL and kind in ("c", "continuous")
    return Declaration(name, Role.IGNORED if is_regression_target else role)

"""What models and workspaces share: versioned JSON, and checks on the numbers in it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
lazy import msgspec

from gmmstudio.arrays import Floats
from gmmstudio.engine.model.families import family_named
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.transform import Transform
from gmmstudio.errors import InputError, TooLarge
from gmmstudio.files.json_text import indented
from gmmstudio.options.fit_options import Settings, settings_from
from gmmstudio.options.parsing import AUTO


class _Unsupported(InputError):
    """A file of another kind, or from a later version."""


# What reading a damaged document can raise, whichever part of it is damaged.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, ArithmeticError)


@contextmanager
def refusing_damage(refusal: str, *more_damage: type[BaseException]) -> Iterator[None]:
    """Raise InputError with this message for any error inside, unless it is of size or version."""
    damage: tuple[type[BaseException], ...] = (*_DAMAGE, *more_damage)
    try:
        with np.errstate(all="ignore"):  # what overflows is refused, and needs no warning too
            yield
    except TooLarge, _Unsupported:
        raise
    except damage as error:
        raise InputError(refusal) from error


def dumps(kind: str, version: int, record: Any) -> bytes:
    """A dataclass as indented JSON, with each row of a matrix on one line."""
    document = {"format": f"gmmstudio-{kind}", "version": version, **vars(record)}
    return (indented(document) + "\n").encode(errors="replace")


def loads(kind: str, newest: int, contents: bytes, name: str) -> Any:
    """The JSON of a file of this kind, as plain data, unless it is of a later version."""
    document = msgspec.json.decode(contents) if b"{" in contents[:64] else None
    check_format(kind, newest, document, name)
    return document


def check_format(kind: str, newest: int, document: Any, name: str) -> None:
    """Refuse a file's plain data if it is of another kind, or of a later version."""
    if not isinstance(document, dict) or document.get("format") != f"gmmstudio-{kind}":
        raise _Unsupported(f"{name} is not a GMM Studio {kind}; choose a file saved as one.")
    if document["version"] > newest:
        raise _Unsupported(f"{name} was saved by a newer GMM Studio; upgrade to open it.")


def read_array(value: Any, *shape: int) -> Floats:
    """A value as a float array. Raises ValueError unless it is finite and of this shape."""
    array = np.array(value, dtype=float)
    array = array.reshape(shape) if not array.size and 0 in shape else array
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}")
    return array


def stored_scaling(transform: Transform) -> dict[str, Floats]:
    """A transform's scales and shifts. Its functions are saved by name, beside them."""
    return {"scales": transform.scales, "shifts": transform.shifts}


def read_transform(scaling: Any, columns: Sequence[str], names: Mapping[str, str]) -> Transform:
    """A transform from its saved `scales` (d,) and `shifts` (d,), and its functions by column."""
    scales, shifts = (read_array(scaling[key], len(columns)) for key in ("scales", "shifts"))
    if np.any(scales <= 0):
        raise ValueError("a scale is not positive")
    functions = {columns.index(column): Function.named(names[column]) for column in names}
    return Transform(scales, shifts, frozendict(functions))


def read_grouping(clusters: Sequence[int], k: int) -> Grouping:
    """The grouping of K components, from each one's cluster, counting from 0."""
    if len(clusters) != k or set(clusters) != set(range(len(set(clusters)))):
        raise ValueError("the clusters do not match the components")
    return Grouping(tuple(clusters))


def read_settings(options: dict[str, Any]) -> Settings:
    """Settings from saved options, checked as the command line would check them."""
    settings = settings_from(**options)
    if settings.covariance != AUTO:
        family_named(settings.covariance)
    if settings.begin:
        check_mixture(Mixture.from_values(settings.begin))
    return settings


def check_mixture(mixture: Mixture) -> None:
    """Raise ValueError for parameters that the kernels, which check nothing, could not use."""
    mixture.check()
    check_points(mixture.means)
    check_points(mixture.means / np.sqrt(mixture.variances))
    if mixture.box is None:
        if mixture.noise_weight:
            raise ValueError("the noise has no box")
    elif (mixture.box[1] - mixture.box[0]).min() < 0:
        raise ValueError("the corners of the noise are swapped")


def check_points(points: Floats) -> None:
    """Raise ValueError if squared distances among these points (M, d) could overflow."""
    if not np.isfinite(np.square(points).sum()):
        raise ValueError("a distance would overflow")

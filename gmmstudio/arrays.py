"""Names for the array types that the layers exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import polars as pl

type Floats = NDArray[np.float64]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]

# For the fields of dataclasses, whose annotations are evaluated at once and would import polars.
type Frame = pl.DataFrame
type Series = pl.Series

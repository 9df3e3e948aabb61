"""The compiled loops, and the only place that imports Numba.

Callers go through `compiled`, which loads Numba when a kernel is first wanted. The arrays that
they pass are described in `layout`.
"""

from typing import TYPE_CHECKING

from gmmstudio.deferred import Deferred

__all__ = ["compiled"]

if TYPE_CHECKING:
    from gmmstudio.engine.kernels import entries as compiled
else:
    compiled = Deferred(f"{__name__}.entries")

"""The compiled loops, and the only place that imports Numba.

Callers go through `compiled`, which loads Numba when a kernel is first wanted. The arrays that
they pass are described in `layout`.
"""

lazy import gmmstudio.engine.kernels.entries as compiled

__all__ = ["compiled"]

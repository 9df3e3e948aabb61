"""What Python may call."""

from gmmstudio.engine.kernels.caching import keeps_code
from gmmstudio.engine.kernels.density import factorise
from gmmstudio.engine.kernels.e_step import sweep
from gmmstudio.engine.kernels.jit import THREADS
from gmmstudio.engine.kernels.lloyd import nearest, recentre, seed, settle, tally
from gmmstudio.engine.kernels.m_step import climb
from gmmstudio.engine.kernels.raster import splat, uppermost
from gmmstudio.engine.kernels.scores import blend, score

__all__ = [
    "THREADS",
    "blend",
    "climb",
    "factorise",
    "keeps_code",
    "nearest",
    "recentre",
    "score",
    "seed",
    "settle",
    "splat",
    "sweep",
    "tally",
    "uppermost",
]

"""What Python may call."""

from gmmstudio.engine.kernels.density import factorise
from gmmstudio.engine.kernels.e_step import e_step
from gmmstudio.engine.kernels.jit import THREADS, keeps_code
from gmmstudio.engine.kernels.lloyd import (
    assign_and_sum,
    iterate_lloyd,
    nearest,
    seed,
    update_centres,
)
from gmmstudio.engine.kernels.m_step import iterate_em
from gmmstudio.engine.kernels.raster import draw_points, topmost_points
from gmmstudio.engine.kernels.scores import blend, score

__all__ = [
    "THREADS",
    "assign_and_sum",
    "blend",
    "draw_points",
    "e_step",
    "factorise",
    "iterate_em",
    "iterate_lloyd",
    "keeps_code",
    "nearest",
    "score",
    "seed",
    "topmost_points",
    "update_centres",
]

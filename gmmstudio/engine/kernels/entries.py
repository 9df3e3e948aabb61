"""The kernels that Python may call. `name as name` marks each as exported."""

from gmmstudio.engine.kernels.batches import converge_each as converge_each
from gmmstudio.engine.kernels.density import factorise as factorise
from gmmstudio.engine.kernels.e_step import e_step as e_step
from gmmstudio.engine.kernels.jit import THREADS as THREADS
from gmmstudio.engine.kernels.jit import keeps_code as keeps_code
from gmmstudio.engine.kernels.lloyd import assign_and_sum as assign_and_sum
from gmmstudio.engine.kernels.lloyd import iterate_lloyd as iterate_lloyd
from gmmstudio.engine.kernels.lloyd import nearest as nearest
from gmmstudio.engine.kernels.lloyd import seed as seed
from gmmstudio.engine.kernels.lloyd import update_centres as update_centres
from gmmstudio.engine.kernels.m_step import iterate_em as iterate_em
from gmmstudio.engine.kernels.neighbours import neighbour_distances as neighbour_distances
from gmmstudio.engine.kernels.raster import draw_points as draw_points
from gmmstudio.engine.kernels.raster import topmost_points as topmost_points
from gmmstudio.engine.kernels.scores import blend as blend
from gmmstudio.engine.kernels.scores import score as score

"""The arrays and codes that Python and the kernels exchange. Two layouts recur.

tiles    (T, D + 1, LANES): the rows, LANES at a time. Line j of a tile is column j; line D holds
         the rows' weights, zero for the padding after the last row. A missing cell is NaN.
packed   (K + 1, h + 1, D + 1): a mixture. [k, :h, :d] is a covariance, [k, -1, :d] a mean,
         [k, -1, d] a weight and [k, -1, d + 1:] each level's probability. Entry K is the noise.

A covariance is either a matrix, so that h is d, or factored: a line of variances, then a line of
loadings for each of q factors, so that h is q + 1. An upright family has no factors.

Of the D columns, the first d are measurements. The rest are indicators, one for each level of each
categorical column.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmmstudio.arrays import Flags, Floats, Integers

LANES = 32  # eight AVX2 registers: enough independent work to hide each instruction's latency
PHASES = 4  # a sprite's positions within a pixel, each way

IDENTITY, EQUAL, FREE = 0, 1, 2  # a family's volume, shape or orientation
BY_LIKELIHOOD, BY_MEANS, BY_PARAMETERS = 0, 1, 2  # what a stopping rule measures
RUNNING, CONVERGED, CAPPED, SINGULAR = 0, 1, 2, 3  # a run's status; CAPPED is at its last iteration

# A run's last accepted mixture, the next to try, and three unconstrained M-steps for SQUAREM.
KEPT, TRIAL, HISTORY = 0, 1, 2
LEAST_WEIGHT = 1e-300  # an empty component keeps this much, so that its log is finite
FIRST_MAX_STEP = 4.0  # of SQUAREM, where 1 is plain EM; a run adapts it from here

# K-means' sums are (K, 2, d + 1). [k, SUMS] holds the weighted sum of each column, then the weight;
# [k, EXTRAS] holds the weight missing from each column, then the inertia.
SUMS, EXTRAS = 0, 1

PROGRESS = np.dtype(
    [
        ("status", np.int64),
        ("iteration", np.int64),  # of the kept mixture; -1 before the first pass
        ("log_likelihood", np.float64),  # of the kept mixture
        ("small_steps", np.int64),  # steps in a row that changed less than the tolerance
        ("n_history", np.int64),  # M-steps in the history; at 3, the trial is extrapolated
        ("max_step", np.float64),  # the longest SQUAREM step allowed
    ]
)


class Tiles(NamedTuple):
    """The rows, in the tiled layout."""

    cells: Floats  # (T, D + 1, LANES)
    has_missing: Flags  # (T,) whether the tile has a missing cell
    known: Floats  # (T, 1, LANES) each row's class, or -1; empty where no class is known


class Density(NamedTuple):
    """A mixture in the form that is quick to evaluate."""

    # Packed, with log peak heights for weights. For a covariance it has the W such that the log
    # density falls by |W·z|² at an offset z from the mean. If factored, the fall is less |B·z|²,
    # with the diagonal of W in the first line and B below. For a probability it has the log.
    whiteners: Floats
    precisions: Floats  # packed, and see `prepare_gaps`; empty where no cell is missing
    log_widths: Floats  # (d,) of the box that the noise component fills
    factored: bool
    tied: bool  # whether there are factors, and every component has the same covariance
    dof: float  # the degrees of freedom of t components; infinite for Gaussians
    # (d + 1,): how much higher a t's log peak is than a Gaussian's, for a row that lacks this many
    # cells. Empty for Gaussians.
    peak_excess: Floats
    categories: Integers  # how many levels each categorical column has
    classes: Floats  # (K + 1,) each component's known class, or -1; empty where none has one


class Constraints(NamedTuple):
    """What the M-step allows a covariance to be."""

    volume: int  # IDENTITY, EQUAL or FREE, as are the next two
    shape: int
    orientation: int
    floors: Floats  # (d,) the least variance along each column; empty for no floor
    ridge: float  # added to every variance
    variance: float = 0.0  # if not zero, what a spherical family's variance is held at


class Stop(NamedTuple):
    """When a run of EM ends."""

    rule: int  # BY_LIKELIHOOD, BY_MEANS or BY_PARAMETERS
    tolerance: float
    max_iterations: int
    patience: int  # how many steps in a row must change less than the tolerance


class EMState(NamedTuple):
    """All that a run of EM carries from one iteration to the next."""

    mixtures: Floats  # 2 packed mixtures, or 5 to accelerate
    floored: Flags  # (2, K): the components that rest on the floor, in KEPT and TRIAL
    own_variances: Floats  # (2, K, D): likewise, before the family or the floor changed them
    progress: NDArray[Any]  # one PROGRESS record
    density: Density  # of the trial
    constraints: Constraints
    stop: Stop
    inverse_units: Floats  # (h + 1, D + 1): one over each packed parameter's unit; 0 for a repeat
    trace: Floats  # the latest log-likelihoods, each at its iteration modulo the length

"""The compiled loops, and the only place that imports Numba.

Two layouts recur.

tiles    (T, d + 1, LANES): the rows, LANES at a time. Line j of a tile is column j; line d holds
         the rows' weights, zero for the padding after the last row. A missing cell is NaN.

packed   (K + 1, d + 1, d + 1): a mixture. [k, :d, :d] is a covariance, [k, d, :d] a mean and
         [k, d, d] a weight. Entry K is the noise component, which has only a weight.
"""

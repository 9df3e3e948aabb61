"""GMM Studio: Gaussian mixtures and K-means, live."""

__version__ = "0.1.0"

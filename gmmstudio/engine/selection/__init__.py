"""The choice of K, the covariance family and noise."""

"""Made-up data with known clusters, and a likelihood that owes nothing to the engine."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score


def triangle(n=600, d=2, seed=0):
    """Three round clusters, 7 standard deviations apart in the first two columns."""
    random = np.random.default_rng(seed)
    labels = random.permutation(n) % 3
    X = random.normal(size=(n, d))
    X[:, :2] += np.array([[0, 0], [7, 0], [3.5, 6]])[labels]
    return X, labels


def tilted(n=400, d=3, k=3, seed=0):
    """Overlapping clusters, each with its own covariance."""
    random = np.random.default_rng(seed)
    labels = random.permutation(n) % k
    tilts = np.eye(d) + 0.4 * random.normal(size=(k, d, d)) / d**0.5
    X = np.einsum("ni,nij->nj", random.normal(size=(n, d)), tilts[labels])
    return X + 2.5 * random.normal(size=(k, d))[labels], labels


def with_gaps(X, share, seed=0):
    """Every row keeps at least one cell."""
    random = np.random.default_rng(seed)
    gaps = random.random(X.shape) < share
    gaps[np.arange(len(X)), random.integers(X.shape[1], size=len(X))] = False
    return np.where(gaps, np.nan, X)


def ari(classes, clusters):
    """Rows of class -1 are not scored."""
    return adjusted_rand_score(classes[classes >= 0], clusters[classes >= 0])


def log_joint(X, weights, means, covariances):
    """(N, K), on the cells that each row has."""
    joint, seen = np.empty((len(X), len(weights))), ~np.isnan(X)
    for pattern in np.unique(seen, axis=0):
        rows = (seen == pattern).all(axis=1)
        for k, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            marginal = multivariate_normal(mean[pattern], covariance[np.ix_(pattern, pattern)])
            joint[rows, k] = np.log(weights[k]) + marginal.logpdf(X[rows][:, pattern])
    return joint


def log_likelihood(X, weights, means, covariances):
    return logsumexp(log_joint(X, weights, means, covariances), axis=1).sum()


def under_factors(rng, n, d, k, factors, apart=9.0, strength=1.0):
    """K groups whose means are about so many unique deviations `apart`, under common factors."""
    labels = rng.integers(k, size=n)
    means = rng.normal(size=(k, d)) * apart / np.sqrt(2 * d)
    common = strength * rng.normal(size=(n, factors)) @ rng.normal(size=(factors, d))
    return means[labels] + common + rng.normal(size=(n, d)), labels

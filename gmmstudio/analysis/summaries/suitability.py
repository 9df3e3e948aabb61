"""Which method suits the data, and why, in a sentence or two that follow from the numbers."""

import numpy as np

from gmmstudio.analysis.fit.result import Result
from gmmstudio.arrays import Floats
from gmmstudio.engine.model.covariances import Factored, as_matrices
from gmmstudio.engine.model.mixture import NOISE, Mixture
from gmmstudio.words import quoted

# These only choose the wording.
_POOR_ARI, _ARI_TIE = 0.5, 0.03  # under halfway from chance to perfect; too small a lead to claim
_FEW_DISPUTED = 0.03  # of the rows, which slightly different boundaries would explain
_MUCH_EMPTY = 0.18  # well above the 0.05 that `empty_share` gives where the mixture is right
# The ratios, and the share of noise, from which K-means' assumptions start to cost it.
_STRETCHED, _UNEQUAL_SPREADS, _UNEQUAL_SIZES, _NOISY = 1.8, 1.5, 2.5, 0.02


def which_suits(result: Result, disputed: float, empty: float) -> str:
    """Say which method suits the data.

    `disputed` is the share of rows on which they differ, and `empty` is from `empty_share`.
    """
    mixture = result.model.grouping.pooled(result.model.scaled_mixture.as_gaussians)
    if mixture.k == 1:
        return "With one cluster, there is nothing for the two methods to disagree on."
    standardised = result.dataset.settings.standardize
    violation = _centre_on_outliers(result) or _unlike_kmeans(mixture, standardised)
    if mixture.categories:
        violation = "K-means treats the levels of a category as places, and all as equally telling."
    if result.model.grouping.has_joins and not violation:
        violation = (
            "K-means assumes round clusters, but it takes several components to shape these."
        )
    misfit = (
        f"The clusters are not bell-shaped: {empty:.0%} of the mixture lies where there are "
        "hardly any rows."
    ) * (empty > _MUCH_EMPTY)
    if result.agreements:
        return _by_classes(result, violation, misfit)
    if misfit:
        return f"Neither method fits this data well. {misfit}"
    if disputed <= _FEW_DISPUTED:
        return (
            "Either method will do, as they find much the same clusters. K-means is simpler; "
            "the mixture also says how sure it is of each row."
        )
    if violation:
        return f"The mixture probably suits this data better. {violation}"
    return (
        "Neither method has a clear edge. The clusters are about as round and equal as K-means "
        "assumes, and the two differ where clusters overlap."
    )


def _by_classes(result: Result, violation: str, misfit: str) -> str:
    assert result.agreements
    assert result.dataset.classes is not None
    ours, theirs = (agreement.ari for agreement in result.agreements)
    label, k = quoted(result.dataset.settings.label or ""), result.model.mixture.k
    n_classes = np.count_nonzero(np.bincount(result.dataset.classes + 1)[1:])
    miscount = f"There are {k} clusters for {n_classes:,} classes." * bool(k != n_classes)
    scores = f"(ARI {ours:z.2f} for the mixture, {theirs:z.2f} for K-means)"
    if max(ours, theirs) < _POOR_ARI:
        why = misfit or miscount or "The classes overlap, or do not form clusters in these columns."
        return f"Neither method recovers {label} {scores}. {why}"
    if abs(ours - theirs) <= _ARI_TIE:
        why = misfit or miscount or "K-means is simpler; the mixture also gives probabilities."
        return f"Both methods match {label} about equally well {scores}. {why}"
    if ours > theirs:
        why = misfit or violation or "It allows for overlap, where K-means draws hard lines."
        return f"The mixture matches {label} better {scores}. {why}"
    why = misfit or miscount or "The mixture's freedom of shape follows something else in the data."
    return f"K-means matches {label} better {scores}. {why}"


def _centre_on_outliers(result: Result) -> str:
    sizes = np.bincount(result.kmeans_labels)
    noise = np.bincount(result.kmeans_labels, result.scores.labels == NOISE)
    if not np.any(noise > sizes / 2):
        return ""
    return "K-means spends a centre on outliers, which the mixture sets aside as noise."


def _unlike_kmeans(mixture: Mixture, standardised: bool) -> str:
    """The worst violation of what K-means assumes, in the units that it runs in; or empty."""
    axes = np.sqrt(np.maximum(_eigenvalues(mixture), np.finfo(float).tiny))
    stretch = float(np.median(axes[:, -1] / axes[:, 0]))
    spreads = float(np.exp(np.ptp(np.log(axes).mean(axis=1))))
    sizes = float(mixture.weights.max() / max(mixture.weights.min(), 1e-12))
    units = "once standardised, " * standardised
    shape = f"round clusters, but {units}these are {_times(stretch)} as long as wide"
    spread = f"equal spreads, but one cluster is {_times(spreads)} as wide as another"
    size = f"similar sizes, but one cluster is {_times(sizes)} as large as another"
    noise = f"no outliers, but {mixture.noise_weight:.0%} of the rows are noise"
    severity = {
        shape: stretch / _STRETCHED,
        spread: spreads / _UNEQUAL_SPREADS,
        size: sizes / _UNEQUAL_SIZES,
        noise: mixture.noise_weight / _NOISY,
    }
    worst = max(severity, key=lambda text: severity[text])
    return f"K-means assumes {worst}." if severity[worst] > 1 else ""


def _eigenvalues(mixture: Mixture) -> Floats:
    """(K, d): those of each covariance, in rising order."""
    joint = mixture.joint
    if isinstance(joint, Factored) and not joint.n_factors:
        return np.sort(joint.unique)
    return np.vstack([np.linalg.eigvalsh(as_matrices(joint[k : k + 1])) for k in range(mixture.k)])


def _times(ratio: float) -> str:
    return "over 100 times" if ratio > 100 else f"{ratio:.{int(ratio < 10)}f} times"

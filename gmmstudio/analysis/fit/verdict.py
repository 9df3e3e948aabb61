"""One verdict on a fit: how many groups, how sure, and the next most reasonable reading."""

import math
from dataclasses import dataclass

import numpy as np

from gmmstudio.analysis.fit.run import Run
from gmmstudio.analysis.notices import Notice, Remedy, show_clusters, try_solution
from gmmstudio.arrays import Floats
from gmmstudio.engine.clusters.steadiness import STEADY, as_clusters
from gmmstudio.engine.clusters.valley import SHALLOW
from gmmstudio.engine.model.grouping import Join, Tree
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import Scores, score_rows
from gmmstudio.words import counted

# The least mean probability of a cluster's own rows, for each wording. Latent class studies ask
# for 0.8; two equal Gaussians reach 0.97 when 3.8 standard deviations apart.
_SEPARATION = ((0.97, "well separated"), (0.9, "with a little overlap"), (0.0, "overlapping"))
_GAP = 0.1  # a valley under this share of the lower peak is too deep to suggest a join across it
_CLEAR_LEAD = 2.0  # standard errors: about the 5% level of a two-sided test
_MANY_MOVED = 0.15  # of the rows; fewer may be only a shifted boundary between the same clusters


@dataclass(frozen=True)
class Verdict:
    """A headline, such as "3 groups, well separated.", and what else is worth knowing."""

    headline: str
    detail: str = ""
    remedy: Remedy | None = None  # shows the next most reasonable reading
    settled: bool = True  # False where other rows, or another seed, could give other clusters

    @property
    def notice(self) -> Notice:
        """All of it as one text."""
        return Notice(f"{self.headline} {self.detail}".strip(), self.remedy)


def verdict_on(run: Run, end: Step, tree: Tree, scores: Scores, steadiness: Floats) -> Verdict:
    """The verdict on a run's last step. Scores and steadiness (C,) have the largest first."""
    count, supported = run.grouping.n_clusters, tree.cut(tree.n_clusters)
    # Only clusters that the data chose are called groups.
    found = run.grouping == supported and not run.settings.fixed_k and not run.raised_k
    subject = counted(count, "group" if found else "cluster")
    if not end.converged or run.has_collapsed(end):
        fault = "collapsed" if end.converged else "has not converged"
        return Verdict(f"{subject}, but the fit {fault}.", settled=False)
    reading = _next_reading(run, end, tree)
    if count == 1 and found:
        detail = f"The rows form one population. {reading[0]}".strip()
        return Verdict("No groups here.", detail, reading[1])
    if count == 1:
        return Verdict("1 cluster, as you asked.", *reading)
    unsettled = f"{subject}, but the data does not settle them."
    if rival := _close_rival(run):
        return Verdict(unsettled, *(rival if run.grouping == supported else reading), settled=False)
    if np.any(steadiness < STEADY):
        weakest = f"Cluster {np.nanargmin(steadiness) + 1} is not steady."
        return Verdict(unsettled, f"{weakest} {reading[0]}".strip(), reading[1], settled=False)
    sizes = np.bincount(scores.labels + 1, minlength=count + 1)[1:]
    sums = np.bincount(scores.labels + 1, scores.confidence, count + 1)[1:]
    sureness = np.min(sums[sizes > 0] / sizes[sizes > 0], initial=1)
    words = next(words for least, words in _SEPARATION if sureness >= least)
    return Verdict(f"{subject}, {words}.", *reading)


def _next_reading(run: Run, end: Step, tree: Tree) -> tuple[str, Remedy | None]:
    """The tree's own level if the user left it, or else the closer call of a split and a join."""
    grouping, count = run.grouping, tree.n_clusters
    if grouping != tree.cut(count):
        supported = counted(count, "group") if count > 1 else "one population"
        if grouping.n_clusters == count:
            supported = f"{count} other groups"
        evidence = "valleys in the data suggest" if end.mixture.n_measured else "model has"
        return f"The {evidence} {supported}.", show_clusters(f"Show {count}", count)
    if not end.mixture.n_measured or end.mixture.classes:  # no valley decided these clusters
        return "", None
    ranks = np.argsort(grouping.by_number(end.mixture))[list(grouping.clusters)] + 1
    made = end.mixture.k - count
    last, following = tree.joins[:made][-1:], tree.joins[made:][:1]

    def closeness(join: Join) -> float:
        return abs(join.valley - SHALLOW)

    join = min((*last, *(j for j in following if j.valley > _GAP)), key=closeness, default=None)
    if join is None:
        return "", None
    first, second = sorted((ranks[join.first], ranks[join.second]))
    if first != second:
        which = "They" if count == 2 else f"Clusters {first} and {second}"
        text = f"{which} could also be read as one."
        return text, show_clusters("Join them", count - 1)
    which = "It" if count == 1 else "The largest" if first == 1 else f"Cluster {first}"
    doubt = ", but has no valley" * (join.valley > 0.95)
    return f"{which} could be split in two{doubt}.", show_clusters("Split it", count + 1)


def _close_rival(run: Run) -> tuple[str, Remedy] | None:
    """A rival with other clusters, if Vuong's test (1989) cannot tell it from the best."""
    if run.settings.solution != 1 or len(run.fit.rivals) < 2:
        return None
    sample, (best, *others) = run.fit.problem.sample, run.fit.rivals
    total, weights = run.dataset.rows.total_weight, sample.weights_of() + 1e-300
    ours, close = score_rows(best.end.mixture, sample, grouping=run.grouping), []
    for number, rival in enumerate(others, 2):
        if rival.collapsed or rival.reached < best.reached / 2:  # too rarely found to mention
            continue
        leads = ours.log_density - score_rows(rival.end.mixture, sample).log_density
        error = math.sqrt(total * np.cov(leads, aweights=weights, ddof=0))
        lead = best.end.log_likelihood - rival.end.log_likelihood
        theirs = as_clusters(rival.end.mixture, sample, ours.labels, run.grouping.n_clusters)
        moved = float(np.mean(ours.labels != theirs))
        if lead < _CLEAR_LEAD * error and moved > _MANY_MOVED:
            close.append((-rival.reached, number, moved))
    if not close:
        return None
    _, number, moved = min(close)
    text = f"Solution {number} fits about as well, yet groups {moved:.0%} of the rows otherwise."
    return text, try_solution(number)

"""Every model of a range, searched in full and converged, for a table that can be published."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gmmstudio.engine.blas import one_blas_thread
from gmmstudio.engine.inference.likelihood_ratio import p_value
from gmmstudio.engine.model.component import SingularCovariance
from gmmstudio.engine.model.families import Family
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.engine.model.results import Candidate
from gmmstudio.engine.model.scoring import relative_entropy
from gmmstudio.engine.model.split_merge import split_components
from gmmstudio.engine.monitor import SILENT, CancelOnly, Monitor, Part
from gmmstudio.engine.search.local_optima import refine, run_in_family
from gmmstudio.engine.selection.choice import search_candidate, searched_candidate
from gmmstudio.engine.selection.pruning import reason_it_cannot_fit
from gmmstudio.engine.threads import parallel_map
from gmmstudio.options.fit_options import Stopping


@dataclass(frozen=True, eq=False)
class Searched:
    """A candidate after its search, with what its criteria do not say."""

    candidate: Candidate  # with a reason if it could not be fitted soundly
    entropy: float = 1.0  # relative: 1 is crisp
    statistic: float | None = None  # twice its gain in log-likelihood over K − 1, if it was tested
    p: float | None = None


def search_all(
    problem: Problem,
    wanted: Sequence[Candidate],
    seed: int,
    stopping: Stopping,
    monitor: Monitor = SILENT,
) -> list[Searched]:
    """Search each of these candidates in full. They come back in order of K."""
    families, finished = list(dict.fromkeys(one.family for one in wanted)), count(1)

    def of_family(family: Family) -> list[Searched]:
        own, found = problem.with_family(family), list[Searched]()
        for one in sorted((c for c in wanted if c.family is family), key=lambda c: c.k):
            smaller = next((s.candidate for s in found[::-1] if not s.candidate.reason), None)
            found.append(_searched(own, one, smaller, seed, stopping, CancelOnly(monitor)))
            monitor.advance(next(finished) / len(wanted))
        return found

    with one_blas_thread(problem.rows.d):
        found = [one for each in parallel_map(of_family, families) for one in each]
    return sorted(found, key=lambda one: one.candidate.k)


def _searched(
    problem: Problem,
    wanted: Candidate,
    smaller: Candidate | None,
    seed: int,
    stopping: Stopping,
    monitor: Monitor,
) -> Searched:
    if problem.rows.count_distinct(wanted.k) < wanted.k:
        return Searched(replace(wanted, reason="too few distinct rows"))
    if reason := reason_it_cannot_fit(problem, wanted.k):
        return Searched(replace(wanted, reason=reason))
    try:
        found = search_candidate(problem, replace(wanted, reason=""), seed, stopping, monitor)
    except SingularCovariance:
        return Searched(replace(wanted, reason="a covariance became singular"))
    if smaller and (found.reason or _log_likelihood(found) < _log_likelihood(smaller)):
        # A larger model contains the smaller, so only a poor local optimum can be less likely.
        for start in _enlarged(smaller.mixture, wanted.k, problem):
            if run := run_in_family(problem, start, monitor):
                other = searched_candidate(problem, refine(problem, run, stopping, monitor))
                found = min(found, other, key=lambda one: one.fitted.rank)
    return Searched(found, relative_entropy(found.mixture, problem.rows))


def _log_likelihood(candidate: Candidate) -> float:
    return candidate.fitted.end.log_likelihood


def _enlarged(mixture: Mixture, k: int, problem: Problem) -> list[Mixture]:
    """Starts with one more component: each split in turn. Nothing unless that makes K."""
    sources = np.arange(mixture.k if mixture.k + 1 == k else 0)[:, None]
    return [split_components(mixture, source, problem.rows.scales) for source in sources]


def with_tests(
    problem: Problem,
    models: Sequence[Searched],
    samples: int,
    seed: int,
    are_counts: bool = False,
    monitor: Monitor = SILENT,
) -> list[Searched]:
    """The models, each tested against that of its family with one component fewer."""
    sound = {(m.candidate.k, m.candidate.family): m for m in models if not m.candidate.reason}
    pairs = {
        m: sound[k - 1, family] for (k, family), m in sound.items() if (k - 1, family) in sound
    }
    tested = {}
    for i, (larger, smaller) in enumerate(pairs.items()):
        null, part = smaller.candidate, Part(monitor, i / len(pairs), (i + 1) / len(pairs))
        statistic = max(2 * (_log_likelihood(larger.candidate) - _log_likelihood(null)), 0.0)
        own = problem.with_family(null.family)
        p = p_value(own, null.mixture, statistic, samples, seed, are_counts, part)
        tested[larger] = replace(larger, statistic=statistic, p=p)
    return [tested.get(one, one) for one in models]

"""The line under each pane's title: how far the run has got, and how right it is."""

from collections.abc import Callable
from functools import lru_cache

from gmmstudio.analysis.dataset import Dataset
from gmmstudio.arrays import Integers
from gmmstudio.drawing.stage import Stage
from gmmstudio.engine.kmeans import KMeansStep, nearest_centres
from gmmstudio.engine.metrics import agreement
from gmmstudio.engine.rows import Rows
from gmmstudio.engine.scoring import score_rows
from gmmstudio.engine.step import Step
from gmmstudio.options.fit_options import Ending


def mixture_caption(stage: Stage) -> str:
    if stage.draft or stage.leader:
        return "in your hand" if stage.draft else "the best so far"
    step = stage.moment.em
    progress = "restarted a component" if step.reseeded else _progress(step)
    return progress + _accuracy(stage, step, 0)


def kmeans_caption(stage: Stage) -> str:
    if stage.draft:
        return ""
    return _progress(stage.moment.kmeans) + _accuracy(stage, stage.moment.kmeans, 1)


def _progress(step: Step | KMeansStep) -> str:
    if step.ending is Ending.CAP:
        return f"limit of {step.iteration} reached"
    if step.ending and isinstance(step, Step) and step.skips_ahead:
        return "converged"
    if step.ending:
        return f"converged in {step.iteration}"
    return f"iteration {step.iteration}" if step.iteration else "start"


def _accuracy(stage: Stage, step: Step | KMeansStep, which: int) -> str:
    dataset, result = stage.cloud.dataset, stage.result
    if result and result.agreements and step in (result.end.em, result.end.kmeans):
        return f" · accuracy {result.agreements[which].accuracy:.0%}"
    if dataset.classes is None:
        return ""
    sampled = "≈" if len(dataset.rows.glimpse) < dataset.rows.n else ""
    return f" · accuracy {sampled}{_scorer(dataset)(step):.0%}"


@lru_cache(maxsize=1)
def _scorer(dataset: Dataset) -> Callable[[Step | KMeansStep], float]:
    """Scores steps on a sample of the labelled rows, so that it costs a frame next to nothing."""
    assert dataset.classes is not None
    known: Integers = dataset.rows.glimpse
    if dataset.classes[known].max() < 0:
        known = (dataset.classes >= 0).nonzero()[0][: len(known)]
    rows, classes = Rows(dataset.rows.values[known]), dataset.classes[known]

    @lru_cache(maxsize=2)
    def accuracy(step: Step | KMeansStep) -> float:
        if isinstance(step, Step):
            return agreement(classes, score_rows(step.mixture, rows).labels).accuracy
        return agreement(classes, nearest_centres(rows, step.centres)).accuracy

    return accuracy

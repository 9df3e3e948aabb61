"""The caption of each pane: the run's progress, and its accuracy if the classes are known."""

from collections.abc import Callable
from functools import lru_cache

from gmmstudio.analysis.prepare.dataset import Dataset
from gmmstudio.arrays import Integers
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.engine.agreement import agreement
from gmmstudio.engine.data.rows import Rows
from gmmstudio.engine.kmeans.lloyd import KMeansStep, nearest_centres
from gmmstudio.engine.model.grouping import Grouping
from gmmstudio.engine.model.results import Step
from gmmstudio.engine.model.scoring import score_rows
from gmmstudio.options.fit_options import Ending


def mixture_caption(scene: Scene) -> str:
    """The mixture pane's caption, such as "iteration 12 · accuracy 93%"."""
    if scene.draft or scene.best_so_far:
        return "being dragged" if scene.draft else "the best so far"
    step = scene.state.em
    progress = "restarted a component" if step.reseeded else _progress(step)
    if scene.state.joined:
        verb = "faded to" if scene.variational else "joined into"
        progress = f"{step.mixture.k} {verb} {len(scene.styles)}"
    return progress + _accuracy(scene, step, 0)


def kmeans_caption(scene: Scene) -> str:
    """The K-means pane's caption, which is empty while the user edits the parameters."""
    if scene.draft:
        return ""
    return _progress(scene.state.kmeans) + _accuracy(scene, scene.state.kmeans, 1)


def _progress(step: Step | KMeansStep) -> str:
    if step.ending is Ending.CAP:
        return f"limit of {step.iteration} reached"
    if step.ending and (not step.iteration or (isinstance(step, Step) and step.skips_ahead)):
        return "converged"
    if step.ending:
        return f"converged in {step.iteration}"
    return f"iteration {step.iteration}" if step.iteration else "start"


def _accuracy(scene: Scene, step: Step | KMeansStep, method: int) -> str:
    """The caption's suffix. `method` is 0 for the mixture and 1 for K-means."""
    dataset, result = scene.cloud.dataset, scene.result
    if scene.before_first_e_step:
        return ""
    if result and result.agreements and step in (result.end.em, result.end.kmeans):
        return f" · accuracy {result.agreements[method].accuracy:.0%}"
    if dataset.classes is None:
        return ""
    sampled = "≈" if len(dataset.rows.sample_indices) < dataset.rows.n else ""
    return f" · accuracy {sampled}{_scorer(dataset)(step, scene.grouping):.0%}"


@lru_cache(maxsize=1)
def _scorer(dataset: Dataset) -> Callable[[Step | KMeansStep, Grouping], float]:
    """A function that gives a step's accuracy on a sample of rows, fast enough for every frame."""
    assert dataset.classes is not None
    known: Integers = dataset.rows.sample_indices
    if dataset.classes[known].max() < 0:
        known = (dataset.classes >= 0).nonzero()[0][: len(known)]
    rows, classes = Rows(dataset.rows.values[known]), dataset.classes[known]

    @lru_cache(maxsize=2)
    def accuracy(step: Step | KMeansStep, grouping: Grouping) -> float:
        if isinstance(step, Step):
            labels = score_rows(step.mixture, rows, grouping=grouping).labels
            return agreement(classes, labels).accuracy
        return agreement(classes, nearest_centres(rows, step.centres)).accuracy

    return accuracy

"""What EM would find if it knew the classes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmmstudio.analysis.prepare.dataset import Dataset, prepare
from gmmstudio.data.generators import Recipe, generate
from gmmstudio.engine.data.rows import MOST_COMPONENTS, Rows
from gmmstudio.engine.em.starts import start_from_labels
from gmmstudio.engine.model.component import Gaussian
from gmmstudio.engine.model.families import Family, family_named
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.engine.model.problem import Problem
from gmmstudio.options.table_options import DataSettings

_POPULATION = 200_000  # rows that stand in for the distribution; more are slower to generate


def has_truth(dataset: Dataset) -> bool:
    """Whether the dataset has known classes, and few enough for a component each."""
    return 0 < len(dataset.class_names) <= MOST_COMPONENTS


def supervised_fit(dataset: Dataset, family: Family) -> Mixture:
    """Gaussian discriminant analysis: one M-step from the true labels."""
    classes, rows = dataset.classes, dataset.rows
    assert classes is not None
    labelled = Rows(rows.values, rows.weights_of() * (classes >= 0), rows.categories)
    problem = Problem(labelled, Gaussian(family_named(family.code, rows.n_measured)))
    return start_from_labels(problem, classes.clip(0), len(dataset.class_names))


@dataclass(frozen=True, eq=False)
class Truth:
    """The mixture of the known classes. It is computed on first use, off the GUI thread."""

    dataset: Dataset
    recipe: Recipe | None

    @cached_property
    def mixture(self) -> Mixture:
        """Each class's mean and covariance. For generated data, those of its whole population."""
        dataset, full = self.dataset, family_named("full")
        as_generated = dataset.settings.label == "label" and not dataset.settings.rows
        if self.recipe is None or not as_generated or dataset.transforms:
            return supervised_fit(dataset, full)
        settings = DataSettings(dataset.columns, standardize=False)
        population = prepare(generate(replace(self.recipe, n=_POPULATION)), settings)
        present = np.array([population.class_names.index(name) for name in dataset.class_names])
        fit = supervised_fit(population, full).reordered(present)
        return dataset.transform.scaled(fit)

"""Made-up data as a document, ready to be watched."""

from gmmstudio.analysis.document import Document
from gmmstudio.data.generators import Recipe, generate, kind_named
from gmmstudio.data.table import Table
from gmmstudio.options.fit_options import Seeding, Settings
from gmmstudio.options.table_options import DataSettings

# EM untangles this from a poor start, and K-means cannot.
OPENING_RECIPE = Recipe("stretched", seed=3)


def to_watch(table: Table, k: int, recipe: Recipe | None = None) -> Document:
    data = DataSettings(standardize=False)
    return Document(
        table, Settings(data=data, k=(k, k), covariance="full", start=Seeding.RANDOM_ROWS), recipe
    )


def example(recipe: Recipe) -> Document:
    return to_watch(generate(recipe), recipe.k or kind_named(recipe.kind).k, recipe)

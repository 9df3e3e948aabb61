"""Generated data as a document, ready to be watched."""

from gmmstudio.analysis.document import Document
from gmmstudio.analysis.settings import DataSettings, Settings
from gmmstudio.data.generators import Recipe, generate, kind_named
from gmmstudio.engine.starts import Seeding

# EM untangles this from a poor start, and K-means cannot.
OPENING_RECIPE = Recipe("stretched", seed=3)


def example(recipe: Recipe) -> Document:
    k = recipe.k or kind_named(recipe.kind).k
    data = DataSettings(standardize=False)
    settings = Settings(data, (k, k), "full", start=Seeding.RANDOM_ROWS)
    return Document(generate(recipe), settings, recipe)

"""Finds the folders and the sample data that ship beside the code."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package; a checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
SAMPLE_DATA = _ROOT / "sample_data"

SAMPLES = {
    "Old Faithful": SAMPLE_DATA / "faithful.csv",
    "Palmer penguins": SAMPLE_DATA / "penguins.csv",
    "Iris": SAMPLE_DATA / "iris.csv",
    "Wine": SAMPLE_DATA / "wine.csv",
}

PHOTOS = {"Cat": SAMPLE_DATA / "cat.jpg", "Coffee": SAMPLE_DATA / "coffee.jpg"}

# Generated files, one for each job in the guide.
JOBS = {
    "Customers": SAMPLE_DATA / "customers.csv",
    "Survey": SAMPLE_DATA / "survey.csv",
    "Cytometry": SAMPLE_DATA / "cytometry.csv",
    "Biomarker": SAMPLE_DATA / "titres.csv",
}

"""The real data sets that ship with the app."""

from gmmstudio.resources import SAMPLE_DATA

SAMPLES = {
    "Old Faithful": SAMPLE_DATA / "faithful.csv",
    "Palmer penguins": SAMPLE_DATA / "penguins.csv",
    "Iris": SAMPLE_DATA / "iris.csv",
    "Wine": SAMPLE_DATA / "wine.csv",
}

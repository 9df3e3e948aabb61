"""Generates the untidy files that the guide follows: `python -m docs.make_samples`."""

import numpy as np
import polars as pl

from gmmstudio.resources import SAMPLE_DATA

random = np.random.default_rng(5)


def customers(name, n, shares, first):
    """As a European spreadsheet saves it, with a title, prices, a missing code and stray case."""
    group = random.choice(4, n, p=shares)
    spend = np.exp(np.array([3.4, 5.0, 6.6, 5.2])[group] + 0.35 * random.normal(size=n))
    age = np.array([29, 36, 47, 63])[group] + 4.5 * random.normal(size=n)
    habits = [[0.7, 0.25, 0.05], [0.45, 0.5, 0.05], [0.1, 0.45, 0.45], [0.02, 0.1, 0.88]]
    channels = [random.choice(["App", "Web", "Store"], p=habits[each]) for each in group]
    subscribes = random.random(n) < np.array([0.2, 0.8, 0.6, 0.1])[group]
    table = {
        "Customer ID": [f"C{first + i}" for i in range(n)],
        "Annual spend": [f"{each:.2f} €".replace(".", ",") for each in spend],
        "Visits": 1 + random.poisson(np.array([5, 24, 14, 7])[group]),
        "Age": np.where(random.random(n) < 0.03, -999, age).round().astype(int),
        "Channel": [each.lower() if random.random() < 0.03 else each for each in channels],
        "Newsletter": np.where(subscribes, "yes", "no"),
        "Region": random.choice(["North", "South", "East", "West"], n),
    }
    text = "Customer export\n\n" + pl.DataFrame(table).write_csv(separator=";")
    (SAMPLE_DATA / name).write_text(text, encoding="utf-8")


def survey(n=620):
    """Six scales of three items each, with -99 for no answer."""
    names = ["vigour", "dedication", "absorption", "exhaustion", "cynicism", "inefficacy"]
    profiles = np.array([[4.1, 4, 3.9, 2, 2.1, 1.9], [3] * 6, [1.9, 2.1, 2, 4, 3.9, 4.2]])
    scores = profiles[random.choice(3, n, p=[0.5, 0.32, 0.18])] + 0.55 * random.normal(size=(n, 6))
    scores = ((3 * scores.clip(1, 5)).round() / 3).round(2)
    scores[random.random(scores.shape) < 0.02] = -99
    table = {"respondent": np.arange(1, n + 1), **dict(zip(names, scores.T, strict=True))}
    pl.DataFrame(table).write_csv(SAMPLE_DATA / "survey.csv")


def cytometry(n=6000):
    """Debris, three kinds of lymphocyte, monocytes and granulocytes, with compensated markers."""
    kind = random.choice(6, n, p=[0.12, 0.2, 0.12, 0.08, 0.13, 0.35])
    places = np.array([[20, 10], [60, 20], [60, 20], [58, 19], [95, 50], [110, 120]])[kind]
    spreads = np.array([[5, 3], [7, 4], [7, 4], [7, 4], [10, 8], [13, 15]])[kind]
    scatter = 1000 * np.abs(places + spreads * random.normal(size=(n, 2)))
    levels = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0], [0, 0.2, 0], [0, 0, 0]])[kind]
    markers = 60 * random.normal(size=(n, 3)) + levels * random.lognormal(8.3, 0.35, (n, 3))
    values = np.hstack([scatter, markers]).round().astype(int)
    pl.DataFrame(values, ["FSC-A", "SSC-A", "CD3", "CD4", "CD8"]).write_csv(
        SAMPLE_DATA / "cytometry.csv"
    )


def titres(n=900):
    """A skewed marker, a few failed assays, and a few confirmed cases."""
    infected = random.random(n) < 0.3
    levels = random.lognormal(np.where(infected, 3.9, 2.0), 0.5)
    table = {
        "Patient": [f"P-{i:04}" for i in range(n)],
        "Antibody (U/mL)": ["n/a" if random.random() < 0.02 else f"{x:.1f}" for x in levels],
        "Confirmed": [
            ("positive" if each else "negative") if random.random() < 0.04 else None
            for each in infected
        ],
    }
    pl.DataFrame(table).write_csv(SAMPLE_DATA / "titres.csv")


if __name__ == "__main__":
    customers("customers.csv", 800, [0.35, 0.3, 0.15, 0.2], 10_000)
    customers("customers-new.csv", 300, [0.2, 0.45, 0.15, 0.2], 20_000)
    survey()
    cytometry()
    titres()

"""Simulates the coverage of the bootstrap's intervals, and its test's false alarms and power."""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, linear_sum_assignment
from scipy.stats import norm

from gmmstudio import analyse, compare

SAMPLES = 199  # of each test; its level does not depend on their number


@dataclass(frozen=True)
class Truth:
    """Round Gaussian clusters or, for the family LCA, the probabilities of yes-or-no answers."""

    name: str
    n: int
    family: str
    weights: list[float]
    means: list[list[float]]
    spreads: list[float] | None = None

    def draw(self, random: np.random.Generator) -> np.ndarray:
        labels = random.choice(len(self.weights), self.n, p=self.weights)
        means = np.array(self.means)[labels]
        if self.spreads is None:
            return (random.random(means.shape) < means).astype(float)
        return means + np.array(self.spreads)[labels, None] * random.normal(size=means.shape)

    @property
    def cut_off(self) -> float:
        means = np.ravel(self.means)
        return brentq(lambda x: np.diff(self.weights * norm.pdf(x, means, self.spreads))[0], *means)


ANSWERS = [[0.85, 0.8, 0.9, 0.75, 0.8, 0.7], [0.2, 0.15, 0.3, 0.1, 0.25, 0.2]]
TWO_GROUPS = (
    Truth("2 columns, 5 SD apart", 300, "VVV", [0.65, 0.35], [[0, 0], [3, 4]], [1, 1]),
    Truth("2 columns, 3 SD apart", 300, "VVV", [0.65, 0.35], [[0, 0], [1.8, 2.4]], [1, 1]),
    Truth("6 columns, 3 SD apart", 300, "EEI", [0.7, 0.3], [[0] * 6, [1.22] * 6], [1, 1]),
    Truth("1 column, unequal spreads", 500, "V", [0.7, 0.3], [[0], [4.5]], [1, 1.5]),
    Truth("1 column, 3 SD apart", 100, "E", [0.6, 0.4], [[0], [3]], [1, 1]),
    Truth("6 yes-or-no answers", 400, "LCA", [0.6, 0.4], ANSWERS),
)


def covered(truth: Truth, random: np.random.Generator) -> list[float]:
    """Whether the intervals hold the true weight, the share of means and any cut-off."""
    result = analyse(truth.draw(random), k=2, covariance=truth.family, noise="off", bootstrap=999)
    found, true = result.uncertainty(), np.array(truth.means)
    columns = slice(1, None, 2) if truth.spreads is None else slice(None)
    means = result.model.mixture.means[:, columns]
    order = linear_sum_assignment(np.square(true[:, None] - means).sum(axis=2))[1]

    def holds(sampling, value) -> np.ndarray:
        return (sampling.low <= value) & (value <= sampling.high)

    inverse = np.argsort(order)
    wide = np.repeat(true[inverse], 2, axis=1) if truth.spreads is None else true[inverse]
    cut = holds(found.cut_offs, truth.cut_off).any() if true.shape[1] == 1 else np.nan
    weight = holds(found.weights, np.array(truth.weights)[inverse])[0]
    return [weight, holds(found.means, wide)[:, columns].mean(), cut]


def rejected(truth: Truth, random: np.random.Generator) -> list[float]:
    """Whether the test, at 5%, rejects one component for two, and two for three."""
    options = {"covariance": truth.family, "noise": "off", "seed": int(random.integers(2**31))}
    models = compare(truth.draw(random), k="1-3", lrt=SAMPLES, **options).models
    p = {one.k: one.lrt_p or 1.0 for one in models}
    return [p.get(k, 1.0) <= 0.05 for k in (2, 3)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.inference", description=__doc__)
    parser.add_argument("--tables", type=int, default=400, help="for each line (400)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("Coverage of weight, means and cut-off; power for K = 2; false alarms at K = 3, and at 2")
    for truth in TWO_GROUPS:
        random = np.random.default_rng(options.seed)
        spreads = truth.spreads and truth.spreads[:1]
        one = Truth("", truth.n, truth.family, [1.0], truth.means[:1], spreads)
        outcomes = [
            [*covered(truth, random), *rejected(truth, random), rejected(one, random)[0]]
            for _ in range(options.tables)
        ]
        shares = (f"{share:7.1%}".replace("nan%", "   –") for share in np.mean(outcomes, axis=0))
        print(f"{truth.name:<28}{truth.n:>5} {truth.family:<4}", *shares, flush=True)


if __name__ == "__main__":
    main()

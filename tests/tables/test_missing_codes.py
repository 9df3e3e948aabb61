import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmmstudio.data.missing_codes import find_codes

RNG = np.random.default_rng(0)
COLUMNS = {
    "1 to 5": RNG.integers(1, 6, 200),
    "0 to 10": RNG.integers(0, 11, 200),
    "ages": RNG.integers(18, 80, 200),
    "prices": RNG.uniform(5, 25, 200).round(2),
    "incomes": RNG.lognormal(10, 1, 200).round() * (RNG.random(200) > 0.1),
    "z-scores": RNG.normal(size=200),
    "temperatures": np.arange(200) % 35 - 1,
}


@pytest.mark.parametrize(
    ("column", "added", "verdict"),
    [
        ("1 to 5", [-9, -8], "certain"),
        ("1 to 5", [-1], "certain"),
        ("1 to 5", [9], "doubtful"),
        ("1 to 5", [500], "data"),
        ("0 to 10", [77, 88, 99], "certain"),
        ("ages", [-1], "certain"),
        ("ages", [999], "certain"),
        ("ages", [99], "doubtful"),
        ("prices", [99.99], "doubtful"),
        ("prices", [999.99], "doubtful"),
        ("prices", [5000], "data"),
        ("prices", [-999.25], "certain"),
        ("incomes", [-99], "certain"),
        ("z-scores", [-999], "certain"),
        ("z-scores", [-3.4028235e38], "certain"),
        ("temperatures", [-2], "data"),
    ],
    ids=str,
)
def test_a_value_is_missing_only_if_it_cannot_be_data(column, added, verdict):
    codes = find_codes(np.append(COLUMNS[column], np.repeat(added, 4)).astype(float))
    assert list(codes.certain) == added * (verdict == "certain")
    assert list(codes.doubtful) == added * (verdict == "doubtful")


def test_a_price_of_999_is_only_a_doubt():
    assert find_codes(np.append(COLUMNS["prices"], [999, 999]), is_money=True) == ((), (999,))


@pytest.mark.parametrize(
    "column", [[0, 1], [-1, 0, 1], [-2, -1, 1, 2], range(1, 10), range(100), [0, 20, 21]], ids=str
)
def test_ordinary_repeated_values_are_not_codes(column):
    assert find_codes(np.tile(column, 20).astype(float)) == ((), ())


@given(st.integers(0, 999), st.integers(-120, 120), st.sampled_from([1, 3, 10, 40]))
def test_a_rounded_bell_curve_has_no_codes(seed, mean, spread):
    assert not find_codes(np.random.default_rng(seed).normal(mean, spread, 300).round()).certain

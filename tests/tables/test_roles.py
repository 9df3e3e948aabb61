import numpy as np
import pytest

from gmmstudio.files.tables import read_table
from gmmstudio.options.table_options import Role

COUNTS = [3, 9, 4, 4, 12, 7, 30, 2, 8, 15, 6, 21]
CLASSES = [0, 1, 2] * 4


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("n", range(1, 13), Role.IDENTIFIER),
        ("n", [5, 3, 0, 11, 7, 1, 9, 2, 10, 4, 8, 6], Role.IDENTIFIER),
        ("", [n * n for n in range(12)], Role.IDENTIFIER),
        ("CustomerID", COUNTS, Role.IDENTIFIER),
        ("Sample Number", COUNTS, Role.IDENTIFIER),
        ("site", [f"{n:03}" for n in COUNTS], Role.IDENTIFIER),
        ("ean", [4006381333900 + n for n in COUNTS], Role.IDENTIFIER),
        ("year", [2007, 2008] * 6, Role.IGNORED),
        ("date", [20240100 + n for n in COUNTS], Role.IGNORED),
        ("seen", [f"{n}.01.2024" for n in COUNTS], Role.IGNORED),
        ("dose", [2.5] * 12, Role.IGNORED),
        ("blank", ["NA"] * 12, Role.IGNORED),
        ("class", CLASSES, Role.LABEL),
        ("true_label", CLASSES, Role.LABEL),
        ("town", ["Oslo", "Rome"] * 6, Role.CATEGORY),
        ("target", [n / 7 for n in COUNTS], Role.MEASUREMENT),
        ("weight", COUNTS, Role.MEASUREMENT),
        ("age", sorted(COUNTS), Role.MEASUREMENT),
        ("q1", [1, 2, 3, 4, 5, 3] * 2, Role.MEASUREMENT),
        ("year of study", COUNTS, Role.MEASUREMENT),
        ("number of children", COUNTS, Role.MEASUREMENT),
        ("humid", COUNTS, Role.MEASUREMENT),
        ("NO", COUNTS, Role.MEASUREMENT),
        ("refractive index", [1 + n / 100 for n in COUNTS], Role.MEASUREMENT),
    ],
)
def test_default_role(read, name, cells, role):
    body = "".join(f"{cell},{count + 0.5}\n" for cell, count in zip(cells, COUNTS, strict=True))
    column = read(f"{name},x\n{body}").columns[0]
    assert column.role is role
    assert bool(column.reason) == (role is not Role.MEASUREMENT)
    if not isinstance(cells[0], str):
        assert column.numbers.tolist() == list(cells)


def test_there_is_at_most_one_label(read):
    table = read("group,species,x\n" + "1,a,0.5\n2,b,1.5\n" * 3)
    assert [column.role for column in table.columns] == [
        Role.CATEGORY,
        Role.LABEL,
        Role.MEASUREMENT,
    ]
    assert read("town,sex,x\n" + "a,f,0.5\nb,m,1.5\n" * 3).names(Role.LABEL) == ()


def test_exported_results_are_not_fitted_again(read):
    header = "x,cluster,p_1,p_2,uncertainty,log_density,typicality,kmeans_cluster\n"
    table = read(header + "0.5,1,0.9,0.1,0.1,-2.5,0.3,1\n1.5,2,0.2,0.8,0.2,-3.5,0.4,2\n" * 2)
    assert table.names(Role.MEASUREMENT) == ("x",)


def test_classes_ignore_spaces_and_missing_cells(read):
    table = read("label,x\nb,1\n b ,2\nNA,3\n,4\nNone,5\n10,6\n9,7\n")
    codes, names = table.classes("label")
    assert names == ("9", "10", "None", "b")
    assert codes.tolist() == [3, 3, -1, -1, 2, 1, 0]


def test_a_field_sheet_with_several_kinds_of_identifier(read):
    header = "studyName,Sample Number,Species,Individual ID,Date Egg,Culmen (mm),Sex,Comments\n"
    body = "".join(
        f"PAL{n % 3},{n % 50 + 1},{'AB'[n % 2]} penguin,N{n // 2}A{n % 2},11/{n % 28 + 1}/07,"
        f"{35 + n * 7 % 23 / 2},{'FM.'[n % 3]},{'No blood.' * (n % 9 == 0)}\n"
        for n in range(120)
    )
    table = read(header + body)
    assert table.names(Role.MEASUREMENT) == ("Culmen (mm)",)
    assert (table.names(Role.LABEL), table.n_rows, table.notices) == (("Species",), 120, ())


def test_shared_tables_have_only_the_expected_columns_left_out(test_data):
    for path in [*test_data.glob("hard_cases/*.csv"), *test_data.glob("mclust/*.csv")]:
        if path.stem != "all_rows_identical":
            table = read_table(path)
            names = set(table.cells.columns)
            assert set(table.names(Role.MEASUREMENT)) == names - {"label", "constant"}, path.name
            assert set(table.names(Role.LABEL)) == names & {"label"}, path.name
            assert table.notices == (), path.name


RNG = np.random.default_rng(0)
GAPPED = 4000 + np.cumsum(RNG.integers(1, 40, 150))


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("asiakas", GAPPED, Role.IDENTIFIER),
        ("hänet", RNG.choice(400, 150, replace=False), Role.IDENTIFIER),
        ("編號", RNG.choice(900_000, 150, replace=False) + 100_000, Role.IDENTIFIER),
        ("Kundennr", RNG.permutation(GAPPED), Role.IDENTIFIER),
        ("visitorid", RNG.choice(GAPPED[:40], 150), Role.IDENTIFIER),
        ("Proband", np.arange(150) // 5, Role.IDENTIFIER),
        ("product code", RNG.integers(100, 130, 150), Role.IDENTIFIER),
        ("Baujahr", RNG.integers(1950, 2025, 150), Role.IGNORED),
        ("päivä", 20240100 + RNG.integers(1, 29, 150), Role.IGNORED),
        ("Geschlecht", RNG.choice([1, 2, -9], 150), Role.CATEGORY),
        ("blood type", RNG.choice(["A", "B", "O"], 150), Role.CATEGORY),
        ("amountpaid", RNG.permutation(GAPPED), Role.MEASUREMENT),
        ("altitude_m", RNG.integers(1950, 2025, 150), Role.MEASUREMENT),
        ("acid", RNG.normal(500, 40, 150).astype(int), Role.MEASUREMENT),
        ("income", RNG.lognormal(12, 0.5, 150).astype(int), Role.MEASUREMENT),
        ("population", np.sort(RNG.lognormal(12, 1, 150).astype(int)), Role.MEASUREMENT),
        ("dead code", RNG.lognormal(6, 1, 150).astype(int), Role.MEASUREMENT),
        ("spend to date", RNG.integers(30_000, 31_000, 150), Role.MEASUREMENT),
        ("km/year", RNG.integers(1100, 2100, 150), Role.MEASUREMENT),
        ("n_species", RNG.integers(1, 9, 150), Role.MEASUREMENT),
        ("dose", np.arange(150) // 25 * 10, Role.MEASUREMENT),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_decide_and_names_break_ties(read, name, cells, role):
    body = "".join(f"{cell},{n * 37 % 101 / 7}\n" for n, cell in enumerate(cells))
    assert read(f"{name},x\n{body}").columns[0].role is role


def test_items_with_three_answers_are_fitted_beside_a_measurement_but_a_lone_code_is_not(read):
    body = "".join(f"{n % 3 + 1},{n % 7 % 3},{n % 5 % 3},{n % 2},{n / 7}\n" for n in range(40))
    assert read("q1,q2,q3,sex,age\n" + body).names(Role.CATEGORY) == ("sex",)

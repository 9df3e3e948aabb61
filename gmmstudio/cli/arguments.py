"""The command line's grammar. It imports nothing heavy, so that help is instant."""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from gmmstudio import __version__
from gmmstudio.errors import InputError

_COMMANDS = """\
commands:
  gmmstudio fit FILE                     fit without a window
  gmmstudio predict MODEL.json FILE      apply a model, or a workspace's, to a table
  gmmstudio generate NAME|MODEL.json     make data
Add --help to a command for its options."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, epilog: str = "") -> None:
        super().__init__(
            f"gmmstudio {name}".strip(),
            usage="%(prog)s [options] " + _OPERANDS[name],
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


_OPERANDS = {
    "": "[FILE]",
    "fit": "FILE",
    "predict": "MODEL.json|WORK.gmmstudio FILE -o OUT",
    "generate": "NAME|MODEL.json -o OUT",
}


def parse(words: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command, empty for the window, and the arguments that were given to it."""
    parsers = {"fit": _fit, "predict": _predict, "generate": _generate}
    if words and words[0] in parsers:
        return words[0], vars(parsers[words[0]]().parse_args(words[1:]))
    return "", vars(_window().parse_args(words))


def _window() -> _Parser:
    parser = _Parser("", "Open the window. With FILE, fit it at once.", _COMMANDS)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table or a workspace")
    parser.add_argument("--version", action="version", version=f"gmmstudio {__version__}")
    _add_fit_options(parser)
    _add_reading_options(parser)
    return parser


def _fit() -> _Parser:
    parser = _Parser("fit", "Fit a Gaussian mixture and K-means to a table.")
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    _add_fit_options(parser)
    _add_reading_options(parser)
    add = parser.add_argument_group("outputs").add_argument
    _add_output(add, "every row with its cluster", required=False)
    add("--model", dest="model_path", type=Path, metavar="M.json", help="the model")
    add("--figure", type=Path, metavar="F", help="both fits, drawn: .png, .svg or .pdf")
    add("--animation", type=Path, metavar="A.gif", help="the run, animated")
    add("--report", type=Path, metavar="R.html", help="a self-contained page about the fit")
    add("--json", dest="json_summary", action="store_true", help="print the summary as JSON")
    return parser


def _predict() -> _Parser:
    parser = _Parser("predict", "Apply a saved model to a table. Columns are matched by name.")
    parser.add_argument(
        "model_path", type=Path, metavar="MODEL.json|WORK.gmmstudio", help="a model or a workspace"
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    _add_missing(parser.add_argument)
    _add_output(parser.add_argument, "every row with its cluster", required=True)
    _add_reading_options(parser)
    return parser


def _generate() -> _Parser:
    parser = _Parser("generate", "Make seeded data, or sample from a saved model.")
    add = parser.add_argument
    add("source", nargs="?", metavar="NAME|MODEL.json", help="a kind of data, or a model")
    add("--list", dest="list_kinds", action="store_true", help="print the names")
    add("-n", type=int, metavar="ROWS", help="how many rows")
    add("-k", type=int, metavar="N", help="how many clusters")
    add("--overlap", type=float, metavar="X", help="from 0, well apart, to 1 (0.3)")
    add("--seed", type=int, metavar="N", help="(0)")
    add("-o", dest="output", type=Path, metavar="OUT", help=".csv, .xlsx or .parquet")
    return parser


def _add_output(add: Any, what: str, required: bool) -> None:
    help = f"{what}: .csv, .xlsx or .parquet"
    add("-o", dest="output", type=Path, metavar="OUT", required=required, help=help)
    add("--force", action="store_true", help="allow an output to replace the input file")


def _add_missing(add: Any) -> None:
    help = "values that mean “no value”: 9,-8 or COL=9; may be repeated"
    add("--missing", action="append", metavar="CODES", help=help)


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _add_fit_options(parser: _Parser) -> None:
    add = parser.add_argument_group("fit options (defaults in brackets)").add_argument
    add("-k", metavar="N|A-B|auto", help="number of components (auto)")
    add(
        "--covariance", metavar="NAME", help="full, tied, diag, spherical or a code like VEV (auto)"
    )
    add("--columns", type=_names, metavar="A,B", help="columns to fit (the measurements)")
    add("--label", metavar="COL", help="known classes to score against; '' for none (guessed)")
    add("--id", metavar="COL", help="the column that names each row (guessed)")
    add("--weights", metavar="COL", help="row weights (none)")
    add(
        "--weight-type",
        metavar="counts|sampling",
        help="copies of each row, or survey weights (sampling, unless the table holds counts)",
    )
    add("--noise", metavar="auto|on|off", help="a uniform component for outliers (auto)")
    add("--standardize", action=argparse.BooleanOptionalAction, help="scale the columns first (on)")
    _add_missing(add)
    add("--keep-codes", action="store_true", help="treat codes such as -999 as numbers")
    add("--exclude-rows", metavar="3,7-12", help="rows of data to leave out, counted from 1")
    add("--criterion", metavar="bic|icl|aic", help="what chooses K and the family (bic)")
    add(
        "--start",
        metavar="KIND",
        help="search, or one run from random, k-means++ or kmeans (search)",
    )
    add("--begin", metavar="JSON", help="one run from [[weight, mean, covariance], …]")
    add("--variance", type=float, metavar="X", help="hold the variance of family EII at this")
    add("--stop", metavar="RULE", help="watch the likelihood, means or parameters (likelihood)")
    add("--tol", type=float, metavar="X", help="the change that counts as none (1e-8)")
    add("--max-iter", type=int, metavar="N", help="the iteration limit (3000)")
    add("--solution", type=int, metavar="N", help="which of the rival solutions to take (1)")
    add("--seed", type=int, metavar="N", help="(0)")


def _add_reading_options(parser: _Parser) -> None:
    add = parser.add_argument_group("reading options (detected unless given)").add_argument
    add("--sep", metavar="MARK", help="the separator, or tab or space")
    add("--decimal", metavar="MARK", help=". or ,")
    add("--encoding", metavar="NAME", help="such as cp1251")
    add("--header-row", type=int, metavar="N", help="the line with the names; 0 for none")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")

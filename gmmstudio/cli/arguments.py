"""The argument parsers. Nothing heavy is imported, so that `--help` is instant."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.option import options_in
from gmmstudio.options.table_options import Dialect
from gmmstudio.options.view import CHARTS
from gmmstudio.version import __version__

_COMMANDS = """\
commands:
  gmmstudio fit FILE                     fit without a window
  gmmstudio compare FILE                 tabulate every K and family, with tests
  gmmstudio predict MODEL.json FILE      apply a model, or a workspace's, to a table
  gmmstudio generate NAME|MODEL.json     make data
  gmmstudio segment IMAGE                reduce a picture to K colours
  gmmstudio launcher add|remove          put the app in the system's menu, or take it out
Add --help to a command for its options."""


class _Parser(argparse.ArgumentParser):
    """Raises InputError instead of exiting, and leaves out arguments that were not given."""

    def __init__(self, name: str, operands: str, description: str, epilog: str = "") -> None:
        super().__init__(
            f"gmmstudio {name}".strip(),
            usage=f"%(prog)s [options] {operands}",
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


class _Within(argparse.Action):
    """Ends the options of one fit: those that follow are for a fit within one of its clusters."""

    def __call__(self, _parser: Any, namespace: Any, number: Any, _flag: Any = None) -> None:
        given = vars(namespace)
        own = {
            each.name: given.pop(each.name) for each in options_in(Settings()) if each.name in given
        }
        given.setdefault(self.dest, []).append((own, number))


def parse(argv: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command, empty for the window, and the arguments that were given to it."""
    parsers = {
        "fit": _fit_parser,
        "compare": _compare_parser,
        "predict": _predict_parser,
        "generate": _generate_parser,
        "segment": _segment_parser,
        "launcher": _launcher_parser,
    }
    if argv and argv[0] in parsers:
        return argv[0], vars(parsers[argv[0]]().parse_args(argv[1:]))
    return "", vars(_window_parser().parse_args(argv))


def _window_parser() -> _Parser:
    parser = _Parser("", "[FILE]", "Open the window. With FILE, fit it at once.", _COMMANDS)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table or a workspace")
    parser.add_argument("--version", action="version", version=f"gmmstudio {__version__}")
    _add_fit_options(parser)
    _add_reading_options(parser)
    return parser


def _fit_parser() -> _Parser:
    parser = _Parser("fit", "FILE", "Fit a Gaussian mixture and K-means to a table.")
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    _add_fit_options(parser)
    _add_reading_options(parser)
    add = parser.add_argument_group("further steps").add_argument
    about = "go on to fit only this cluster; fit options after it are for that fit"
    add("--within", dest="outer", action=_Within, type=int, metavar="N", help=about)
    add("--apply", type=Path, metavar="FILE", help="compare another table's rows with these")
    add = parser.add_argument_group("outputs").add_argument
    _add_output(add, required=False)
    add("--model", dest="model_path", type=Path, metavar="M.json", help="the model")
    about = f"a .png, .svg or .pdf of {', '.join(CHARTS)}; may be repeated"
    add(
        "--figure",
        dest="figures",
        action="append",
        type=_chart_and_path,
        metavar="[CHART=]F",
        help=about,
    )
    about = "the panels of --figure iterations=F, such as 0-2,5,last"
    add("--iterations", metavar="LIST", help=about)
    add("--no-kmeans", dest="kmeans", action="store_false", help="draw the mixture alone")
    add("--tables", type=Path, metavar="T.xlsx", help="the report's tables, a sheet for each")
    add("--animation", type=Path, metavar="A.gif", help="the run, animated")
    add("--animation-size", metavar="WxH", help="its size in pixels, such as 1280x720")
    add("--animation-curve", action="store_true", help="draw the log-likelihood in it")
    add("--report", type=Path, metavar="R.html", help="a self-contained page about the fit")
    add("--json", dest="json_summary", action="store_true", help="print the summary as JSON")
    return parser


def _chart_and_path(given: str) -> tuple[str, Path]:
    chart, _, path = given.partition("=")
    return (chart, Path(path)) if chart in CHARTS and path else (CHARTS[0], Path(given))


def _compare_parser() -> _Parser:
    about = (
        "Search every K and family in full, and tabulate them. K is 1-9 unless given.\n"
        "--covariance may list families, or be lpa for tidyLPA's models 1, 2, 3 and 6."
    )
    parser = _Parser("compare", "FILE", about)
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    _add_fit_options(parser)
    _add_reading_options(parser)
    add = parser.add_argument_group("outputs").add_argument
    _add_output(add, required=False, what="the table of models")
    add("--json", dest="json_summary", action="store_true", help="print the table as JSON")
    return parser


def _predict_parser() -> _Parser:
    about = "Apply a saved model to a table. Columns are matched by name."
    model = "MODEL.json|WORK.gmmstudio"
    parser = _Parser("predict", f"{model} FILE -o OUT", about)
    parser.add_argument("model_path", type=Path, metavar=model, help="a model or a workspace")
    parser.add_argument("file", type=Path, metavar="FILE", help="the table")
    _add_options(parser, Settings(), only="missing")
    _add_output(parser.add_argument, required=True)
    _add_reading_options(parser)
    return parser


def _generate_parser() -> _Parser:
    about = "Make seeded data, or sample from a saved model."
    parser = _Parser("generate", "NAME|MODEL.json -o OUT", about)
    add = parser.add_argument
    add("source", nargs="?", metavar="NAME|MODEL.json", help="a kind of data, or a model")
    add("--list", dest="list_kinds", action="store_true", help="print the names")
    add("-n", type=int, metavar="ROWS", help="how many rows")
    add("-k", type=int, metavar="N", help="how many clusters")
    add("--overlap", type=float, metavar="X", help="from 0, well apart, to 1 (0.3)")
    add("--seed", type=int, metavar="N", help="(0)")
    add("-o", dest="output", type=Path, metavar="OUT", help=".csv, .tsv, .xlsx or .parquet")
    return parser


def _segment_parser() -> _Parser:
    about = "Cluster a picture's pixels, and give each the mean colour of its cluster."
    parser = _Parser("segment", "IMAGE -o OUT.png", about)
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE", help="a JPEG, PNG, TIFF, WebP, AVIF, GIF or BMP")
    add("-k", type=int, metavar="N", help="how many clusters (6)")
    add("--method", choices=("gmm", "kmeans"), metavar="gmm|kmeans", help="(gmm)")
    add("--position", action="store_true", help="cluster by x and y as well as by colour")
    add("--soft", action="store_true", help="mix the mean colours by the responsibilities")
    add("--masks", action="store_true", help="also write a mask for each cluster: OUT-1.png, ...")
    add("--seed", type=int, metavar="N", help="(0)")
    add("-o", dest="output", type=Path, metavar="OUT.png", required=True, help="the new picture")
    add("--force", action="store_true", help="allow an output to replace the input file")
    return parser


def _launcher_parser() -> _Parser:
    about = "Put the app in this user's menu, to open workspaces and lessons on a double click."
    parser = _Parser("launcher", "add|remove", about)
    about = "remove undoes add"
    parser.add_argument("action", choices=("add", "remove"), metavar="add|remove", help=about)
    return parser


def _add_output(add: Any, required: bool, what: str = "every row with its cluster") -> None:
    help = f"{what}: .csv, .tsv, .xlsx or .parquet"
    add("-o", dest="output", type=Path, metavar="OUT", required=required, help=help)
    add("--force", action="store_true", help="allow an output to replace the input file")


def _add_fit_options(parser: _Parser) -> None:
    _add_options(parser.add_argument_group("fit options (defaults in brackets)"), Settings())


def _add_reading_options(parser: _Parser) -> None:
    _add_options(parser.add_argument_group("reading options (detected unless given)"), Dialect())


def _add_options(group: Any, defaults: object, only: str = "") -> None:
    """Add a flag for each option declared in the dataclass `defaults`, or `only` for one."""
    for option in options_in(defaults):
        if only not in ("", option.name):
            continue
        default = option.get(defaults)
        members: Any = option.choices or type(default)
        keywords: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if not isinstance(default, bool):
            metavar = option.metavar or "|".join(map(option.show, members))
            keywords = {"action": "append" if option.repeats else "store", "metavar": metavar}
        shown = option.show(default)
        shown = {"True": "on", "False": "off"}.get(str(shown), shown)
        suffix = "; may be repeated" * option.repeats + f" ({shown})" * (
            shown not in (None, "", [])
        )
        group.add_argument(option.flag, help=option.help + suffix, **keywords)

"""The command, and the Python, that give a fit again."""

import csv
import io
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.gates import inside, lineage
from gmmstudio.analysis.fit.result import Result
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.option import Option, changed_options, options_in, to_options
from gmmstudio.shell import command_line

_LONGEST_ARGUMENT = 30_000  # Windows allows a command little more


def as_command(document: Document, result: Result, with_folder: bool = True) -> str:
    """The shell command for a fit. Without its folder, the file is named as seen from inside it."""
    fit = []
    for number, options in _steps(document, result):
        fit += ["--within", str(number)] * bool(number) + _arguments(options)
    if sum(map(len, fit)) > _LONGEST_ARGUMENT:
        what = "parameters were placed by hand" if document.settings.begin else "rows are named"
        raise InputError(f"Too many {what} to list in a command; save a workspace.")
    recipe = document.recipe
    if recipe is None:
        return command_line(["gmmstudio", "fit", _path(document, with_folder), *fit])
    fields = {name: value for name, value in asdict(recipe).items() if value is not None}
    file = f"{fields.pop('kind')}.csv"
    generate = ["gmmstudio", "generate", recipe.kind, *_arguments(fields), "-o", file]
    return command_line(generate, ["gmmstudio", "fit", file, *fit])


def as_python(document: Document, result: Result) -> str:
    """A Python script that repeats a fit with `gmmstudio.analyse`."""
    (_, options), *inner = _steps(document, result)
    source = repr(_path(document)) if document.recipe is None else f"gmmstudio.{document.recipe!r}"
    if document.recipe:
        options["standardize"] = document.settings.data.standardize
    calls = [(source, options), *(("result", {"within": n, **each}) for n, each in inner)]
    lines = ["import gmmstudio", ""]
    for first, keywords in calls:
        arguments = [first, *(f"{name}={value!r}" for name, value in keywords.items())]
        lines += ["result = gmmstudio.analyse(", *(f"    {each}," for each in arguments), ")"]
    return "\n".join(
        [*lines, "print(result.criteria.log_likelihood, result.model.mixture.means)\n"]
    )


def _path(document: Document, with_folder: bool = True) -> str:
    if (path := document.table.path) is None:
        raise InputError("This data is in no file yet; export its rows, and open that file.")
    return str(path.absolute()) if with_folder and path.exists() else path.name


def _steps(document: Document, result: Result) -> list[tuple[int, dict[str, Any]]]:
    """The options of each fit that leads to this one, with the cluster that it lies within, or 0.

    A fit of rows that were not a cluster lists those rows instead.
    """
    settings, end = document.settings, result.end.em
    if end.ending is None:  # stopped by hand
        stopping = replace(settings.stopping, max_iterations=end.iteration)
        settings = replace(settings, stopping=stopping)
    reading = changed_options(document.overrides)
    gates = lineage(document.gates, settings.data.rows)
    by_rows = {level.gate.rows: level.settings for level in document.levels}
    chain = [*(by_rows[gate.rows] for gate in gates[:-1]), settings]
    steps = [(0, changed_options(chain[0]) | reading)]
    for (parent, gate), (outer, own) in zip(pairwise(gates), pairwise(chain), strict=True):
        inherited = to_options(inside(outer, gate.rows))
        options = {name: x for name, x in to_options(own).items() if x != inherited[name]}
        clusters = [rows for _, rows in parent.clusters[:-1]]
        # An option cannot be set back to having no value.
        if gate.rows not in clusters or any(x in (None, []) for x in options.values()):
            return [(0, changed_options(settings) | reading)]
        steps.append((clusters.index(gate.rows) + 1, options))
    return steps


def _arguments(options: dict[str, Any]) -> list[str]:
    repeated, words = {each.name for each in options_in(Settings()) if each.repeats}, []
    for name, value in options.items():
        flag = Option("", name=name).flag
        if isinstance(value, bool):
            words.append(flag if value else f"--no{flag[1:]}")
            continue
        for each in value if name in repeated else [value]:
            text = _comma_separated(each) if isinstance(each, list) else str(each)
            words += [f"{flag}={text}"] if text[:1] in ("", "-") else [flag, text]
    return words


def _comma_separated(names: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()

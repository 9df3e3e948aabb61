"""The command, and the Python, that give a fit again."""

import csv
import io
import shlex
from dataclasses import asdict, replace
from typing import Any

from gmmstudio.analysis.document.document import Document
from gmmstudio.analysis.fit.result import Result
from gmmstudio.errors import InputError
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.option import Option, changed_options, options_in

_LONGEST_ARGUMENT = 30_000  # Windows allows a command little more


def as_command(document: Document, result: Result, with_folder: bool = True) -> str:
    """The shell command for a fit. Without its folder, the file is named as seen from inside it."""
    if len(document.settings.data.exclude_rows) > _LONGEST_ARGUMENT:
        raise InputError("Too many rows are excluded to list in a command; save a workspace.")
    fit = _arguments(_options(document, result))
    recipe = document.recipe
    if recipe is None:
        return shlex.join(["gmmstudio", "fit", _path(document, with_folder), *fit])
    fields = {name: value for name, value in asdict(recipe).items() if value is not None}
    file = f"{fields.pop('kind')}.csv"
    generate = ["gmmstudio", "generate", recipe.kind, *_arguments(fields), "-o", file]
    return f"{shlex.join(generate)} && {shlex.join(['gmmstudio', 'fit', file, *fit])}"


def as_python(document: Document, result: Result) -> str:
    """A Python script that repeats a fit with `gmmstudio.analyse`."""
    options = _options(document, result)
    source = repr(_path(document)) if document.recipe is None else f"gmmstudio.{document.recipe!r}"
    if document.recipe:
        options["standardize"] = document.settings.data.standardize
    arguments = [source, *(f"{name}={value!r}" for name, value in options.items())]
    return (
        "import gmmstudio\n\n"
        "result = gmmstudio.analyse(\n" + "".join(f"    {each},\n" for each in arguments) + ")\n"
        "print(result.criteria.log_likelihood, result.model.mixture.means)\n"
    )


def _path(document: Document, with_folder: bool = True) -> str:
    if (path := document.table.path) is None:
        raise InputError("This data is in no file yet; export its rows, and open that file.")
    return str(path.absolute()) if with_folder and path.exists() else path.name


def _options(document: Document, result: Result) -> dict[str, Any]:
    settings, end = document.settings, result.end.em
    if end.ending is None:  # stopped by hand
        stopping = replace(settings.stopping, max_iterations=end.iteration)
        settings = replace(settings, stopping=stopping)
    return changed_options(settings) | changed_options(document.overrides)


def _arguments(options: dict[str, Any]) -> list[str]:
    repeated, words = {each.name for each in options_in(Settings()) if each.repeats}, []
    for name, value in options.items():
        flag = Option("", name=name).flag
        if isinstance(value, bool):
            words.append(flag if value else f"--no{flag[1:]}")
            continue
        for each in value if name in repeated else [value]:
            text = _comma_separated(each) if isinstance(each, list) else str(each)
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


def _comma_separated(names: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()

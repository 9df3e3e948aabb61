"""Which function, such as a log, each fitted column gets."""

from collections.abc import Sequence

import numpy as np

from gmmstudio.analysis.notices import UNTRANSFORMED, Notice
from gmmstudio.arrays import Floats, Integers
from gmmstudio.engine.model.functions import Function
from gmmstudio.engine.selection.transforms import choose_functions
from gmmstudio.errors import InputError
from gmmstudio.options.parsing import AUTO, NO_TRANSFORM, Transforms
from gmmstudio.words import listed, quoted


def transform_asked(name: str, transforms: Transforms) -> str:
    """A column's own transform, or else the last that was given for every column."""
    given = dict(transforms)
    return given.get(name, given.get("", NO_TRANSFORM))


def functions_for(
    columns: Sequence[str], values: Floats, isolated: Integers, transforms: Transforms
) -> frozendict[int, Function]:
    """The function of each column of values (N, d) that gets one, by its index.

    The `isolated` rows have no say in a choice, or one wild value would make a column look skewed.
    """
    wanted, functions = [transform_asked(name, transforms) for name in columns], {}
    automatic = (values[:, j] for j, asked in enumerate(wanted) if asked == AUTO)
    chosen = iter(
        choose_functions(np.delete(each, isolated) if len(isolated) else each for each in automatic)
    )
    for j, (name, asked) in enumerate(zip(columns, wanted, strict=True)):
        column = values[:, j]
        if asked == AUTO:
            if (function := next(chosen)) and not function.outside(column).any():
                functions[j] = function
        elif function := Function.named(asked):
            functions[j] = function
            if len(outside := column[function.outside(column)]):
                raise InputError(
                    f"The {function} transform needs {function.needs}, but {quoted(name)} has "
                    f"{outside[0]:.6g}; choose another for it, such as arcsinh or none."
                )
    return frozendict(functions)


def chosen_for_you(names: dict[str, str], transforms: Transforms) -> list[Notice]:
    """A notice of the functions, given by column, that the user did not ask for."""
    chosen = [
        f"{quoted(column)} ({function})"
        for column, function in names.items()
        if transform_asked(column, transforms) == AUTO
    ]
    text = f"Skewed, and so fitted on another scale: {listed(chosen)}."
    return [Notice(f"{text} Results are in the file's units.", UNTRANSFORMED)] if chosen else []

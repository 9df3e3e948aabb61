"""The refusal that one choice by the user cures."""

from gmmstudio.errors import InputError
from gmmstudio.options.table_options import Dialect


class AmbiguousTable(InputError):
    """The file reads in more than one way. `guess` is the likelier one, with `field` set."""

    def __init__(self, message: str, field: str, guess: Dialect) -> None:
        super().__init__(message)
        self.field = field
        self.guess = guess

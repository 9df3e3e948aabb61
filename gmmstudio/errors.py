"""Exceptions that end a job early and are not bugs."""


class InputError(ValueError):
    """Bad input. The message is one sentence that tells the user what is wrong and what to do."""


class TooLarge(InputError):
    """Valid input that exceeds a limit, or the memory that is free."""


class NotNumeric(InputError, TypeError):
    """An array holds an object that is neither a number nor text."""


class NotFittedError(InputError, AttributeError):
    """An estimator was used before `fit`."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the job that called it."""


def cause_of(error: OSError) -> str:
    """The operating system's message in lower case, such as "no space left on device"."""
    return (error.strerror or str(error)).partition(" (os error")[0].lower()

"""The ways in which a job ends early without anything being broken."""


class InputError(ValueError):
    """Bad input. The message is one sentence for the user that names the cause and the cure."""


class TooLarge(InputError):
    """Input that is sound, but past a limit or too much for the memory that is free."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the job that called it."""


def cause_of(error: OSError) -> str:
    """The system's own words, such as "no space left on device"."""
    return (error.strerror or str(error)).partition(" (os error")[0].lower()

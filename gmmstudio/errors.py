"""The two ways in which a job ends early without anything being broken."""


class InputError(ValueError):
    """Bad input. The message is one sentence for the user that names the cause and the cure."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the job that called it."""

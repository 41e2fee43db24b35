"""Errors that are meant for people. Anything else is a bug and keeps its traceback."""


class AstraError(Exception):
    """Something could not be done. The message is one sentence that names the cause and the fix."""


class BadInputError(AstraError):
    """The input or the settings are at fault."""

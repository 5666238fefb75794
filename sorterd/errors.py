"""Errors that are shown to the user as one line: the thing, the cause and the way out."""


class SorterdError(Exception):
    """Something failed."""

    exit_status = 1


class StoppedError(Exception):
    """The daemon or a command was asked to stop. Raised only where nothing is left half done."""


class UsageError(SorterdError):
    """The command line or the config is wrong."""

    exit_status = 2

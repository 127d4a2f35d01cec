"""Errors whose message is meant for the user: what failed, where, and what to do."""


class DpeError(Exception):
    """Base class. The command line prints the message and exits with `exit_code`."""

    exit_code = 1


class InputError(DpeError):
    """A file, setting or argument cannot be used."""

    exit_code = 2


class NotFoundError(InputError):
    """The lake has no such model, person, word or period."""


class LakeBusyError(DpeError):
    """Another run is writing to the lake."""

    exit_code = 3

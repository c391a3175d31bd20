"""What can go wrong in the harness itself."""

from collections.abc import Collection


class HarnessError(Exception):
    """Bad input or a missing tool. Commands print the message and exit with 2."""


class MissingPackage(HarnessError):
    """A call needs an R package that is not installed."""

    def __init__(self, message: str, package: str = "") -> None:
        super().__init__(message)
        self.package = package


class Unsupported(Exception):
    """Raised by a binding for a case that its implementation does not cover.

    Parameters
    ----------
    what
        The words that follow "does not support".
    arguments
        Those that it lacks, for the report's table of arguments.

    Examples
    --------
    >>> Unsupported("weights", ["w"]).arguments
    ('w',)
    """

    def __init__(self, what: str = "this case", arguments: Collection[str] = ()) -> None:
        super().__init__(what)
        self.arguments = tuple(arguments)

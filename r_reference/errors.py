"""What can go wrong in the harness itself."""


class HarnessError(Exception):
    """Bad input or a missing tool. Commands print the message and exit with 2."""


class Unsupported(Exception):
    """Raised by a binding for a case that its implementation does not cover."""

"""The command `pycausal-port discover`."""

from typing import Any


def add_to(commands: Any) -> None:
    """Add the subparser, with `set_defaults(run=...)`."""

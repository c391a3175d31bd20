"""The command `pycausal-port study`."""

from typing import Any


def add_to(commands: Any) -> None:
    """Add the subparser, with `set_defaults(run=...)`."""

"""The command `r-reference migrate`."""

from typing import Any


def add_to(commands: Any) -> None:
    """Add the subparser, with `set_defaults(run=...)`; `run` returns the exit status."""

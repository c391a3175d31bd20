"""The progress of a long run."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def with_progress(items: Sequence[Item], doing: str, unit: str = "case") -> Iterator[Item]:
    """Progress goes to stderr, after two seconds, and rarely if that is not a terminal."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return iter(tqdm(items, doing, unit=unit, delay=2, mininterval=interval, leave=False))

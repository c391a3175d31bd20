"""The harness's jobs: verify fixtures, record them, and try fresh cases."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

from .cases import standard_cases
from .fixture import Fixture
from .references.live import LiveReference
from .store import save_fixture

Item = TypeVar("Item")


def with_progress(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """Progress goes to stderr, after two seconds, and rarely if that is not a terminal."""
    import sys

    interval = 0.2 if sys.stderr.isatty() else 15
    return iter(tqdm(items, doing, unit="case", delay=2, mininterval=interval, leave=False))


def record(
    functions: Iterable[str], folder: str | os.PathLike[str], live: LiveReference
) -> list[Fixture]:
    """Each fixture is written as soon as it is answered, so an interruption loses none."""
    cases = list(standard_cases(functions))
    return [save_fixture(live.ask(case), folder) for case in with_progress(cases, "Recording")]

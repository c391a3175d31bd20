"""A second process for the first `verify`, which is nearly all compiling.

It goes through the shipped fixtures backwards, only to fill Numba's cache. Every verdict is still
the first process's own.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import cpu_count

from .store import find_fixtures, load_fixture, shipped_fixtures
from .subject import Subject


@contextmanager
def compiling_ahead() -> Iterator[None]:
    if cpu_count() < 2:
        yield
        return
    command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as helper:
        try:
            yield
        finally:
            helper.kill()


if __name__ == "__main__":
    subject = Subject()
    for path in reversed(find_fixtures([shipped_fixtures()])):
        subject.check(load_fixture(path))

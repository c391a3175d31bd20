"""The search for one set that separates two variables."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..compiled import run_shared
from ..errors import InputError
from .base import CITest
from .scan import SINGULAR, scan_lazily

NO_VOTES = np.zeros(0, np.int64)


class Separation(NamedTuple):
    """`given` separates, or is None. `impossible` is the first set that could not be tested."""

    given: tuple[int, ...] | None
    p_max: float
    n_tests: int
    impossible: tuple[int, ...] | None


def find_separator(
    test: CITest,
    x: int,
    y: int,
    candidates: Sequence[int] | np.ndarray,
    sizes: Iterable[int],
    alpha: float,
    fresh: Sequence[bool] | np.ndarray | None = None,
    cores: int = 1,
) -> Separation:
    """Try the subsets of each size in turn, in lexicographic order, until one separates x and y.

    Subsets that hold no `fresh` candidate are skipped. The sizes must ascend.

    Where the test keeps its answers, further `cores` go through the subsets in other orders, so
    that the first finds many of them done. The result is the first's alone.
    """
    scanner = test.scanner()
    pool = np.array(candidates, np.int64)
    flags = np.ones(len(pool), bool) if fresh is None else np.array(fresh, bool)
    ask, alpha = partial(scanner.scan, scanner.data, int(x), int(y)), float(alpha)
    cores = cores if scanner.scan is scan_lazily else 1

    def scan(given: np.ndarray, part: int, parts: int, stop: np.ndarray) -> Any:
        if part == 0:
            found = ask(pool, flags, alpha, given, NO_VOTES, stop)
            stop[0] = True
            return found
        turned = np.roll(np.arange(len(pool)), part * len(pool) // parts)
        with suppress(InputError):  # The first may end before it comes to that subset.
            ask(pool[turned], flags[turned], alpha, given.copy(), NO_VOTES, stop)

    p_max, n_tests, impossible = -math.inf, 0, None
    for size in sizes:
        if size > len(pool):
            break
        given = np.empty(size, np.int64)
        threads = scanner.threads(min(math.comb(len(pool), size), 10**18), cores)
        p, tests, failed = run_shared(partial(scan, given), threads)[0]
        if p == SINGULAR:
            raise test.singular([x, y, *given])
        p_max, n_tests = max(p_max, p), n_tests + tests
        if p >= alpha:
            return Separation(tuple(given.tolist()), p_max, n_tests, impossible)
        if failed and impossible is None:
            impossible = tuple(given.tolist())
        if failed and not tests:
            break  # Larger sets need still more rows.
    return Separation(None, p_max, n_tests, impossible)

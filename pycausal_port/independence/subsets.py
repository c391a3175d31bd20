"""The search for one set that separates two variables."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..compiled import run_shared
from .base import CITest
from .scan import SINGULAR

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
) -> Separation:
    """Try the subsets of each size in turn, in lexicographic order, until one separates x and y.

    Subsets that hold no `fresh` candidate are skipped. The sizes must ascend.
    """
    scanner = test.scanner()
    pool = np.array(candidates, np.int64)
    flags = np.ones(len(pool), bool) if fresh is None else np.array(fresh, bool)
    question = scanner.data, int(x), int(y), pool, flags, float(alpha)

    def scan(given: np.ndarray, part: int, parts: int, stop: np.ndarray) -> tuple[float, int, bool]:
        return scanner.scan(*question, given, NO_VOTES, stop)

    p_max, n_tests, impossible = -math.inf, 0, None
    for size in sizes:
        if size > len(pool):
            break
        given = np.empty(size, np.int64)
        threads = scanner.threads(min(math.comb(len(pool), size), 10**18), 1)
        [(p, tests, failed)] = run_shared(partial(scan, given), threads)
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

"""Timing our call and a peer's on the same input."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from r_reference import Case, LiveReference
from r_reference.bindings.lookup import find_port
from r_reference.expression import Call, evaluate
from r_reference.port import Arguments
from r_reference.references.live import r_request
from r_reference.specs import spec_for

# Each side repeats its call for this long, and its best time counts.
REPEAT_SECONDS = 0.3


@dataclass(frozen=True)
class Race:
    """Seconds for the same work. Without a `target`, the general rule in `needed` applies."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    ours_on_one_core: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def needed(self) -> float:
        if self.target is not None:
            return self.target
        if self.theirs <= 0.1:
            return 1
        return 5 if self.peer.startswith("R") else 2


@dataclass(frozen=True)
class Figure:
    """A measurement without a peer. `at_most` or `at_least` is its target, if it has one."""

    work: str
    value: float
    unit: str = ""
    at_most: float | None = field(default=None, kw_only=True)
    at_least: float | None = field(default=None, kw_only=True)


Group = Callable[[], Iterable[Race | Figure]]
GROUPS: dict[str, Group] = {}


def races(group: Group) -> Group:
    GROUPS[group.__name__] = group
    return group


def seconds(work: Callable[[], Any], warm: bool = True) -> float:
    """The best wall time. `warm` runs it once beforehand, which a slow peer can do without."""
    if warm:
        work()
    best, until = math.inf, time.perf_counter() + REPEAT_SECONDS
    while (started := time.perf_counter()) < until:
        work()
        best = min(best, time.perf_counter() - started)
    return best


@contextmanager
def one_core():
    """Pin every thread of this process to one core."""
    allowed = psutil.Process().cpu_affinity()

    def pin(cores):
        for thread in psutil.Process().threads():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(thread.id).cpu_affinity(cores)

    pin(allowed[:1])
    try:
        with threadpool_limits(1):
            yield
    finally:
        pin(allowed)


@cache
def live() -> LiveReference:
    return LiveReference(time_limit=1800)


def r_seconds(case: Case) -> float:
    """The time of the call alone, measured inside R."""
    spec = spec_for(case.function)
    live().versions(spec.reference)
    return live().call("time_case", r_request(spec, case), REPEAT_SECONDS)


def our_call(case: Case) -> Callable[[], Any]:
    """Our binding's call for a case, with its arguments built beforehand, as R's are."""
    call = find_port().describe(Arguments(case))
    assert isinstance(call, Call)
    function, positional, keywords = evaluate((call.function_, call.positional_, call.keywords_))
    return lambda: function(*positional, **keywords)


def race(
    work: str, ours: Callable[[], Any], peer: str, theirs: float, target: float | None = None
) -> Race:
    """Time `ours` against a peer's seconds. A race with a target is also run on one core."""
    best = seconds(ours)
    if target is None:
        return Race(work, best, peer, theirs)
    with one_core():
        return Race(work, best, peer, theirs, target, seconds(ours, warm=False))


def against_r(work: str, case: Case, target: float | None = None) -> Race:
    return race(work, our_call(case), "R", r_seconds(case), target)


def in_new_process(code: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a Python program."""
    peak = "\nprint(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", code + peak], text=True)
    return time.perf_counter() - started, int(printed.split()[-1]) / 1024

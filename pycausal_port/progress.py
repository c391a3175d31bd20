"""Showing how far a long stage of a search has come."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

# A stage that is expected to be shorter is not worth a thread that watches it.
_WATCHED_SECONDS = 0.02
# The wait before the first report and between two, on a terminal and in a log or notebook.
_BAR_SECONDS, _LINE_SECONDS = 1.0, 5.0
_LINE = "{desc}: {n:,} of {total:,} {unit} done in {elapsed}, about {remaining} left"
_is_quiet = ContextVar("is_quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """For a caller that runs many searches, and shows its own progress."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


@contextmanager
def progress(
    title: str, total: int, unit: str, seconds: float, threads: int = 1
) -> Iterator[np.ndarray]:
    """Give each thread a counter, and report their sum on stderr. `seconds` is a rough forecast."""
    # A cache line apart, or the threads would hold each other up. Always two, for one array type.
    done = np.zeros((max(threads, 2), 16), np.int64)[:, 0]
    if seconds < _WATCHED_SECONDS or _is_quiet.get():
        yield done
        return
    ended = threading.Event()
    watcher = threading.Thread(target=_report, args=(title, total, unit, done, ended), daemon=True)
    watcher.start()
    try:
        yield done
    finally:
        ended.set()
        watcher.join()


def _report(title: str, total: int, unit: str, done: np.ndarray, ended: threading.Event) -> None:
    on_terminal = sys.stderr.isatty()
    pause = waited = _BAR_SECONDS if on_terminal else _LINE_SECONDS
    if ended.wait(pause):
        return
    from tqdm import tqdm

    with tqdm(bar_format="{desc}", leave=False, disable=not on_terminal) as bar:
        while True:
            line = tqdm.format_meter(
                int(done.sum()), total, waited, prefix=title, unit=unit, bar_format=_LINE
            )
            if on_terminal:
                bar.set_description_str(line)
            else:
                print(line, file=sys.stderr, flush=True)
                pause = max(pause, waited / 4)  # A log of hours stays short.
            if ended.wait(pause):
                return
            waited += pause

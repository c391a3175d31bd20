"""A spawned process for work that may hang or crash. It restarts on the next call."""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor, process_executor

Result = TypeVar("Result")

# Seconds for one case, and for starting R or importing a port.
TIME_LIMIT, START_SECONDS = 120, 300


class WorkerLost(Exception):
    """The process crashed, or ran past its time limit and was ended."""


class Worker:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._turn = threading.RLock()

    def run(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        with self._turn:
            if self._pool is None:
                self._pool = ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),))
            try:
                return self._pool.submit(function, *arguments).result(seconds)
            except TimeoutError:
                self.close()
                raise WorkerLost(f"gave no answer within {seconds:g} s") from None
            except (BrokenExecutor, SystemExit):
                self.close()
                raise WorkerLost("crashed") from None
            except KeyboardInterrupt:
                self.close()
                raise

    @property
    def running(self) -> bool:
        return self._pool is not None

    def close(self) -> None:
        with self._turn:
            if self._pool is not None:
                # With neither psutil nor pgrep, loky calls `kill`, which its processes lack.
                for process in list(self._pool._processes.values()):
                    process.kill = process.terminate
                self._pool.shutdown(kill_workers=True)
                self._pool = None


def _prepare(parent: int) -> None:
    # loky would take the memory of R's packages for a leak, and restart R again and again.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    # What R or a port prints must not end up in a report.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    # This wait must allocate nothing: a garbage collection here could free R's objects while R
    # runs in the main thread.
    if sys.platform == "win32" and (process := multiprocessing.parent_process()):
        process.join()  # There, getppid goes on naming a parent that has ended.
    else:
        while os.getppid() == parent:
            time.sleep(1)
    os._exit(1)

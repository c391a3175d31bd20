"""Independent tasks on local cores (joblib) or on many machines (Dask), with the same code.

A task must carry its own seed. Its result then depends on neither the workers nor their order.
"""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from .errors import InputError, check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_LOST = "it may have run out of memory, or a method may have crashed it"


def map_tasks(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> list[Outcome]:
    """`function` of each task, in the order of the tasks. The options are `finished_tasks`'s."""
    found = dict(
        finished_tasks(function, tasks, workers=workers, scheduler=scheduler, progress=progress)
    )
    return [found[index] for index in range(len(tasks))]


def finished_tasks(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> Iterator[tuple[int, Outcome]]:
    """Each task's position and result, as soon as it is finished.

    `workers` counts local processes: one per core by default, and 1 stays in this process.
    `scheduler` is the address of a Dask scheduler, to be used instead. `progress` titles a progress
    bar, which shows on a terminal only.
    """
    from tqdm import tqdm

    check_workers(workers, scheduler)
    run = partial(_run, function)
    outcomes = (
        _on_cores(run, tasks, workers) if scheduler is None else _on_dask(run, tasks, scheduler)
    )
    with closing(outcomes):
        yield from tqdm(outcomes, progress, len(tasks), disable=None if progress else True)


def check_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None:
        check_count("workers", workers, 1)
        if scheduler is not None:
            raise InputError("give workers or scheduler, not both: a scheduler has its own workers")


def _run(function: Callable[[Task], Outcome], numbered: tuple[int, Task]) -> tuple[int, Outcome]:
    # The rounding of a matrix product can depend on the number of threads that share it.
    with one_thread():
        return numbered[0], function(numbered[1])


class _SharedLimit:
    """For pools that threads share: the first to come limits them, and the last restores them."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = [pool.num_threads for pool in _thread_pools()[0].lib_controllers]
                self._set([1] * len(self._before))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._set(self._before)

    def _set(self, counts: list[int]) -> None:
        shared = _thread_pools()[0]
        # threadpoolctl ignores all other threads until the one that set a pool leaves a limit.
        with shared.select(user_api=[]).limit():
            for pool, count in zip(shared.lib_controllers, counts, strict=True):
                pool.set_num_threads(count)


_SHARED_LIMIT = _SharedLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread. Several threads may ask for this at once.

    Their threads gain nothing on narrow tables, and beside a busy process they wait for each other.
    """
    with _SHARED_LIMIT, _thread_pools()[1].limit(limits=1):
        yield


@cache
def _thread_pools() -> tuple[Any, Any]:
    """The pools with one setting for the process, and those with one for each thread."""
    import scipy.linalg  # noqa: F401  (the controller knows only the libraries loaded before it)
    from threadpoolctl import ThreadpoolController

    every = ThreadpoolController()
    shared = every.select(threading_layer="pthreads")
    rest = [pool.filepath for pool in every.lib_controllers if pool not in shared.lib_controllers]
    return shared, every.select(filepath=rest)


def _on_cores(
    run: Callable[..., Any], tasks: Sequence[Any], workers: int | None
) -> Generator[Any, None, None]:
    from joblib import Parallel, cpu_count, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    processes = max(1, min(int(workers or cpu_count()), len(tasks)))
    pool = Parallel(
        processes, return_as="generator_unordered", initializer=_watch, initargs=(os.getpid(),)
    )
    try:
        yield from pool(map(delayed(run), enumerate(tasks)))
    except TerminatedWorkerError as error:
        raise ChildProcessError(f"a worker process ended before its task did; {_LOST}") from error


def _watch(parent: int) -> None:
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A parent that is killed outright cannot end its workers."""
    if sys.platform == "win32" and (process := multiprocessing.parent_process()):
        process.join()  # There, getppid goes on naming a parent that has ended.
    else:
        while os.getppid() == parent:
            time.sleep(0.5)
    os._exit(1)


def _on_dask(
    run: Callable[..., Any], tasks: Sequence[Any], scheduler: str
) -> Generator[Any, None, None]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ImportError("a scheduler needs Dask: pip install 'dask[distributed]'") from None

    try:
        client = Client(scheduler, set_as_default=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"scheduler must be an address like tcp://HOST:PORT: {error}") from None
    # Nothing is scattered, so the scheduler can rerun whatever a lost worker held.
    with client:
        futures = as_completed(
            client.map(run, list(enumerate(tasks)), pure=False), loop=client.loop
        )
        try:
            for future in futures:
                yield future.result()
        except KilledWorker:
            raise ChildProcessError(f"each Dask worker that took one task ended; {_LOST}") from None
        except CancelledError:
            raise ConnectionError(f"the scheduler at {scheduler} stopped the work") from None

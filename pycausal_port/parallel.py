"""Independent tasks on local cores (joblib) or on many machines (Dask), with the same code.

A task must carry its own seed. Its result then depends on neither the workers nor their order.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any, TypeVar

from .errors import InputError, check_count

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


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
    with _thread_pools().limit(limits=1):
        return numbered[0], function(numbered[1])


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (the controller knows only the libraries loaded before it)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_cores(
    run: Callable[..., Any], tasks: Sequence[Any], workers: int | None
) -> Generator[Any, None, None]:
    from joblib import Parallel, cpu_count, delayed

    processes = max(1, min(int(workers or cpu_count()), len(tasks)))
    pool = Parallel(processes, return_as="generator_unordered")
    yield from pool(map(delayed(run), enumerate(tasks)))


def _on_dask(
    run: Callable[..., Any], tasks: Sequence[Any], scheduler: str
) -> Generator[Any, None, None]:
    try:
        from distributed import Client, as_completed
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
        for future in futures:
            yield future.result()

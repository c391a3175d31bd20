import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

import pycausal_port as cp
from pycausal_port import InputError
from pycausal_port.parallel import map_tasks


@pytest.mark.parametrize("workers", [1, 2])
def test_results_keep_the_order_of_the_tasks(workers):
    delays = [0.2, 0, 0.01, 0]
    assert map_tasks(lambda delay: time.sleep(delay) or delay, delays, workers=workers) == delays


@pytest.mark.parametrize("workers", [1, 2])
def test_a_tasks_error_reaches_the_caller(workers):
    with pytest.raises(ZeroDivisionError):
        map_tasks(lambda number: 1 / number, [1, 0], workers=workers)


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="workers must be"):
        map_tasks(abs, [1], workers=0)
    with pytest.raises(InputError, match="scheduler must be an address"):
        map_tasks(abs, [1], scheduler="nonsense://127.0.0.1")


def test_two_threads_at_once_leave_blas_as_it_was(request):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def task(arrived, awaited):
        arrived.set()
        assert awaited.wait(60)
        return threads()

    # A thread that holds a limit keeps all others from setting one, so this one ends first.
    with ThreadPoolExecutor(1) as setter:
        limits = setter.submit(threadpool_limits, 2).result()
    request.addfinalizer(lambda: limits.__enter__().__exit__(None, None, None))
    with ThreadPoolExecutor(2) as pool:
        before = threads()
        first = pool.submit(map_tasks, lambda _: task(first_in, second_in), [0], workers=1)
        assert first_in.wait(60)
        second = pool.submit(map_tasks, lambda _: task(second_in, first_out), [0], workers=1)
        first.add_done_callback(lambda _: first_out.set())
        assert first.result() == second.result() == [before and {1}]
        assert threads() == before


def test_a_worker_that_dies_gives_a_message():
    with pytest.raises(ChildProcessError, match="worker process ended"):
        map_tasks(os._exit, [1, 1], workers=2)


def test_the_front_door_keeps_blas_to_one_thread_but_not_for_a_users_method():
    seen, rows = {}, np.random.default_rng(0).normal(size=(50, 3))

    def note(name):
        seen[name] = {
            pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
        }

    def own(table):
        note("own")
        return cp.pc(table, 0.01)

    with threadpool_limits(2):
        cp.discover(rows, own)
        cp.discover(rows, "pc", test=lambda _: note("built in") or (lambda *_: 0.5))
    assert seen == {"own": {2}, "built in": {1}}


def test_warnings_from_calls_on_one_thread_name_the_callers_line():
    x = np.random.default_rng(0).normal(size=(200, 3))
    with pytest.warns(UserWarning, match="two values") as told:
        cp.icp(x[:, :2], np.sign(x[:, 2]), np.arange(200) % 2)
    with pytest.warns(UserWarning, match="no independent components") as more:
        cp.lingam(np.random.default_rng(0).normal(size=(200, 8)), rng=1)
    assert [one.filename for one in (*told, *more)] == [__file__] * 2

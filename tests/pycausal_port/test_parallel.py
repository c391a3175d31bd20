import time

import pytest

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

from contextlib import contextmanager

import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port.invariance import graph


@pytest.mark.parametrize(("pairs", "analyses"), [(False, [3]), (True, [9, 12])])
def test_a_whole_graph_counts_its_targets_up_to_the_total(monkeypatch, pairs, analyses):
    told = []

    @contextmanager
    def watched(title, total, unit, seconds):
        yield (done := np.zeros(1, int))
        told.append((done[0], total))

    monkeypatch.setattr(graph, "progress", watched)
    data = cp.simulate_experiments(cp.connected_graph(3, 0.3, seed=1), 50, seed=1)
    known = {1 + i: i for i in range(3)}
    cp.icp_graph(data.rows, data.environments, interventions=known, pairs=pairs)
    assert told == [(count, count) for count in analyses]

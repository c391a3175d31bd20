import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port import progress

ROWS = np.random.default_rng(0).normal(size=(200, 15))
SITE = np.arange(200) % 3


@pytest.mark.parametrize(
    ("run", "title", "total"),
    [
        (lambda: cp.simy(ROWS[:, :12]), "Scoring all sets", 12),
        (lambda: cp.icp(ROWS[:, 1:], ROWS[:, 0], SITE), "Testing sets of predictors", 2**14),
        (lambda: cp.icp_graph(ROWS, SITE), "icp", 15),
        (lambda: cp.icp_graph(ROWS[:, :13], SITE, pairs=True), "icp", 39),
    ],
)
def test_a_long_stage_counts_up_to_its_total(run, title, total, monkeypatch):
    seen = []

    def report(title, total, unit, done, ended):
        ended.wait()
        seen.append((title, total, done.sum()))

    monkeypatch.setattr(progress, "_report", report)
    run()
    assert seen[0] == (title, total, total)
    assert all(done == expected for _, expected, done in seen)

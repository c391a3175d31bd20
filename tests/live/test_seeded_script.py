"""A seeded script that simulates and then searches gives R's results from the seed alone."""

import subprocess

import numpy as np
import pytest

import pycausal_port as cp

SCRIPT = """
suppressMessages(library(pcalg))
say <- function(x) cat(sprintf("%.17g", x), "\\n")
set.seed(3)
say(rmvDAG(5, randomDAG(12, 0.4), back.compatible = TRUE))
data <- rmvDAG(400, randomDAG(30, 0.15), errDist = "t4")[, sample(30)]
say(data)
say(as(ges(new("GaussL0penObsScore", data))$essgraph, "matrix"))
"""


@pytest.mark.needs("pcalg")
def test_from_the_seed_to_the_graph(tmp_path):
    (script := tmp_path / "seeded.R").write_text(SCRIPT)
    printed = subprocess.check_output(["Rscript", script], text=True, timeout=300)
    rng = cp.RRandom(3)
    old = cp.rmv_dag(5, cp.random_dag(12, 0.4, back_compatible=True, rng=rng), rng=rng)
    data = cp.rmv_dag(400, cp.random_dag(30, 0.15, rng=rng), "t4", rng=rng)
    data = data.iloc[:, rng.positions(30)]
    ours = (old, data, cp.ges(data).graph.to_array("from_to"))
    for line, matrix in zip(printed.splitlines(), ours, strict=True):
        np.testing.assert_allclose(np.ravel(matrix, "F"), np.array(line.split(), float), rtol=1e-8)

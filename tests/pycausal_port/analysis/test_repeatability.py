import os
import subprocess
import sys
from pathlib import Path

import pycausal_port as cp

# Every column has the same part in this table, so scores and p-values tie.
TIED = """
import itertools, numpy, pandas, pycausal_port as cp
rows = numpy.array(list(itertools.permutations([0.0, 1.0, 3.0, 7.0])) * 10)
data = pandas.DataFrame(numpy.r_[rows, rows + 9], columns=["rain", "soil", "crop", "price"])
ges = cp.ges(data, max_degree=1)
print(ges.graph.edges, ges.dag.edges, cp.pc(data, 1e-12).graph.edges)
"""


def test_text_labels_and_tied_scores_give_one_graph_under_any_hash_seed():
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", TIED],
            cwd=Path(cp.__file__).parents[1],
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        for seed in ("1", "2")
    }
    assert len(printed) == 1
    assert "rain" in printed.pop()

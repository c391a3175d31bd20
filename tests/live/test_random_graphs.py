"""Where a seed cannot give R's graph, the graphs must come from R's distribution."""

import numpy as np
import pytest
from scipy import stats

import pycausal_port as cp
from r_reference import Case

pytestmark = pytest.mark.needs("pcalg")
DRAWS = 200


def statistics(arcs):
    joined = (arcs + arcs.T).astype(float)
    degrees = joined.sum(axis=0)
    return {
        "edges": degrees.sum() / 2,
        "degree spread": degrees.std(),
        "largest degree": degrees.max(),
        "triangles": np.trace(joined @ joined @ joined) / 6,
        "squares": np.sum((joined @ joined) ** 2),
        "roots": np.sum(~arcs.any(axis=0)),
        "backward edges": np.tril(arcs).sum(),
    }


@pytest.mark.parametrize(
    "options",
    [
        {"method": "regular"},
        {"method": "watts", "par1": 0.2},
        {"method": "bipartite", "par1": 0.3},
        {"method": "barabasi", "par1": 1.5},
        {"method": "power"},
        {"method": "interEr", "par1": 3},
    ],
    ids=lambda options: options["method"],
)
def test_graphs_have_the_statistics_of_rs(live, options):
    cases = (Case("randDAG", {"n": 30, "d": 4, **options}, seed) for seed in range(DRAWS))
    theirs = [statistics(live.ask(case).answer.fields["graph"] != 0) for case in cases]
    stream = cp.RRandom(1)
    ours = [statistics(cp.rand_dag(30, 4, **options, rng=stream).directed) for _ in range(DRAWS)]
    for name in ours[0]:
        samples = [[one[name] for one in side] for side in (theirs, ours)]
        if np.ptp(samples):
            assert stats.mannwhitneyu(*samples).pvalue > 1e-4, (name, np.mean(samples, axis=1))

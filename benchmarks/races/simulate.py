"""R's random stream, random graphs and simulated data."""

import numpy as np

from r_reference import Case
from r_reference.cases.draw import Draw, graph_nel
from r_reference.cases.simulate import ERROR_DISTRIBUTIONS, IGRAPH_METHODS, gauss_pardag

from ..measure import against_r, races

NODES = (10, 100, 1000)


def _race(function, what, **arguments):
    return against_r(f"{function}, {what}", Case(function, arguments, 1))


@races
def random_stream():
    """R's random stream"""
    for n in (1000, 5_000_000):
        yield _race("runif", f"{n:,} draws", n=n)
        yield _race("rnorm", f"{n:,} draws", n=n)
        yield _race("rbinom", f"{n:,} draws", n=n, size=10, prob=0.3)
        yield _race("sample", f"{n:,} of 1,000", x=1000, size=n, replace=True)
        yield _race("sample", f"a permutation of {n:,}", x=n)


@races
def random_graphs():
    """Random graphs"""
    for n in NODES:
        yield _race("randomDAG", f"{n:,} nodes", n=n, prob=3 / n)
        yield _race("r.gauss.pardag", f"{n:,} nodes", p=n, prob=3 / n)
        yield _race("randDAG", f"{n:,} nodes", n=n, d=3)
    yield _race("randomDAG", "300 nodes, dense", n=300, prob=0.5)
    yield _race("r.gauss.pardag", "1,000 nodes, normalised", p=1000, prob=0.003, normalize=True)
    for method in ("geometric", *IGRAPH_METHODS):
        for n in (10, 1000):
            yield _race("randDAG", f"{method}, {n:,} nodes", n=n, d=4, method=method)


@races
def simulated_data():
    """Simulated data"""
    for p in NODES:
        weights, rows = Draw(p).dag(p, 3, shuffle=False), 100 if p == 10 else 1000
        model, size = gauss_pardag(weights, np.ones(p), np.zeros(p)), f"{p:,} x {rows:,}"
        yield _race("rmvDAG", size, n=rows, dag=graph_nel(weights))
        intervention = {"target": 2, "target.value": 1.0}
        yield _race("rmvnorm.ivent", size, n=rows, object=model, **intervention)
    dag = graph_nel(Draw(0).dag(20, 3, shuffle=False))
    for name in ERROR_DISTRIBUTIONS:
        yield _race("rmvDAG", f"{name} errors, 20 x 100,000", n=100_000, dag=dag, errDist=name)
    for rows in (20, 10_000, 100_000):
        index, targets = np.arange(rows) % 3 + 1, [np.empty(0, int), 1, np.array([2, 3])]
        flags = np.arange(20) < index[:, None] - 1
        yield _race("mat2targets", f"{rows:,} rows", A=flags)
        yield _race(
            "targets2mat", f"{rows:,} rows", p=20, targets=targets, **{"target.index": index}
        )

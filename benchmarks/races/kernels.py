"""How far the three headline kernels are from the machine's limit, on one core.

A floor is the time that NumPy's vectorised or BLAS code takes for the arithmetic that any exact
implementation must do before it searches at all.
"""

import numpy as np
from scipy.special import erfc

import pycausal_port as cp

from ..measure import Figure, one_core, races, seconds
from ..workloads import linear_model
from .icp import experiments


def over_floor(work, ours, floor):
    with one_core():
        return Figure(work, seconds(ours) / seconds(floor), "times the floor")


def each(work, ours, count):
    with one_core():
        return Figure(work, 1e9 * seconds(ours) / count, "ns")


def pc_on(*shape):
    data, _ = linear_model(*shape)
    corr = np.corrcoef(data.T)
    return corr, lambda: cp.pc(cp.GaussCITest(corr, len(data)), 0.01, num_cores=1)


def icp_on(predictors):
    data, groups = experiments(predictors, 5000)
    return data, lambda: cp.icp(data[:, :-1], data[:, -1], groups, selection="all")


@races
def kernels():
    """The headline kernels against the machine's limit, on one core"""
    corr, search = pc_on(1000, 1000, 3)
    pairs = np.abs(corr[np.triu_indices(len(corr), 1)])
    work = "PC, 1,000 variables; floor: each pair's marginal p-value"
    yield over_floor(work, search, lambda: erfc(22 * np.arctanh(pairs)))
    _, search = pc_on(60, 5000, 8)
    yield each("PC, 60 variables, dense: per test", search, sum(search().n_edge_tests))

    data, search = icp_on(12)
    yield over_floor("ICP, 12 predictors; floor: the cross-products", search, lambda: data.T @ data)
    yield each("ICP, 12 predictors: per subset", search, 2**12)
    yield each("ICP, 20 predictors: per subset", icp_on(20)[1], 2**20)

    for name, shape in {"60 dense": (60, 5000, 8), "300 sparse": (300, 1000, 3)}.items():
        rows, _ = linear_model(*shape)
        work = f"GES, {name}; floor: the cross-products"
        yield over_floor(work, lambda rows=rows: cp.ges(rows), lambda rows=rows: rows.T @ rows)

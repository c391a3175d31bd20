"""Single conditional independence tests."""

import numpy as np

from r_reference import Case

from ..measure import against_r, races
from ..workloads import linear_model
from .pc import discrete_data


@races
def single_tests():
    """One conditional independence test"""
    corr = np.corrcoef(linear_model(100)[0].T)
    for size in 1, 3, 30:
        given = np.arange(size) + 3
        question, statistics = {"x": 1, "y": 2, "S": given}, {"C": corr, "n": 1000}
        for function, arguments in {
            "gaussCItest": question | {"suffStat": statistics},
            "zStat": question | statistics,
            "condIndFisherZ": question | statistics | {"cutoff": 1.96},
            "pcorOrder": {"i": 1, "j": 2, "k": given, "C": corr},
        }.items():
            yield against_r(f"{function} given {size}", Case(function, arguments))
    question = {"x": 1, "y": 2, "S": np.array([3])}
    for rows in 200, 10_000, 100_000:
        binary, ternary = ({"dm": discrete_data(5, rows, k), "adaptDF": False} for k in (2, 3))
        for function, arguments in {
            "binCItest": {"suffStat": binary},
            "disCItest": {"suffStat": ternary},
            "gSquareBin": binary,
            "gSquareDis": ternary,
        }.items():
            yield against_r(f"{function}, {rows:,} rows", Case(function, question | arguments))

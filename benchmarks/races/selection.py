"""Variable selection and correlation estimates."""

import numpy as np

from r_reference import Case
from r_reference.cases.selection import COR_METHODS, COR_TESTS

from ..measure import against_r, races
from ..workloads import linear_model


def _regression(variables, rows, causes):
    data, _ = linear_model(variables, rows)
    response = data[:, :causes].sum(axis=1) + np.random.default_rng(0).standard_normal(rows)
    return {"y": response, "dm": data, "alpha": 0.05}


@races
def selection():
    """PC-select"""
    for variables, rows, causes in ((5, 100, 2), (100, 1000, 5), (1000, 1000, 10), (3000, 100, 5)):
        arguments, size = _regression(variables, rows, causes), f"{variables:,} x {rows:,}"
        yield against_r(f"pcSelect, {size}", Case("pcSelect", arguments))
        case = Case("pcSelect.presel", arguments | {"alphapre": 0.2})
        yield against_r(f"pcSelect.presel, {size}", case)
    for method in ("Qn", "ogkQn"):
        case = Case("pcSelect", _regression(30, 1000, 5) | {"corMethod": method})
        yield against_r(f"pcSelect, {method}, 30 x 1,000", case)


@races
def correlation():
    """Correlation matrices and graphs"""
    for variables, rows in ((5, 50), (20, 1000), (60, 1000)):
        data, size = linear_model(variables, rows)[0], f"{variables} x {rows:,}"
        for method in COR_METHODS:
            yield against_r(f"mcor, {method}, {size}", Case("mcor", {"dm": data, "method": method}))
        for test in COR_TESTS if variables < 60 else ("pearson", "spearman"):
            case = Case("corGraph", {"dm": data, "Cmethod": test})
            yield against_r(f"corGraph, {test}, {size}", case)
    yield against_r("mcor, standard, 1,000 x 1,000", Case("mcor", {"dm": linear_model(1000)[0]}))

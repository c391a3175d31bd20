"""Cases for pcalg's variable selection and correlation estimates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..fixture import Case
from ..values import NA_REAL, Labelled
from . import pinned_cases, random_cases
from .draw import Draw, names

COR_METHODS = ("standard", "Qn", "QnStable", "ogkScaleTau2", "ogkQn", "shrink")
COR_TESTS = ("pearson", "kendall", "spearman")


def _sample(draw: Draw, count: int, rows: int) -> np.ndarray:
    values = draw.gaussian(draw.dag(count, 3), rows)
    if draw.chance(0.3):
        values += 20 * (draw.rng.random(values.shape) < 0.02)
    return values


def _in_some_form(draw: Draw, values: np.ndarray) -> Any:
    labels = names(values.shape[1])
    return draw.choice(
        [values, Labelled(values, [None, labels]), pd.DataFrame(values, None, labels)]
    )


def _regression(draw: Draw) -> dict[str, Any]:
    count, rows = draw.variables(1, 14), draw.rows(30, 500)
    values = _sample(draw, count, rows)
    slopes = draw.rng.uniform(-1, 1, count) * (draw.rng.random(count) < 0.4)
    slopes[draw.integer(0, count - 1)] = 1
    response = values @ slopes + draw.choice([0.1, 1, 2]) * draw.rng.standard_normal(rows)
    return {
        "y": response.round(4),
        "dm": _in_some_form(draw, values.round(4)),
        "alpha": draw.choice([0.001, 0.05, 0.2]),
        **draw.options({"corMethod": COR_METHODS}, 0.7),
        **draw.options({"directed": [True, False]}, 0.1),
    }


random_cases("pcSelect", shipped=4)(_regression)


@random_cases("pcSelect.presel", shipped=3)
def pc_select_presel(draw: Draw) -> dict[str, Any]:
    return _regression(draw) | {"alphapre": draw.choice([0.2, 0.6])}


@random_cases("mcor", shipped=3)
def mcor(draw: Draw) -> dict[str, Any]:
    values = _sample(draw, draw.variables(2, 10), draw.rows(25, 400)).round(draw.choice([2, 6]))
    return {"dm": _in_some_form(draw, values), **draw.options({"method": COR_METHODS}, 0.9)}


@random_cases("corGraph", shipped=4)
def cor_graph(draw: Draw) -> dict[str, Any]:
    rows = draw.rows(7, draw.choice([12, 60, 300]))
    values = _sample(draw, draw.variables(2, 12), rows).round(draw.choice([1, 5, 5]))
    if rows > 12 and draw.chance(0.3):
        values[draw.rng.random(values.shape) < 0.03] = NA_REAL
    options = draw.options({"alpha": [0.01, 0.11, 0.31, 0.61], "Cmethod": COR_TESTS}, 0.8)
    return {"dm": _in_some_form(draw, values), **options}


@pinned_cases
def methods() -> Iterator[Case]:
    draw = Draw("selection")
    values = draw.gaussian(draw.dag(6, 4), 60).round(3)
    regression = {"y": values[:, 0], "dm": values[:, 1:], "alpha": 0.2}
    for method in COR_METHODS:
        yield Case("mcor", {"dm": values, "method": method}, name=method)
        yield Case("pcSelect", regression | {"corMethod": method}, name=method)
    for test in COR_TESTS:
        for rows in (8, 30, 60):
            arguments = {"dm": values[:rows], "alpha": 0.11, "Cmethod": test}
            yield Case("corGraph", arguments, name=f"{test}-on-{rows}-rows")
    yield Case("mcor", {"dm": values.round(1), "method": "Qn"}, name="qn-in-single-precision")
    many = {"dm": draw.gaussian(draw.dag(20, 3), 30).round(3), "method": "ogkQn"}
    yield Case("mcor", many, name="signs-of-many-eigenvectors")
    uneven = {"dm": values[:, 1:] * [1, 1, 30, 1, 0.05], "corMethod": "Qn"}
    yield Case("pcSelect", regression | uneven, name="qn-clipped-to-one")


@pinned_cases
def awkward_data() -> Iterator[Case]:
    y, a, b, c = Draw("awkward").rng.standard_normal((4, 20)).round(2)
    gap, tied = np.where(np.arange(20) == 3, NA_REAL, b), np.where(np.arange(20) < 14, 0, b)
    for name, column in {"missing-value": gap, "constant-column": np.ones(20)}.items():
        table = np.column_stack([a, column, a + c])
        yield Case("mcor", {"dm": table}, name=name)
        yield Case("corGraph", {"dm": table}, name=name)
        yield Case("pcSelect", {"y": y + a, "dm": table, "alpha": 0.05}, name=name)
    yield Case("mcor", {"dm": np.column_stack([a, tied]), "method": "Qn"}, name="mostly-ties")
    copies = {"y": y + 3 * a, "dm": np.column_stack([a, 2 * a]), "alpha": 0.05}
    yield Case("pcSelect", copies, name="proportional-columns")
    short = {"y": y[:4], "dm": np.column_stack([y + a / 50, y + b / 50])[:4], "alpha": 0.05}
    yield Case("pcSelect", short, name="too-few-rows")
    noise = {"y": y, "dm": np.column_stack([a, b]), "alpha": 0.001, "alphapre": 0.001}
    yield Case("pcSelect.presel", noise, name="nothing-preselected")

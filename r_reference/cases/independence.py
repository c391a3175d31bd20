"""Cases for the conditional independence tests, and the arguments that every search shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..fixture import Case
from ..values import NA_REAL, Labelled, RFunction
from . import pinned_cases, random_cases
from .draw import Draw, covariance_of, labelled_square, names


def correlations(draw: Draw, count: int, hidden: int = 0) -> tuple[np.ndarray, float]:
    """A sample's correlation matrix and size. Some are not positive definite, or not whole."""
    rows = draw.rows(count + 8, 3000)
    data = draw.gaussian(draw.dag(count + hidden), rows)[:, :count]
    corr = np.corrcoef(data.T)
    if draw.chance(0.1):
        noise = np.triu(draw.rng.normal(0, 0.25, corr.shape), 1)
        corr = np.clip(corr + noise + noise.T, -0.99, 0.99)
    corr = np.triu(corr, 1).round(7)
    return corr + corr.T + np.eye(count), rows + (0.6 if draw.chance(0.1) else 0)


def categories(draw: Draw, count: int, most_levels: int, hidden: int = 0) -> np.ndarray:
    """Codes 0, 1, ... that cut Gaussian data at random quantiles. Every level occurs."""
    rows = draw.rows(60, 900)
    ranks = draw.gaussian(draw.dag(count + hidden, 2), rows)[:, :count].argsort(0).argsort(0)
    columns = []
    for column in ranks.T:
        levels = draw.integer(2, most_levels)
        cuts = (np.arange(1, levels) + draw.rng.uniform(-0.4, 0.4, levels - 1)) * rows / levels
        columns.append(np.searchsorted(cuts, column))
    return np.column_stack(columns)


def discrete_statistics(draw: Draw, count: int, binary: bool, hidden: int = 0) -> dict[str, Any]:
    """R's adaptDF is wrong beyond two levels, where it is mostly left to a twist."""
    data = categories(draw, count, 2 if binary else draw.choice([2, 3, 3, 4]), hidden)
    statistics = {"dm": data, "adaptDF": draw.chance(0.4 if data.max() == 1 else 0.03)}
    if not binary and draw.chance(0.7):
        statistics["nlev"] = data.max(axis=0) + 1 + (draw.rng.random(count) < 0.05)
    return statistics


def test_arguments(draw: Draw, count: int, hidden: int = 0) -> dict[str, Any]:
    """`suffStat`, `indepTest` and `alpha`. R's other tests are too slow for many variables."""
    kind = draw.choice(["binCItest", "disCItest", "user_test", *3 * ["gaussCItest"]])
    if count > 8 or kind == "gaussCItest":
        corr, rows = correlations(draw, count, hidden)
        kind, statistics = "gaussCItest", {"C": corr, "n": rows}
    elif kind == "user_test":
        rows = draw.rows(count + 8, 1000)
        corr = np.corrcoef(draw.gaussian(draw.dag(count + hidden), rows)[:, :count].T).round(7)
        statistics = {"corr": corr, "rows": rows}
    else:
        statistics = discrete_statistics(draw, count, kind == "binCItest", hidden)
    alpha = draw.choice([0.001, 0.01, 0.05, 0.05, 0.1, 0.3])
    return {"suffStat": statistics, "indepTest": RFunction(kind), "alpha": alpha}


def search_arguments(draw: Draw, count: int, hidden: int = 0) -> dict[str, Any]:
    naming = {"labels": np.array(names(count))} if draw.chance(0.7) else {"p": count}
    return test_arguments(draw, count, hidden) | naming


def constraints(draw: Draw, count: int) -> dict[str, Any]:
    """Now and then, fixed gaps and fixed edges, which never share a pair."""
    lots = np.triu(draw.rng.random((count, count)), 1)
    lots += lots.T
    gaps, edges = lots > draw.choice([0.2, 0.7, 0.9]), (lots > 0) & (lots < 0.15)
    return draw.options({"fixedGaps": [gaps], "fixedEdges": [edges]}, 0.2)


def draw_question(draw: Draw, count: int, most_given: int, keys: str = "xyS") -> dict[str, Any]:
    x, y, *given = draw.indices(count, 2 + draw.integer(0, min(most_given, count - 2))).tolist()
    nothing = None if draw.chance(0.5) else np.array([], int)
    return dict(zip(keys, (x, y, np.array(given) if given else nothing), strict=True))


def _gaussian_question(draw: Draw, keys: str = "xyS") -> tuple[dict[str, Any], dict[str, Any]]:
    count = draw.variables(2, 9)
    corr, rows = correlations(draw, count)
    statistics = {"C": labelled_square(corr) if draw.chance(0.5) else corr, "n": rows}
    return draw_question(draw, count, 7, keys), statistics


def _discrete_question(draw: Draw, binary: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    count = draw.variables(2, 9 if binary else 6)
    statistics = discrete_statistics(draw, count, binary)
    if draw.chance(0.3):
        statistics["dm"] = Labelled(statistics["dm"].astype(float), [None, names(count)])
    return draw_question(draw, count, draw.choice([2, 7] if binary else [1, 2, 4])), statistics


@random_cases("gaussCItest", shipped=8)
def gauss_ci_test(draw: Draw) -> dict[str, Any]:
    question, statistics = _gaussian_question(draw)
    return question | {"suffStat": statistics}


@random_cases("zStat", shipped=4)
def z_stat(draw: Draw) -> dict[str, Any]:
    question, statistics = _gaussian_question(draw)
    return question | statistics


@random_cases("condIndFisherZ", shipped=4)
def cond_ind_fisher_z(draw: Draw) -> dict[str, Any]:
    return {**z_stat(draw), "cutoff": draw.choice([0.67, 1.96, 2.58, 8.0])}


@random_cases("pcorOrder", shipped=4)
def pcor_order(draw: Draw) -> dict[str, Any]:
    question, statistics = _gaussian_question(draw, "ijk")
    return question | {"C": statistics["C"]} | draw.options({"cut.at": [0.1, 0.5, 1.0]})


@random_cases("binCItest", shipped=8)
def bin_ci_test(draw: Draw) -> dict[str, Any]:
    question, statistics = _discrete_question(draw, binary=True)
    return question | {"suffStat": statistics}


@random_cases("disCItest", shipped=8)
def dis_ci_test(draw: Draw) -> dict[str, Any]:
    question, statistics = _discrete_question(draw, binary=False)
    if isinstance(statistics["dm"], np.ndarray) and draw.chance(0.3):
        data = statistics["dm"]
        statistics["dm"] = pd.DataFrame(data, columns=names(data.shape[1]))
    return question | {"suffStat": statistics}


@random_cases("gSquareBin", shipped=5)
def g_square_bin(draw: Draw) -> dict[str, Any]:
    question, statistics = _discrete_question(draw, binary=True)
    return question | statistics | draw.options({"n.min": [0, 0, 100]})


@random_cases("gSquareDis", shipped=5)
def g_square_dis(draw: Draw) -> dict[str, Any]:
    question, statistics = _discrete_question(draw, binary=False)
    return question | statistics | draw.options({"n.min": [0, 0, 100]})


def correlation_from(covariance: np.ndarray) -> np.ndarray:
    scale = np.sqrt(covariance.diagonal())
    corr = covariance / np.outer(scale, scale)
    np.fill_diagonal(corr, 1)
    return corr


def chain_correlations(count: int) -> np.ndarray:
    """The population correlations of 1 -> 2 -> ... -> count."""
    return correlation_from(covariance_of(np.eye(count, k=1)))


@pinned_cases
def gaussian_tests() -> Iterator[Case]:
    def case(name: str, corr: Any, n: float, given: list[int]) -> Case:
        arguments = {"x": 1, "y": 2, "S": np.array(given, int)}
        return Case("gaussCItest", arguments | {"suffStat": {"C": corr, "n": n}}, name=name)

    chain, close = chain_correlations(4), 1 - 1e-9
    loadings = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]])
    indefinite = np.array([[10, 9, -9, 2], [9, 10, 9, 1], [-9, 9, 10, 3], [2, 1, 3, 10]]) / 10
    yield case("clamped", np.array([[1, close], [close, 1]]), 5, [])
    yield case("fractional-n", chain, 20.5, [3, 4])
    yield case("not-positive-definite", indefinite, 8, [3, 4])
    yield case("undefined-correlation", indefinite[np.ix_([3, 0, 1, 2], [3, 0, 1, 2])], 30, [3, 4])
    yield case("sum-among-the-given", correlation_from(loadings @ loadings.T), 100, [3, 4])
    yield case("too-few-rows", chain, 5, [3, 4])
    yield case("just-enough-rows", chain, 6, [3, 4])
    yield case("missing-correlation", np.array([[1, NA_REAL], [NA_REAL, 1]]), 100, [])
    question = {"x": 1, "y": 2, "S": np.array([3, 4]), "C": chain, "n": 4}
    yield Case("zStat", question, name="too-few-rows")
    yield Case("condIndFisherZ", question | {"cutoff": 1.96}, name="too-few-rows")


@pinned_cases
def discrete_tests() -> Iterator[Case]:
    def case(function: str, name: str, data: Any, given: list[int], adapt: bool = False) -> Case:
        arguments = {"x": 1, "y": 2, "S": np.array(given, int)}
        return Case(function, arguments | {"suffStat": {"dm": data, "adaptDF": adapt}}, name=name)

    rng = Draw("discrete tests").rng
    binary, ternary = rng.integers(0, 2, (330, 7)), rng.integers(0, 3, (700, 4))
    binary[:, 1] = binary[:, 0]
    for function in "binCItest", "disCItest":
        yield case(function, "five-conditioners", binary, [3, 4, 5, 6, 7])
        yield case(function, "too-few-rows", binary[:39, :4], [3, 4])
        yield case(function, "just-enough-rows", binary[:40, :4], [3, 4])
        yield case(function, "adapted-df-unconditional", binary[:12, :2], [], adapt=True)
        yield case(function, "adapted-df-floor", binary[:40, :3], [3], adapt=True)
    yield case("binCItest", "constant-column", binary[:20, :2] * [1, 0], [])
    yield case("disCItest", "repeated-variable", ternary, [2, 3])
    yield case("disCItest", "codes-from-one", np.add(ternary[:60, :2], [1, 0]), [])
    yield case("disCItest", "adapted-df-ternary", ternary, [3, 4], adapt=True)
    sparse = np.column_stack([ternary[:, 0], ternary[:, 1:3].min(axis=1), ternary[:, 2:]])
    yield case("disCItest", "adapted-df-ternary-with-empty-cells", sparse, [3, 4], adapt=True)

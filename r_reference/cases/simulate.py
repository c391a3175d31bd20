"""Cases for pcalg's random graphs and data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from ..values import Labelled, RFunction, RObject
from . import pinned_cases, random_cases
from .draw import Draw, graph_nel, names
from .random import rounding_state

ERROR_DISTRIBUTIONS = ("normal", "cauchy", "t4", "mix", "mixt3", "mixN100")
IGRAPH_METHODS = ("regular", "watts", "bipartite", "barabasi", "power", "interEr")
_FLAG = [True, False]


def gauss_pardag(weights: np.ndarray, variances: np.ndarray, intercepts: np.ndarray) -> RObject:
    structure = {"nodes": np.array(names(len(weights))), "from_to": (weights != 0).astype(int)}
    parameters = {"weights": weights, "err_var": variances, "intercept": intercepts}
    return RObject("GaussParDAG", structure | parameters)


@random_cases("randomDAG")
def random_dag(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, 120 if draw.hard else 25)
    options: dict[str, list[Any]] = {
        "lB": [-1, 0.5, 1],
        "uB": [1, 2.5],
        "V": [np.array(names(count))],
    }
    return {"n": count, "prob": draw.integer(1, 20) / 20, **draw.options(options)}


@random_cases("rmvDAG")
def rmv_dag(draw: Draw) -> dict[str, Any]:
    count, rows = draw.variables(2, 15), draw.rows(1, 2000) // 4 + 1
    arguments = {"n": rows, "dag": graph_nel(draw.dag(count, shuffle=False))}
    if draw.chance(0.15):
        arguments["errMat"] = draw.rng.random((rows, count)).round(2)
    return (
        arguments
        | draw.options({"errDist": ERROR_DISTRIBUTIONS}, 0.85)
        | draw.options(
            {"mix": [0, 0.25, 0.5, 1], "back.compatible": _FLAG, "use.node.names": _FLAG}
        )
    )


@random_cases("randDAG", shipped=6)
def rand_dag(draw: Draw) -> dict[str, Any]:
    """Mostly the two methods whose graph a seed fixes."""
    method = draw.choice(IGRAPH_METHODS if draw.chance(0.25) else ["er", "geometric"])
    count = 2 * (draw.variables(10, 40) // 2)
    parameters: dict[str, dict[str, list[Any]]] = {
        "geometric": {"par1": [1, 3, 5], "par2": ["geo"]},
        "watts": {"par1": [0, 0.2, 1]},
        "bipartite": {"par1": [0.25, 0.4]},
        "barabasi": {"par1": [0.5, 2]},
        "interEr": {"par2": [0.1, 0.5]},
    }
    degree = draw.choice([3, 3, 4] if method in IGRAPH_METHODS else [1, 2.5, 4, 8])
    arguments = {"n": count, "d": min(degree, count // 3) if method == "bipartite" else degree}
    weights: list[Any] = [RFunction("runif"), [RFunction("runif"), -1, 2]]
    if method not in IGRAPH_METHODS:  # A recorded function knows only R's number of edges.
        weights.append(RFunction("rising_weights"))
    options = {"DAG": _FLAG, "weighted": _FLAG, "wFUN": weights}
    return arguments | {"method": method} | draw.options(options | parameters.get(method, {}))


@random_cases("r.gauss.pardag", shipped=5)
def r_gauss_pardag(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, 20)
    options: dict[str, list[Any]] = {
        "top.sort": _FLAG,
        "normalize": [True],
        "neg.coef": _FLAG,
        "lbe": [0.5, 1],
        "ube": [1, 1.5],
        "lbv": [0.1, 1],
        "ubv": [1, 3],
        "labels": [np.array(names(count))],
    }
    return {"p": count, "prob": draw.integer(1, 10) / 10, **draw.options(options)}


@random_cases("rmvnorm.ivent", shipped=5)
def rmvnorm_ivent(draw: Draw) -> dict[str, Any]:
    count, rows = draw.variables(2, 12), draw.rows(1, 400) // 4 + 1
    variances = draw.rng.integers(0 if draw.hard else 1, 8, count) / 4
    model = gauss_pardag(draw.dag(count), variances, draw.rng.integers(-2, 3, count) / 2)
    if draw.chance(0.25):
        return {"n": rows, "object": model}
    targets = draw.indices(count, draw.integer(1, min(count, 3)))
    shape = (rows, 1) if len(targets) == 1 and draw.chance(0.5) else (len(targets),)
    levels = draw.rng.normal(size=shape).round(2)
    return {"n": rows, "object": model, "target": targets, "target.value": levels}


@random_cases("mat2targets", shipped=3)
def mat2targets(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, 20)
    patterns = draw.rng.random((draw.integer(2, 6), count)) < 0.3
    patterns[0] = False
    flags = patterns[draw.rng.integers(len(patterns), size=draw.rows(4, 60))]
    return {"A": Labelled(flags, [None, names(count)]) if draw.chance(0.3) else flags}


@random_cases("targets2mat", shipped=3)
def targets2mat(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, 20)
    drawn = [draw.indices(count, draw.integer(0, 3)) for _ in range(draw.integer(2, 6))]
    targets = list({frozenset(target): target for target in drawn}.values())
    index = draw.rng.integers(len(targets), size=draw.rows(2, 60)) + 1
    return {"p": count, "targets": targets, "target.index": index}


@pinned_cases
def graphs() -> Iterator[Case]:
    yield Case("randomDAG", {"n": 2, "prob": 1}, 1, "last-pair-is-not-sampled")
    yield Case("randomDAG", {"n": 4, "prob": 0}, 1, "no-edges")
    yield Case("randomDAG", {"n": 8, "prob": 0.3}, rounding_state(), "rounding-sampler")
    yield Case("randomDAG", {"n": 4, "prob": 1.5}, 1, "probability-above-one")
    for method in ("er", "geometric", *IGRAPH_METHODS):
        yield Case("randDAG", {"n": 10, "d": 4, "method": method}, 1, method)
    yield Case(
        "randDAG", {"n": 6, "d": 2, "wFUN": [RFunction("runif"), 1, 4]}, 1, "uniform-weights"
    )
    by_distance = {"n": 8, "d": 3, "method": "geometric", "par2": "geo", "DAG": False}
    yield Case("randDAG", by_distance, 1, "undirected-and-weighted-by-distance")
    yield Case("randDAG", {"n": 6, "d": 2, "wFUN": RFunction("rising_weights")}, 1, "own-weights")
    with_option = [RFunction("rising_weights"), 2.0]
    yield Case("randDAG", {"n": 6, "d": 2, "wFUN": with_option}, 1, "own-weights-with-an-option")
    yield Case("r.gauss.pardag", {"p": 5, "prob": 0.6, "normalize": True}, 1, "unit-variances")


@pinned_cases
def data() -> Iterator[Case]:
    weights = np.array([[0, 0.5, -0.8], [0, 0, 0.3], [0, 0, 0]])
    dag = graph_nel(weights)
    for name in ERROR_DISTRIBUTIONS:
        yield Case("rmvDAG", {"n": 15, "dag": dag, "errDist": name, "mix": 0.3}, 1, name)
    yield Case("rmvDAG", {"n": 2, "dag": dag, "errDist": "cau"}, 1, "abbreviated-choice")
    yield Case("rmvDAG", {"n": 3, "dag": dag, "errMat": np.eye(3)}, name="given-errors")
    yield Case("rmvDAG", {"n": 3, "dag": graph_nel(weights.T)}, 1, "not-in-topological-order")
    scrambled = {"n": 3, "dag": RObject("reversedGraph", dag.fields), "back.compatible": True}
    yield Case("rmvDAG", scrambled, 1, "back-compatible-scrambles-weights")

    model = gauss_pardag(weights.T, np.array([1, 0, 0.5]), np.array([1.0, 2, 3]))
    yield Case("rmvnorm.ivent", {"n": 4, "object": model}, 1, "node-without-noise")
    levels = {"target": np.array([3, 2]), "target.value": np.arange(8.0).reshape(4, 2)}
    yield Case("rmvnorm.ivent", {"n": 4, "object": model, **levels}, 1, "values-for-two-targets")

    yield Case("mat2targets", {"A": np.eye(3, dtype=bool)}, name="one-target-in-every-row")
    yield Case("mat2targets", {"A": ~np.eye(3, dtype=bool)}, name="two-targets-in-every-row")
    yield Case("mat2targets", {"A": np.zeros((2, 3), bool)}, name="no-target-in-any-row")
    yield Case("targets2mat", {"p": 2, "targets": [1, 3], "target.index": 1}, name="unknown-target")

"""Cases for the skeleton search, PC, and the steps between them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ..fixture import Case
from ..values import NA_REAL, RFunction, RObject
from . import pinned_cases, random_cases
from .draw import Draw, covariance_of, graph_nel, names
from .independence import (
    chain_correlations,
    constraints,
    correlation_from,
    search_arguments,
    test_arguments,
)

_METHODS = ["stable", "original", "stable.fast"]
_ORIENTATIONS: dict[str, dict[str, Any]] = {
    "default": {},
    "conservative": {"conservative": True},
    "majority": {"maj.rule": True},
    "conflicts": {"solve.confl": True},
    "conservative-conflicts": {"conservative": True, "solve.confl": True},
    "majority-conflicts": {"maj.rule": True, "solve.confl": True},
    "rand": {"u2pd": "rand"},
    "retry": {"u2pd": "retry"},
}


def _search(draw: Draw, method: str) -> dict[str, Any]:
    count = draw.variables(2, draw.choice([7, 8, 12, 22]))
    arguments = search_arguments(draw, count) | constraints(draw, count)
    options: dict[str, list[Any]] = {"m.max": [0, 1, 2, 3.0, np.inf], "NAdelete": [True, False]}
    return arguments | draw.options(options, 0.2) | draw.options({method: _METHODS}, 0.55)


@random_cases("skeleton", shipped=40)
def skeleton(draw: Draw) -> dict[str, Any]:
    arguments = _search(draw, "method")
    if arguments["indepTest"].name == "user_test" and draw.chance(0.4):
        arguments["indepTest"] = RFunction("user_test_with_na")
        arguments["suffStat"]["blind"] = draw.integer(arguments.get("method") == "stable.fast", 2)
    return arguments


@random_cases("pc", shipped=80)
def pc(draw: Draw) -> dict[str, Any]:
    return _search(draw, "skel.method") | draw.choice(list(_ORIENTATIONS.values()))


def random_fit(
    draw: Draw, count: int, directed: float = 0, degrees: Sequence[int] = (2, 3, 4)
) -> RObject:
    """A DAG's skeleton, with sets that give its colliders and, at some rate, the opposite."""
    dag = draw.dag(count, draw.choice(degrees)) != 0
    adjacent, errors = dag | dag.T, draw.choice([0, 0.05, 0.3])
    rows = []
    for a, c in combinations(range(count), 2):
        if not adjacent[a, c]:
            inside = ~(dag[a] & dag[c]) ^ (draw.rng.random(count) < errors)
            members = np.flatnonzero(adjacent[a] & adjacent[c] & inside)
            rows.append([*draw.choice([(a, c), (c, a)]), *members])
    edges = adjacent & ~(dag.T & (draw.rng.random(dag.shape) < directed))
    sepsets = [np.array(row) + 1 for row in sorted(rows)]
    return RObject("pcAlgo", {"graph": graph_nel(edges), "sepsets": sepsets})


def some_triples(draw: Draw, fit: Any) -> np.ndarray:
    """A tenth of a fit's triples, by pcalg's numbers."""
    edges = fit["graph"]["from_to"]
    adjacent, count = (edges + edges.T) > 0, len(edges)
    a, b, c = np.nonzero(adjacent[:, :, None] & adjacent)
    chosen = (a != c) & (draw.rng.random(len(a)) < 0.1)
    return (c + 1 + count * (b + 1 + count * (a + 1)))[chosen].astype(float)


@random_cases("udag2pdag", shipped=6)
def udag2pdag(draw: Draw) -> dict[str, Any]:
    return {"gInput": random_fit(draw, draw.variables(3, 14))}


@random_cases("udag2pdagSpecial", shipped=6)
def udag2pdag_special(draw: Draw) -> dict[str, Any]:
    return {"gInput": random_fit(draw, draw.variables(3, 10))} | draw.options(
        {"n.max": [1, 3, 20]}, 0.6
    )


@random_cases("udag2pdagRelaxed", shipped=10)
def udag2pdag_relaxed(draw: Draw) -> dict[str, Any]:
    count, colliders = draw.variables(3, 14), draw.chance(0.75)
    arguments = {
        "gInput": random_fit(draw, count, 0 if colliders else 0.3),
        "orientCollider": colliders,
    }
    options: dict[str, list[Any]] = {
        "solve.confl": [True],
        "unfVect": [some_triples(draw, arguments["gInput"])],
        "rules": [draw.rng.random(3) < 0.7],
    }
    return arguments | draw.options(options)


@random_cases("pc.cons.intern", shipped=8)
def pc_cons_intern(draw: Draw) -> dict[str, Any]:
    count = draw.variables(3, 9)
    versions = np.array([draw.integer(1, 2), draw.integer(1, 2)])
    arguments = {"sk": random_fit(draw, count), "version.unf": versions} | test_arguments(
        draw, count
    )
    return arguments | draw.options({"maj.rule": [True, True, False]}, 0.6)


def _gaussian(corr: np.ndarray, n: float = 500, alpha: float = 0.05) -> dict[str, Any]:
    return {
        "suffStat": {"C": corr, "n": n},
        "indepTest": RFunction("gaussCItest"),
        "alpha": alpha,
        "labels": np.array(names(len(corr))),
    }


def _pair(count: int, a: int, b: int) -> np.ndarray:
    matrix = np.zeros((count, count), bool)
    matrix[a - 1, b - 1] = matrix[b - 1, a - 1] = True
    return matrix


def _sample(seed: str, count: int, rows: int, degree: float) -> np.ndarray:
    draw = Draw(seed)
    return np.corrcoef(draw.gaussian(draw.dag(count, degree), rows).T).round(7)


@pinned_cases
def options() -> Iterator[Case]:
    """Every orientation after every skeleton, on a sample whose colliders conflict."""
    sample = _gaussian(_sample("conflicts", 8, 300, 3.5), 300)
    for method in _METHODS:
        prefix = method.replace(".", "-")
        yield Case("skeleton", sample | {"method": method}, name=f"{prefix}-bookkeeping")
        for name, chosen in _ORIENTATIONS.items():
            yield Case("pc", sample | chosen | {"skel.method": method}, 1, f"{prefix}-{name}")
    yield Case("pc", sample | {"skel.method": "orig", "u2pd": "ret"}, 1, "abbreviated-choices")
    yield Case("skeleton", sample | {"numCores": 2}, name="cores-ignored")
    yield Case("skeleton", sample | {"numCores": 2, "method": "stable.fast"}, name="cores-used")
    yield Case("pc", sample | {"conservative": True, "maj.rule": True}, name="both-voting-rules")
    yield Case("pc", sample | {"solve.confl": True, "u2pd": "rand"}, name="conflicts-with-rand")
    wide = _gaussian(_sample("wide", 14, 12, 1.5), 12)
    yield Case("pc", wide, name="more-columns-than-rows")


@pinned_cases
def chains() -> Iterator[Case]:
    corr = chain_correlations(3)
    chain, ends = _gaussian(corr), _pair(3, 1, 3)
    missing = np.where(_pair(3, 1, 2) | _pair(3, 2, 3), NA_REAL, corr)
    doubled = corr[np.ix_([0, 1, 2, 1], [0, 1, 2, 1])]
    loadings = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]])
    for name, arguments in {
        "fixed-gap-makes-collider": chain | {"fixedGaps": ends},
        "fixed-gap-with-majority": chain | {"fixedGaps": ends, "maj.rule": True},
        "all-gaps": chain | {"fixedGaps": np.ones((3, 3), bool)},
        "fixed-edge": chain | {"fixedEdges": ends},
        "fixed-gap-and-edge": chain | {"fixedGaps": ends, "fixedEdges": ends},
        "asymmetric-gaps": chain | {"fixedGaps": np.triu(ends)},
        "missing-correlation": _gaussian(missing) | {"NAdelete": False},
        "duplicated-column": _gaussian(doubled),
        "sum-of-two-columns": _gaussian(correlation_from(loadings @ loadings.T)),
        "too-few-rows": _gaussian(corr, 4, 0.6),
        "too-few-rows-stable-fast": _gaussian(corr, 3) | {"skel.method": "stable.fast"},
        "covariance-matrix": _gaussian(covariance_of(np.eye(3, k=1))),
        "alpha-above-one": _gaussian(corr, alpha=2.0),
        "too-few-labels": chain | {"labels": np.array(names(2))},
        "stable-fast-max-ord": chain | {"skel.method": "stable.fast"},
        "stable-fast-fractional-n": _gaussian(corr, 30.9) | {"skel.method": "stable.fast"},
    }.items():
        yield Case("pc", arguments, name=name)
    for method in "stable", "stable.fast":
        for delete in True, False:
            arguments = chain | {
                "suffStat": {"corr": corr, "rows": 500, "blind": 0},
                "indepTest": RFunction("user_test_with_na"),
                "method": method,
                "NAdelete": delete,
                "m.max": 0,
            }
            name = f"{method.replace('.', '-')}-na-{'deleted' if delete else 'kept'}"
            yield Case("skeleton", arguments, name=name)


@pinned_cases
def third_rules() -> Iterator[Case]:
    """udag2pdag's third rule also takes a directed edge for a missing one, which shows here."""
    edges = [(1, 2), (1, 3), (1, 5), (2, 3), (2, 5), (2, 6), (3, 4), (3, 5), (4, 5), (4, 6), (5, 6)]
    adjacent = np.any([_pair(6, *edge) for edge in edges], axis=0)
    sepsets = [np.array(row) for row in ([1, 4, 5], [1, 6, 2, 5], [2, 4, 3, 5], [3, 6, 5])]
    fit = RObject("pcAlgo", {"graph": graph_nel(adjacent), "sepsets": sepsets})
    for function in "udag2pdag", "udag2pdagSpecial", "udag2pdagRelaxed":
        yield Case(function, {"gInput": fit}, name="third-rule")


@pinned_cases
def few_discrete_rows() -> Iterator[Case]:
    """The chain's edges are removed by tests that have too few rows."""
    rng = Draw("few discrete rows").rng
    data = np.logical_xor.accumulate(rng.random((19, 3)) < [0.5, 0.1, 0.1], axis=1).astype(int)
    arguments = {"suffStat": {"dm": data, "adaptDF": False}, "indepTest": RFunction("binCItest")}
    yield Case("pc", arguments | {"alpha": 0.05, "p": 3}, name="g2-too-few-rows")

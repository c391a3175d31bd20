"""Cases for the searches that allow for hidden variables, and for their steps."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ..fixture import Case
from ..values import RFunction
from . import pinned_cases, random_cases
from .draw import Draw, covariance_of, graph_nel, labelled_square, names
from .graph_classes import ARROW, CIRCLE, ancestral_graph, descendants, mag_of
from .independence import chain_correlations, constraints, correlation_from, test_arguments

_METHODS = ["stable", "original", "stable.fast"]
_VOTES: list[dict[str, Any]] = [{}, {}, {"conservative": True}, {"maj.rule": True}]
# Spirtes, Glymour and Scheines's example: only {1, 2, 3} separates 0 and 4, and 2 is adjacent to
# neither. The last two nodes are hidden.
_DISTANT_SET = [(2, 1), (2, 3), (1, 4), (3, 0), (5, 0), (5, 1), (6, 3), (6, 4)]


def confounded_model(draw: Draw, count: int, planted: float = 0.3) -> np.ndarray:
    """The weights of `count` observed variables and, after them, hidden causes of two each."""
    plant = count >= 5 and draw.chance(planted)
    hidden = 2 + draw.integer(0, 1) if plant else draw.integer(0, count // 2 + 1)
    weights = np.zeros((count + hidden, count + hidden))
    weights[:count, :count] = draw.dag(count, 0.7 if plant else 2, shuffle=False)
    for cause in range(count, count + hidden):
        weights[cause, draw.indices(count, 2) - 1] = draw.rng.uniform(0.5, 1, 2).round(2)
    if plant:
        nodes = np.array([*np.sort(draw.indices(count, 5) - 1)[[3, 1, 0, 2, 4]], count, count + 1])
        weights[np.ix_(nodes, nodes)] = weights[count : count + 2] = 0
        causes, effects = nodes[np.transpose(_DISTANT_SET)]
        weights[causes, effects] = draw.rng.uniform(0.5, 1, len(causes)).round(2)
    order = [*draw.rng.permutation(count), *range(count, count + hidden)]
    return weights[np.ix_(order, order)]


def _gaussian(corr: np.ndarray, n: float, alpha: float) -> dict[str, Any]:
    return {"suffStat": {"C": corr, "n": n}, "indepTest": RFunction("gaussCItest"), "alpha": alpha}


def _sample(draw: Draw, weights: np.ndarray, count: int) -> dict[str, Any]:
    """Correlations from a sample of a moderate or a large size, drawn without its rows."""
    rows, size = draw.choice([100, 500, 5000, 100_000]), len(weights)
    factor = np.tril(draw.rng.standard_normal((size, size)), -1)
    factor += np.diag(np.sqrt(draw.rng.chisquare(rows - 1 - np.arange(size))))
    factor = np.linalg.cholesky(covariance_of(weights)) @ factor
    corr = np.triu(correlation_from(factor @ factor.T)[:count, :count], 1).round(7)
    return _gaussian(
        corr + corr.T + np.eye(count), rows, draw.choice([0.001, 0.01, 0.01, 0.05, 0.2])
    )


def _search(draw: Draw, count: int, planted: float = 0.3) -> dict[str, Any]:
    if count <= 7 and draw.chance(0.4):
        arguments = test_arguments(draw, count, draw.integer(0, 2))
    elif count <= 5 and draw.chance(0.2):
        mag = ancestral_graph(draw, count, "mag")
        arguments = {"suffStat": {"g": mag}, "indepTest": RFunction("dsepAMTest"), "alpha": 0.5}
    else:
        arguments = _sample(draw, confounded_model(draw, count, planted), count)
    return arguments | ({"labels": np.array(names(count))} if draw.chance(0.5) else {"p": count})


def _rules(draw: Draw) -> dict[str, Any]:
    return draw.options({"rules": [draw.rng.random(10) < 0.7]}, 0.2)


def _jci(draw: Draw, count: int) -> dict[str, Any]:
    context = draw.indices(count, draw.integer(1, 3))
    return {"jci": draw.choice(["0", "1", "12", "123"]), "contextVars": context}


def _selection(draw: Draw, count: int) -> dict[str, Any]:
    if draw.chance(0.3):
        return {"selectionBias": False} | _jci(draw, count)
    return draw.options({"selectionBias": [True, False]}, 0.2)


@random_cases("fci", shipped=30)
def fci(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, 10) if draw.chance(0.3) else draw.variables(5, 10)
    arguments = _search(draw, count) | constraints(draw, count) | _selection(draw, count)
    arguments |= _rules(draw) | draw.choice(_VOTES)
    options: dict[str, list[Any]] = {
        "skel.method": _METHODS,
        "pdsep.max": [2, 4, 6.0, np.inf],
        "doPdsep": [True, False],
        "biCC": [True, "p" in arguments, "p" in arguments],
        "NAdelete": [True, False],
    }
    limit = draw.choice([0, 1, 2, 3.0, 5])
    variants: list[Any] = [
        {"type": "adaptive"},
        {"type": "anytime", "m.max": limit},
        {"m.max": limit},
    ]
    if arguments.get("jci") == "123":
        arguments.pop("fixedGaps", None)
    return arguments | draw.options(options, 0.25) | draw.choice(variants + 5 * [{}])


@random_cases("rfci", shipped=16)
def rfci(draw: Draw) -> dict[str, Any]:
    count = draw.variables(2, draw.choice([7, 14, 24]))
    arguments = _search(draw, count) | constraints(draw, count) | _rules(draw)
    options: dict[str, list[Any]] = {"skel.method": _METHODS, "m.max": [0, 1, 2, 3.0, np.inf]}
    return arguments | draw.options(options, 0.25) | draw.choice(_VOTES)


@random_cases("fciPlus", shipped=12)
def fci_plus(draw: Draw) -> dict[str, Any]:
    count = draw.variables(3, draw.choice([7, 10, 18]))
    return _search(draw, count, planted=0.6) | _selection(draw, count) | {"verbose": False}


@random_cases("dag2pag", shipped=8)
def dag2pag(draw: Draw) -> dict[str, Any]:
    count = draw.variables(3, 16)
    weights = draw.dag(count, 3, shuffle=False)
    latent = draw.indices(max(count // 2, 1), draw.integer(0, min(4, count - 2)))
    if count <= 7 and draw.chance(0.3):
        oracle = {"g": graph_nel(weights != 0)}
        arguments = {"suffStat": oracle, "indepTest": RFunction("dsepTest"), "alpha": 0.5}
    else:
        arguments = _sample(draw, weights, count)
    return arguments | {"graph": graph_nel(weights), "L": latent} | _rules(draw)


def _nested_sets(draw: Draw, inside: np.ndarray, adjacent: np.ndarray) -> list[list[Any]]:
    """For each missing edge, on one side, the nodes where `inside[a, c]` is true."""
    sets: list[list[Any]] = [[None] * len(adjacent) for _ in adjacent]
    for a, c in combinations(range(len(adjacent)), 2):
        if not adjacent[a, c]:
            x, y = draw.choice([(a, c), (c, a)])
            sets[x][y] = np.setdiff1d(np.flatnonzero(inside[a, c]), [a, c]) + 1
    return sets


def _skeleton(draw: Draw, weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A MAG's skeleton with some edges added, and sets of ancestors with some errors."""
    extra = np.triu(draw.rng.random((count, count)) < draw.choice([0, 0, 0.1]), 1)
    adjacent = (mag_of(draw, weights != 0, count) != 0) | extra | extra.T
    above = descendants(weights != 0)[:count, :count].T
    wrong = draw.rng.random(3 * [count]) < draw.choice([0, 0, 0.03, 0.2])
    inside = (above[:, None] | above) ^ wrong
    # With few colliders, cycles of circles stay for the rules on selection.
    return adjacent, inside | (draw.rng.random(count) < draw.choice([0, 0, 0, 0.7, 1]))


def _ambiguous(draw: Draw, adjacent: np.ndarray) -> dict[str, Any]:
    count = len(adjacent)
    a, b, c = np.nonzero(adjacent[:, :, None] & adjacent & ~adjacent[:, None])
    chosen = (a != c) & (draw.rng.random(len(a)) < 0.08)
    numbers = c + 1 + count * (b + 1 + count * (a + 1.0))
    return draw.options({"unfVect": [numbers[chosen]]})


@random_cases("pdsep", shipped=6)
def pdsep(draw: Draw) -> dict[str, Any]:
    count = draw.variables(4, 10)
    weights = confounded_model(draw, count)
    adjacent, inside = _skeleton(draw, weights, count)
    arguments = _sample(draw, weights, count) | _ambiguous(draw, adjacent) | {"p": count}
    arguments |= {"skel": _numbered_skeleton(adjacent), "pMax": np.where(adjacent, 1e-30, 1)}
    fixed = np.triu(adjacent & (draw.rng.random(adjacent.shape) < 0.2))
    options: dict[str, list[Any]] = {
        "m.max": [1, 2, 5, np.inf],
        "pdsep.max": [3, 6, np.inf],
        "biCC": [bool(adjacent.any())],
        "fixedEdges": [fixed | fixed.T],
    }
    return (
        arguments | {"sepset": _nested_sets(draw, inside, adjacent)} | draw.options(options, 0.25)
    )


def _numbered_skeleton(adjacent: np.ndarray) -> Any:
    return graph_nel(adjacent, [str(number + 1) for number in range(len(adjacent))])


@random_cases("udag2pag", shipped=14)
def udag2pag(draw: Draw) -> dict[str, Any]:
    count = draw.variables(3, 16)
    adjacent, inside = _skeleton(draw, confounded_model(draw, count), count)
    pag: Any = draw.choice([adjacent, labelled_square(adjacent * 1.0)])
    arguments = _rules(draw) | _ambiguous(draw, adjacent)
    if draw.chance(0.2):
        marks = draw.rng.choice([1, 2, 3], adjacent.shape, p=[0.6, 0.25, 0.15])
        pag, arguments["orientCollider"] = adjacent * marks, draw.chance(0.5)
    if draw.chance(0.25):
        arguments |= _jci(draw, count)
    return arguments | {"pag": pag, "sepset": _nested_sets(draw, inside, adjacent)}


@random_cases("udag2apag", shipped=5)
def udag2apag(draw: Draw) -> dict[str, Any]:
    """Only edges outside triangles are separable, or R might loop for ever on a long path."""
    count = draw.variables(4, 10)
    weights = confounded_model(draw, count)
    adjacent, inside = _skeleton(draw, weights, count)
    apart = ~adjacent & ~np.eye(count, dtype=bool)
    colliders = adjacent[:, None] & adjacent & apart[..., None] & ~inside
    apag = np.where(colliders.any(axis=1), ARROW, adjacent * CIRCLE)
    arguments = _sample(draw, weights, count) | _rules(draw) | _ambiguous(draw, adjacent)
    arguments["indepTest"] = RFunction("test_of_edges")
    arguments["suffStat"]["separable"] = adjacent & ~(adjacent @ adjacent)
    return arguments | {"apag": apag, "sepset": _nested_sets(draw, inside, adjacent)}


def _distant_set(order: list[int]) -> dict[str, Any]:
    weights = np.zeros((7, 7))
    weights[tuple(np.transpose(_DISTANT_SET))] = [0.9, 0.8, 0.7, 0.6, 0.8, 0.9, 0.7, 0.9]
    corr = correlation_from(covariance_of(weights))[np.ix_(order, order)]
    return _gaussian(corr, 1e6, 0.01) | {"labels": np.array(names(5))}


def _pair(count: int, a: int, b: int) -> np.ndarray:
    matrix = np.zeros((count, count), bool)
    matrix[a, b] = matrix[b, a] = True
    return matrix


@pinned_cases
def hidden_variables() -> Iterator[Case]:
    distant, at_first = _distant_set([2, 0, 1, 3, 4]), _distant_set([0, 1, 2, 3, 4])
    for function in "fci", "rfci", "fciPlus":
        yield Case(function, distant, name="distant-separating-set")
    yield Case("fciPlus", at_first, name="distant-set-at-the-first-variable")
    # The distant set's p-value is now between alpha and 0.01.
    doubtful: dict[str, Any] = _distant_set([2, 0, 1, 3, 4]) | {"alpha": 0.001}
    doubtful["suffStat"]["C"] += 0.0015 * _pair(5, 1, 4)
    yield Case("fciPlus", doubtful, name="level-of-the-minimal-set")
    options: dict[str, dict[str, Any]] = {
        "without-pdsep": {"doPdsep": False},
        "anytime": {"type": "anytime", "m.max": 2},
        "adaptive": {"type": "adaptive"},
        "adaptive-stable-fast": {"type": "adaptive", "skel.method": "stable.fast"},
        "few-candidates": {"pdsep.max": 2},
        "biconnected-with-labels": {"biCC": True},
        "conservative": {"conservative": True},
        "majority": {"maj.rule": True},
        "jci-with-selection-bias": {"jci": "1", "contextVars": 1},
    }
    for jci in "0", "1", "12", "123":
        options[f"jci-{jci}"] = {
            "jci": jci,
            "contextVars": np.array([1, 3]),
            "selectionBias": False,
        }
    for name, chosen in options.items():
        yield Case("fci", distant | chosen, name=name)

    chain = _gaussian(chain_correlations(3), 500, 0.05) | {"p": 3, "fixedGaps": _pair(3, 0, 2)}
    yield Case("fci", chain, name="fixed-gap-makes-a-collider")
    yield Case("fci", chain | {"maj.rule": True}, name="fixed-gap-with-majority-rule")
    # The fixed edge 1 - 4 opens the triple 1, 4, 5, and 1 is independent of 4 given 2.
    longer = _gaussian(chain_correlations(5), 500, 0.05) | {"p": 5, "fixedEdges": _pair(5, 0, 3)}
    yield Case("rfci", longer, name="fixed-edge")
    backwards = _gaussian(chain_correlations(3), 500, 0.05) | {"L": None}
    yield Case("dag2pag", backwards | {"graph": graph_nel(np.eye(3, k=-1))}, name="unsorted-nodes")

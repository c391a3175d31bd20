"""Cases for pcalg's causal effects and adjustment sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from ..values import Labelled
from . import pinned_cases, random_cases
from .draw import Draw, covariance_of, graph_nel
from .graph_classes import ARROW, TAIL, completed, descendants, pdag_of, random_dag
from .graphs import PDAG_TYPES, amat, from_edges, named_cases, numbered_graph, typed_matrix


def _ends(draw: Draw, arcs: np.ndarray, causes: int, outcomes: int) -> list[np.ndarray]:
    """Disjoint x, y and other nodes, 1-based. Mostly, arcs lead from the first x to the first y."""
    order = draw.rng.permutation(len(arcs)).tolist()
    pairs = np.argwhere(descendants(arcs) & ~np.eye(len(arcs), dtype=bool)).tolist()
    x, y = draw.choice(pairs) if pairs and draw.chance(0.9) else order[:2]
    rest = [node for node in order if node not in (x, y)]
    more_x, more_y, others = np.split(np.array(rest, int), [causes - 1, causes + outcomes - 2])
    return [np.r_[x, more_x] + 1, np.r_[y, more_y] + 1, others + 1]


def _few(draw: Draw, most: int = 3) -> int:
    return draw.integer(2, most) if draw.chance(0.3) else 1


def _model(draw: Draw, graph_type: str, causes: int, high: int = 12) -> dict[str, Any]:
    """A graph, the covariance of its model or of a sample from it, and a question."""
    dag = random_dag(draw, 2, high)
    weights = dag * draw.rng.uniform(0.3, 1, dag.shape).round(2)
    if draw.chance(0.3):
        mcov = covariance_of(weights)
    else:
        mcov = np.cov(draw.gaussian(weights, draw.rows(30, 200)).T).round(9)
    x, y, _ = _ends(draw, dag, causes, _few(draw))
    graph = numbered_graph(pdag_of(draw, dag, graph_type))
    return {"x.pos": x, "y.pos": y, "mcov": mcov, "graphEst": graph}


@random_cases("ida", shipped=12)
def ida(draw: Draw) -> dict[str, Any]:
    method = draw.choice(["local", "optimal", "global"])
    graph_type = draw.choice(["cpdag", "cpdag", "pdag", "any" if method == "local" else "dag"])
    causes = _few(draw, 2) if method == "optimal" else 1
    arguments = _model(draw, graph_type, causes, {"local": 12, "optimal": 9, "global": 7}[method])
    if graph_type == "pdag" or draw.chance(0.15):
        arguments["type"] = "pdag"
    if method != "optimal" and len(arguments["y.pos"]) == 1 and draw.chance(0.4):
        arguments["y.notparent"] = True
        if draw.chance(0.3):
            arguments["x.pos"], arguments["y.pos"] = arguments["y.pos"], arguments["x.pos"]
    return arguments | {"method": method}


@random_cases("idaFast", shipped=4)
def ida_fast(draw: Draw) -> dict[str, Any]:
    arguments = _model(draw, draw.choice(["cpdag", "cpdag", "any"]), 1, 20)
    count = len(arguments["mcov"])
    del arguments["y.pos"]
    return arguments | {"y.pos.set": draw.indices(count, draw.integer(1, count))}


@random_cases("jointIda")
def joint_ida(draw: Draw) -> dict[str, Any]:
    graph_type = draw.choice([*PDAG_TYPES, "cpdag"])
    arguments = _model(draw, graph_type, draw.integer(1, 4 if graph_type == "dag" else 3), 7)
    if draw.chance(0.15):
        arcs = arguments.pop("graphEst")["from_to"]
        kept = [arcs * (draw.rng.random(arcs.shape) < 0.7) for _ in range(draw.integer(1, 3))]
        arguments["all.pasets"] = [
            [np.flatnonzero(one[:, x - 1]) + 1 for x in arguments["x.pos"]] for one in kept
        ]
    elif draw.chance(0.7):
        arguments["type"] = graph_type
    return arguments | draw.options({"technique": ["RRC", "MCD", "MCD"]}, 0.7)


@random_cases("causalEffect", shipped=3)
def causal_effect(draw: Draw) -> dict[str, Any]:
    weights = draw.dag(draw.variables(2, 15), shuffle=False)
    x, y, _ = _ends(draw, weights != 0, 1, 1)
    return {"g": graph_nel(weights), "y": y, "x": x}


def _adjustment_question(
    draw: Draw, graph_type: str, high: int
) -> tuple[Labelled, list[np.ndarray]]:
    """A graph and its `_ends`. Mostly x has an edge into it, and a directed path to y."""
    for _ in range(draw.choice([1, 20, 20, 20, 20])):
        matrix = typed_matrix(draw, graph_type, 3, high)
        marks = matrix.values
        if graph_type in PDAG_TYPES:
            heads = arcs = marks < marks.T
        else:
            heads, arcs = marks == ARROW, (marks == ARROW) & (marks.T == TAIL)
        if (arcs := arcs & heads.T.any(axis=1, keepdims=True)).any():
            break
    return matrix, _ends(draw, arcs if arcs.any() else marks != 0, _few(draw, 2), _few(draw, 2))


@random_cases("gac", shipped=10)
def gac(draw: Draw) -> dict[str, Any]:
    graph_type = draw.choice([*PDAG_TYPES, "mag", "pag"])
    matrix, (x, y, others) = _adjustment_question(draw, graph_type, 10)
    return {"amat": matrix, "x": x, "y": y, "z": others[: draw.integer(0, 3)], "type": graph_type}


@random_cases("adjustment", shipped=10)
def adjustment(draw: Draw) -> dict[str, Any]:
    graph_type = draw.choice([*PDAG_TYPES, "dag", "mag", "pag"])
    set_type = draw.choice(["minimal", "minimal", "canonical", "all"])
    matrix, (x, y, _) = _adjustment_question(draw, graph_type, 7 if set_type == "all" else 14)
    if draw.chance(0.15):
        x, y = x[:1], draw.choice(np.setdiff1d(np.arange(len(matrix.values)) + 1, x[0]).tolist())
    return {"amat": matrix, "amat.type": graph_type, "x": x, "y": y, "set.type": set_type}


@random_cases("optAdjSet", shipped=5)
def opt_adj_set(draw: Draw) -> dict[str, Any]:
    """The causes' edges are all directed, or there would seldom be a set."""
    dag = random_dag(draw, 2, 14)
    colliding = dag & (dag.sum(axis=0) > 1)
    x, y = draw.choice(np.argwhere(colliding if colliding.any() else dag).tolist())
    y = draw.choice(np.flatnonzero(descendants(dag)[y]).tolist())
    others = draw.rng.permutation(np.setdiff1d(range(len(dag)), [x, y]))
    x, y = np.r_[x, others[:1][: draw.chance(0.2)]] + 1, np.r_[y, others[1 : _few(draw)]] + 1
    pdag = pdag_of(draw, dag, draw.choice(PDAG_TYPES))
    if draw.chance(0.95):
        pdag = pdag.copy()
        pdag[x - 1], pdag[:, x - 1] = dag[x - 1], dag[:, x - 1]
    return {
        "graphEst": draw.choice([amat, numbered_graph])(completed(pdag)),
        "x.pos": x,
        "y.pos": y,
    }


@random_cases("backdoor")
def backdoor(draw: Draw) -> dict[str, Any]:
    graph_type = draw.choice(["dag", "dag", "cpdag", "mag", "pag"])
    matrix, (x, y, _) = _adjustment_question(draw, graph_type, 10)
    marks = matrix.values.T if graph_type in PDAG_TYPES else matrix.values
    y = (
        y[0]
        if draw.chance(0.6)
        else draw.choice(np.setdiff1d(range(1, len(marks) + 1), x[0]).tolist())
    )
    options = draw.options({"max.chordal": [12]})
    return {"amat": Labelled(marks, matrix.names), "x": x[0], "y": y, "type": graph_type, **options}


def _question(edges: str, x: Any, y: Any, **options: Any) -> dict[str, Any]:
    arcs = from_edges(edges)
    mcov = covariance_of(np.triu(arcs | arcs.T) * 0.5)
    given = {name.replace("_", "."): value for name, value in options.items()}
    ends = {"x.pos": np.array(x, ndmin=1), "y.pos": np.array(y, ndmin=1)}
    return {**ends, "mcov": mcov, "graphEst": numbered_graph(arcs), **given}


@pinned_cases
def estimates() -> Iterator[Case]:
    kite, cycle = "1-2 1-3 2-3 2-4 3-4", "1>2 2>3 3>4 4>1"
    chain = " ".join(f"{node}-{node + 1}" for node in range(1, 13))
    conflict = {"graphEst": numbered_graph(np.array([[0, 2, 0], [2, 0, 1], [0, 0, 0]]))}
    named = {"graphEst": graph_nel(from_edges(kite))}
    reverse = {"mcov": Labelled(_question(kite, 1, 4)["mcov"], 2 * [list("4312")])}
    dags = np.array([from_edges(edges).T.ravel() for edges in ("1>2 2>3", "2>1 2>3")])
    fast_cycle = _question(cycle, 1, 3)
    fast_cycle["y.pos.set"] = fast_cycle.pop("y.pos")
    yield from named_cases(
        {
            "ida": {
                "repeats-per-parent-set": _question(kite, 2, 4),
                "repeats-per-dag": _question(kite, 2, 4, method="global"),
                "effect-on-itself": _question(kite, 2, 2),
                "effect-on-a-parent": _question("1>2 1>3 2-3 4>2 4>3", 2, 1),
                "conflict-is-undirected": _question("1-2 2>3", 1, 3) | conflict,
                "not-parent-for-several": _question(kite, 2, [3, 4], y_notparent=True),
                "given-dags": _question("1-2 2-3", 1, 3, method="global", all_dags=dags),
                "directed-cycle": _question(cycle, 1, 3),
                "optimal-without-a-set": _question("1>2 2>3 2>4 3>4", [1, 3], [2, 4], method="opt"),
                "optimal-with-names": _question(kite, 2, 4, method="optimal") | named,
                "covariance-in-other-order": _question(kite, 1, 4) | reverse,
            },
            "idaFast": {"directed-cycle": fast_cycle},
            "jointIda": {
                "effect-on-itself": _question(kite, [1, 2], 2),
                "order-for-pdag": _question(kite, [3, 1], 4),
                "order-for-cpdag": _question(kite, [3, 1], 4, type="cpdag"),
                "long-chain": _question(chain, [1, 3], 13, type="cpdag"),
                "long-chain-one-cause": _question(chain, 3, 13, type="cpdag"),
            },
            "causalEffect": {
                "unsorted": {"g": numbered_graph(from_edges("1>3 3>2") / 2), "y": 2, "x": 1}
            },
        }
    )


@pinned_cases
def adjustment_sets() -> Iterator[Case]:
    round_trip = amat("1-2 2-3 3>1 1>4 3>4")
    half_open = np.array([[0, 2, 0], [1, 0, 1], [0, 2, 0]])
    arcs = from_edges("1>2 2>3 3>4 5>4")
    mediated = ARROW * arcs + TAIL * arcs.T
    mediated[2, 4] = mediated[4, 2] = ARROW
    chain = from_edges(" ".join(f"{node}-{node + 1}" for node in range(1, 12)))
    ends, every = {"x": 1, "y": 2}, {"amat.type": "dag", "set.type": "all"}
    yield from named_cases(
        {
            "gac": {
                "circle-at-x": {"amat": half_open, **ends, "z": None},
                "path-through-a-parent": {
                    "amat": round_trip,
                    "x": 1,
                    "y": 4,
                    "z": 3,
                    "type": "pdag",
                },
                "forbidden-collider": {"amat": mediated, "x": 2, "y": 4, "z": 3, "type": "mag"},
                "invalid-graph": {"amat": amat("1>2 2-3"), **ends, "z": None, "type": "cpdag"},
            },
            "adjustment": {
                "none": {"amat": amat("1-2"), **ends, "amat.type": "cpdag", "set.type": "minimal"},
                "no-covariates": {"amat": amat("1>2"), **ends, **every},
                "path-through-a-parent": {
                    "amat": round_trip,
                    "x": 1,
                    "y": 4,
                    **every | {"amat.type": "pdag"},
                },
                "several-minimal": {
                    "amat": amat("1>2 3>1 4>3 4>5 5>2"),
                    **ends | every | {"set.type": "minimal"},
                },
            },
            "optAdjSet": {
                "path-through-a-parent": {"graphEst": round_trip, "x.pos": 1, "y.pos": 4},
                "not-amenable": {"graphEst": amat("1-2"), "x.pos": 1, "y.pos": 2},
                "no-descendant": {"graphEst": amat("1>2"), "x.pos": 2, "y.pos": 1},
            },
            "backdoor": {
                "no-such-cause": {"amat": mediated, "x": 6, "y": 1, "type": "mag"},
                "no-such-target": {"amat": mediated, "x": 1, "y": 6, "type": "mag"},
                "large-component": {"amat": chain, **ends, "type": "cpdag"},
                "conflict": {"amat": 2 * from_edges("1-2"), **ends, "type": "cpdag"},
                "invalid-cpdag": {
                    "amat": from_edges("1-4 3-4 1>5 5>3 2>5"),
                    "x": 5,
                    "y": 3,
                    "type": "cpdag",
                },
                "not-connected": {"amat": from_edges("3>1 2>4"), **ends, "type": "dag"},
            },
        }
    )

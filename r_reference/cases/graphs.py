"""Cases for pcalg's functions on graphs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from ..values import Labelled, RObject
from . import pinned_cases, random_cases
from .draw import Draw, graph_nel, names
from .graph_classes import ancestral_graph, pattern_of, pdag_of, random_dag

PDAG_TYPES = ("dag", "cpdag", "pdag")


def numbers(count: int) -> list[str]:
    """The labels that pcalg's own generators give."""
    return [str(number) for number in range(1, count + 1)]


def from_edges(text: str) -> np.ndarray:
    """A from-to matrix from text such as "1>2 2-3", which numbers nodes from 1."""
    edges = [[int(end) - 1 for end in edge.replace("-", ">").split(">")] for edge in text.split()]
    arcs = np.zeros(2 * [max(map(max, edges)) + 1], int)
    for (a, b), edge in zip(edges, text.split(), strict=True):
        arcs[a, b], arcs[b, a] = 1, "-" in edge
    return arcs


def numbered_graph(from_to: np.ndarray | str) -> RObject:
    from_to = from_edges(from_to) if isinstance(from_to, str) else from_to
    return graph_nel(from_to, numbers(len(from_to)))


def amat(from_to: np.ndarray | str) -> Labelled:
    """A PDAG in amat.cpdag."""
    from_to = from_edges(from_to) if isinstance(from_to, str) else from_to
    return Labelled(from_to.T.astype(int), 2 * [numbers(len(from_to))])


def random_pdag(draw: Draw, types: tuple[str, ...], low: int = 2, high: int = 12) -> np.ndarray:
    return pdag_of(draw, random_dag(draw, low, high), draw.choice(types))


def typed_matrix(draw: Draw, graph_type: str, low: int = 2, high: int = 10) -> Labelled:
    """A graph of one of pcalg's five types, in that type's coding."""
    if graph_type in PDAG_TYPES:
        return amat(random_pdag(draw, (graph_type,), low, high))
    count = draw.variables(low, min(high, 8))
    return Labelled(ancestral_graph(draw, count, graph_type), 2 * [numbers(count)])


def _perhaps_cyclic(draw: Draw) -> np.ndarray:
    pdag = random_pdag(draw, ("dag", "cpdag", "pdag", "any", "any"))
    turned = np.triu(draw.rng.random(pdag.shape) < draw.choice([0, 0, 0.3]))
    return np.where(turned | turned.T, pdag.T, pdag)


@random_cases("wgtMatrix", shipped=4)
def wgt_matrix(draw: Draw) -> dict[str, Any]:
    weights = draw.dag(draw.variables(2, 12))
    return {"g": graph_nel(weights), **draw.options({"transpose": [True, False]})}


@random_cases("trueCov", shipped=3)
def true_cov(draw: Draw) -> dict[str, Any]:
    weights = draw.dag(draw.variables(2, 20))
    return {"dag": graph_nel(weights), **draw.options({"back.compatible": [False]})}


@random_cases("dag2cpdag", shipped=6)
def dag2cpdag(draw: Draw) -> dict[str, Any]:
    dag = random_dag(draw, 2, 25)
    return {"g": draw.choice([graph_nel(dag), graph_nel(dag * 0.5), dag.astype(int)])}


@random_cases("pdag2dag", shipped=6)
def pdag2dag(draw: Draw) -> dict[str, Any]:
    return {"g": graph_nel(_perhaps_cyclic(draw)), **draw.options({"keepVstruct": [True, False]})}


@random_cases("pdag2allDags", shipped=4)
def pdag2all_dags(draw: Draw) -> dict[str, Any]:
    return {"gm": amat(random_pdag(draw, ("cpdag", "cpdag", "pdag", "any"), high=7))}


@random_cases("addBgKnowledge", shipped=6)
def add_bg_knowledge(draw: Draw) -> dict[str, Any]:
    dag = random_dag(draw, 2, 12)
    form = draw.choice([amat, numbered_graph])
    if draw.chance(0.25):
        pdag = draw.choice([pattern_of(dag), pdag_of(draw, dag, "any")])
        return {"gInput": form(pdag), "checkInput": False}
    pdag = pdag_of(draw, dag, draw.choice(["cpdag", "pdag"]))
    edges = draw.rng.permutation(np.argwhere(dag if draw.chance(0.5) else pdag) + 1)
    x, y = edges[: draw.integer(1, 4)].T
    ends = {"x": x, "y": y} if draw.chance(0.9) else {"x": y, "y": x}
    return {"gInput": form(pdag), **ends, **draw.options({"checkInput": [True, False]})}


@random_cases("isValidGraph")
def is_valid_graph(draw: Draw) -> dict[str, Any]:
    return {"amat": amat(_perhaps_cyclic(draw)), "type": draw.choice(PDAG_TYPES)}


def _separation(draw: Draw) -> tuple[RObject, np.ndarray]:
    count = draw.variables(2, 14)
    return graph_nel(abs(draw.dag(count))), draw.indices(count, draw.integer(2, 6))


@random_cases("dsep", shipped=6)
def dsep(draw: Draw) -> dict[str, Any]:
    dag, chosen = _separation(draw)
    a, b, *given = dag["nodes"][chosen - 1].tolist()
    return {"a": a, "b": b, "S": np.array(given) if given else None, "g": dag}


@random_cases("dsepTest", shipped=4)
def dsep_test(draw: Draw) -> dict[str, Any]:
    dag, chosen = _separation(draw)
    return {"x": chosen[0], "y": chosen[1], "S": chosen[2:], "suffStat": {"g": dag}}


def _relatives(draw: Draw, forwards: bool) -> dict[str, Any]:
    """The combinations of options that R implements."""
    graph_type = draw.choice([*PDAG_TYPES, "pdag", "mag", "pag", "any"])
    if graph_type == "any":
        graph_type, matrix = "cpdag", amat(_perhaps_cyclic(draw))
    else:
        matrix = typed_matrix(draw, graph_type)
    chosen = draw.indices(len(matrix.values), draw.integer(1, 3))
    is_pdag = graph_type in PDAG_TYPES
    ds = draw.chance(0.6) and (is_pdag or forwards)
    options: dict[str, Any] = {} if ds else {"ds": False}
    if len(chosen) > 1 and (is_pdag or not ds):
        options["y"] = chosen[1:]
    if forwards and not ds:
        options |= draw.options({"possible": [False]})
    return {"m": matrix, "x": chosen[0], "type": graph_type, **options}


@random_cases("possDe", shipped=6)
def poss_de(draw: Draw) -> dict[str, Any]:
    return _relatives(draw, forwards=True)


@random_cases("possAn", shipped=6)
def poss_an(draw: Draw) -> dict[str, Any]:
    return _relatives(draw, forwards=False)


def _similar_graphs(draw: Draw) -> list[RObject]:
    dag = random_dag(draw, 2, 15)
    thinned = [dag & (draw.rng.random(dag.shape) < 0.8) for _ in range(2)]
    return [graph_nel(pdag_of(draw, one, draw.choice(PDAG_TYPES))) for one in thinned]


@random_cases("shd", shipped=3)
def shd(draw: Draw) -> dict[str, Any]:
    return dict(zip(("g1", "g2"), _similar_graphs(draw), strict=True))


@random_cases("compareGraphs", shipped=3)
def compare_graphs(draw: Draw) -> dict[str, Any]:
    return dict(zip(("gl", "gt"), _similar_graphs(draw), strict=True))


@random_cases("pcalg2dagitty", shipped=5)
def pcalg2dagitty(draw: Draw) -> dict[str, Any]:
    graph_type = draw.choice([*PDAG_TYPES, "mag", "pag"])
    matrix = typed_matrix(draw, graph_type, high=12)
    labels = draw.rng.permutation(names(len(matrix.values)))
    return {"amat": matrix, "labels": labels, "type": graph_type}


@pinned_cases
def pinned() -> Iterator[Case]:
    chain, square = from_edges("1>2 2>3"), "1-2 2-3 3-4 4-1"
    cycle, conflict = numbered_graph("1>2 2>3 3>4 4>1"), np.array([[0, 2, 0], [2, 0, 1], [0, 0, 0]])
    empty, reverse = numbered_graph(0 * chain), graph_nel(chain, ["3", "2", "1"])
    path, pag = amat("1>2 2-3 1>3"), np.array([[0, 2, 0], [1, 0, 2], [0, 3, 0]])
    negative = np.array([[0, -0.4, 0], [0, 0, -0.1], [0, 0, 0]])
    oracle = {"g": numbered_graph(chain)}
    cases: dict[str, dict[str, dict[str, Any]]] = {
        "dag2cpdag": {
            "directed-cycle": {"g": cycle},
            "undirected-edge": {"g": numbered_graph("1-2 2>3")},
            "no-edges": {"g": empty},
        },
        "trueCov": {"directed-cycle": {"dag": numbered_graph(cycle["from_to"] / 2)}},
        "pdag2dag": {
            "random-fallback": {"g": numbered_graph(square)},
            "new-v-structures-allowed": {"g": numbered_graph(square), "keepVstruct": False},
            "conflict": {"g": numbered_graph(conflict)},
            "weighted": {"g": numbered_graph(chain / 2)},
        },
        "pdag2allDags": {
            "no-extension": {"gm": amat(square)},
            "two-components": {"gm": amat("1-3 3-5 1-5 2-4")},
            "conflict": {"gm": amat(conflict)},
        },
        "addBgKnowledge": {
            "fourth-rule": {"gInput": amat("1-2 1-3 1-4 3-4 4-2"), "x": 3, "y": 4},
            "contradiction": {"gInput": amat("1>2 3>2"), "x": 2, "y": 1},
            "no-such-edge": {"gInput": amat("1-2 2-3"), "x": 1, "y": 3},
            "invalid-graph": {"gInput": amat(square), "x": 1, "y": 2},
            "no-edges": {"gInput": empty},
        },
        "isValidGraph": {
            "chordless-cycle": {"amat": amat(square), "type": "cpdag"},
            "conflict": {"amat": amat(conflict), "type": "pdag"},
            "weighted": {"amat": chain / 2, "type": "dag"},
        },
        "dsep": {
            "descendant-of-collider": {
                "a": "1",
                "b": "2",
                "S": "4",
                "g": numbered_graph("1>3 2>3 3>4"),
            },
            "negative-weights": {"a": "1", "b": "3", "S": "2", "g": numbered_graph(negative)},
            "directed-cycle": {"a": "1", "b": "3", "S": "2", "g": cycle},
            "undirected-edge": {"a": "1", "b": "3", "g": numbered_graph("1-2 2>3")},
        },
        "dsepTest": {"x-among-given": {"x": 1, "y": 3, "S": 1, "suffStat": oracle}},
        "possDe": {
            "directed-paths-only": {"m": path, "x": 2, "possible": False, "type": "pdag"},
            "several-nodes": {"m": path, "x": np.array([2, 3]), "ds": False, "type": "pdag"},
            "avoiding-in-a-pag": {"m": pag, "x": 1, "y": 2, "type": "pag"},
        },
        "possAn": {
            "invalid-graph": {"m": amat("1-2 3>2 1>3"), "x": 1, "type": "cpdag"},
            "second-path": {"m": amat("1-2 1>3 1-4 1-5 2-3 2-5 5>4"), "x": 4, "type": "pdag"},
            "in-a-pag": {"m": pag, "x": 3, "type": "pag"},
            "conflict": {"m": amat(conflict), "x": 1, "type": "cpdag"},
        },
        "shd": {
            "other-order": {"g1": numbered_graph(chain), "g2": reverse},
            "other-labels": {"g1": numbered_graph(chain), "g2": graph_nel(conflict)},
        },
        "compareGraphs": {
            "no-edges": {"gl": empty, "gt": empty},
            "complete-truth": {"gl": numbered_graph(chain), "gt": numbered_graph("1>2 2>3 1>3")},
        },
        "pcalg2dagitty": {
            "space-in-label": {"amat": chain, "labels": np.array(["a b", "c", "d"])},
            "tail-and-circle": {
                "amat": np.array([[0, 1], [3, 0]]),
                "labels": np.array(["a", "b"]),
                "type": "pag",
            },
        },
    }
    yield from named_cases(cases)


def named_cases(cases: dict[str, dict[str, dict[str, Any]]]) -> Iterator[Case]:
    for function, named in cases.items():
        yield from (Case(function, arguments, 1, name) for name, arguments in named.items())

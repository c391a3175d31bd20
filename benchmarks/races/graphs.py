"""pcalg's functions on graphs, on a tiny, a usual and a ten times larger graph."""

import numpy as np

import pycausal_port as cp
from r_reference import Case
from r_reference.cases.graphs import amat, numbered_graph, numbers

from ..measure import against_r, r_seconds, race, races
from ..workloads import linear_model


def graphs_of(count, degree=3):
    """The standard model's weights, and its DAG and CPDAG as from-to matrices."""
    weights = linear_model(count, 2, degree)[1]
    cpdag = cp.dag2cpdag(cp.Graph.from_matrix(weights, "from_to")).to_array("from_to")
    return weights, (weights != 0).astype(int), cpdag


def star(count):
    """Undirected edges between the first node and every other."""
    arcs = np.zeros((count, count), int)
    arcs[0, 1:] = arcs[1:, 0] = 1
    return arcs


def _calls(count, degree=3):
    weights, dag, cpdag = graphs_of(count, degree)
    weighted, estimate, labels = numbered_graph(weights), numbered_graph(cpdag), numbers(count)
    x, y = np.argwhere(cpdag & cpdag.T if (cpdag & cpdag.T).any() else cpdag)[0] + 1
    hub = dag.sum(axis=0).argmax() + 1, dag.sum(axis=1).argmax() + 1
    return {
        "wgtMatrix": {"g": weighted},
        "trueCov": {"dag": weighted},
        "dag2cpdag": {"g": weighted},
        "pdag2dag": {"g": estimate},
        "addBgKnowledge": {"gInput": amat(cpdag), "x": x, "y": y},
        "isValidGraph": {"amat": amat(cpdag), "type": "cpdag"},
        "dsep": {"a": "1", "b": "2", "S": np.array(labels[2:5]), "g": weighted},
        "possAn": {"m": amat(cpdag), "x": hub[0], "type": "cpdag"},
        "possDe": {"m": amat(cpdag), "x": hub[1], "type": "cpdag"},
        "shd": {"g1": estimate, "g2": weighted},
        "compareGraphs": {"gl": estimate, "gt": weighted},
        "pcalg2dagitty": {"amat": amat(cpdag), "labels": np.array(labels)},
    }


@races
def graph_functions():
    """Conversions, separation and metrics."""
    large = numbered_graph(graphs_of(2000, 20)[1])
    yield against_r("dag2cpdag, 2,000 nodes of degree 20", Case("dag2cpdag", {"g": large}), 20)
    for count in (5, 30, 300):
        for function, arguments in _calls(count).items():
            yield against_r(f"{function}, {count} nodes", Case(function, arguments))
    dense = _calls(60, 20)
    for function in ("dag2cpdag", "pdag2dag", "isValidGraph", "trueCov"):
        yield against_r(f"{function}, 60 nodes of degree 20", Case(function, dense[function]))
    for shape, arcs in {
        "3 nodes": star(3),
        "a star of 7": star(7),
        "a clique of 5": 1 - np.eye(5, dtype=int),
    }.items():
        graph, case = (
            cp.Graph.from_matrix(arcs, "from_to"),
            Case("pdag2allDags", {"gm": amat(arcs)}),
        )
        yield race(
            f"pdag2allDags, {shape}",
            lambda g=graph: list(cp.pdag2all_dags(g)),
            "R",
            r_seconds(case),
        )

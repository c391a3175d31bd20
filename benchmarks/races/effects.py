"""IDA and adjustment sets."""

import numpy as np

from r_reference import Case
from r_reference.cases.draw import covariance_of
from r_reference.cases.graph_classes import descendants
from r_reference.cases.graphs import amat, numbered_graph

from ..measure import against_r, races
from .graphs import graphs_of, star


def _question(count):
    """The cause with the most undirected edges, and its last descendant."""
    weights, dag, cpdag = graphs_of(count)
    x = np.lexsort([dag.any(axis=1), dag.any(axis=1) * (cpdag & cpdag.T).sum(axis=0)])[-1]
    effects = np.linalg.inv(np.eye(count) - weights)[x]
    y = np.flatnonzero((effects > 1e-12) & (np.arange(count) != x))[-1]
    graph = numbered_graph(cpdag)
    return {"x.pos": x + 1, "y.pos": y + 1, "mcov": covariance_of(weights), "graphEst": graph}


def _to_all(question):
    targets = np.setdiff1d(np.arange(len(question["mcov"])) + 1, question["x.pos"])
    return {name: value for name, value in question.items() if name != "y.pos"} | {
        "y.pos.set": targets
    }


@races
def ida():
    """Possible causal effects."""
    everything = Case("idaFast", _to_all(_question(1001)))
    yield against_r("idaFast, one cause on 1,000 targets", everything, 20)
    for count in (5, 20, 200):
        question = _question(count)
        other = min({1, 2, 3} - {question["x.pos"], question["y.pos"]})
        joint = question | {"x.pos": np.array([question["x.pos"], other])}
        for title, function, arguments in [
            ("idaFast", "idaFast", _to_all(question)),
            ("local ida", "ida", question),
            ("local ida on a PDAG", "ida", question | {"type": "pdag"}),
            ("optimal ida", "ida", question | {"method": "optimal"}),
            ("jointIda, RRC", "jointIda", joint),
            ("jointIda, MCD on a CPDAG", "jointIda", joint | {"technique": "MCD", "type": "cpdag"}),
        ]:
            yield against_r(f"{title}, {count} nodes", Case(function, arguments))
    for count in (4, 7):
        yield against_r(
            f"global ida, {count} nodes", Case("ida", _question(count) | {"method": "global"})
        )
    for shape, arcs in {"a hub": star(12), "a clique": 1 - np.eye(12, dtype=int)}.items():
        question = _question(12) | {"x.pos": 1, "y.pos": 2, "graphEst": numbered_graph(arcs)}
        yield against_r(f"local ida in {shape} of 12", Case("ida", question))


@races
def adjustment_sets():
    """Adjustment sets and true effects."""
    for count in (5, 20, 200):
        weights, dag, cpdag = graphs_of(count)
        below = descendants(dag != 0)
        order = np.argsort(below.sum(axis=0), kind="stable")
        # The edge whose ends have the most ancestors.
        x, y = max(np.argwhere(dag) + 1, key=lambda edge: below[:, edge - 1].sum())
        ends, marks = {"x": x, "y": y}, 2 * dag + 3 * dag.T
        sets = {"amat": amat(dag), "amat.type": "dag", **ends}
        checked = {**ends, "z": np.flatnonzero(dag[:, x - 1]) + 1}
        in_order = numbered_graph(weights[np.ix_(order, order)])
        calls = [
            ("gac on a CPDAG", "gac", {"amat": amat(cpdag), **checked, "type": "cpdag"}),
            ("minimal adjustment", "adjustment", sets | {"set.type": "minimal"}),
            ("canonical adjustment", "adjustment", sets | {"set.type": "canonical"}),
            ("optAdjSet", "optAdjSet", {"graphEst": amat(dag), "x.pos": x, "y.pos": y}),
            ("backdoor", "backdoor", {"amat": dag, **ends, "type": "dag"}),
            ("causalEffect", "causalEffect", {"g": in_order, "y": count, "x": 1}),
        ]
        if count <= 20:
            calls.append(("gac on a MAG", "gac", {"amat": marks, **checked, "type": "mag"}))
        if count <= 5:
            calls.append(("all adjustment sets", "adjustment", sets | {"set.type": "all"}))
        for title, function, arguments in calls:
            yield against_r(f"{title}, {count} nodes", Case(function, arguments))

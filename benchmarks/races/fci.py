"""The searches that allow for hidden variables, and the functions on MAGs and PAGs."""

from functools import partial

import numpy as np

import pycausal_port as cp
from r_reference import Case
from r_reference.cases.draw import covariance_of, graph_nel
from r_reference.cases.independence import correlation_from
from r_reference.values import RFunction

from ..measure import Figure, against_r, races, seconds
from ..workloads import linear_model

# R's time for 20 variables runs from a fraction of a second to minutes. This seed gives seconds.
SEED = 1


def _observed(variables, rows=2000, degree=3):
    """Data from a model with three more variables."""
    return linear_model(variables + 3, rows, degree, SEED)[0][:, :variables]


def _gaussian(corr, n, alpha=0.01):
    return {"suffStat": {"C": corr, "n": n}, "indepTest": RFunction("gaussCItest"), "alpha": alpha}


def _search(data):
    corr = np.triu(np.corrcoef(data.T), 1)
    return _gaussian(corr + corr.T + np.eye(len(corr)), len(data)) | {"p": data.shape[1]}


def _hub(variables):
    noise = np.random.default_rng(SEED).standard_normal((2000, variables))
    return noise + 0.5 * noise[:, :1]


def _model(variables):
    """A DAG in causal order, and a tenth of its nodes to hide."""
    weights = linear_model(variables, 1, 3, SEED)[1]
    order = np.argsort(np.count_nonzero(np.linalg.inv(np.eye(variables) - weights).round(12), 0))
    return weights[np.ix_(order, order)], np.arange(0, variables, 10)


def _nested(sepsets, count):
    nested = [[None] * count for _ in range(count)]
    for (x, y), given in sepsets.items():
        nested[x][y] = np.array(given, int) + 1
    return nested


@races
def fci():
    """FCI, RFCI and FCI+"""
    yield against_r("fci, 20 observed", Case("fci", _search(_observed(20))), 100)
    for variables in (25, 30, 60):
        call = partial(cp.fci, _observed(variables), 0.01)
        yield Figure(f"fci, {variables} observed", seconds(call), "s")
    for function in ("rfci", "fciPlus"):
        case = Case(function, _search(_observed(100, 1000)))
        yield against_r(f"{function}, 100 variables", case, 30)
        yield against_r(f"{function}, a hub of 9", Case(function, _search(_hub(10))))
    for function in cp.rfci, cp.fci_plus:
        call = partial(function, _observed(1000, 1000), 0.01)
        yield Figure(f"{function.__name__}, 1,000 variables", seconds(call), "s")
    for function in ("fci", "rfci", "fciPlus"):
        yield against_r(f"{function}, 5 variables", Case(function, _search(_observed(5, 200))))


@races
def fci_options():
    """FCI and RFCI off the default path"""
    usual, small = _search(_observed(50)), _search(_observed(12))
    jci = {"jci": "123", "contextVars": np.array([1, 2]), "selectionBias": False}
    signs = {"dm": (_observed(7) > 0).astype(int), "adaptDF": False}
    binary = {"suffStat": signs, "indepTest": RFunction("binCItest"), "alpha": 0.01, "p": 7}
    for work, function, arguments in (
        ("anytime, 20 observed", "fci", _search(_observed(20)) | {"type": "anytime", "m.max": 2}),
        ("without Possible-D-SEP, 50 observed", "fci", usual | {"doPdsep": False}),
        ("adaptive, 12 observed", "fci", small | {"type": "adaptive"}),
        ("biconnected, 12 observed", "fci", small | {"biCC": True}),
        ("majority rule, 12 observed", "fci", small | {"maj.rule": True}),
        ("JCI, 12 observed", "fci", small | jci),
        ("G², 7 binary", "fci", binary),
        ("majority rule, 50 variables", "rfci", usual | {"maj.rule": True}),
        ("dense, 30 variables", "rfci", _search(_observed(30, degree=8))),
    ):
        yield against_r(f"{function}, {work}", Case(function, arguments))


@races
def pag_steps():
    """dag2pag, and the steps of FCI"""
    for variables, target in (6, None), (200, 20):
        weights, latent = _model(variables)
        oracle = _gaussian(correlation_from(covariance_of(weights)), 1e9, 0.9999)
        case = Case("dag2pag", oracle | {"graph": graph_nel(weights), "L": latent + 1})
        yield against_r(f"dag2pag, {variables} nodes", case, target)
    for variables in (5, 20, 150):
        search = _search(_observed(variables))
        skeleton = cp.skeleton(_observed(variables), 0.01)
        sets, circles = _nested(skeleton.sepsets, variables), skeleton.graph.to_array("from_to")
        case = Case("udag2pag", {"pag": circles, "sepset": sets})
        yield against_r(f"udag2pag, {variables} variables", case)
        given = {"skel": graph_nel(circles), "sepset": sets, "pMax": skeleton.p_max_array}
        yield against_r(
            f"pdsep, {variables} variables", Case("pdsep", search | given | {"m.max": 1})
        )
        apag = cp.udag2pag(skeleton, rules=10 * [False]).to_array("amat.pag")
        del search["p"]
        case = Case("udag2apag", search | {"apag": apag, "sepset": sets})
        yield against_r(f"udag2apag, {variables} variables", case)


@races
def pags():
    """Functions on MAGs and PAGs"""
    for variables in (6, 20, 120):
        weights, latent = _model(variables)
        pag = cp.dag2pag(cp.Graph.from_matrix(weights, "from_to"), latent).graph
        mag = cp.pag2mag_am(pag, pag.labels[0], variables)
        marks, last = mag.to_array("amat.pag"), len(mag.labels)
        x, z = np.argwhere(mag.directed)[-1].tolist()
        cases = {f"pag2{of}": {"P": pag.to_array("amat.pag")} for of in ("anc", "conf", "edge")}
        cases |= {
            "pag2magAM": {"amat.pag": pag.to_array("amat.pag"), "x": 1, "max.chordal": variables},
            "visibleEdge": {"amat": marks, "x": x + 1, "z": z + 1},
            "searchAM": {"amat": marks, "x": last, "type": "an"},
            "dsepAM": {"X": 1, "Y": last, "S": np.array([2, 3]), "amat": marks},
            "dsepAMTest": {"x": 1, "y": last, "S": np.array([2, 3]), "suffStat": {"g": marks}},
        }
        for function, arguments in cases.items():
            yield against_r(f"{function}, {last} variables", Case(function, arguments))

"""IDA and adjustment sets."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ...expression import Expression
from ...port import Arguments
from ...values import choice, vector
from . import convert, cp, port
from . import graph_differences as known
from .graphs import convention_of, nodes_in


def _covariance(arguments: Arguments, labels: Sequence[Any]) -> Any:
    """R goes by position, so a matrix with other labels than the graph's gets the graph's."""
    mcov = arguments["mcov"]
    own = convert.labels_of(mcov)
    keeps_own = set(own) == set(labels) or own == list(range(len(own)))
    return convert.square(mcov, None if keeps_own else labels)


def _question(arguments: Arguments, labels: Sequence[Any], *names: str) -> list[Any]:
    return [convert.variable(arguments[name], labels) for name in names]


def _labels(arguments: Arguments) -> list[Any]:
    uses_graph = arguments.get("all.pasets") is None
    return convert.labels_of(arguments["graphEst" if uses_graph else "mcov"])


def _effects(result: Any, arguments: Arguments) -> Mapping[str, Any]:
    targets = convert.variables(arguments["y.pos"], _labels(arguments))
    effects = [result[target] for target in targets] if isinstance(result, dict) else [result]
    is_optimal = str(arguments.get("method")).startswith("o")
    return {"effects": [np.atleast_2d(one) if is_optimal else one for one in effects]}


@port.binds(
    "ida",
    _effects,
    known=[
        known.CYCLE,
        known.INVALID_PDAG,
        known.BY_POSITION,
        known.NOT_PARENT_IGNORED,
        known.ALL_DAGS,
        known.LABELS_AS_POSITIONS,
    ],
)
def ida(arguments: Arguments) -> Expression:
    labels, options = _labels(arguments), arguments.keywords("method", "y.notparent", "type")
    if "method" in options:
        options["method"] = choice(options["method"], ("local", "optimal", "global"))
    rows = vector(arguments.get("all.dags"))
    if rows.size > 1 and options.get("method") == "global":
        dags = rows.reshape(-1, len(labels), len(labels))
        options["all_dags"] = [
            cp.Graph.from_matrix(convert.square(dag, labels), "amat.cpdag") for dag in dags
        ]
    x, y = _question(arguments, labels, "x.pos", "y.pos")
    graph = convert.graph(arguments["graphEst"])
    return cp.ida(x, y, _covariance(arguments, labels), graph, **options)


@port.binds(
    "idaFast", lambda table, arguments: {"effects": [table]}, known=[known.CYCLE, known.BY_POSITION]
)
def ida_fast(arguments: Arguments) -> Expression:
    labels = _labels(arguments)
    x, y = _question(arguments, labels, "x.pos", "y.pos.set")
    return cp.ida_fast(x, y, _covariance(arguments, labels), convert.graph(arguments["graphEst"]))


@port.binds(
    "jointIda",
    _effects,
    known=[known.CYCLE, known.BY_POSITION, known.LABELS_AS_POSITIONS, known.LARGE_PIECE],
)
def joint_ida(arguments: Arguments) -> Expression:
    labels, options = _labels(arguments), arguments.keywords("technique", "type")
    if "technique" in options:
        options["technique"] = choice(options["technique"], ("RRC", "MCD"))
    graph, sets = arguments.get("graphEst"), arguments.get("all.pasets")
    if sets is None:
        options["graph"] = convert.graph(graph)
    else:
        options["all_pasets"] = [
            [convert.variables(parents, labels) for parents in _items(joint)]
            for joint in _items(sets)
        ]
    x, y = _question(arguments, labels, "x.pos", "y.pos")
    return cp.joint_ida(x, y, _covariance(arguments, labels), **options)


def _items(value: Any) -> list[Any]:
    """The items of an R list, named or not, or of a vector."""
    if isinstance(value, Mapping):
        return list(value.values())
    return value if isinstance(value, list) else vector(value).tolist()


@port.binds("causalEffect", known=[known.CYCLE, known.NOT_A_DAG, known.UNSORTED])
def causal_effect(arguments: Arguments) -> Expression:
    y, x = _question(arguments, convert.labels_of(arguments["g"]), "y", "x")
    return cp.causal_effect(convert.graph(arguments["g"]), y=y, x=x)


def _check_fields(check: Any, arguments: Arguments) -> Mapping[str, Any]:
    labels = convert.labels_of(arguments["amat"])
    return asdict(check) | {"forbidden": convert.indices(check.forbidden, labels)}


_ADJUSTING = [
    known.CYCLE,
    known.INVALID_PDAG,
    known.REPEATED_VARIABLE,
    known.ROUND_TO_A_PARENT,
    known.MISSED_ANCESTOR,
]


@port.binds(
    "gac", _check_fields, known=[*_ADJUSTING, known.UNDECIDED_START, known.BLOCKED_WITH_FORBIDDEN]
)
def gac(arguments: Arguments) -> Expression:
    labels = convert.labels_of(arguments["amat"])
    graph = convert.graph(arguments["amat"], convention_of(arguments.get("type", "pag")))
    adjusted = convert.variables(arguments["z"], labels)
    return cp.gac(graph, *_question(arguments, labels, "x", "y"), adjusted)


def _set_fields(sets: Any, arguments: Arguments) -> Mapping[str, Any]:
    labels = convert.labels_of(arguments["amat"])
    return {"sets": [convert.indices(nodes, labels) for nodes in sets]}


@port.binds("adjustment", _set_fields, known=[*_ADJUSTING, known.NO_COVARIATES])
def adjustment(arguments: Arguments) -> Expression:
    x, y = _question(arguments, convert.labels_of(arguments["amat"]), "x", "y")
    graph = convert.graph(arguments["amat"], convention_of(arguments["amat.type"]))
    return cp.adjustment(graph, x, y, set_type=arguments["set.type"])


@port.binds("optAdjSet", nodes_in("graphEst"), known=[known.ROUND_TO_A_PARENT])
def opt_adj_set(arguments: Arguments) -> Expression:
    x, y = _question(arguments, convert.labels_of(arguments["graphEst"]), "x.pos", "y.pos")
    return cp.opt_adj_set(convert.graph(arguments["graphEst"], "amat.cpdag"), x, y)


@port.binds(
    "backdoor", nodes_in("amat"), known=[known.CYCLE, known.MAX_CHORDAL, known.NO_SUCH_VARIABLE]
)
def backdoor(arguments: Arguments) -> Expression:
    arguments.get("max.chordal")  # only limits the work that R takes on
    x, y = _question(arguments, convert.labels_of(arguments["amat"]), "x", "y")
    convention = "amat.pag" if arguments.get("type", "pag") in known.ANCESTRAL else "from_to"
    return cp.backdoor(convert.graph(arguments["amat"], convention), x, y)

"""Scores, the searches that maximise them, and essential graphs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Unsupported
from ...expression import Expression
from ...fixture import Answer, Case, Fixture
from ...port import OUTCOME, Arguments, KnownDifference
from ...values import Recorded, RObject, vector
from . import convert, cp, port
from .independence import refusal

_PHASES = ("forward", "backward", "turning")
_ADAPTIVE = ("none", "vstructures", "triples")
_PARAMETERS = ("error_variances", "intercepts", "weights")
_SEARCH_FIELDS = ("graph", "score", "dag", *_PARAMETERS)
_PATH_FIELDS = ("graph", "dag", "cpdags", "lambdas")


@dataclass(frozen=True, eq=False)
class RecordedScore:
    """A user's R score, asked by label."""

    recorded: Recorded
    labels: Sequence[Any]

    def __call__(self, variable: Any, parents: Sequence[Any]) -> float:
        vertex, *given = convert.indices([variable, *parents], self.labels)
        answer = vector(self.recorded(vertex, np.array(given, int)))
        return np.ma.filled(answer.astype(float), math.nan).item()


def _score_labels(score: Any) -> list[Any]:
    if not isinstance(score, RObject) or score.kind != "Score":
        raise Unsupported("the deprecated order of arguments, in which `score` is no score")
    return convert.labels_of(score)


def _family(targets: Any, labels: Sequence[Any]) -> list[list[Any]]:
    return [convert.variables(target, labels) for target in targets]


def _score(score: RObject, labels: list[Any] | None = None) -> Expression:
    labels, fields = labels or _score_labels(score), score.fields
    targets = _family(fields.get("targets", [None]), labels)
    if fields["class"] == "Score":
        if not isinstance(fields.get("local.score"), Recorded):
            raise Unsupported("a score whose answers were not recorded")
        family = [targets] if any(targets) else []
        return cp.FunctionScore(RecordedScore(fields["local.score"], labels), labels, *family)
    values = np.asarray(fields["data"])
    options: dict[str, Any] = {} if fields.get("intercept", True) else {"intercept": False}
    default = 0.5 * math.log(len(values))
    if not math.isclose(fields.get("lambda", default), default, rel_tol=1e-15):
        options["lambda_"] = fields["lambda"]
    data: Any = values
    if values.shape[1] == len(labels):
        data = pd.DataFrame(values, columns=labels)
    else:
        options["labels"] = labels
    if not any(targets):
        return cp.GaussL0penObsScore(data, **options)
    index = vector(fields["target.index"]).astype(int) - 1
    return cp.GaussL0penIntScore(data, targets, index, **options)


def _in_full(name: Any, choices: Sequence[str]) -> Any:
    return next((choice for choice in choices if choice.startswith(str(name))), name)


def _search_options(arguments: Arguments, labels: list[Any]) -> dict[str, Any]:
    options = arguments.keywords("iterate")
    if (gaps := arguments.get("fixedGaps")) is not None:
        options["fixed_gaps"] = convert.square(gaps, labels)
    if "adaptive" in arguments:
        given = vector(arguments["adaptive"]).item(0)
        options["adaptive"] = _ADAPTIVE[given] if given in (0, 1) else _in_full(given, _ADAPTIVE)
    # R takes the `p =` of its deprecated interface for `phase`, and ignores it.
    if (phase := vector(arguments.get("phase"))).dtype.kind == "U":
        options["phase"] = [_in_full(name, _PHASES) for name in phase.tolist()]
    turning = arguments.get("turning")
    if turning is not None and not (turning and arguments.case.function == "gds"):
        options |= {"phase": list(_PHASES[: 2 + turning]), "iterate": False}
    if len(limits := vector(arguments.get("maxDegree")).tolist()):
        whole = [limit if 0 < limit < 1 or math.isinf(limit) else int(limit) for limit in limits]
        options["max_degree"] = whole[0] if len(whole) == 1 else whole
    return options


def _arcs(graph: Any) -> np.ndarray:
    return graph.to_array("from_to")


def _model_fields(model: Any) -> dict[str, Any]:
    parameters = (model.error_variances, model.intercepts, _arcs(model.graph))
    return dict(zip(_PARAMETERS, parameters, strict=True))


def _search_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    gaussian = arguments["score"]["class"] != "Score"
    parameters = _model_fields(fit.model) if gaussian else dict.fromkeys(_PARAMETERS)
    return {"graph": _arcs(fit.graph), "score": fit.score, "dag": _arcs(fit.dag), **parameters}


def _local_fit_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    return fit._asdict() | {"slopes": list(fit.slopes.values())}


def _path_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    values = (_arcs(fit.graph), _arcs(fit.dag), [*map(_arcs, fit.cpdags)], fit.lambdas)
    return dict(zip(_PATH_FIELDS, values, strict=True))


def _target_fields(target: Any, arguments: Arguments) -> dict[str, Any]:
    return {"target": convert.indices(target, convert.labels_of(arguments["essgraph"]))}


def _score_fields(case: Case) -> Mapping[str, Any]:
    return getattr(case.arguments.get("score"), "fields", case.arguments)


def _with_data(holds: Callable[[np.ndarray], Any]) -> Callable[[Case], Any]:
    def check(case: Case) -> Any:
        data = _score_fields(case).get("data")
        return data is not None and holds(np.asarray(data, dtype=float))

    return check


def _is_far_from_zero(data: np.ndarray) -> Any:
    return (np.abs(data.mean(axis=0)) > 1000 * data.std(axis=0)).any()


def _is_singular(data: np.ndarray) -> Any:
    centred = data - data[0]
    scaled = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return np.linalg.matrix_rank(scaled, tol=1e-5) < data.shape[1]


def _unspared_rows(case: Case) -> np.ndarray:
    """True at [variable, row] where the variable was intervened on."""
    fields = _score_fields(case)
    nodes = np.arange(1, len(vector(fields["nodes"])) + 1)
    hit = np.transpose([np.isin(nodes, vector(one)) for one in fields.get("targets", [None])])
    return hit[:, vector(fields.get("target.index", 1)).astype(int) - 1]


def _lacks_rows(case: Case) -> Any:
    data = np.asarray(_score_fields(case)["data"], dtype=float)
    if "score" not in case.arguments:
        return _is_singular(data)
    kept = (data[~np.broadcast_to(hit, len(data))] for hit in _unspared_rows(case))
    return any(len(rows) < 2 or _is_singular(rows) for rows in kept)


def _counts_intercept_twice(fixture: Fixture, answer: Answer) -> Any:
    fields = _score_fields(fixture.case)
    in_r = not fields.get("use.cpp", True) and fields.get("format", "scatter") == "scatter"
    return in_r and fields.get("intercept", True)


def _has_tied_directions(fixture: Fixture, answer: Answer) -> Any:
    """Whether an edge joins two variables that the same interventions hit."""
    if _score_fields(fixture.case)["class"] == "Score":
        return False
    hit = _unspared_rows(fixture.case)
    tails, heads = np.nonzero(fixture.answer.fields["dag"] + answer.fields["dag"])
    return (hit[tails] == hit[heads]).all(axis=1).any()


def _adapts(fixture: Fixture, answer: Answer) -> Any:
    arguments = fixture.case.arguments
    adaptive = _in_full(vector(arguments.get("adaptive", "none")).item(0), _ADAPTIVE)
    return arguments.get("fixedGaps") is not None and adaptive not in ("none", False)


def _for_gaussian(*fields: str) -> list[KnownDifference]:
    return [
        KnownDifference(
            "score-uncentred",
            "R's Gaussian scores sum uncentred products, so a column far from zero loses its "
            "digits: at 1e8 times its spread, ges returns no edges or does not return.",
            "We centre the columns first.",
            (*fields, OUTCOME),
            lambda fixture, answer: (
                answer.error is None and _with_data(_is_far_from_zero)(fixture.case)
            ),
        ),
        KnownDifference(
            "score-exact-fit",
            "Where parents fit a variable exactly, as with a constant column, dependent columns or "
            "too few rows, R's Gaussian scores take the log of rounding error and go on.",
            "We refuse, and name the columns or the option that limits the search.",
            [OUTCOME],
            lambda fixture, answer: (
                any(word in (answer.error or "") for word in _EXACT_FIT_WORDS)
                and _lacks_rows(fixture.case)
            ),
        ),
        refusal(
            "score-missing-values",
            "With a missing value, R's Gaussian scores return NA or stop inside a solver.",
            "We refuse it and name the column.",
            "missing values",
            _with_data(lambda data: np.isnan(data).any()),
        ),
    ]


_EXACT_FIT_WORDS = ("exact", "constant", "linearly dependent", "at least two rows")
_DOUBLE_PENALTY = KnownDifference(
    "score-intercept-twice",
    "With use.cpp = FALSE, the scatter format and an intercept, R takes lambda off each local "
    "score once more than it does otherwise.",
    "We give the score that R's other three settings give.",
    ("value", "score"),
    _counts_intercept_twice,
)
_FOR_SEARCHES = [*_for_gaussian(*_SEARCH_FIELDS), _DOUBLE_PENALTY]
_FOR_GDS = [
    KnownDifference(
        "gds-tied-directions",
        "In R's gds, rounding error decides between two directions of an edge that score the same, "
        "so the result depends on the order of the rows and on the BLAS.",
        "We direct such an edge into the earlier variable, as R does when the tie is exact.",
        _SEARCH_FIELDS,
        _has_tied_directions,
    ),
    KnownDifference(
        "gds-max-degree",
        "R's gds accepts maxDegree and ignores it.",
        "We keep to it.",
        _SEARCH_FIELDS,
        lambda fixture, answer: vector(fixture.case.arguments.get("maxDegree")).size,
    ),
]
_IGNORED_ADAPTIVE = KnownDifference(
    "ages-adaptive",
    "R's ages restores the fixed gaps before every step, so `adaptive` has no effect.",
    "We keep opened gaps open, as ges does.",
    _PATH_FIELDS,
    _adapts,
)
_NO_DAG = KnownDifference(
    "essential-graph-of-no-dag",
    "R's dag2essgraph answers for a graph with a cycle or an undirected edge.",
    "We refuse it and name the cycle or the edge.",
    [OUTCOME],
    lambda fixture, answer: any(words in (answer.error or "") for words in ("cycle", "be a DAG")),
)
_NOT_ESSENTIAL = replace(
    _NO_DAG,
    name="target-for-no-essential-graph",
    reference_does="R's opt.target answers for a graph that is no essential graph.",
    port_does="We refuse it.",
    applies=lambda fixture, answer: any(
        words in (answer.error or "") for words in ("cycle", "not an essential graph")
    ),
)


def _question(arguments: Arguments) -> tuple[Any, list[Any]]:
    labels = _score_labels(arguments["score"])
    parents = convert.variables(arguments["parents"], labels)
    return convert.variable(arguments["vertex"], labels), parents


def _dag(arguments: Arguments) -> Expression:
    """R's scores read a DAG by position, whatever its nodes are called."""
    arcs = convert.square(arguments["dag"]["from_to"], _score_labels(arguments["score"]))
    return cp.Graph.from_matrix(arcs, "from_to")


@port.binds("local.score", known=[*_for_gaussian("value"), _DOUBLE_PENALTY])
def local_score(arguments: Arguments) -> Expression:
    return _score(arguments["score"]).local_score(*_question(arguments))


@port.binds("global.score", known=[*_for_gaussian("value"), _DOUBLE_PENALTY])
def global_score(arguments: Arguments) -> Expression:
    return _score(arguments["score"]).global_score(_dag(arguments))


@port.binds(
    "local.fit", _local_fit_fields, known=_for_gaussian("error_variance", "intercept", "slopes")
)
def local_fit(arguments: Arguments) -> Expression:
    return _score(arguments["score"]).local_fit(*_question(arguments))


@port.binds("global.fit", lambda fit, arguments: fit._asdict(), known=_for_gaussian(*_PARAMETERS))
def global_fit(arguments: Arguments) -> Expression:
    return _score(arguments["score"]).global_fit(_dag(arguments))


@port.binds("ges", _search_fields, known=_FOR_SEARCHES)
@port.binds("gies", _search_fields, known=_FOR_SEARCHES)
@port.binds("gds", _search_fields, known=[*_FOR_SEARCHES, *_FOR_GDS])
@port.binds("simy", _search_fields, known=_FOR_SEARCHES)
def search(arguments: Arguments) -> Expression:
    function, score = arguments.case.function, arguments["score"]
    own_labels = _score_labels(score)
    labels = vector(arguments.get("labels")).tolist() or own_labels
    options = {} if function == "simy" else _search_options(arguments, labels)
    fit = getattr(cp, function)(_score(score, labels), **options)
    # Every search follows the score's own targets. Two then draw the class for these instead.
    if (targets := arguments.get("targets")) is not None and function in ("gds", "simy"):
        essential = cp.dag2essgraph(fit.dag, _family(targets, labels))
        arguments.later_fields["graph"] = essential.to_array("from_to")
    return fit


@port.binds("ages", _path_fields, known=[*_for_gaussian(*_PATH_FIELDS), _IGNORED_ADAPTIVE])
def ages(arguments: Arguments) -> Expression:
    data, labels = arguments["data"], vector(arguments.get("labels")).tolist()
    options = arguments.keywords("lambda_min") | ({"labels": labels} if labels else {})
    options |= _search_options(arguments, labels or convert.labels_of(data))
    return cp.ages(convert.table(data), **options)


@port.binds("dag2essgraph", lambda graph, arguments: {"graph": _arcs(graph)}, known=[_NO_DAG])
def dag2essgraph(arguments: Arguments) -> Expression:
    dag, targets = arguments["dag"], arguments.get("targets")
    family = [] if targets is None else [_family(targets, convert.labels_of(dag))]
    return cp.dag2essgraph(convert.graph(dag), *family)


@port.binds("opt.target", _target_fields, known=[_NOT_ESSENTIAL])
def opt_target(arguments: Arguments) -> Expression:
    arguments.get("use.node.names")  # We always answer with labels.
    return cp.opt_target(convert.graph(arguments["essgraph"]), **arguments.keywords("max.size"))

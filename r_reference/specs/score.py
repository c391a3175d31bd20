"""pcalg's scores, and the searches that maximise them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compare import CLOSE, EXACT, Comparison, close, graph
from . import PCALG, Spec, register

_GRAPH = graph("from_to")
# pcalg solves uncentred normal equations, whose rounding scales with the largest coefficient.
_COEFFICIENTS = close(of_largest=1e-9)
_PARAMETERS = {"error_variances": CLOSE, "intercepts": _COEFFICIENTS, "weights": _COEFFICIENTS}
_CLASS = {"graph": _GRAPH, "score": CLOSE}
_SEARCH = {**_CLASS, "dag": _GRAPH, **_PARAMETERS}


def _in_units(arguments: Mapping[str, Any]) -> dict[str, Comparison]:
    """An intercept is a difference of means, which for centred data leaves only rounding error."""
    data = getattr(arguments.get("score"), "fields", {}).get("data")
    if data is None:
        return {}
    floors = 1e-12 * np.abs(np.nan_to_num(np.asarray(data, float))).mean(axis=0)
    own = floors[np.arange(1, len(floors) + 1) == arguments.get("vertex")]
    return {
        "intercepts": close(absolute=floors, of_largest=1e-9),
        "intercept": close(absolute=own.sum()),
    }


def _has_edges(fields: Mapping[str, Any]) -> Any:
    return np.any(fields["graph"])


register(
    Spec(PCALG, "local.score", {"value": CLOSE}, call="call_local_score"),
    Spec(PCALG, "global.score", {"value": CLOSE}, call="call_global_score"),
    Spec(
        PCALG,
        "local.fit",
        {"error_variance": CLOSE, "intercept": CLOSE, "slopes": _COEFFICIENTS},
        "local_fit_answer",
        "call_local_fit",
        for_arguments=_in_units,
    ),
    Spec(
        PCALG,
        "global.fit",
        _PARAMETERS,
        "global_fit_answer",
        "call_global_fit",
        for_arguments=_in_units,
    ),
    *(
        Spec(PCALG, name, _SEARCH, "search_answer", informative=_has_edges, for_arguments=_in_units)
        for name in ("ges", "gies", "gds")
    ),
    # Every DAG of the best class has the best score, and rounding decides which one simy returns.
    Spec(PCALG, "simy", _CLASS, "class_answer", informative=_has_edges),
    Spec(
        PCALG,
        "ages",
        {"graph": _GRAPH, "dag": _GRAPH, "cpdags": EXACT, "lambdas": CLOSE},
        "ages_answer",
        informative=_has_edges,
    ),
    Spec(
        PCALG, "dag2essgraph", {"graph": _GRAPH}, "essential_graph_answer", informative=_has_edges
    ),
    Spec(
        PCALG,
        "opt.target",
        {"target": EXACT},
        "opt_target_answer",
        informative=lambda fields: fields["target"],
    ),
)

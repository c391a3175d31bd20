"""pcalg's scores, and the searches that maximise them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..compare import CLOSE, EXACT, close, graph
from . import PCALG, Spec, register

_GRAPH = graph("from_to")
# pcalg solves uncentred normal equations, whose rounding scales with the largest coefficient.
_COEFFICIENTS = close(of_largest=1e-9)
_PARAMETERS = {"error_variances": CLOSE, "intercepts": _COEFFICIENTS, "weights": _COEFFICIENTS}
_CLASS = {"graph": _GRAPH, "score": CLOSE}
_SEARCH = {**_CLASS, "dag": _GRAPH, **_PARAMETERS}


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
    ),
    Spec(PCALG, "global.fit", _PARAMETERS, "global_fit_answer", "call_global_fit"),
    Spec(PCALG, "ges", _SEARCH, "search_answer", informative=_has_edges),
    Spec(PCALG, "gies", _SEARCH, "search_answer", informative=_has_edges),
    Spec(PCALG, "gds", _SEARCH, "search_answer", informative=_has_edges),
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

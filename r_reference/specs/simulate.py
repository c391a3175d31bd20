"""pcalg's random graphs and data."""

from collections.abc import Mapping
from typing import Any

from ..compare import CLOSE, EXACT, graph
from . import PCALG, Spec, register

_GRAPH = {"nodes": EXACT, "graph": graph("from_to"), "weights": CLOSE}
_TABLE = {"value": CLOSE, "names": EXACT}


def _has_edges(fields: Mapping[str, Any]) -> bool:
    return bool(fields["weights"].any())


register(
    Spec(PCALG, "randomDAG", _GRAPH, "weighted_graph_answer", informative=_has_edges),
    Spec(
        PCALG,
        "randDAG",
        _GRAPH | {"acyclic": EXACT, "fixed": EXACT},
        "rand_dag_answer",
        informative=_has_edges,
    ),
    Spec(
        PCALG,
        "r.gauss.pardag",
        _GRAPH | {"err_var": CLOSE, "intercept": CLOSE, "covariance": CLOSE},
        "gauss_pardag_answer",
        informative=_has_edges,
    ),
    Spec(PCALG, "rmvDAG", _TABLE | {"weights": CLOSE}, "rmv_dag_answer", informative=_has_edges),
    Spec(PCALG, "rmvnorm.ivent", _TABLE, "table_answer"),
    Spec(
        PCALG,
        "mat2targets",
        {"targets": EXACT, "target_index": EXACT},
        "targets_answer",
        informative=lambda fields: len(fields["targets"]) > 1,
    ),
    Spec(PCALG, "targets2mat", {"value": EXACT}, informative=lambda fields: fields["value"].any()),
)

"""The Python counterparts of the graphs and fits that R saves."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..docstrings import documented
from ..glossaries import CAUSES, TEST_RECORD
from ..graphs.graph import Graph
from ..invariance.effects import CausalEffects
from ..labels import Label, Labels
from ..result import Result


@documented(TEST_RECORD)
@dataclass(frozen=True, eq=False, repr=False)
class SavedSearch(Result):
    """A fit of `skeleton`, `pc` or the FCI family that R saved, with the fields of our results.

    Attributes
    ----------
    p_max
        Each pair's largest p-value.
    """

    graph: Graph
    sepsets: Mapping[tuple[Label, Label], Labels]
    p_max: pd.DataFrame | None
    n_edge_tests: tuple[int, ...]
    max_ord: int | None

    def __repr__(self) -> str:
        return f"SavedSearch: {self.graph!r}"


@documented(CAUSES)
@dataclass(frozen=True, eq=False, repr=False)
class SavedICP(CausalEffects):
    """A fit of `ICP` or `hiddenICP` that R saved, with the fields of our results.

    Attributes
    ----------
    accepted_sets
        The sets that were accepted; only ICP has them.
    coefficients
        The causal coefficients; only hidden ICP has them.
    """

    accepted_sets: tuple[Labels, ...] | None
    coefficients: pd.Series | None

    def findings(self) -> list[str]:
        return self._summary("R's invariant causal regression")


def _items(value: Any) -> list[Any]:
    """The items of an R list or vector, whatever its length and names."""
    if isinstance(value, Mapping):
        return list(value.values())
    if value is None or isinstance(value, list):
        return value or []
    return np.ravel(value).tolist()


def _graph_nel(_: None, slots: Mapping[str, Any]) -> Graph:
    labels, edge_data = _items(slots["nodes"]), slots["edgeData"]
    stored, default = edge_data["data"] or {}, edge_data["defaults"] or {}
    weights = np.zeros((len(labels), len(labels)))
    for source, entry in (slots["edgeL"] or {}).items():
        for target in map(int, _items((entry or {}).get("edges"))):
            attributes = default | (stored.get(f"{source}|{labels[target - 1]}") or {})
            weights[labels.index(source), target - 1] = _items(attributes.get("weight", 1))[0]
    return Graph.from_matrix(weights, "from_to", labels)


def _amat(matrix: Any, attributes: Mapping[str, Any]) -> Graph:
    labels = matrix.columns if isinstance(matrix, pd.DataFrame) else None
    is_pag = attributes["type"] == "pag"
    return Graph.from_matrix(np.asarray(matrix), "amat.pag" if is_pag else "amat.cpdag", labels)


def _sepsets(nested: Any, labels: Labels) -> Iterator[tuple[tuple[Label, Label], Labels]]:
    for x, row in zip(labels, _items(nested), strict=False):
        for y, members in zip(labels, _items(row), strict=False):
            if members is not None:
                yield (x, y), tuple(labels[int(member) - 1] for member in _items(members))


def _search(_: None, slots: Mapping[str, Any]) -> SavedSearch:
    graph = slots["graph"] if "graph" in slots else _amat(slots["amat"], {"type": "pag"})
    if not isinstance(graph, Graph):
        raise TypeError("the fit's graph is not a graphNEL")
    stored, labels = dict(_sepsets(slots["sepset"], graph.labels)), pd.Index(graph.labels)
    p_max = np.asarray(slots["pMax"], dtype=float)
    return SavedSearch(
        graph,
        {(y, x): members for (x, y), members in stored.items()} | stored,
        pd.DataFrame(p_max, labels, labels) if p_max.shape == graph.marks.shape else None,
        tuple(map(int, _items(slots["n.edgetests"]))),
        next(map(int, _items(slots["max.ord"])), None),
    )


def _icp(fit: Mapping[str, Any], _: Mapping[str, Any]) -> SavedICP:
    pvalues = np.array(_items(fit["pvalues"]), dtype=float)
    labels = tuple(_items(fit["colnames"]) or range(len(pvalues)))
    rejected, bounds = bool(fit.get("modelReject")), None
    if not rejected:
        limits = np.sort(np.asarray(fit["ConfInt"], dtype=float), axis=0)
        bounds = np.vstack([limits, _items(fit["maximinCoefficients"])])
    significant = tuple(labels[j] for j in np.flatnonzero(pvalues < fit["alpha"]))
    sets = coefficients = None
    if "betahat" in fit:
        coefficients = pd.Series(_items(fit["betahat"]), list(labels), name="coefficient")
    else:
        listed = map(_items, _items(fit["acceptedSets"]))
        sets = tuple(tuple(labels[int(member) - 1] for member in one) for one in listed)
    parents = () if rejected else significant
    return SavedICP(
        labels, "Y", fit["alpha"], parents, rejected, pvalues, bounds, sets, coefficients
    )


# By R class: a function of the object's plain value and its attributes or slots.
COUNTERPARTS: dict[str, Callable[[Any, Mapping[str, Any]], Any]] = {
    "graphNEL": _graph_nel,
    "amat": _amat,
    "pcAlgo": _search,
    "fciAlgo": _search,
    "InvariantCausalPrediction": _icp,
    "hiddenInvariantCausalPrediction": _icp,
}

"""R's arguments as a Python user would pass them, and our results in R's terms."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Unsupported
from ...expression import Expression
from ...port import Arguments
from ...specs import NEXT_DRAW
from ...values import Labelled, RObject, vector
from . import cp


def stream(arguments: Arguments) -> dict[str, Expression]:
    """The keyword `rng`, if R drew random numbers in this call."""
    state = arguments.case.random_state
    if state is None:
        return {}
    rng = cp.RRandom(state) if isinstance(state, int) else cp.RRandom.from_state(state)
    arguments.later_fields[NEXT_DRAW] = rng.runif(1)
    return {"rng": rng}


def labels_of(value: Any) -> list[Any]:
    """The labels of a graph, a fit, a table or a matrix; 0-based positions if it has none."""
    if isinstance(value, RObject):
        nodes = value.fields.get("nodes")
        return labels_of(value["graph"]) if nodes is None else vector(nodes).tolist()
    if isinstance(value, pd.DataFrame):
        return list(value.columns)
    if isinstance(value, Labelled) and value.names[-1] is not None:
        return list(value.names[-1])
    return list(range(vector(value).shape[-1]))


def table(value: Any) -> Any:
    """A DataFrame where R has column names, and otherwise an array."""
    if isinstance(value, pd.DataFrame):
        return value
    values = vector(value)
    if np.ma.is_masked(values):
        values = np.ma.filled(values.astype(float), np.nan)
    if isinstance(value, Labelled) and values.ndim == 2 and value.names[1] is not None:
        return pd.DataFrame(values, columns=list(value.names[1]))
    return values


def square(value: Any, labels: Sequence[Any] | None = None) -> Any:
    """A square matrix, with `labels` or else its own on both axes."""
    labels = labels_of(value) if labels is None else list(labels)
    values = np.asarray(table(value))
    if labels == list(range(len(labels))) or values.shape != (len(labels), len(labels)):
        return values
    return pd.DataFrame(values, labels, labels)


def graph(value: Any, convention: str = "from_to") -> Expression:
    """A graphNEL, the graph of a fit, or a matrix in the given convention, as a Graph."""
    if not isinstance(value, RObject):
        return cp.Graph.from_matrix(square(value), convention)
    if "graph" in value.fields:
        return graph(value["graph"])
    if "from_to" not in value.fields:
        raise Unsupported(f"an object of class {value.fields.get('class', value.kind)}")
    return cp.Graph.from_matrix(square(value["from_to"], labels_of(value)), "from_to")


def variables(indices: Any, labels: Sequence[Any]) -> list[Any]:
    """R's 1-based indices as labels. One out of range becomes a label that no variable has."""
    return [
        labels[int(index) - 1] if 1 <= index <= len(labels) else f"variable {index}"
        for index in vector(indices).ravel().tolist()
    ]


def variable(index: Any, labels: Sequence[Any]) -> Any:
    """One label, or a list of them if R was given several."""
    found = variables(index, labels)
    return found[0] if len(found) == 1 else found


def indices(chosen: Iterable[Hashable], labels: Sequence[Any]) -> list[int]:
    """Labels as R's 1-based indices."""
    return [labels.index(label) + 1 for label in chosen]


def sepset_rows(
    sepsets: Mapping[tuple[Any, Any], Iterable[Any]], labels: Sequence[Any]
) -> list[list[int]]:
    """Separating sets in the form of `sepset_rows` in R/objects.R."""
    index = {label: i for i, label in enumerate(labels, 1)}
    return sorted([index[label] for label in (*pair, *given)] for pair, given in sepsets.items())

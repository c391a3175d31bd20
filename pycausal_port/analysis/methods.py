"""One way of calling every method, given a table and what is known about its rows."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import pycausal_port

from ..data import float_table, is_frame, text_columns
from ..errors import InputError, check_choice, listing
from ..graphs.graph import Graph
from ..graphs.order import as_graph
from ..independence.base import check_width
from ..independence.missing import rows_to_use
from ..labels import Label, Labels, as_labels, position
from .names import FAMILY_OF

DEFAULT_ALPHA = 0.01
UNPERTURBED = "(none)"
_FOR_ONE_TARGET = ("icp", "hidden_icp")
_FILLED_IN = {"data", "X", "y", "environments", "targets", "perturbed", "wild_type", "knockouts"}
_FILLED_IN |= {"labels", "method", "interventions", "options"}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Variables, with each row's environment and its perturbed variables (a tuple), if known."""

    frame: pd.DataFrame
    environments: np.ndarray | None = None
    perturbed: np.ndarray | None = None
    target: Label | None = None

    @classmethod
    def of(cls, data: Any, environments: Any, perturbed: Any, target: Label | None) -> Dataset:
        frame = data if is_frame(data) else pd.DataFrame(float_table(data).values, copy=False)
        labels = as_labels(frame.columns, frame.shape[1], "data")
        given = {"environments": environments, "perturbed": perturbed}
        known = {name: _by_row(frame, value, name) for name, value in given.items()}
        if named := [value for value in given.values() if isinstance(value, str)]:
            frame = frame.drop(columns=named)
        if known["perturbed"] is not None:
            known["perturbed"] = _as_tuples(known["perturbed"], labels)
        if target is not None:
            position(list(frame.columns), target, "target")
        return cls(frame, known["environments"], known["perturbed"], target)

    def take(self, rows: np.ndarray) -> Dataset:
        known = (self.environments, self.perturbed)
        environments, perturbed = (None if one is None else one[rows] for one in known)
        return Dataset(self.frame.take(rows), environments, perturbed, self.target)


@dataclass(frozen=True, eq=False)
class Analysis:
    """A method with its data and checked options. Calling it gives the method's own result."""

    method: str
    data: Dataset
    options: dict[str, Any]

    @classmethod
    def of(cls, method: str, data: Dataset, options: dict[str, Any]) -> Analysis:
        accepted = options_of(method, data.target is not None)
        if unknown := sorted(options.keys() - accepted):
            raise InputError(f"{method} has no option {listing(unknown)}")
        family, options = FAMILY_OF[method], dict(options)
        _check_knowledge_of_rows(method, data)
        if data.target is None:
            check_width(data.frame.shape[1])
        if family == "constraint":
            options = {"alpha": DEFAULT_ALPHA, "test": _usual_test(data.frame)} | options
        elif family == "series" and "alpha" in options:
            options["alpha_level"] = options.pop("alpha")
        if data.target is not None:
            data = _sparing_target(data)
        elif family != "constraint" and "test" not in options:
            _refuse_text(method, data.frame)
        if family != "series" and options.get("missing") != "testwise":
            data = _complete(data, options.pop("missing", "error"), method)
        elif family not in ("constraint", "series"):
            raise InputError(f"{method} has no test-wise deletion; pass missing='drop'")
        return cls(method, data, options)

    def seeded(self, seed: int) -> Analysis:
        """The same, with a fixed random stream if the method draws one."""
        if "rng" not in options_of(self.method, self.data.target is not None):
            return self
        return Analysis(self.method, self.data, {"rng": seed} | self.options)

    def __call__(self) -> Any:
        data, options, family = self.data, self.options, FAMILY_OF[self.method]
        if family == "invariance":
            return self._by_invariance()
        function = getattr(pycausal_port, self.method)
        if family == "intervention":
            return function(data.frame, data.perturbed, **options)
        if family == "perturbation":
            return function(data.frame, perturbed=_one_each(data.perturbed), **options)
        return function(data.frame, **options)

    def _by_invariance(self) -> Any:
        frame, environments, perturbed, target = vars(self.data).values()
        if environments is None:
            environments = np.array([" + ".join(map(str, one)) or UNPERTURBED for one in perturbed])
        if target is not None:
            X = frame.drop(columns=[target])
            X = X.astype({name: "category" for name in X if X[name].dtype.kind not in "fiu"})
            return getattr(pycausal_port, self.method)(
                X, frame[target], environments, **self.options
            )
        interventions: dict[Label, list[Label]] = {}
        if perturbed is not None:
            for name, variables in dict.fromkeys(zip(environments, perturbed, strict=True)):
                interventions.setdefault(name, []).extend(variables)
        method: Any = self.method
        return pycausal_port.icp_graph(
            frame, environments, method=method, interventions=interventions, **self.options
        )


def discover(
    data: Any,
    method: str = "pc",
    *,
    environments: Any = None,
    perturbed: Any = None,
    target: Label | None = None,
    **options: Any,
) -> Any:
    """Run any method on a table by name, and return that method's own result.

    `environments` gives each row's environment, and `perturbed` the variable or variables that were
    perturbed in it, or a missing value; either may name a column. The ICP family estimates a whole
    graph, or the causes of a `target`. `options` are the method's own, and besides:

    - `alpha` is 0.01 for PC and the FCI family, and is PCMCI's `alpha_level`;
    - `test` is "mixed" for a table of both numbers and categories;
    - ``missing="drop"`` works with every method.
    """
    dataset = Dataset.of(data, environments, perturbed, target)
    if unused := unused_knowledge(method, dataset):
        raise InputError(f"{method} makes no use of {unused[0]}")
    return Analysis.of(method, dataset, options)()


def graph_of(result: Any) -> Graph:
    """A result's graph. For ICP with one target, that is an edge from each cause."""
    if hasattr(result, "conf_int"):
        edges = [(parent, result.target) for parent in result.parents]
        return Graph.from_edges(edges, [*result.labels, result.target], "digraph")
    return as_graph(result, "result")


def unused_knowledge(method: str, data: Dataset) -> list[str]:
    check_choice("method", method, FAMILY_OF)
    used = {
        "invariance": ("environments", "perturbed"),
        "intervention": ("perturbed",),
        "perturbation": ("perturbed",),
    }.get(FAMILY_OF[method], ())
    known = [name for name in ("environments", "perturbed") if getattr(data, name) is not None]
    return [name for name in known if name not in used]


@cache
def options_of(method: str, has_target: bool = False) -> frozenset[str]:
    check_choice("method", method, FAMILY_OF)
    if has_target and method not in _FOR_ONE_TARGET:
        raise InputError(f"{method} estimates a whole graph; `target` is for icp and hidden_icp")
    if FAMILY_OF[method] != "invariance" or has_target:
        found = _parameters(getattr(pycausal_port, method))
        return frozenset(found | {"missing"} | ({"alpha"} if method == "pcmci" else set()))
    from ..invariance.search import Options

    own = {"pooled_icp": {"max_no_variables"}}.get(method, set())
    own |= {field.name for field in fields(Options)} if method in ("icp", "pc_icp") else set()
    return frozenset(_parameters(pycausal_port.icp_graph) | own | {"missing"})


def _parameters(function: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(function).parameters) - _FILLED_IN


def _check_knowledge_of_rows(method: str, data: Dataset) -> None:
    family = FAMILY_OF[method]
    if family == "invariance" and data.environments is None and data.perturbed is None:
        raise InputError(f"{method} needs `environments`, the column that tells them apart")
    if data.perturbed is None and (family == "perturbation" or method == "gies"):
        raise InputError(f"{method} needs `perturbed`, which names each row's perturbed variable")


def _usual_test(frame: pd.DataFrame) -> str:
    if not any(dtype.kind in "fiu" for dtype in frame.dtypes):
        return "g2"
    return "mixed" if text_columns(frame) else "gaussian"


def _refuse_text(method: str, frame: pd.DataFrame) -> None:
    if text := text_columns(frame):
        raise InputError(
            f"{method} needs numbers, but column {listing(text)} holds categories; leave it out, "
            "or use pc or fci, which have a test for mixed data"
        )


def _complete(data: Dataset, missing: Any, method: str) -> Dataset:
    absent = data.frame.isna().to_numpy()
    if missing == "error" and absent.any() and FAMILY_OF[method] != "constraint":
        gaps = listing(data.frame.columns[np.flatnonzero(absent.any(axis=0))])
        raise InputError(
            f"column {gaps} has missing values; pass missing='drop' to drop those rows"
        )
    rows = rows_to_use(absent, data.frame.columns.tolist(), missing)
    return data if rows is None else data.take(np.flatnonzero(rows))


def _sparing_target(data: Dataset) -> Dataset:
    """ICP assumes that no environment acts on the target."""
    if data.perturbed is None:
        return data
    return data.take(np.flatnonzero([data.target not in one for one in data.perturbed]))


def _by_row(frame: pd.DataFrame, given: Any, name: str) -> np.ndarray | None:
    from ..invariance.problem import refuse_shuffled_index

    if given is None:
        return None
    if isinstance(given, str):
        given = frame.iloc[:, position(list(frame.columns), given, name)]
    refuse_shuffled_index(frame, **{name: given})
    if isinstance(given, dict) or len(values := pd.Series(given, dtype=object)) != len(frame):
        raise InputError(f"{name} must name a column, or have one item for each row")
    if name == "environments" and values.hasnans:
        raise InputError(f"environments: {values.isna().sum()} rows have none")
    return values.to_numpy()


def _as_tuples(perturbed: np.ndarray, labels: Labels) -> np.ndarray:
    def as_tuple(item: Any) -> Labels:
        return tuple(item) if pd.api.types.is_list_like(item) else () if pd.isna(item) else (item,)

    tuples = np.fromiter(map(as_tuple, perturbed), object, len(perturbed))
    for variable in dict.fromkeys(one for item in pd.unique(tuples) for one in item):
        position(labels, variable, "perturbed")
    return tuples


def _one_each(perturbed: Any) -> list[Label]:
    if several := next((one for one in perturbed if len(one) > 1), None):
        raise InputError(
            f"perturbed: this method needs one variable per row, not {listing(several)}"
        )
    return [one[0] if one else None for one in perturbed]

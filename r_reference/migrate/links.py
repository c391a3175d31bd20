"""Recognising an argument as the result of an earlier call, and a random state as a seed.

R scripts take results apart in many ways (`fit@graph`, `as(fit, "amat")`, `cor(data)`), so the
values are compared, and R's variable names only decide between equal ones.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pycausal_port import Graph

from ..expression import Attribute, Call, evaluate
from .capture import Site
from .loops import Column, is_numeric

_WIDEST_CORRELATED = 500


class Link(NamedTuple):
    """`path` leads from a result to the value. `turn` is None for each result in its turn."""

    column: Column
    path: str
    turn: int | None


def rounded(values: Any) -> int:
    """The same for numbers that R and we computed, which agree only to rounding."""
    with np.errstate(over="ignore"):
        return hash((np.asarray(values, dtype=np.float32) + np.float32(0)).tobytes())


def _key(value: Any) -> tuple[Hashable, ...] | None:
    match value:
        case Graph(labels=labels, kind=kind, marks=marks, weights=weights):
            return "graph", labels, kind, rounded(marks), weights is not None and rounded(weights)
        case pd.DataFrame() if is_numeric(value):
            return "table", tuple(value.columns), rounded(value)
        case np.ndarray(ndim=2) if value.dtype.kind in "fiub":
            return "table", value.shape, rounded(value)
        case Mapping() if value and all(isinstance(pair, tuple) for pair in value):
            return "sepsets", *sorted(repr((pair, list(given))) for pair, given in value.items())
        case object(graph=Graph() as graph, error_variances=variances, intercepts=intercepts):
            return "model", _key(graph), rounded(variances), rounded(intercepts)
    return None


def _argument_key(node: Any) -> tuple[Hashable, ...] | None:
    match node:
        case Call(function_=Attribute(name_="from_matrix" | "GaussParDAG")):
            try:
                return _key(evaluate(node))
            except ValueError:
                return None
    return _key(node) if isinstance(node, pd.DataFrame | np.ndarray | dict) else None


def _parts(result: Any, kind: Hashable) -> Iterator[tuple[str, Any]]:
    if isinstance(result, pd.DataFrame):
        if kind == "table":
            yield from {"": result, ".to_numpy()": result.to_numpy()}.items()
            if is_numeric(result) and len(result) > 1 and result.shape[1] <= _WIDEST_CORRELATED:
                yield from {".corr()": result.corr(), ".cov()": result.cov()}.items()
        return
    yield "", result
    names = {"graph": ["graph", "dag"], "sepsets": ["sepsets"], "table": ["p_max_array"]}
    for name in names.get(str(kind), ()):
        yield f".{name}", getattr(result, name, None)


def _keys_by_path(column: Column, kind: Hashable) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for index, step in enumerate(column.steps):
        for path, part in _parts(step.result, kind):
            if (key := _key(part)) is not None:
                found.setdefault(path, [None] * len(column.steps))[index] = key
    return found


class Links:
    def __init__(self) -> None:
        self.columns: list[Column] = []
        self.used: list[Column] = []
        self._keys_by_path = cache(_keys_by_path)

    def find(self, nodes: Sequence[Any], site: Site, running: Sequence[Column]) -> Link | None:
        """The source of an argument's values. The lists of `running` columns are not full yet."""
        if not self.columns or _argument_key(nodes[0]) is None:
            return None
        keys: list[Any] = list(map(_argument_key, nodes))
        is_constant, found = len(set(keys)) == 1, []
        for column in reversed(self.columns):
            for path, theirs in self._keys_by_path(column, keys[0][0]).items():
                if theirs == keys and (len(keys) == 1 or not is_constant or column in running):
                    found.append(Link(column, path, None))
                elif is_constant and column not in running and keys[0] in theirs:
                    found.append(Link(column, path, theirs.index(keys[0])))
        best = min(found, key=lambda link: self._rank(link.column, site), default=None)
        if best is not None:
            self.used.append(best.column)
        return best

    def _rank(self, column: Column, site: Site) -> tuple[bool, bool, int]:
        """Prefer a result that the R call names, in their order, and each only once."""
        earlier = column.steps[0].call.site
        name = earlier.variable
        is_nested = name is None and earlier.text in site.text
        place = site.mentions.index(name) if name in site.mentions else -1
        return not is_nested and place < 0, column in self.used, place


def seed_of(state: np.ndarray) -> int | None:
    """The seed, if this is the state that ``set.seed`` leaves.

    It fills the state from x -> 69069 x + 1, starting 52 steps after the seed.
    """
    words = np.asarray(np.ma.filled(state, -(2**31))).astype(np.uint32)[2:]
    if state[1] != len(words) or (words[1:] != words[:-1] * np.uint32(69069) + np.uint32(1)).any():
        return None
    seed = int(words[0])
    for _ in range(52):
        seed = (seed - 1) * pow(69069, -1, 2**32) % 2**32
    return seed - 2**32 * (seed >= 2**31)

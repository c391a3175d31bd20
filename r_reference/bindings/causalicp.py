"""The package `causalicp`, which has R's `normal` test on all subsets of a numeric target."""

from typing import Any

import causalicp
import numpy as np
import pandas as pd

from ..errors import Unsupported
from ..port import Arguments, Port
from ..values import vector

port = Port("causalicp", distribution="causalicp")

_MOST_COLUMNS_WITHOUT_SELECTION = 8


@port.binds(
    "ICP",
    options=["X", "Y", "ExpInd", "alpha", "test", "selection"],
    fields=["accepted_sets", "model_rejected", "pvalues", "conf_int"],
)
def _icp(arguments: Arguments) -> dict[str, Any]:
    predictors = pd.DataFrame(x if isinstance(x := arguments["X"], pd.DataFrame) else vector(x))
    default = "all" if predictors.shape[1] <= _MOST_COLUMNS_WITHOUT_SELECTION else "boosting"
    if arguments.get("test", "normal") != "normal" or arguments.get("selection", default) != "all":
        raise Unsupported("a test other than normal, or a selection other than all")
    columns = [_numbers(column) for _, column in predictors.items()]
    table = np.column_stack([*columns, _target(arguments["Y"])])
    target = table.shape[1] - 1
    samples = [table[rows] for rows in _environments(arguments["ExpInd"], len(table))]
    found = causalicp.fit(samples, target, alpha=float(arguments.get("alpha", 0.01)))
    # R's order of sets: by size, then counting in binary.
    accepted = sorted(found.accepted_sets, key=lambda s: (len(s), sum(2**i for i in s)))
    intervals = found.conf_intervals
    return {
        "accepted_sets": [sorted(column + 1 for column in subset) for subset in accepted],
        "model_rejected": found.estimate is None,
        "pvalues": [found.pvalues[column] for column in range(target)],
        "conf_int": None if intervals is None else intervals[::-1, :target],
    }


def _numbers(column: pd.Series) -> np.ndarray:
    """A factor becomes a dummy for each level but the last, as in R."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.get_dummies(column).to_numpy(float)[:, :-1]
    return column.to_numpy(float)


def _target(values: Any) -> np.ndarray:
    if isinstance(values, pd.Categorical) or len(np.unique(vector(values))) <= 2:
        raise Unsupported("a binary target")
    return vector(values)


def _environments(given: Any, count: int) -> list[np.ndarray]:
    """The 0-based rows of each."""
    if not isinstance(given, list | dict):
        codes = pd.factorize(vector(given))[0]
        return [np.flatnonzero(codes == code) for code in np.unique(codes)]
    lists = given.values() if isinstance(given, dict) else given
    groups = [vector(rows).astype(int) - 1 for rows in lists]
    if not np.array_equal(np.sort(np.concatenate(groups)), np.arange(count)):
        raise Unsupported("environments that overlap or leave out rows")
    return groups

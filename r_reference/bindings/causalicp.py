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
    fields=["accepted_sets", "pvalues", "conf_int"],
)
def _icp(arguments: Arguments) -> dict[str, Any]:
    table, environments = _numbers(arguments)
    target = table.shape[1] - 1
    default = "all" if target <= _MOST_COLUMNS_WITHOUT_SELECTION else "boosting"
    if arguments.get("test", "normal") != "normal" or arguments.get("selection", default) != "all":
        raise Unsupported("a test other than normal, or a selection other than all")
    samples = [table[environments == code] for code in np.unique(environments)]
    found = causalicp.fit(samples, target, alpha=float(arguments.get("alpha", 0.01)))
    # R's order of sets: by size, then counting in binary.
    accepted = sorted(found.accepted_sets, key=lambda s: (len(s), sum(2**i for i in s)))
    intervals = found.conf_intervals
    return {
        "accepted_sets": [sorted(column + 1 for column in subset) for subset in accepted],
        "pvalues": [found.pvalues[column] for column in range(target)],
        "conf_int": None if intervals is None else intervals[::-1, :target],
    }


def _numbers(arguments: Arguments) -> tuple[np.ndarray, np.ndarray]:
    """The predictors and the target as one table, and each row's environment."""
    if isinstance(arguments["ExpInd"], list | dict):
        raise Unsupported("environments as lists of rows")
    predictors, target = (
        pd.DataFrame(getattr(arguments["X"], "values", arguments["X"])),
        arguments["Y"],
    )
    if any(dtype.kind not in "fi" for dtype in predictors.dtypes):
        raise Unsupported("factor columns")
    if isinstance(target, pd.Categorical) or len(np.unique(vector(target))) <= 2:
        raise Unsupported("a binary target")
    table = np.column_stack([predictors, vector(target)]).astype(float)
    return table, pd.factorize(vector(arguments["ExpInd"]))[0]

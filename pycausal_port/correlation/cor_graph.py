"""pcalg's ``corGraph``: which pairs of variables are correlated."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from ..data import numeric_table
from ..errors import InputError, check_choice, check_level, listing
from ..graphs.graph import Graph
from ..graphs.marks import TAIL
from ..independence.gaussian import check_width
from ..inputs import Matrix
from .significance import kendall, pearson, spearman

_TESTS = {"pearson": pearson, "kendall": kendall, "spearman": spearman}


def cor_graph(
    dm: "Matrix",
    alpha: float = 0.05,
    c_method: Literal["pearson", "kendall", "spearman"] = "pearson",
) -> Graph:
    """The undirected graph that joins two columns if their correlation is significant at `alpha`.

    Each pair is tested by itself, on the rows that are complete for it, as in R's ``cor.test``.

    Parameters
    ----------
    dm
        A table of numbers, which may have gaps.
    alpha
        The level of each test.
    c_method
        "pearson", "kendall" or "spearman".

    Returns
    -------
    Graph
        An undirected graph.

    Raises
    ------
    InputError
        If there are fewer than two columns, or a pair has under three complete rows or is constant
        on them.

    References
    ----------
    ``pcalg::corGraph``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in cor_graph(table, 0.001).edges]
    ['a -- c', 'b -- c']
    """
    check_choice("c_method", c_method, _TESTS)
    alpha = check_level("alpha", alpha)
    values, labels = numeric_table(dm, "dm", least_rows=3, allow_missing=True)
    if len(labels) < 2:
        raise InputError("dm must have at least two columns")
    check_width(len(labels))
    marks = np.zeros((len(labels), len(labels)), np.int8)
    for rows, columns, first, second in _complete_blocks(np.isnan(values)):
        block = values[:, columns][rows]
        if len(block) < 3 or (block == block[0]).all(axis=0).any():
            raise InputError(
                f"dm: columns {listing(labels[i] for i in columns)} do not all vary over three or "
                "more rows that they share"
            )
        joined = _TESTS[c_method](block, first, second) < alpha
        a, b = columns[first[joined]], columns[second[joined]]
        marks[a, b] = marks[b, a] = TAIL
    return Graph(marks, labels)


def _complete_blocks(missing: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Rows, columns, and the pairs among those columns for which just these rows are complete."""
    groups = defaultdict(list)
    for column, gaps in enumerate(missing.T):
        groups[gaps.tobytes()].append(column)
    for left, right in combinations_with_replacement(groups.values(), 2):
        if left is right:
            columns, (first, second) = left, np.nonzero(~np.tri(len(left), dtype=bool))
        else:
            columns = left + right
            second, first = np.divmod(np.arange(len(left) * len(right)), len(left))
            second += len(left)
        if len(first):
            rows = ~(missing[:, left[0]] | missing[:, right[0]])
            yield rows, np.array(columns), first.copy(), second.copy()

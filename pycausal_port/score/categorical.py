"""The score for categories."""

import math

import numpy as np
from scipy.special import xlogy

from ..docstrings import documented
from ..glossaries import SCORE_CLASS
from ..labels import name_order
from ..table.dataset import Dataset
from . import counts
from .gains import gains_from
from .imputation import Imputation
from .order_search import quick_arcs
from .table_score import TableScore

_SEARCHES, _SWEEPS = 10, 3


@documented(SCORE_CLASS)
class CategoricalScore(TableScore):
    """The likelihood of each variable's table of counts given its parents, by qNML.

    Every column is read as unordered categories, and parents may interact in any way. Gaps are
    drawn from the graph that the table supports, in turns with the search for it (stochastic
    structural EM), which is right if they are missing at random. The draws are always the same.

    Parameters
    ----------
    lambda_
        About what an edge between two yes/no columns costs. It counts from half the log of the
        rows, which qNML charges by itself; by default, the log of the variables is added.

    Raises
    ------
    InputError
        If a column holds times or more than 100 categories, or the targets do not fit the table.

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).random((3, 500)) < [[0.5], [0.2], [0.2]]
    >>> table = pd.DataFrame({"a": a, "b": a ^ e, "c": a ^ e ^ f})
    >>> [str(edge) for edge in boss(CategoricalScore(table)).graph.edges]
    ['a -- b', 'b -- c']
    """

    effort_share = 0.2

    def _summarise(self, table: Dataset, values: np.ndarray, spared: np.ndarray) -> None:
        levels = [self._levels(column, i) for i, column in enumerate(values.T)]
        codes = np.array(list(map(np.searchsorted, levels, values.T)), np.uint8)
        sizes = np.array([len(one) for one in levels])
        if np.isnan(values).any():
            self._complete(codes, sizes, spared)
        else:
            self._count(codes, sizes, spared)

    def _complete(self, codes: np.ndarray, sizes: np.ndarray, spared: np.ndarray) -> None:
        by_name = np.array(name_order(self.labels))
        rows = np.lexsort([*codes[by_name], *spared[self.groups[by_name]]])
        spared = spared[:, rows]
        imputation = Imputation(codes[:, rows], sizes, spared[self.groups], by_name)
        for _ in range(_SEARCHES):
            self._count(imputation.codes, sizes, spared)
            imputation.redraw(quick_arcs(self), _SWEEPS)
        self._count(imputation.codes, sizes, spared)

    def _count(self, codes: np.ndarray, sizes: np.ndarray, spared: np.ndarray) -> None:
        starts, totals = np.append(0, np.cumsum(sizes)), np.arange(self.n + 1)
        words = np.zeros((self.n, math.ceil(starts[-1] / 8)), np.uint64)
        words.view(np.uint8)[np.arange(self.n), starts[:-1, None] + codes] = 1
        data = counts.Counts(
            np.ascontiguousarray(codes),
            words,
            starts,
            self.groups,
            np.nonzero(spared)[1].astype(np.uint32),
            np.append(0, np.cumsum(spared.sum(axis=1))),
            xlogy(totals, totals),
            self.lambda_ - 0.5 * math.log(self.n),
        )
        self._gains = gains_from(counts.toggles, data)

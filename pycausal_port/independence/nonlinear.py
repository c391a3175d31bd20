"""A test for links that are not straight lines.

Each variable has five features: its residual, the size of that residual, and three waves in its
ranks. The test pairs each side's residual with every feature of the other, which finds a mean that
moves with the other variable in any smooth way, and pairs the two sizes, which finds spreads that
move together. Waves are never paired with waves: such a product would be unbiased only if a whole
conditional distribution were modelled well, and not just a mean.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..glossaries import TEST_CLASS
from .adjustment import cell_totals, linear_residuals, take_out
from .chi_squared import chi_squared_tail
from .columns import midranks
from .least_squares import orthonormal
from .residual_test import Question, ResidualTest, hotelling
from .terms import Flexibility

_FEATURES = 5


@documented(TEST_CLASS)
class NonlinearCITest(ResidualTest):
    """A test for nonlinear dependence between numbers, for PC and PCMCI.

    It draws no random numbers. The conditions may act on x and y in any smooth way, alone or a few
    together; the test is meant for a few hundred rows or more.

    Raises
    ------
    InputError
        If a column is constant, or values are missing and `missing` is "error".

    Examples
    --------
    >>> a, e, f = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": a + e, "c": a + e + f})
    >>> test = NonlinearCITest(table.assign(c=table.b**2 + f))
    >>> bool(test("a", "c") < 0.01 < test("a", "c", ["b"]))
    True
    """

    flexibility = Flexibility(knots=2.5, degree=6, most_terms=120)

    def degrees_of_freedom(self, x: int, y: int, given: Sequence[int]) -> float:
        return 2 * _FEATURES

    def _features(self, question: Question, side: int) -> np.ndarray:
        columns, adjustment = question.columns, question.adjustment
        residual, end = linear_residuals(columns, adjustment, side)
        if not len(residual):
            return residual
        ranks = midranks(columns.counts[side, : columns.n_levels[side]])
        features = _shapes(residual[0], ranks, columns.codes[side])
        take_out(columns, adjustment, features[1:], cell_totals(adjustment, features[1:]), end)
        # In order, so that the first row stays the residual and the second its size.
        return orthonormal(features)

    def _compare(
        self, question: Question, first: np.ndarray, second: np.ndarray, dof: int
    ) -> tuple[float, float]:
        products = np.vstack([first[0] * second, first[1:] * second[0], first[1:2] * second[1:2]])
        share = min(float(np.sum(products.sum(axis=1) ** 2)), hotelling(products))
        return math.sqrt(min(share, 1)), chi_squared_tail(dof * share, float(len(products)))


@kernel
def _shapes(residual: np.ndarray, ranks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The residual, its size, and cosines of the ranks with one, two and three turning points."""
    shapes, scale = np.empty((_FEATURES, len(codes))), math.sqrt(len(codes))
    for level in range(len(ranks)):
        ranks[level] = math.cos(math.pi * ranks[level])
    for row in range(len(codes)):
        shapes[0, row], shapes[1, row] = scale * residual[row], scale * abs(residual[row])
        # Chebyshev's recurrence.
        cosine = before = ranks[codes[row]]
        wave = 2 * cosine * cosine - 1
        for f in range(2, len(shapes)):
            shapes[f, row], before, wave = wave, wave, 2 * cosine * wave - before
    return shapes

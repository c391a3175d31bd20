"""What every conditional independence test offers to users and to searches."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import BY_POSITION, ONE_TEST
from ..inputs import Variables
from ..labels import Label, Labels, position, positions
from ..linalg import dependence_error, dependent_columns
from .scan import Scanner, scan_in_python

# A search holds about 24 bytes per entry of a square matrix: 10 GB at this limit.
MOST_VARIABLES = 20_000
# Up to here, a first search ends sooner in plain Python than Numba would load.
FEW_VARIABLES = 20


class CITest(ABC):
    """A conditional independence test: ``test("a", "b", ["c"])`` is a p-value.

    A subclass sets `labels` and defines `p_value`. NaN means that the data cannot support the
    test; a search then keeps the edge and lists the test as impossible.

    Examples
    --------
    >>> class Unrelated(CITest):
    ...     labels = ("a", "b")
    ...
    ...     def p_value(self, x, y, given):
    ...         return 1.0
    >>> pc(Unrelated(), alpha=0.01).graph.edges
    ()
    """

    labels: Labels
    n: float | None = None
    # Whether it takes every column as categories, even one of numbers.
    needs_levels = False

    @abstractmethod
    @documented(BY_POSITION)
    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        """The p-value for variables named by position."""

    def lazy_p_value(self, x: int, y: int, given: Sequence[int], enough: float) -> float:
        """The p-value, or a lower bound on it of at least `enough` if that is quicker to find."""
        return self.p_value(x, y, given)

    @documented(ONE_TEST)
    def __call__(self, x: Label, y: Label, given: Variables = ()) -> float:
        """The p-value for variables named by label."""
        first, second, *others = question(self.labels, x, y, given)
        return self.p_value(first, second, others)

    def scanner(self) -> Scanner:
        """How searches run this test over many subsets. Override it to offer a compiled scan."""
        return Scanner(scan_in_python, self.p_value, None)

    def degrees_of_freedom(self, x: int, y: int, given: Sequence[int]) -> float:
        """Those of the chi-squared statistic behind the p-value, for pooling several."""
        return 1

    def is_small(self) -> bool:
        """Whether a whole search with this test is quick without compiled code."""
        return False

    def marginal_p_values(self, cores: int) -> np.ndarray | None:
        """Every pair's unconditional p-value, above the diagonal, if there is a fast way."""
        return None

    def like_r(self) -> Self:
        """This test with pcalg's answer where ours departs from it by default."""
        return self

    def for_stable_fast(self) -> Self:
        """This test as pcalg's ``stable.fast`` skeleton runs it."""
        return self

    def singular(self, variables: Sequence[int]) -> InputError:
        """The error for a test whose variables are linearly dependent."""
        ordered = sorted(variables)
        if (scatter := self.scatter(ordered)) is not None:
            ordered = np.compress(dependent_columns(scatter), ordered).tolist()
        return dependence_error(self.labels[i] for i in ordered)

    def scatter(self, variables: Sequence[int]) -> np.ndarray | None:
        """These variables' scatter matrix, if the test has one, to name the dependent ones by."""
        return None

    def __repr__(self) -> str:
        rows = "" if self.n is None else f", n={self.n:.10g}"
        return f"{type(self).__name__}({len(self.labels)} variables{rows})"


def check_width(count: int) -> None:
    if count > MOST_VARIABLES:
        raise InputError(
            f"data has {count:,} columns, and the limit is {MOST_VARIABLES:,}; choose fewer "
            "columns, or transpose the table if its rows are the variables"
        )


def question(labels: Sequence[Label], x: Label, y: Label, given: Any) -> list[int]:
    """The positions of x, y and then the given variables, which must all differ."""
    found = [position(labels, x, "x"), position(labels, y, "y")]
    if type(given) is list:
        found += [position(labels, label, "given") for label in given]
    else:
        found += positions(labels, given, "given")
    if len(set(found)) < len(found):
        repeated = dict.fromkeys(labels[i] for i in found if found.count(i) > 1)
        raise InputError(f"{listing(repeated)} occurs twice among x, y and the given variables")
    return found

"""A user's own test, given as a function of labels."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..errors import InputError
from ..labels import Label, as_labels
from .base import FEW_VARIABLES, CITest


class FunctionTest(CITest):
    """``function(x, y, given)``. Where it gives NaN, `na_delete` says whether the edge goes."""

    def __init__(
        self,
        function: Callable[[Any, Any, list[Any]], Any],
        labels: Iterable[Label],
        na_delete: bool,
    ) -> None:
        labels = tuple(labels)
        self.labels = as_labels(labels, len(labels))
        self._function, self._instead_of_nan = function, float(bool(na_delete))

    def p_value(self, x: int, y: int, given: Sequence[int]) -> float:
        labels = self.labels
        answer = self._function(labels[x], labels[y], [labels[i] for i in given])
        try:
            p = math.nan if answer is None else float(answer)
        except (TypeError, ValueError):
            p = math.inf
        if -1e-9 <= p <= 1 + 1e-9:
            return p
        if math.isnan(p):
            return self._instead_of_nan
        asked = labels[x], labels[y], [labels[i] for i in given]
        raise InputError(f"the test must return a p-value, but gave {answer!r} for {asked}")

    def is_small(self) -> bool:
        return len(self.labels) <= FEW_VARIABLES

    def __repr__(self) -> str:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        return f"{name}({len(self.labels)} variables)"

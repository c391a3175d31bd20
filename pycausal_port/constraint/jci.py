"""Joint Causal Inference (Mooij, Magliacane and Claassen 2020).

Data from several contexts is pooled, with variables that describe the context. The assumptions:

1. no system variable causes a context variable;
2. nothing hidden confounds a context variable and a system variable;
3. the context variables are all confounded, and none causes another.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np

from ..errors import InputError, check_choice
from ..graphs.marks import ARROW, CIRCLE, TAIL
from ..labels import Labels, positions
from .knowledge import Knowledge

Jci: TypeAlias = Literal["0", "1", "12", "123"]


@dataclass(frozen=True, eq=False)
class Context:
    """The JCI assumptions that hold, and a mask of the context variables."""

    assumptions: Jci
    variables: np.ndarray

    @classmethod
    def of(cls, labels: Labels, jci: Jci = "0", context_vars: Any = None) -> Self:
        check_choice("jci", jci, get_args(Jci))
        variables = np.zeros(len(labels), bool)
        variables[positions(labels, context_vars, "context_vars")] = jci != "0"
        return cls(jci, variables)

    def fixing_edges(self, knowledge: Knowledge) -> Knowledge:
        """The knowledge, with the edges that the third assumption puts beyond testing."""
        if self.assumptions != "123":
            return knowledge
        among = self._among()
        if knowledge.gaps is not None and (knowledge.gaps & among).any():
            raise InputError("jci='123' joins all context variables, so no gap may part two")
        return replace(
            knowledge, fixed=among if knowledge.fixed is None else knowledge.fixed | among
        )

    def orient(self, marks: np.ndarray) -> None:
        if self.assumptions == "0" or not marks.any():
            return
        outward = np.outer(self.variables, ~self.variables) & (marks != 0)
        marks[outward] = ARROW
        if self.assumptions != "1":
            marks[outward.T] = TAIL
        if self.assumptions == "123":
            marks[self._among()] = ARROW

    def orient_colliders(self, marks: np.ndarray, colliders: np.ndarray) -> None:
        """Put arrowheads at the middles of those colliders that still have a circle there."""
        a, b, c = colliders.T
        open_ = (marks[a, b] == CIRCLE) | (marks[c, b] == CIRCLE)
        if self.assumptions == "123":
            open_ &= ~self.variables[b]
        marks[a[open_], b[open_]] = marks[c[open_], b[open_]] = ARROW

    def _among(self) -> np.ndarray:
        among = np.outer(self.variables, self.variables)
        np.fill_diagonal(among, False)
        return among

"""What the scores for tables with categories, ordered answers or gaps have in common."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data import numeric_table
from ..errors import InputError, check_number, listing
from ..inputs import PerRow, Table, Variables
from ..labels import Label, position, positions
from ..table.blanks import refuse_unfillable
from ..table.dataset import Dataset
from .base import Score
from .gains import Gains
from .targets import membership, refuse_reordered, row_targets

MOST_LEVELS = 100


def usual_penalty(rows: int, variables: int) -> float:
    """The cost of an edge in the extended BIC with gamma 0.5 (Foygel and Drton 2010).

    With many variables for the rows it is more, so that pure noise gives about one edge at most.
    """
    choices = math.log(max(variables, 1))
    return choices + max(0.5 * math.log(max(rows, 1)), choices - 2)


class TableScore(Score):
    """A score that reads a table. A subclass sets `_gains` in `_summarise`."""

    _gains: Gains

    def __init__(
        self,
        data: Table,
        targets: "PerRow | None" = None,
        target_index: ArrayLike | None = None,
        *,
        lambda_: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> None:
        table = Dataset.of(data, labels)
        if times := [variable.label for variable in table.variables if variable.holds_times]:
            raise InputError(
                f"data: column {listing(times)} holds times; make it numeric or leave it out"
            )
        refuse_unfillable(table)
        values, found = numeric_table(table.coded(), least_rows=3, allow_missing=True)
        super().__init__(found)
        self.n = len(values)
        usual = usual_penalty(self.n, len(found))
        self.lambda_ = usual if lambda_ is None else check_number("lambda_", lambda_, 0)
        refuse_reordered(targets, data)
        self._family, index = row_targets(targets, target_index, self.labels, self.n)
        leaders = np.unique(self.groups, return_index=True)[1]
        spared = ~membership(self._family, len(found))[leaders][:, index]
        self.row_counts = spared.sum(axis=1)[self.groups]
        if (few := self.row_counts < 3).any():
            raise InputError(
                f"targets: column {found[few.argmax()]!r} needs at least three rows without an "
                "intervention on it"
            )
        self._summarise(table, values, spared)

    def _summarise(self, table: Dataset, values: np.ndarray, spared: np.ndarray) -> None:
        """`spared[g]` marks the rows in which the variables of group g are scored."""
        raise NotImplementedError

    def gains(self) -> Gains:
        return self._gains

    def local_score(self, variable: Label, parents: Variables = ()) -> float:
        child, given = position(self.labels, variable), positions(self.labels, parents, "parents")
        if len({child, *given}) <= len(given):
            raise InputError(f"parents must differ from each other and from {variable!r}")
        toggles: Any = self._gains.toggles
        return toggles(
            self._gains.data, child, np.array(given, np.int64), np.empty(len(self.labels))
        )

    def _levels(self, column: np.ndarray, variable: int) -> np.ndarray:
        levels = np.unique(column[~np.isnan(column)])
        if len(levels) > (most := min(MOST_LEVELS, max(self.n // 2, 2))):
            raise InputError(
                f"data: column {self.labels[variable]!r} has more than {most} categories; leave it "
                "out, merge some, or make it numeric"
            )
        return levels

"""Where the rows of a data set lie in time."""

from typing import NamedTuple, Self

import numpy as np

from ..table.dataset import Dataset


class Layout(NamedTuple):
    """Each row's subject and step, each subject's first row, and the rows that begin a run.

    A run is a subject's rows, or those of one of its days. No lag reaches out of it.
    """

    subjects: np.ndarray
    steps: np.ndarray
    starts: np.ndarray
    begins: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> Self:
        roles, rows = data.roles, np.arange(len(data))
        subjects = roles["subject"].codes if "subject" in roles else np.zeros_like(rows)
        begins = np.diff(subjects, prepend=-1) != 0
        starts = np.flatnonzero(begins)
        steps = roles["time"].numbers() if "time" in roles else rows - starts[subjects]
        if "day" in roles:
            begins |= np.diff(roles["day"].codes, prepend=-1) != 0
        return cls(subjects, steps, starts, begins)

    @property
    def ends(self) -> np.ndarray:
        """For each subject, the row after its last."""
        return np.append(self.starts[1:], len(self.steps))

    @property
    def follows(self) -> np.ndarray:
        """True for the rows that come one step after the last, in its run."""
        return ~self.begins & (np.diff(self.steps, prepend=0) == 1)

    def places(self, reach: int, at_runs: int) -> np.ndarray:
        """The rows on one line, with `at_runs` empty places before each run.

        A gap is cut to `reach` places, since no lag crosses that many.
        """
        moves = np.minimum(np.diff(self.steps, prepend=0), reach + 1)
        return np.cumsum(np.where(self.begins, at_runs + 1, moves)) - 1

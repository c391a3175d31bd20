"""Half-samples that keep a data set's design: its environments, its subjects, or its order in time.

A test takes a row that is drawn twice for two rows of evidence, so sampling with replacement finds
edges in pure noise. Half of the rows, each once, vary as much and mislead no test.
"""

import math
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError, check_count
from ..table.dataset import Role
from .analysis import Analysis

_FEWEST_TO_HALVE, _FEWEST_SUBJECTS = 8, 4


class Rows:
    """Half of each group of rows with the same roles.

    Half of a few replicates would be too few, so those are drawn with replacement.
    """

    def __init__(self, analysis: Analysis) -> None:
        stratum = np.zeros(len(analysis.data), int)
        for role in analysis.data.roles.values():
            stratum = pd.factorize(stratum * len(role.names) + role.codes)[0]
        counts = np.bincount(stratum)
        if counts.min() < 2:
            raise InputError(
                "the bootstrap draws rows within each environment or experiment, but "
                f"{(counts < 2).sum()} of them have a single row; it needs replicates"
            )
        # For each place among the rows sorted by group, its group's first place and size.
        first, count = np.repeat(np.cumsum(counts) - counts, counts), np.repeat(counts, counts)
        is_few = count < _FEWEST_TO_HALVE
        self._halves = ~is_few & (2 * (np.arange(len(stratum)) - first) < count)
        self._stratum, self._first, self._count = stratum, first[is_few], count[is_few]
        self._analysis = analysis._replace(data=analysis.data.with_only(analysis.method.uses))

    def rows(self, rng: np.random.Generator) -> np.ndarray:
        shuffled = rng.permutation(len(self._stratum))
        grouped = shuffled[np.argsort(self._stratum[shuffled], kind="stable")]
        replicates = grouped[self._first + rng.integers(self._count)]
        return np.sort(np.concatenate([grouped[self._halves], replicates]))

    def sample(self, rng: np.random.Generator) -> Analysis:
        return self._analysis._replace(data=self._analysis.data.take(self.rows(rng)))


class Subjects:
    """Half of the subjects, each with all its rows."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._role = analysis, analysis.data.roles["subject"]

    def sample(self, rng: np.random.Generator) -> Analysis:
        count = len(self._role.names)
        chosen = 2 * rng.permutation(count) < count
        rows = np.flatnonzero(chosen[self._role.codes])
        return self._analysis._replace(data=self._analysis.data.take(rows))


class Blocks:
    """Stretches that cover half of the time and do not overlap. Other rows serve as their past."""

    def __init__(self, analysis: Analysis, reach: int, length: int | None) -> None:
        self._analysis, self._reach, self._usable = analysis, reach, len(analysis.data) - reach
        default = math.ceil(2 * max(self._usable, 1) ** (1 / 3))
        self._length = check_count("block_length", default if length is None else length, 1)
        if 2 * self._length > self._usable:
            raise InputError(f"block_length must be at most half the series, {self._usable // 2}")

    def rows(self, rng: np.random.Generator) -> np.ndarray:
        count = (self._usable // self._length + 1) // 2
        skipped = np.sort(rng.integers(self._usable - count * self._length + 1, size=count))
        starts = self._reach + skipped + self._length * np.arange(count)
        return (starts[:, None] + np.arange(self._length)).ravel()

    def sample(self, rng: np.random.Generator) -> Analysis:
        data = self._analysis.data
        past_only = np.ones(len(data), bool)
        past_only[self.rows(rng)] = False
        roles = {**data.roles, "past_only": Role.of(past_only)}
        return self._analysis._replace(data=replace(data, roles=roles))


Resampler: TypeAlias = Rows | Subjects | Blocks


def resampler(analysis: Analysis, block_length: int | None) -> Resampler:
    if (reach := analysis.method.reach) is None:
        if block_length is not None:
            raise InputError("block_length is for time series")
        return Rows(analysis)
    subjects = analysis.data.roles.get("subject")
    if block_length is None and subjects is not None and len(subjects.names) >= _FEWEST_SUBJECTS:
        return Subjects(analysis)
    return Blocks(analysis, reach(analysis.options), block_length)

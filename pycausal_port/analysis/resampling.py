"""Bootstrap samples that keep a data set's design: its environments, or its order in time."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_count
from ..independence.gaussian import GaussCITest, correlation_of
from .methods import Analysis, Dataset


class Rows:
    """Rows drawn with replacement, each from its own environment and perturbation."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, data = analysis, analysis.data
        stratum = np.zeros(len(data.frame), int)
        for known in (data.environments, data.perturbed):
            if known is not None:
                stratum = pd.factorize(stratum * len(known) + pd.factorize(known)[0])[0]
        counts = np.bincount(stratum)
        if counts.min() < 2:
            raise InputError(
                "the bootstrap draws rows within each environment or experiment, but "
                f"{(counts < 2).sum()} of them have a single row; it needs replicates"
            )
        self._order = np.argsort(stratum, kind="stable")
        self._first, self._count = (np.cumsum(counts) - counts)[stratum], counts[stratum]

    def rows(self, rng: np.random.Generator) -> np.ndarray:
        return self._order[self._first + (rng.random(len(self._order)) * self._count).astype(int)]

    def run(self, rng: np.random.Generator, options: dict[str, Any]) -> Any:
        return Analysis(self.analysis.method, self.analysis.data.take(self.rows(rng)), options)()


class GaussianRows(Rows):
    """The same samples for the Gaussian test, without building and checking a table for each."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._values = np.ascontiguousarray(analysis.data.frame.to_numpy(float))
        self._labels = tuple(analysis.data.frame.columns)

    def run(self, rng: np.random.Generator, options: dict[str, Any]) -> Any:
        sample = self._values.take(self.rows(rng), axis=0)
        # Only a column that begins with a tie can be constant.
        tied = sample[:, sample[0] == sample[1]]
        if (tied == tied[0]).all(axis=0).any():
            raise InputError("a column is constant")
        test: Any = GaussCITest(correlation_of(sample), len(sample), self._labels)
        return Analysis(self.analysis.method, Dataset(test), options | {"test": None})()


class Blocks:
    """Stretches of time, each with the past that its lags reach, and gaps between them.

    The gaps are missing values, so no test pairs the end of one block with the start of the next.
    """

    def __init__(self, analysis: Analysis, length: int | None) -> None:
        if analysis.data.environments is not None or analysis.data.perturbed is not None:
            raise InputError("a time series is resampled in blocks, and takes no environments")
        self.analysis, self._reach = analysis, 2 * int(analysis.options.get("tau_max", 1))
        self._usable = len(analysis.data.frame) - self._reach
        default = math.ceil(2 * self._usable ** (1 / 3))
        self._length = check_count("block_length", default if length is None else length, 1)
        if 2 * self._length > self._usable:
            raise InputError(f"block_length must be at most half the series, {self._usable // 2}")

    def run(self, rng: np.random.Generator, options: dict[str, Any]) -> Any:
        starts = rng.integers(self._usable - self._length + 1, size=self._usable // self._length)
        blocks = starts[:, None] + np.arange(self._reach + self._length)
        rows = np.pad(blocks, ((0, 0), (0, self._reach)), constant_values=-1).ravel()
        frame = self.analysis.data.frame.reset_index(drop=True).reindex(rows)
        missing = "testwise" if options.get("missing") == "testwise" else "drop"
        options = options | {"missing": missing}
        return replace(self.analysis, data=Dataset(frame), options=options)()


def resampler(analysis: Analysis, block_length: int | None) -> Rows | Blocks:
    if analysis.method == "pcmci":
        return Blocks(analysis, block_length)
    if block_length is not None:
        raise InputError("block_length is for time series")
    is_gaussian = analysis.options.get("test") == "gaussian" and "missing" not in analysis.options
    return GaussianRows(analysis) if is_gaussian else Rows(analysis)

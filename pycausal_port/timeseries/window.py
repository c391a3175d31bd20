"""Time series as one table, in which each series has a column for each lag.

With N series, column ``lag * N + series`` holds that series `lag` steps earlier. The table reaches
back 2 * tau_max steps, as far as a parent of a cause can lie, and every test may use the same rows.
Subjects follow each other along it, and a step without a row is a row of gaps.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..data import numeric_table
from ..errors import InputError, check_choice, check_count, check_number, listing
from ..independence.missing import Deletion, Missing
from ..labels import Label
from ..table.dataset import Dataset, Timing
from .adjusted import Features, adjusted, categories_of, features_of, masked_cells, trusted_features
from .layout import Layout
from .steady import Course, course_of
from .trends import CUBIC, Patterns

NO_COLUMN = -1
# The correlation matrix of this many columns takes 3.2 GB.
MOST_COLUMNS = 20_000
LEAST_ROWS = 3
_ROWS_PER_LOOK, _MOST_DEGREE = 64, 50
_MASK_TYPES = ("y", "x", "z", "xy", "xz", "yz", "xyz")


class Lagged(NamedTuple):
    """A series, `lag` steps before the present."""

    series: Label
    lag: int

    def __str__(self) -> str:
        return f"{self.series}(t-{self.lag})" if self.lag else f"{self.series}(t)"


class Window:
    """`table` is a view of `grid`, which has a row per step. Tests may use the table's `rows`.

    If `has_gaps`, `hidden` has the cells of the grid that cannot be x, y and a condition. If
    categories were adjusted, `features` has a grid of their indicators. `notes` say what was done.
    """

    def __init__(
        self,
        data: Any,
        tau_min: int,
        tau_max: int,
        missing: Missing,
        *,
        mask_type: str = "y",
        remove_levels: bool = True,
        detrend: bool | int = False,
        season: float | Sequence[float] | None = None,
        steady: bool = False,
        **timing: Any,
    ) -> None:
        check_choice("missing", missing, get_args(Deletion))
        check_choice("mask_type", mask_type, _MASK_TYPES)
        self.tau_min = check_count("tau_min", tau_min)
        self.tau_max = check_count("tau_max", tau_max)
        if self.tau_min > self.tau_max:
            raise InputError(f"tau_min ({tau_min}) must not exceed tau_max ({tau_max})")
        self.lags = range(self.tau_min, self.tau_max + 1)
        patterns = patterns_of(detrend, season)
        if unknown := [name for name in timing if name not in Timing._fields]:
            raise InputError(f"there is no option {listing(unknown)} for time series")
        data = _as_series(data, Timing(**timing))
        values, self.labels = _checked(data, missing), data.labels
        self.n_series, self.categories = len(self.labels), categories_of(data)
        layout, reach = Layout.of(data), 2 * self.tau_max
        places = layout.places(reach, reach if "day" in data.roles else 0)
        self._check_size(data, layout, places)

        self.n_subjects = len(layout.starts)
        by_level = _switch("remove_levels", remove_levels) and self.n_subjects > 1
        course = Course(patterns)
        if _switch("steady", steady):
            course = course_of(features_of(data).values, trusted_features(data), layout, patterns)
        if patterns.seasons:
            course = course.trimmed(trusted_features(data), layout)
        self.notes = tuple(_notes(self.n_subjects if by_level else 0, course, data))
        # Each fitted term takes a degree of freedom from every test, which short series feel.
        self.spent = course.patterns.basis(layout).shape[1] / len(data) if self.notes else 0.0
        self.features: Features | None = None
        self.is_adjusted = bool(self.notes)
        if self.is_adjusted:
            found = adjusted(data, layout, course, self.tau_max if by_level else None)
            if self.categories:
                self.features = found._replace(values=_spread(found.values, places, np.nan))
                values = course.without_spikes(values)
            else:
                values = found.values
        self.grid = _spread(values, places, np.nan)
        self.table = self.lagged_view(self.grid)
        usable = np.ones(len(data), bool)
        if "day" not in data.roles:
            usable = places - places[layout.starts][layout.subjects] >= reach
        self._choose_rows(data, places, usable, missing, mask_type)
        self._refuse_flat()

    def lagged_view(self, grid: np.ndarray) -> np.ndarray:
        # With time reversed, the past of each moment is the memory that follows it.
        width = (2 * self.tau_max + 1) * self.n_series
        return sliding_window_view(grid[::-1].flatten(), width)[:: self.n_series][::-1]

    def lagged(self, column: int) -> Lagged:
        lag, series = divmod(int(column), self.n_series)
        return Lagged(self.labels[series], lag)

    def causes(self, first_lag: int) -> np.ndarray:
        """The columns from this lag to tau_max, series by series."""
        lags = np.arange(first_lag, self.tau_max + 1)
        return (np.arange(self.n_series)[:, None] + self.n_series * lags).ravel()

    def by_lag(self, links: np.ndarray) -> np.ndarray:
        """An array [column, effect] as [cause, effect, lag]."""
        return links.reshape(-1, self.n_series, self.n_series).transpose(1, 2, 0).copy()

    def usable(self) -> np.ndarray:
        return self.table if len(self.rows) == len(self.table) else self.table[self.rows]

    def own_rows(self, columns: np.ndarray) -> np.ndarray:
        """The rows for a test of x, y and then the conditions."""
        if not self.has_gaps:
            return self.rows
        lags, series = np.divmod(columns, self.n_series)
        places = self.rows[:, None] + 2 * self.tau_max - lags
        roles = zip(self.hidden, (slice(1), slice(1, 2), slice(2, None)), strict=True)
        gone = [hidden[places[:, role], series[role]] for hidden, role in roles]
        return self.rows[~np.hstack(gone).any(axis=1)]

    def complete(self, columns: np.ndarray) -> np.ndarray:
        """The columns of such a test, in its rows."""
        return self.table[self.own_rows(columns)[:, None], columns]

    def _choose_rows(
        self, data: Dataset, places: np.ndarray, usable: np.ndarray, missing: str, mask_type: str
    ) -> None:
        reach, gaps = 2 * self.tau_max, np.isnan(self.grid)
        if (past_only := data.roles.get("past_only")) is not None:
            usable = usable & ~past_only.where(bool)
        self.hidden, self.is_masked = [gaps] * 3, False
        if (masked := masked_cells(data)) is not None:
            whole = masked.all(axis=1) & ("y" in mask_type)
            usable = usable & ~whole
            self.is_masked = bool((masked[~whole] if mask_type == "y" else masked).any())
            if self.is_masked:
                either = gaps | _spread(masked, places, False)
                self.hidden = [either if role in mask_type else gaps for role in "xyz"]
        self.rows, self.has_gaps = places[usable] - reach, self.is_masked
        if gaps.any():
            self.rows = self.rows[~gaps[self.rows + reach].all(axis=1)]
            near_gap = sliding_window_view(gaps.any(axis=1), reach + 1).max(axis=1)[self.rows]
            self.has_gaps |= missing != "drop" and bool(near_gap.any())
            self.rows = self.rows[~near_gap] if missing == "drop" else self.rows
            if missing == "drop" and len(self.rows) < LEAST_ROWS:
                raise InputError(
                    f"data: only {len(self.rows)} times have no gap in the {reach} steps before "
                    "them; pass missing='testwise' or lower tau_max"
                )
        if len(self.rows) < LEAST_ROWS:
            cause = "`mask` and `tau_max` leave" if masked is not None else "`tau_max` leaves"
            raise InputError(f"data: {cause} only {len(self.rows)} time points to test")

    def _check_size(self, data: Dataset, layout: Layout, places: np.ndarray) -> None:
        reach, firsts = 2 * self.tau_max, np.flatnonzero(layout.begins)
        length = int((np.maximum.reduceat(places, firsts) - places[firsts]).max()) + 1
        if length < (least := reach + (LEAST_ROWS if len(firsts) == 1 else 1)):
            runs = "days" if "day" in data.roles else "series"
            raise InputError(
                f"data: the {runs} have {'up to ' * (len(firsts) > 1)}{length} time points, but "
                f"tau_max={self.tau_max} needs at least {least}, since the first 2 * tau_max only "
                "serve as the past"
            )
        if (reach + 1) * self.n_series > MOST_COLUMNS:
            raise InputError(
                f"{self.n_series} series at {reach + 1} lags exceed the limit of {MOST_COLUMNS:,} "
                "lagged columns; lower tau_max or choose fewer series"
            )

    def _refuse_flat(self) -> None:
        low = high = np.full(self.table.shape[1], np.nan)
        for start in range(0, len(self.rows), _ROWS_PER_LOOK):
            block = self.table[self.rows[start : start + _ROWS_PER_LOOK]]
            low, high = np.fmin(low, np.fmin.reduce(block)), np.fmax(high, np.fmax.reduce(block))
            if (low < high).all():
                return
        flat = self.lagged(int(np.argmin(low < high)))
        raise InputError(
            f"data: series {flat.series!r} is flat inside the lag window: it does not vary at lag "
            f"{flat.lag}; leave it out or lower tau_max"
        )


def patterns_of(detrend: Any, season: Any) -> Patterns:
    seasons = [] if season is None or season is False else np.ravel(season).tolist()
    is_switch = isinstance(detrend, bool | np.bool_)
    degree = CUBIC * bool(detrend) if is_switch else check_count("detrend", detrend)
    if degree > _MOST_DEGREE:
        raise InputError(f"detrend must be True, False or a degree up to {_MOST_DEGREE}")
    return Patterns(degree, tuple(check_number("season", s, 2) for s in seasons))


def _switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _as_series(data: Any, timing: Timing) -> Dataset:
    is_plain = isinstance(data, np.ndarray) and data.ndim < 3 and data.dtype.kind in "fiub"
    if isinstance(data, Dataset) or (is_plain and not timing.is_given):
        return Dataset.of(data)
    from ..table.series import as_series  # It loads pandas.

    return as_series(data, timing)


def _checked(data: Dataset, missing: Missing) -> np.ndarray:
    """Where the time is known, an empty row is no more than a step without a row."""
    table = data.coded()
    if times := [one.label for one in data.variables if one.holds_times]:
        raise InputError(f"data: column {listing(times)} holds times; name it with `time`")
    if missing == "error" and "time" in data.roles:
        table = table._replace(values=table.values[~np.isnan(table.values).all(axis=1)])
    numeric_table(
        table,
        allow_missing=missing != "error",
        missing_advice="pass missing='drop' to leave out the times near a gap, or "
        "missing='testwise' to leave them out only where a test needs them",
    )
    return data.cells.values


def _spread(values: np.ndarray, places: np.ndarray, filler: Any) -> np.ndarray:
    if places[-1] < len(values):
        return values
    grid = np.full((places[-1] + 1, values.shape[1]), filler)
    grid[places] = values
    return grid


def _notes(subjects: int, course: Course, data: Dataset) -> Iterator[str]:
    def names(chosen: np.ndarray) -> str:
        return listing([data.labels[owner] for owner in features_of(data).owners[chosen]])

    def places(steps: Any) -> str:
        return listing([int(step) + 1 for step in np.unique(steps) - layout.steps.min()])

    patterns, layout = course.patterns, Layout.of(data)
    own_jumps = set(patterns.own_jumps)
    if (units := course.units) is not None:
        own_jumps -= set(units.rows.tolist())
        if (own := (units.divisors[layout.starts] != 1).any(axis=0)).any():
            yield f"Brought {names(own)} to one scale between subjects"
        if len(units.rows):
            yield (
                f"Brought {names((units.factors != 1).any(axis=0))} to one scale, after a change "
                f"of size or unit at step {places(layout.steps[units.rows])}"
            )
    if course.effects is not None:
        moved = names((course.effects != 0).any(axis=0))
        yield f"Limited how far {moved} move with a recorded event"
    if course.logged is not None:
        yield f"Took logarithms of {names(course.logged)}, whose noise grows with the level"
    parts = [f"the own level of each of {subjects:,} subjects"] if subjects else []
    if patterns.trend:
        parts.append("a trend" + f" of degree {patterns.trend}" * (patterns.trend != CUBIC))
    parts += [f"a season of {period:g} steps" for period in patterns.seasons]
    if patterns.own_seasons:
        parts.append("each subject's own swing")
    if patterns.own_slopes:
        parts.append("each subject's own slope")
    if patterns.jumps:
        parts.append(f"a jump in level at step {places(patterns.jumps)}")
    if own_jumps:
        parts.append(f"jumps in the level of single subjects ({len(own_jumps)})")
    if parts:
        yield f"Taken out of every series: {', '.join(parts)}"
    if course.sizes is not None:
        yield f"Evened out the changing noise of {names((course.sizes != 1).any(axis=0))}"
    if course.spikes is not None:
        yield f"Left out as gaps: shared spikes at step {places(layout.steps[course.spikes])}"

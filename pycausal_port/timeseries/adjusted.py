"""Series as numbers, without their subjects' levels, trends and seasons."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError, listing
from ..table.dataset import Dataset
from .layout import Layout
from .levels import levels_of, subject_means
from .steady import Course

# More categories than this are names, and would cost their square in every test.
_MOST_LEVELS = 100


class Features(NamedTuple):
    """A column for each number, and an indicator for all but one value of each category."""

    values: np.ndarray
    owners: np.ndarray


def categories_of(data: Dataset) -> list[int]:
    """The positions of the series whose values have no order. Ordinals count by their ranks."""
    if data.cells.is_numeric:
        return []
    return [
        i for i, one in enumerate(data.variables) if not one.is_numeric and one.kind != "ordinal"
    ]


def features_of(data: Dataset) -> Features:
    values, categories = data.cells.values, categories_of(data)
    if not categories:
        return Features(values, np.arange(values.shape[1]))
    columns = [column[:, None] for column in values.T]
    for series in categories:
        codes = columns[series]
        levels, firsts = np.unique(codes, return_index=True)
        if len(levels) > _MOST_LEVELS + 1:
            raise InputError(
                f"data: column {data.labels[series]!r} has more than {_MOST_LEVELS} categories; "
                "leave it out, merge some, or make it numeric"
            )
        in_order_met = levels[firsts.argsort()]
        shown = in_order_met[~np.isnan(in_order_met)][1:]
        columns[series] = np.where(np.isnan(codes), np.nan, codes == shown)
    owners = np.repeat(np.arange(len(columns)), [column.shape[1] for column in columns])
    return Features(np.hstack(columns), owners)


def masked_cells(data: Dataset) -> np.ndarray | None:
    if (mask := data.roles.get("mask")) is None:
        return None
    return np.array([[label in names for label in data.labels] for names in mask.names])[mask.codes]


def trusted_features(data: Dataset) -> np.ndarray:
    """With gaps for the masked cells, which enter no estimate."""
    values, owners = features_of(data)
    masked = masked_cells(data)
    return values if masked is None else np.where(masked[:, owners], np.nan, values)


def adjusted(data: Dataset, layout: Layout, course: Course, lags: int | None) -> Features:
    """With `lags`, the longest that matters, the levels go too."""
    (values, owners), trusted = features_of(data), trusted_features(data)
    values = course.removed(values, trusted, layout)
    trusted = np.where(np.isnan(trusted), np.nan, values)
    _refuse_explained(data, trusted, owners, layout, course)
    if lags is not None:
        # Names decide the order, so that of the columns does not matter to the draw.
        order = np.argsort([str(data.labels[owner]) for owner in owners], kind="stable")
        levels = levels_of(trusted[:, order], layout.subjects, layout.follows, lags)
        values = values - levels[:, order.argsort()][layout.subjects]
    return Features(values, owners)


def _refuse_explained(
    data: Dataset, left: np.ndarray, owners: np.ndarray, layout: Layout, course: Course
) -> None:
    left = np.abs(left - subject_means(left, layout.subjects)[layout.subjects])
    whole = course.prepared(features_of(data).values)
    spans = np.fmax.reduce(whole) - np.fmin.reduce(whole)
    varies = np.bincount(owners, np.fmax.reduce(left) > 1e-9 * spans) > 0
    if flat := [label for label, moves in zip(data.labels, varies, strict=True) if not moves]:
        raise InputError(
            f"data: nothing is left of series {listing(flat)} without its subjects' levels, trend "
            "or season; leave it out"
        )

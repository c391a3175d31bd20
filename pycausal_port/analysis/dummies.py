"""A category that a table spreads over 0/1 columns, which a search would link to each other."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from os.path import commonprefix

import numpy as np
import pandas as pd

from ..errors import listing
from ..labels import Label
from ..table.dataset import Dataset

_FIRST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 16, 1000, 100
# That any set of so many unrelated columns fits together must be this unlikely.
_LOG_CHANCE = -10
_MARKS = "_.=: "


def with_dummies_joined(data: Dataset) -> Dataset:
    """Each set of 0/1 columns that has one 1 in every row becomes a category, with a note.

    A set that lacks a level gets only the note, since answers may also just exclude each other.
    """
    labels, values = _flags(data)
    for places, is_full in _exclusive_sets(values):
        members = [labels[place] for place in places]
        if is_full:
            data = _joined(data, members)
        elif _shared_start(members):
            note = (
                f"no row has two of {listing(members)}, which links them; if they stand for one "
                "category, make them one column"
            )
            data = replace(data, notes=(*data.notes, note))
    return data


def _flags(data: Dataset) -> tuple[list[Label], np.ndarray]:
    """The 0/1 columns that no role names, by name, so that the columns' order does not matter."""
    values = data.cells.values
    perturbed = data.roles["perturbed"].names if "perturbed" in data.roles else ()
    apart = {data.target, *data.not_numeric, *(label for item in perturbed for label in item)}
    likely = np.flatnonzero(_are_flags(values[:_FIRST_ROWS])).tolist()
    places = [i for i in likely if data.labels[i] not in apart and _are_flags(values[:, i])]
    places = sorted(places, key=lambda i: str(data.labels[i])) * (len(places) <= _MOST_COLUMNS)
    return [data.labels[i] for i in places], values[:, places]


def _are_flags(values: np.ndarray) -> np.ndarray:
    return np.asarray(((values == 0) | (values == 1) | np.isnan(values)).all(axis=0))


def _exclusive_sets(values: np.ndarray) -> Iterator[tuple[list[int], bool]]:
    """Columns that share no 1, and whether every row has one. Such full sets come first."""
    if values.shape[1] < 2:
        return
    ones, gaps = (values == 1).astype(np.float32), np.isnan(values)
    together = ones.T @ ones
    counts, known = together.diagonal().astype(int), (~gaps).sum(axis=0)
    free = counts > 0
    for is_full, first in product((True, False), np.argsort(-counts, kind="stable").tolist()):
        chosen, offers = [first], free & free[first] & (together[first] == 0)
        offers &= known == known[first]
        while offers.any() and len(chosen) < _MOST_LEVELS:
            chosen.append(int(np.argmax(counts * offers)))
            offers &= together[chosen[-1]] == 0
        rest = int(known[first] - counts[chosen].sum())
        if rest < 0 or (rest == 0) != is_full:
            continue
        chance = _log_chance(counts[chosen], rest) + len(chosen) * math.log(len(counts))
        if chance < _LOG_CHANCE and (gaps[:, chosen] == gaps[:, [first]]).all():
            free[chosen] = False
            yield sorted(chosen), is_full


def _log_chance(counts: np.ndarray, rest: int) -> float:
    """That independent columns with these numbers of ones share no row, and leave `rest` rows."""
    rows = int(counts.sum()) + rest
    orders = math.lgamma(rows + 1)
    apart = sum(math.lgamma(rows - count + 1) - orders for count in counts.tolist())
    return orders - math.lgamma(rest + 1) + apart


def _shared_start(labels: list[Label]) -> str:
    """Such as "region_", if every name goes on from there."""
    names = [str(label) for label in labels]
    shared = commonprefix(names)  # noqa: RUF071
    start = shared[: max(shared.rfind(mark) for mark in _MARKS) + 1]
    return "" if start in names else start


def _joined(data: Dataset, labels: list[Label]) -> Dataset:
    names, places = [str(label) for label in labels], [data.labels.index(one) for one in labels]
    start = _shared_start(labels)
    name, cut = start.rstrip(_MARKS), len(start)
    if not name or name in data.labels:
        name, cut = "/".join(names), 0
    values = data.cells.values[:, places]
    codes = np.where(np.isnan(values[:, 0]), -1, np.argmax(values == 1, axis=1))
    frame = data.cells.only([label for label in data.labels if label not in labels]).frame.copy()
    frame.insert(min(places), name, pd.Categorical.from_codes(codes, [n[cut:] for n in names]))
    note = f"read {listing(labels)}, of which each row has one, as the category {name!r}"
    return replace(data, cells=Dataset.of(frame).cells, notes=(*data.notes, note))

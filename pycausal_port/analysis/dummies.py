"""A category that a table spreads over 0/1 columns, which a search would link to each other."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..labels import Label, is_collection
from ..methods.record import Method, Options
from ..table.dataset import Dataset

_FIRST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 16, 1000, 100
# That any set of so many unrelated columns fits together must be this unlikely.
_LOG_CHANCE = -10
# The same for the one set that its names single out. A search seldom links columns above it.
_LOG_CHANCE_IF_NAMED = math.log(0.001)
_MARKS, _NO_NAMES, _REST = "_.=: ", ("", "is", "has"), "(the rest)"
# Where a level may begin: region_north, R's regionNorth and region2, and patsy's region[T.north].
_LEVEL_START = re.compile(rf"(?<=[{_MARKS}])(?=.)|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")
_PATSY = re.compile(r"(?:C\((.+?)(?:,.*)?\)|(.+?))\[T\.")
_PAIRS = ("forbidden", "required", "fixed_gaps", "fixed_edges")
_FOR_CATEGORIES = {
    "test": (None, "mixed", "coarse", "flex", "g2"),
    "score": (None, "mixed", "ordinal", "normal_scores", "categorical"),
}


def read_for(
    data: Dataset,
    methods: Sequence[Method],
    options: Options,
    asked: Iterable[Label] = (),
    apart: Collection[Label] = (),
) -> tuple[Dataset, Options]:
    """The data with its dummies joined, and `options` with tiers that name their categories.

    No `methods` means the usual one. `asked` must remain variables, and `apart` remain columns.
    """
    # Dropping a level is how one gives a category to what needs numbers.
    takes_categories = (
        data.target is None
        and all(method.categories for method in methods)
        and all(options.get(part) in names for part, names in _FOR_CATEGORIES.items())
        and not options.get("like_r")
    )
    tiers, labels = _groups(options.get("tiers"), data.labels), data.labels
    pairs = [pair for name in _PAIRS for pair in _groups(options.get(name), labels)]
    asked = [*asked, *(label for pair in pairs for label in pair)]
    sets = _dummy_sets(data, apart, takes_categories)
    notes = [*_exclusions(data, sets, apart)] if takes_categories else []
    for members in sets:
        if sum(any(label in members for label in tier) for tier in tiers) > 1:
            continue  # One category does not arise at two times.
        data, name = _joined(data, members)
        if named := [label for label in members if label in asked]:
            raise InputError(
                f"{named[0]!r} is one of the dummy columns {listing(members)}, which are read as "
                f"the category {name!r}; name that instead"
            )
        for tier in tiers:
            if any(label in members for label in tier):
                tier[:] = [*(one for one in tier if one not in (*members, name)), name]
                options = options | {"tiers": tiers}
    return replace(data, notes=(*data.notes, *notes)) if notes else data, options


def with_dummies_joined(data: Dataset, apart: Collection[Label] = ()) -> Dataset:
    """Each set of dummy columns, but one with a member in `apart`, becomes a category."""
    for members in _dummy_sets(data, apart, data.target is None):
        data, _ = _joined(data, members)
    return data


def _groups(given: Any, labels: Sequence[Label]) -> list[list[Label]]:
    """Tiers or pairs as lists. Any other form is for the method to read or refuse."""
    if not isinstance(given, list | tuple):
        return []
    return [list(group) if is_collection(labels, group) else [group] for group in given]


def _dummy_sets(data: Dataset, apart: Collection[Label], partial: bool) -> list[list[Label]]:
    """Those with one 1 in every row and, if `partial`, those that lack a level."""
    labels, values = _flags(data)
    if len(labels) < 2:
        return []
    sets = list(_full_sets(values))
    if partial:
        sets += _named_sets(labels, values, {place for one in sets for place in one})
    named = ([labels[place] for place in places] for places in sets)
    return [members for members in named if not any(label in apart for label in members)]


def _exclusions(data: Dataset, sets: list[list[Label]], apart: Collection[Label]) -> Iterator[str]:
    """A note on each group of columns that may be dummies, and is not within one of the `sets`."""
    labels, values = _flags(data)
    for places in _exclusive_sets(values):
        members = [labels[place] for place in places]
        if not any(label in apart for label in members) and not any(
            {*members} <= {*one} for one in sets
        ):
            yield (
                f"no row has two of {listing(members)}, which alone can link them; if they are "
                "dummies of one category, give that as one column, or start their names alike, "
                "as in region_north"
            )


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


def _full_sets(values: np.ndarray) -> Iterator[list[int]]:
    """Columns of which every row has exactly one, whatever their names."""
    ones, gaps = (values == 1).astype(np.float32), np.isnan(values)
    together = ones.T @ ones
    counts, known = together.diagonal().astype(int), (~gaps).sum(axis=0)
    free = counts > 0
    for first in np.argsort(-counts, kind="stable").tolist():
        chosen, offers = [first], free & free[first] & (together[first] == 0)
        offers &= known == known[first]
        while offers.any() and len(chosen) < _MOST_LEVELS:
            chosen.append(int(np.argmax(counts * offers)))
            offers &= together[chosen[-1]] == 0
        if counts[chosen].sum() != known[first]:
            continue
        if _log_chance(values[:, chosen]) + len(chosen) * math.log(len(counts)) < _LOG_CHANCE:
            free[chosen] = False
            yield sorted(chosen)


def _exclusive_sets(values: np.ndarray) -> Iterator[list[int]]:
    """Columns of which no row has two, beyond chance, whatever their names."""
    ones = (values == 1).astype(np.float32)
    together, known = ones.T @ ones, (~np.isnan(values)).sum(axis=0)
    counts = together.diagonal().astype(int)
    free, rows, sizes = counts > 0, known.tolist(), counts.tolist()
    for first in np.argsort(-counts, kind="stable").tolist():
        offers = free & free[first] & (together[first] == 0) & (known == known[first])
        chosen, left = [first], rows[first] - sizes[first]
        # Each further column is picked from all, so it must beat the chance that some column fits.
        while offers.any() and len(chosen) < _MOST_LEVELS:
            place = int(np.argmax(counts * offers))
            size = sizes[place]
            if size > left or _log_fit(size, left, rows[first]) + math.log(len(counts)) > 0:
                break
            chosen.append(place)
            offers, left = offers & (together[place] == 0), left - size
        picks = math.log(math.comb(len(counts), len(chosen)))
        if len(chosen) > 1 and _log_chance(values[:, chosen]) + picks < _LOG_CHANCE_IF_NAMED:
            free[chosen] = False
            yield sorted(chosen)


def _log_fit(size: int, left: int, rows: int) -> float:
    """That `size` random ones all fall in the `left` rows that have none yet."""
    inside, anywhere = (math.lgamma(n + 1) - math.lgamma(n - size + 1) for n in (left, rows))
    return inside - anywhere


def _named_sets(labels: list[Label], values: np.ndarray, taken: set[int]) -> Iterator[list[int]]:
    """All the columns whose names start alike, such as with "region_", if no row has two.

    Some of a family are not enough: among genes or symptoms, two may just exclude each other.
    """
    families = defaultdict(list)
    for place in np.flatnonzero((values == 1).any(axis=0)).tolist():
        for start in _starts(labels[place]) if place not in taken else ():
            families[start].append(place)
    for start in sorted(families, key=len):
        places = families[start]
        is_open = 1 < len(places) < _MOST_LEVELS and taken.isdisjoint(places)
        if is_open and _log_chance(values[:, places]) < _LOG_CHANCE_IF_NAMED:
            taken = taken | {*places}
            yield places


def _log_chance(values: np.ndarray) -> float:
    """That independent columns with as many ones share no row; 0 if these do, or differ in gaps."""
    ones, gaps = values == 1, np.isnan(values)
    if ones.sum(axis=1).max() > 1 or (gaps != gaps[:, :1]).any():
        return 0
    rows, counts = int((~gaps[:, 0]).sum()), ones.sum(axis=0).tolist()
    orders = math.lgamma(rows + 1)
    apart = sum(math.lgamma(rows - count + 1) - orders for count in counts)
    return orders - math.lgamma(rows - sum(counts) + 1) + apart


def _starts(label: Label) -> list[str]:
    name = str(label)
    return [name[: found.start()] for found in _LEVEL_START.finditer(name)]


def _shared_start(labels: list[Label]) -> str:
    """Such as "region_", if every name goes on from there."""
    starts = sorted(set.intersection(*({*_starts(label)} for label in labels)), key=len)
    # What the levels share is theirs, as in state[T.New York] and quarter_Q2.
    if patsy := next(filter(_PATSY.fullmatch, starts), None):
        return patsy
    marked = [start for start in starts if start[-1] in _MARKS]
    if marked and all(str(label)[len(starts[-1])].isdigit() for label in labels):
        return marked[-1]
    return starts[-1] if starts else ""


def _joined(data: Dataset, labels: list[Label]) -> tuple[Dataset, str]:
    """With the category's name. Rows without a 1 are its first level, the one usually dropped."""
    names, places = [str(label) for label in labels], [data.labels.index(one) for one in labels]
    start = _shared_start(labels)
    name, cut, end = start.rstrip(_MARKS), len(start), None
    if patsy := _PATSY.fullmatch(start):
        name, end = patsy[1] or patsy[2], -1
    if name.lower() in _NO_NAMES or name in data.labels:
        name, cut, end = "/".join(names), 0, None
    values = data.cells.values[:, places]
    codes = np.nan_to_num(values @ np.arange(1, len(labels) + 1), nan=-1).astype(int)
    levels = [one[cut:end] for one in names]
    has_rest = bool((codes == 0).any())
    if has_rest:
        levels.insert(0, _REST)
    else:
        codes[codes > 0] -= 1
    frame = data.cells.only([label for label in data.labels if label not in labels]).frame.copy()
    frame.insert(min(places), name, pd.Categorical.from_codes(codes, levels))
    rule = "no row has two" if has_rest else "each row has one"
    note = f"read {listing(labels)}, of which {rule}, as the category {name!r}"
    return replace(data, cells=Dataset.of(frame).cells, notes=(*data.notes, note)), name

"""Two ways to say which variables were intervened on in each row of a data set."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data import is_frame
from ..errors import InputError, check_count
from ..inputs import Matrix, PerRow
from ..labels import Label, Labels, as_labels, positions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Targets:
    """The distinct sets of intervened variables, and for each row the position of its set.

    Attributes
    ----------
    targets
        The distinct sets.
    target_index
        For each row, the position of its set.
    """

    targets: tuple[Labels, ...]
    target_index: np.ndarray


def mat2targets(a: Matrix) -> Targets:
    """The targets in a boolean table that is true where a row's variable was intervened on.

    Parameters
    ----------
    a
        A table of booleans, with a column per variable.

    Returns
    -------
    Targets
        The sets of targets, in order of first appearance, and each row's place among them.

    Raises
    ------
    InputError
        If `a` is empty or not boolean.

    References
    ----------
    ``pcalg::mat2targets``.

    Examples
    --------
    >>> len(mat2targets(np.array([[False, False], [True, False], [True, False]])).targets)
    2
    """
    flags = np.asarray(a)
    if flags.dtype != bool or flags.ndim != 2 or not flags.size:
        raise InputError("a must be a table of booleans with at least one row and one column")
    labels = as_labels(a.columns.tolist() if is_frame(a) else None, flags.shape[1], "a")
    packed = np.ascontiguousarray(np.packbits(flags, axis=1))
    rows = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    numbers = {row: number for number, row in enumerate(dict.fromkeys(rows))}
    members = (np.unpackbits(np.frombuffer(row, np.uint8)).nonzero()[0] for row in numbers)
    targets = tuple(tuple(labels[i] for i in some.tolist()) for some in members)
    return Targets(targets, np.fromiter(map(numbers.get, rows), int, len(rows)))


def targets2mat(
    p: int | Iterable[Label], targets: Iterable[Any], target_index: PerRow
) -> np.ndarray | pd.DataFrame:
    """The boolean table that is true where a row's variable was intervened on.

    Parameters
    ----------
    p
        The variables' labels, or their number.
    targets
        The distinct sets of targets.
    target_index
        For each row, the position of its set in `targets`.

    Returns
    -------
    pandas.DataFrame or numpy.ndarray
        A DataFrame for labels, and an array for a number.

    Raises
    ------
    InputError
        If a set is repeated, or an index is out of range.

    References
    ----------
    ``pcalg::targets2mat``.

    Examples
    --------
    >>> targets2mat(2, [[], [0]], [0, 1]).tolist()
    [[False, False], [True, False]]
    """
    labels = tuple(range(check_count("p", p, 1))) if isinstance(p, Real) else tuple(p)  # type: ignore[arg-type]
    sets = [frozenset(positions(labels, target, "targets")) for target in targets]
    if len(set(sets)) < len(sets):
        raise InputError("targets: each set must occur once")
    index = np.asarray(target_index)
    if index.ndim != 1 or index.dtype.kind not in "iu" or not index.size:
        raise InputError("target_index must hold a whole number for each row")
    if index.min() < 0 or index.max() >= len(sets):
        raise InputError(f"target_index must hold positions in targets, from 0 to {len(sets) - 1}")
    patterns = np.zeros((len(sets), len(labels)), bool)
    for pattern, members in zip(patterns, sets, strict=True):
        pattern[list(members)] = True
    if isinstance(p, Real):
        return patterns[index]
    import pandas as pd

    return pd.DataFrame(patterns[index], columns=list(as_labels(labels, len(labels), "p")))

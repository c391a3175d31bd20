"""The separating sets of a search, held in arrays, since most pairs of a large graph have one."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..errors import InputError
from ..labels import Label, Labels, positions

# The first two rows of `members`.
NO_SET, EMPTY_SET = 0, 1


class Sepsets(Mapping[tuple[Label, Label], Labels]):
    """``sepsets["a", "c"]`` is the set that separated a and c, asked in either order.

    Iteration gives the pairs in the order in which pcalg stores them. The other methods take
    positions: `rows[x, y]` names a row of `members`, which is padded with -1.

    Parameters
    ----------
    labels
        The variables. It starts without any set.

    Examples
    --------
    >>> Sepsets.of({("a", "c"): ["b"]}, ("a", "b", "c"))["c", "a"]
    ('b',)
    """

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.rows = np.zeros((len(labels), len(labels)), np.int32)
        self.members = np.full((64, 4), -1, np.int32)
        self._used = EMPTY_SET + 1

    @classmethod
    def of(cls, sets: Mapping[Any, Iterable[Label]], labels: Labels) -> Self:
        """A copy of `sets`, any mapping from pairs of `labels` to sets of them."""
        if isinstance(sets, cls) and sets.labels == labels:
            return sets.copy()
        if not isinstance(sets, Mapping):
            raise InputError("sepsets must map pairs of labels to sets of labels")
        made = cls(labels)
        index = made._index
        for pair, members in sets.items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise InputError(f"sepsets: {pair!r} is not a pair of labels")
            named = [*pair, *([members] if isinstance(members, str) else members)]
            known = all(label in index for label in named)
            x, y, *rest = (
                map(index.__getitem__, named) if known else positions(labels, named, "sepsets")
            )
            made.put(x, y, rest)
        return made

    def copy(self) -> Self:
        """One that can be changed without changing this."""
        made = type(self)(self.labels)
        made.rows, made.members, made._used = self.rows.copy(), self.members.copy(), self._used
        return made

    def reordered(self, places: np.ndarray) -> Self:
        """The same sets, for the variables at these positions."""
        made = type(self)(tuple(self.labels[place] for place in places))
        new_place = np.append(np.argsort(places), -1).astype(np.int32)
        made.rows, made.members = self.rows[np.ix_(places, places)], new_place[self.members]
        made._used = self._used
        return made

    def at(self, x: int, y: int) -> tuple[int, ...] | None:
        """The set stored on x's side, if any."""
        if (row := self.rows[x, y]) == NO_SET:
            return None
        return tuple(member for member in self.members[row].tolist() if member >= 0)

    def put(self, x: int, y: int, members: Iterable[int] | None) -> None:
        """Store a set on x's side, or remove it with None."""
        if members is None:
            self.rows[x, y] = NO_SET
            return
        members = list(members)
        self.rows[x, y] = row = self._reserve(1, len(members))
        self.members[row, : len(members)] = members

    def put_many(self, xs: np.ndarray, ys: np.ndarray, sets: np.ndarray) -> None:
        """Store a row of `sets`, padded with -1, for each pair."""
        count, size = sets.shape
        first = self._reserve(count, size)
        self.members[first : first + count, :size] = sets
        self.rows[xs, ys] = np.arange(first, first + count)

    def holds(self, a: int | np.ndarray, b: int | np.ndarray, c: int | np.ndarray) -> Any:
        """Whether b is in the set of a and c, on either side. Arrays give an array."""
        sets = self.members[np.array([self.rows[a, c], self.rows[c, a]])]
        return (sets == np.asarray(b)[..., None]).any(axis=(0, -1))

    def _reserve(self, count: int, size: int) -> int:
        first, (height, width) = self._used, self.members.shape
        self._used += count
        if self._used > height or size > width:
            grown = np.full((2 * self._used, max(size, width)), -1, np.int32)
            grown[:first, :width] = self.members[:first]
            self.members = grown
        return first

    @cached_property
    def _index(self) -> dict[Label, int]:
        return {label: i for i, label in enumerate(self.labels)}

    def __getitem__(self, pair: tuple[Label, Label]) -> Labels:
        if isinstance(pair, tuple) and len(pair) == 2:
            x, y = self._index[pair[0]], self._index[pair[1]]
            for members in self.at(x, y), self.at(y, x):
                if members is not None:
                    return tuple(self.labels[member] for member in members)
        raise KeyError(pair)

    def __iter__(self) -> Iterator[tuple[Label, Label]]:
        for label, row in zip(self.labels, self.rows, strict=True):
            yield from ((label, self.labels[y]) for y in np.flatnonzero(row).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.rows))

    def __repr__(self) -> str:
        return f"Sepsets({dict(self) if len(self) <= 10 else f'{len(self):,} sets'})"

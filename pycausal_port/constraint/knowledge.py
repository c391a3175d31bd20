"""What the user knows beforehand: pairs without an edge or with one, directions, and time order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..compiled import inline_kernel, uncompiled
from ..data import is_frame, labelled_matrix, square_matrix
from ..errors import InputError, listing
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..graphs.order import require_acyclic
from ..labels import Label, Labels, positions

NO_TIERS = np.empty(0, np.int64)


class KnowledgeConflict(NamedTuple):
    """A point on which the data disagrees with the background knowledge, which prevailed.

    Attributes
    ----------
    variables
        The variables concerned.
    reason
        The disagreement, in words.
    """

    variables: Labels
    reason: str

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Boolean matrices by position, each None where nothing is known.

    `gaps` and `fixed` are symmetric. `forbidden` and `required` are true at [a, b] for a -> b;
    `forbidden` includes what follows from the tiers and from `required`. `tier` is each variable's
    tier, or -1. `context` is given for temporal PC, and marks the variables that have no causes.
    """

    gaps: np.ndarray | None = None
    fixed: np.ndarray | None = None
    forbidden: np.ndarray | None = None
    required: np.ndarray | None = None
    tier: np.ndarray | None = None
    context: np.ndarray | None = None

    @property
    def is_temporal(self) -> bool:
        """Whether each end of an edge offers only the neighbours up to its own tier."""
        return self.context is not None

    @classmethod
    def of(
        cls,
        labels: Labels,
        fixed_gaps: Any = None,
        fixed_edges: Any = None,
        forbidden: Any = None,
        required: Any = None,
        tiers: Any = None,
    ) -> Self:
        """Check a search's options against the variables and against each other."""
        gaps = _undirected(fixed_gaps, labels, "fixed_gaps")
        fixed = _undirected(fixed_edges, labels, "fixed_edges")
        banned = _from_pairs(forbidden, labels, "forbidden")
        needed = _from_pairs(required, labels, "required")
        tier = None if tiers is None else _tier_numbers(tiers, labels)
        if tier is not None:
            banned = _either(banned, (tier[:, None] > tier) & (tier >= 0))
        if needed is not None:
            require_acyclic(
                Graph(marks_from_arcs(needed, "digraph"), labels, "digraph"), "required"
            )
            _refuse_both(
                needed, banned, labels, "{} -> {} is required, but forbidden or against the tiers"
            )
            banned, fixed = _either(banned, needed.T), _either(fixed, needed | needed.T)
        if banned is not None:
            gaps = _either(gaps, banned & banned.T)
        _refuse_both(gaps, fixed, labels, "the pair {}, {} must both have an edge and lack one")
        return cls(gaps, fixed, banned, needed, tier)


@inline_kernel
def is_too_late(tier: np.ndarray, x: int, y: int, z: int) -> bool:
    """Whether z is in a later tier than both x and y.

    It then causes neither, so no separating set needs it, and one that holds it is a fluke.
    """
    return len(tier) > 0 and min(tier[x], tier[y]) >= 0 and tier[z] > max(tier[x], tier[y])


def usable(tier: np.ndarray, x: int, y: int, candidates: Iterable[int]) -> list[int]:
    """Those of the candidates that the tiers let a test of x and y condition on."""
    if not len(tier):
        return list(candidates)
    return [z for z in candidates if not uncompiled(is_too_late)(tier, x, y, z)]


def directed_pairs(given: Any, labels: Labels, name: str) -> np.ndarray | None:
    """A matrix that is true at [a, b] for a -> b, from such a matrix or a list of pairs."""
    if not _is_matrix(given, len(labels)):
        return _from_pairs(given, labels, name)
    values, found = square_matrix(given, name)
    if len(found) != len(labels):
        raise InputError(f"{name} is a matrix for {len(found)} variables, not {len(labels)}")
    if is_frame(given) and found != labels and found != tuple(range(len(found))):
        order = positions(found, labels, name)
        values = values[np.ix_(order, order)]
    chosen = np.ascontiguousarray(values != 0)
    np.fill_diagonal(chosen, False)
    return chosen


def as_pairs(given: Any, labels: Labels, name: str) -> list[tuple[Label, Label]] | None:
    """Fixed gaps or edges by their labels."""
    if (chosen := _undirected(given, labels, name)) is None:
        return None
    return [(labels[a], labels[b]) for a, b in np.argwhere(np.triu(chosen)).tolist()]


def with_labels(given: Any, labels: Labels) -> Any:
    """Pairs as they are, and a matrix in a form that does not go by position."""
    if not _is_matrix(given, len(labels)):
        return given
    return labelled_matrix(np.asarray(directed_pairs(given, labels, "forbidden")), labels)


def _either(first: np.ndarray | None, second: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(second if first is None else first | second)


def _refuse_both(
    first: np.ndarray | None, second: np.ndarray | None, labels: Labels, message: str
) -> None:
    if first is not None and second is not None and (both := first & second).any():
        raise InputError(message.format(*(repr(labels[i]) for i in np.argwhere(both)[0])))


def _undirected(given: Any, labels: Labels, name: str) -> np.ndarray | None:
    """A symmetric matrix, as in R, or a list of pairs."""
    if (chosen := directed_pairs(given, labels, name)) is None:
        return None
    if not _is_matrix(given, len(labels)):
        return chosen | chosen.T
    _refuse_both(chosen, ~chosen.T, labels, name + " must be symmetric, but is not for {}, {}")
    return chosen


def _is_matrix(given: Any, count: int) -> bool:
    if isinstance(given, list) and given and isinstance(given[0], list):
        if any(isinstance(entry, str) for entry in given[0]):
            return False
        return len(given[0]) == count and (count > 2 or len(given) == 2)
    if isinstance(given, np.ndarray):
        return given.dtype.kind in "bfiu" and (given.shape[1:] != (2,) or len(given) == count == 2)
    return is_frame(given)


def _from_pairs(pairs: Any, labels: Labels, name: str) -> np.ndarray | None:
    if pairs is None:
        return None
    if isinstance(pairs, str | Mapping) or is_frame(pairs) or not isinstance(pairs, Iterable):
        raise InputError(f"{name} must be a list of pairs, such as [('a', 'b')]")
    ends: list[Any] = []
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"{name}: {pair!r} is not a pair of two variables, as in [('a', 'b')]")
        ends.extend(pair)
    found = positions(labels, ends, name)
    matrix = np.zeros((len(labels), len(labels)), bool)
    matrix[found[::2], found[1::2]] = True
    return matrix


def _tier_numbers(tiers: Any, labels: Labels) -> np.ndarray:
    if not isinstance(tiers, list | tuple):
        raise InputError("tiers must be a list of groups, earliest first: [['a'], ['b', 'c']]")
    numbers: dict[int, int] = {}
    for number, tier in enumerate(tiers):
        members = positions(labels, tier, "tiers")
        if repeated := [labels[i] for i in members if i in numbers]:
            raise InputError(f"tiers: {listing(repeated)} is in more than one tier")
        numbers |= dict.fromkeys(members, number)
    return np.array([numbers.get(i, -1) for i in range(len(labels))], np.int64)

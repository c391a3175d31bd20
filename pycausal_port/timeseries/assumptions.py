"""What the user knows of the links beforehand."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..constraint.knowledge import Knowledge
from ..errors import InputError, check_choice
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..graphs.order import require_acyclic
from ..labels import position
from .window import Window

_MARKS = ("o?o", "o-o", "-?>", "-->", "<?-", "<--")


class Assumptions(NamedTuple):
    """Boolean arrays [column, effect]. At lag 0, a link that is possible one way is directed."""

    possible: np.ndarray
    required: np.ndarray

    @property
    def one_way(self) -> np.ndarray:
        """A square matrix of the links at lag 0 whose direction is known."""
        now = self.possible[: self.possible.shape[1]]
        return now & ~now.T

    @property
    def either_way(self) -> np.ndarray:
        """The possible links, with those at lag 0 seen from both ends."""
        links = self.possible.copy()
        links[: links.shape[1]] |= self.one_way.T
        return links


def assumptions_of(
    window: Window,
    strength: Callable[[np.ndarray, int], np.ndarray],
    tiers: Any = None,
    forbidden: Any = None,
    required: Any = None,
    link_assumptions: Any = None,
) -> Assumptions:
    """A required link without a lag takes that of the largest ``strength(columns, effect)``."""
    count = window.n_series
    possible, needed = np.zeros((2, (window.tau_max + 1) * count, count), bool)
    if link_assumptions is None:
        possible[window.tau_min * count :] = True
    else:
        _read_tigramites(link_assumptions, window, possible, needed)
    np.fill_diagonal(possible[:count], False)
    if tiers is not None:
        later = Knowledge.of(window.labels, tiers=tiers).forbidden
        possible &= ~np.tile(np.asarray(later), (window.tau_max + 1, 1))
    for columns, effect in _links(forbidden, window, "forbidden"):
        possible[columns, effect] = False
    for columns, effect in sorted(_links(required, window, "required"), key=lambda x: len(x[0])):
        if not len(allowed := columns[possible[columns, effect]]):
            cause = window.lagged(columns[0]).series
            raise InputError(
                f"{cause!r} -> {window.labels[effect]!r} is required, but forbidden, against the "
                "tiers or against another required link"
            )
        if not needed[allowed, effect].any():
            column = allowed[np.nan_to_num(strength(allowed, effect)).argmax()]
            needed[column, effect] = True
            if column < count:
                possible[effect, column] = False
    needed[:count] |= needed[:count].T
    found = Assumptions(possible, needed)
    if (needed & ~found.either_way).any():
        raise InputError("link_assumptions requires a link that is forbidden or against the tiers")
    if (certain := found.one_way & needed[:count]).any():
        graph = Graph(marks_from_arcs(certain, "digraph"), window.labels, "digraph")
        require_acyclic(graph, "required at lag 0")
    return found


def _links(given: Any, window: Window, name: str) -> Iterator[tuple[np.ndarray, int]]:
    """Each link's columns, one for each of its lags, and its effect."""
    usage = f"{name} must be a list of (cause, effect) or (cause, effect, lag)"
    if given is not None and not isinstance(given, list | tuple | set | np.ndarray):
        raise InputError(usage)
    for link in () if given is None else given:
        if not isinstance(link, tuple | list | np.ndarray) or len(link) not in (2, 3):
            raise InputError(f"{usage}, but has {link!r}")
        cause, effect = (position(window.labels, end, name) for end in link[:2])
        lags = [_lag(link[2], window, name)] if len(link) == 3 else window.lags
        yield cause + window.n_series * np.array(lags), effect


def _lag(lag: Any, window: Window, name: str) -> int:
    if lag not in window.lags:
        raise InputError(
            f"{name}: a lag must be from tau_min ({window.tau_min}) to `tau_max` "
            f"({window.tau_max}), not {lag!r}"
        )
    return int(lag)


def _read_tigramites(given: Any, window: Window, possible: np.ndarray, needed: np.ndarray) -> None:
    name, said = "link_assumptions", dict[tuple[int, int], str]()
    try:
        links = [
            (cause, effect, abs(lag), mark)
            for effect, causes in given.items()
            for (cause, lag), mark in causes.items()
        ]
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{name} must be like {{effect: {{(cause, -lag): '-?>'}}}}") from None
    if absent := [label for label in window.labels if label not in given]:
        raise InputError(f"{name} needs an entry for every series, but has none for {absent[0]!r}")
    for cause, effect, lag, mark in links:
        check_choice(f"{name}: a mark", mark, _MARKS)
        a, b = (position(window.labels, end, name) for end in (cause, effect))
        if _lag(lag, window, name):
            possible[a + lag * window.n_series, b] = True
            needed[a + lag * window.n_series, b] = mark[1] == "-"
            continue
        mirrored = _mirror(mark)
        if said.setdefault((a, b), mark) != mark or said.setdefault((b, a), mirrored) != mirrored:
            raise InputError(f"{name} says two things of {cause!r} and {effect!r} at lag 0")
        possible[a, b], possible[b, a] = mark[0] != "<", mark[2] != ">"
        needed[a, b] = mark[1] == "-"


def _mirror(mark: str) -> str:
    return mark[::-1].translate(str.maketrans("<>", "><"))

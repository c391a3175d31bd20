"""Edges by the labels of their ends, with or without a weight and a lag."""

import math
from collections.abc import Iterable, Sequence, Sized
from typing import Any, NamedTuple

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count
from ..glossaries import EDGE
from ..labels import Label, Labels, positions
from .marks import ARROW, CIRCLE, TAIL

# Each symbol's marks at its source and at its target.
SYMBOLS = {
    "->": (TAIL, ARROW),
    "--": (TAIL, TAIL),
    "<->": (ARROW, ARROW),
    "o->": (CIRCLE, ARROW),
    "o-o": (CIRCLE, CIRCLE),
    "--o": (TAIL, CIRCLE),
}
SYMBOL_OF = {ends: symbol for symbol, ends in SYMBOLS.items()}
SYMMETRIC = ("--", "<->", "o-o")


@documented(EDGE)
class Edge(NamedTuple):
    """One edge. Its symbol is ->, --, <->, o->, o-o or --o."""

    source: Label
    symbol: str
    target: Label

    def __str__(self) -> str:
        return f"{self.source} {self.symbol} {self.target}"


@documented(EDGE)
class Link(NamedTuple):
    """An edge with its weight and, between time series, its lag.

    Attributes
    ----------
    weight
        The edge's weight.
    lag
        Between time series, the steps from source to target.
    """

    source: Label
    symbol: str
    target: Label
    weight: float | None = None
    lag: int | None = None

    @property
    def edge(self) -> Edge:
        """The link without its lag and weight."""
        return Edge(*self[:3])


def as_edge(edge: Sequence[Any]) -> Edge:
    if isinstance(edge, str) or not isinstance(edge, Sized) or len(edge) not in (2, 3):
        raise InputError(f"edges: {edge!r} is neither (a, b) nor (a, symbol, b)")
    symbol = edge[1] if len(edge) == 3 else "->"
    check_choice("an edge's symbol", symbol, SYMBOLS)
    return Edge(edge[0], symbol, edge[-1])


def checked_lagged(links: Iterable[Link], labels: Labels) -> tuple[Link, ...]:
    """Links between time series, each once, in the order of the variables and then of the lags."""
    links = list(links)
    ends = iter(positions(labels, [end for link in links for end in link[:3:2]], "links"))
    found: dict[tuple[int, int, int], Link] = {}
    for link, a, b in zip(links, ends, ends, strict=True):
        lag = check_count(f"the lag of {link.edge}", link.lag)
        check_choice(f"at lag {lag}, a symbol", link.symbol, ["->", *["--", "<->"] * (lag == 0)])
        if a == b and lag == 0:
            raise InputError(f"{link.edge} at lag 0 is a loop")
        if link.symbol != "->":
            a, b = sorted((a, b))
        known = link.weight is not None and math.isfinite(link.weight)
        weight = float(link.weight or 0) if known else None
        plain = Link(labels[a], link.symbol, labels[b], weight, lag)
        if found.setdefault((a, b, lag), plain).symbol != link.symbol:
            raise InputError(f"{link.edge} at lag {lag} contradicts an earlier link")
    return tuple(found[key] for key in sorted(found))

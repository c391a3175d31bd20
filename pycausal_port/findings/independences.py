"""The independences that a graph implies."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..effects.separators import minimal_separators
from ..graphs.adjacency import adjacency_of
from ..graphs.enumeration import refuse_too_many
from ..graphs.order import as_graph
from ..inputs import GraphOrResult
from ..labels import Label, Labels, name_order
from .model import Model, model_of, require_static


class Independence(NamedTuple):
    """x and y are independent at fixed values of those `given`."""

    x: Label
    y: Label
    given: Labels


class Implications:
    """`pairs` are the positions of the observed variables without an edge, in order of name."""

    def __init__(self, model: Model) -> None:
        self.labels, self.marks = model.graph.labels, model.member()
        self._adjacency = adjacency_of(self.marks)
        self._seen = np.array([one not in model.graph.unobserved for one in self.labels], bool)
        order = [node for node in name_order(self.labels) if self._seen[node]]
        self.pairs = [(a, b) for a, b in combinations(order, 2) if not self.marks[a, b]]

    def __iter__(self) -> Iterator[Independence]:
        for a, b in self.pairs:
            yield from (self._named(a, b, given) for given in self._separators(a, b))

    def simplest(self, a: int, b: int) -> Independence | None:
        """Given the smaller of the sets that are nearest to a and to b."""
        nearest = [next(self._separators(*ends), None) for ends in ((a, b), (b, a))]
        found = [given for given in nearest if given is not None]
        return self._named(a, b, min(found, key=len)) if found else None

    def _separators(self, a: int, b: int) -> Iterator[list[int]]:
        allowed = self._seen.copy()
        allowed[[a, b]] = False
        ends = np.array([a]), np.array([b])
        return minimal_separators(self.marks, self._adjacency, *ends, allowed)

    def _named(self, a: int, b: int, given: list[int]) -> Independence:
        return Independence(self.labels[a], self.labels[b], tuple(self.labels[i] for i in given))


def implied_independences(graph: "GraphOrResult") -> list[Independence]:
    """(x, y, given) for each minimal set that separates two observed variables, as in dagitty.

    Parameters
    ----------
    graph
        A `Graph`, or a result with one.

    Returns
    -------
    list
        The independences, each as (x, y, given).

    Raises
    ------
    InputError
        If the graph is of time series, or implies too many.

    References
    ----------
    ``dagitty::impliedConditionalIndependencies``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> [tuple(one) for one in implied_independences(dag)]
    [('a', 'c', ('b',))]
    """
    require_static(as_graph(graph), "implied_independences")
    found = []
    for one in Implications(model_of(graph, knows_environments=True)):
        found.append(one)
        refuse_too_many(len(found), "independences", "check_graph tests one for each pair")
    return found

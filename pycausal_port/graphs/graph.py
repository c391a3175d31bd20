"""The one labelled graph type, which every method returns and accepts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data import labelled_matrix, square_matrix
from ..docstrings import documented
from ..errors import InputError, check_choice, check_number, listing
from ..glossaries import GRAPH_PARTS
from ..inputs import Matrix, Variables
from ..labels import Label, Labels, as_labels, labels_where, position, positions
from .edges import SYMBOL_OF, SYMBOLS, Edge, Link, as_edge, checked_lagged
from .marks import (
    ARROW,
    CIRCLE,
    CONFLICT,
    CONVENTIONS,
    KINDS,
    TAIL,
    Convention,
    Kind,
    arcs_from_marks,
    decode,
    encode,
)

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from matplotlib.figure import Figure


@documented(GRAPH_PARTS)
@dataclass(frozen=True, eq=False, repr=False, init=False)
class Graph:
    """An immutable graph over labelled variables. Build one with `from_edges` or `from_matrix`.

    Graphs are equal when they have the same labels, edges and unobserved variables, whatever the
    order of their variables, their weights and lags. Each parameter is an attribute too.

    Parameters
    ----------
    marks
        At [a, b], the mark at b: 0 for no edge, 1 a circle, 2 an arrowhead and 3 a tail.
    weights
        At [a, b], the weight of a -> b.
    bows
        The arrows, as (a, b), that have a <-> b beside them, which `marks` cannot show.
    lagged
        The links between time series, which `from_lagged` fills in.

    Raises
    ------
    InputError
        If the marks are no graph of this kind, or a label is repeated.

    Examples
    --------
    >>> graph = Graph.from_edges([("a", "b"), ("b", "--", "c")])
    >>> graph.parents("b"), graph.neighbours("b")
    (('a',), ('a', 'c'))
    """

    marks: np.ndarray
    labels: Labels
    kind: Kind
    weights: np.ndarray | None
    unobserved: Labels = ()
    bows: tuple[tuple[Label, Label], ...] = ()
    lagged: tuple[Link, ...] = ()

    def __init__(
        self,
        marks: np.ndarray,
        labels: Iterable[Label] | None = None,
        kind: Kind = "pdag",
        weights: np.ndarray | None = None,
        unobserved: Variables = (),
        bows: Iterable[tuple[Label, Label]] = (),
        lagged: Iterable[Link] = (),
    ) -> None:
        check_choice("kind", kind, KINDS)
        labels = as_labels(labels, len(marks))
        marks = _checked_marks(np.asarray(marks), labels, kind)
        if weights is not None:
            weights = _checked_weights(np.asarray(weights, dtype=float), marks, kind)
        vars(self).update(marks=marks, labels=labels, kind=kind, weights=weights)
        if not isinstance(unobserved, tuple) or unobserved:
            hidden = sorted({*positions(labels, unobserved, "unobserved")})
            vars(self)["unobserved"] = tuple(labels[node] for node in hidden)
        if bows:
            pairs = sorted({(self.index(a), self.index(b)) for a, b in bows})
            if kind != "admg" or not all(self.directed[pair] for pair in pairs):
                raise InputError("bows must be arrows of a graph with kind='admg'")
            vars(self)["bows"] = tuple((labels[a], labels[b]) for a, b in pairs)
        if lagged:
            vars(self)["lagged"] = checked_lagged(lagged, labels)

    @classmethod
    @documented(GRAPH_PARTS)
    def from_matrix(
        cls,
        matrix: Matrix,
        convention: Convention | None = None,
        labels: Iterable[Label] | None = None,
        kind: Kind | None = None,
    ) -> Graph:
        """Read an adjacency matrix.

        Parameters
        ----------
        matrix
            A square array, or a DataFrame with the labels on both sides.
        """
        convention = _named(convention)
        values, labels = square_matrix(matrix, "matrix", labels)
        kind = kind or ("pag" if convention == "amat.pag" else "pdag")
        marks, weights = decode(values, convention, kind)
        return cls(marks, labels, kind, weights)

    @classmethod
    @documented(GRAPH_PARTS)
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        labels: Iterable[Label] | None = None,
        kind: Kind | None = None,
        weights: Iterable[float] | None = None,
        unobserved: Variables = (),
    ) -> Graph:
        """Build from a list of edges. A pair with both -> and <-> makes the kind "admg".

        Parameters
        ----------
        edges
            ``("a", "b")`` for a -> b, or ``("a", symbol, "b")`` for any edge.
        labels
            The variables; by default those in `edges`, in order of appearance.
        weights
            One for each edge; in an "admg", for each arrow.
        """
        listed = [as_edge(edge) for edge in edges]
        ends = [end for edge in listed for end in (edge.source, edge.target)]
        names = tuple(dict.fromkeys(ends) if labels is None else labels)
        pairs = np.reshape(positions(names, ends, "edges"), (-1, 2)).astype(int)
        two_headed = {frozenset(edge[::2]) for edge in listed if edge.symbol == "<->"}
        arrows = (edge[::2] for edge in listed if two_headed and edge.symbol == "->")
        bows = [pair for pair in arrows if frozenset(pair) in two_headed]
        if not kind:
            kind = "pag" if any("o" in e.symbol for e in listed) else "admg" if bows else "pdag"
        marks = np.zeros((len(names), len(names)), np.int8)
        bows, bowed = (bows, {*map(frozenset, bows)}) if kind == "admg" else ([], set())
        for edge, (a, b) in zip(listed, pairs, strict=True):
            at_a, at_b = SYMBOLS[edge.symbol]
            if bowed and edge.symbol == "<->" and frozenset(edge[::2]) in bowed:
                continue
            if kind == "digraph" and marks[b, a] == ARROW:
                at_a = ARROW
            elif marks[a, b] and (marks[b, a], marks[a, b]) != (at_a, at_b):
                raise InputError(
                    f"edges: {edge} contradicts an earlier edge; an edge each way needs "
                    "kind='digraph', and a hidden common cause beside an arrow kind='admg'"
                )
            marks[b, a], marks[a, b] = at_a, at_b
        matrix = None
        if weights is not None:
            if kind == "admg":
                pairs = pairs[[edge.symbol == "->" for edge in listed]]
            matrix = _weight_matrix(weights, pairs, len(names))
        return cls(marks, names, kind, matrix, unobserved, bows)

    @classmethod
    @documented(GRAPH_PARTS)
    def from_lagged(
        cls, links: Iterable[Link], labels: Iterable[Label], unobserved: Variables = ()
    ) -> Graph:
        """The digraph of time series, with a -> b where a has a directed link to another series b.

        `lagged` keeps every link, also within a series. At lag 0, -- is a link without a direction,
        and <-> one with conflicting directions. An edge has the weight of its strongest link.

        Parameters
        ----------
        links
            Each a ``Link``, as in another graph's `lagged`.
        """
        labels = tuple(labels)
        lagged = checked_lagged(links, labels)
        strongest: dict[Edge, float] = {}
        for link in lagged:
            if link.symbol == "->" and link.source != link.target:
                both = strongest.get(link.edge, 0.0), link.weight or 0.0
                strongest[link.edge] = max(both, key=abs)
        weights = strongest.values() if all(strongest.values()) else None
        summary = cls.from_edges(strongest, labels, "digraph", weights)
        return cls(summary.marks, labels, "digraph", summary.weights, unobserved, lagged=lagged)

    @documented(GRAPH_PARTS)
    def to_matrix(self, convention: Convention | None = None) -> pd.DataFrame:
        """The graph as a labelled matrix."""
        return labelled_matrix(self.to_array(convention), self.labels)

    @documented(GRAPH_PARTS)
    def to_array(self, convention: Convention | None = None) -> np.ndarray:
        """The graph as a matrix without labels."""
        if self.bows:
            a, b = self.bows[0]
            raise InputError(f"a matrix cannot hold both {a} -> {b} and {a} <-> {b}; see .edges")
        weights = self.weights
        if weights is not None and self.kind == "admg":
            weights = np.where((self.marks == ARROW) & ~self.directed, CONFLICT, weights)
        return encode(self.marks, weights, _named(convention), self.kind)

    @property
    def graph(self) -> Graph:
        """Itself, so that a graph can stand wherever a result does."""
        return self

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """Each edge once, with a single arrowhead always at the target."""
        found = []
        for a, b in np.argwhere(self.marks).tolist():
            at_a, at_b = int(self.marks[b, a]), int(self.marks[a, b])
            if self.kind == "digraph":
                symbol = "->" if at_b == ARROW else None
            else:
                symbol = SYMBOL_OF.get((at_a, at_b)) if at_a != at_b or a < b else None
            if symbol:
                found.append(Edge(self.labels[a], symbol, self.labels[b]))
        bowed = (sorted(pair, key=self.index) for pair in self.bows)
        return (*found, *(Edge(a, "<->", b) for a, b in bowed))

    @cached_property
    def directed(self) -> np.ndarray:
        """A boolean array that is true at [a, b] for a -> b."""
        heads = self.marks == ARROW
        return _frozen(heads if self.kind == "digraph" else heads & (self.marks.T == TAIL))

    def index(self, label: Label, name: str = "variable") -> int:
        """The position of a `label`. `name` is what the error calls an unknown one."""
        return position(self.labels, label, name)

    def parents(self, label: Label) -> Labels:
        """The variables with an arrow into `label`."""
        return labels_where(self.labels, self.directed[:, self.index(label)])

    def children(self, label: Label) -> Labels:
        """The variables with an arrow from `label`."""
        return labels_where(self.labels, self.directed[self.index(label)])

    def neighbours(self, label: Label) -> Labels:
        """The variables that share an edge of any sort with `label`."""
        return labels_where(self.labels, self.marks[self.index(label)])

    def subgraph(self, labels: Iterable[Label]) -> Graph:
        """The edges among these `labels`, which take the order given."""
        labels = tuple(labels)
        block = np.ix_(*2 * [np.array(positions(self.labels, labels), dtype=int)])
        weights = None if self.weights is None else self.weights[block]
        kept = set(labels)
        return Graph(
            self.marks[block],
            labels,
            self.kind,
            weights,
            [label for label in self.unobserved if label in kept],
            [pair for pair in self.bows if kept.issuperset(pair)],
            [link for link in self.lagged if kept.issuperset(link[:3:2])],
        )

    def to_networkx(self) -> nx.DiGraph:
        """The graph for NetworkX. Edges keep their `symbol` and `weight`."""
        from ..io.networkx import to_networkx

        return to_networkx(self)

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> Graph:
        """Read a NetworkX `graph`, with the marks that `to_networkx` stored in it."""
        from ..io.networkx import from_networkx

        return from_networkx(graph)

    def to_dot(self) -> str:
        """The graph in Graphviz's language DOT."""
        from ..io.dot import to_dot

        return to_dot(self)

    @classmethod
    def from_dot(cls, text: str) -> Graph:
        """Read a `text` in DOT, or in the model code of DAGitty."""
        from ..io.dot import from_dot

        return from_dot(text)

    def plot(self, **options: Any) -> Figure:
        """Draw the graph.

        Parameters
        ----------
        **options
            A `title`, the table of `edges` from `edge_table`, and the style: `tiers`, `groups`,
            `colours`, `names`, `positions`, `layout` and `ax`.
        """
        from ..plot.graph import plot_graph

        return plot_graph(self, **options)

    def _repr_svg_(self) -> str | None:
        from ..plot.notebook import graph_svg

        return graph_svg(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, so that its arrays are read-only too."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph):
            return NotImplemented
        if set(self.labels) != set(other.labels):
            return False
        other = other if other.labels == self.labels else other.subgraph(self.labels)
        if (self.unobserved, self.bows) != (other.unobserved, other.bows):
            return False
        return np.array_equal(self.marks, other.marks) and np.array_equal(
            self.directed, other.directed
        )

    def __hash__(self) -> int:
        return hash((frozenset(self.labels), np.count_nonzero(self.marks)))

    def __repr__(self) -> str:
        shown = ", ".join(map(str, self.edges[:20])) + (", ..." if len(self.edges) > 20 else "")
        size = f"{len(self.labels)} variables, {len(self.edges)} edges"
        size += f", {len(self.lagged)} lagged links" if self.lagged else ""
        size += f", unobserved {listing(self.unobserved)}" if self.unobserved else ""
        return f"Graph({size}: {shown})" if shown else f"Graph({size})"


def around(target: Label, labels: Labels, linked: Labels, symbol: str, kind: Kind) -> Graph:
    """The graph that joins the `linked` ones among `labels` to one more variable, the target."""
    while target in labels:  # An unnamed target is called y, and so may a column be.
        target = f"{target}_"
    return Graph.from_edges([(one, symbol, target) for one in linked], [*labels, target], kind)


def _named(convention: Convention | None) -> Convention:
    if convention is None:
        raise InputError(f"name the matrix's convention: one of {listing(CONVENTIONS)}")
    return convention


def _weight_matrix(weights: Iterable[float], pairs: np.ndarray, count: int) -> np.ndarray:
    values = [check_number("a weight", weight) for weight in weights]
    if len(values) != len(pairs):
        raise InputError(f"weights: {len(values)} weights for {len(pairs)} edges")
    matrix = np.zeros((count, count))
    matrix[pairs[:, 1], pairs[:, 0]] = values
    matrix[pairs[:, 0], pairs[:, 1]] = values
    return matrix


def _checked_marks(given: np.ndarray, labels: Labels, kind: Kind) -> np.ndarray:
    if given.shape != (len(labels), len(labels)):
        raise InputError(f"a graph's matrix must be square, but its shape is {given.shape}")
    marks = given.astype(np.int8, order="C")
    if (marks.view(np.uint8) > TAIL).any() or (given.dtype != np.int8 and (marks != given).any()):
        raise InputError("edge marks must be 0 (none), 1 (circle), 2 (arrowhead) or 3 (tail)")
    # Only the edges are visited from here on: transposing a large matrix is slow.
    a, b = np.divmod(np.flatnonzero(marks != 0), len(labels))
    here, there = marks[a, b], marks[b, a]
    faults = {"is a loop": a == b, "has a mark at one end only": there == 0}
    if kind != "pag":
        faults[f"has a circle mark, which kind={kind!r} cannot hold"] = here == CIRCLE
    if kind in ("digraph", "admg"):
        faults[f"is undirected, which kind={kind!r} cannot hold"] = (here == TAIL) & (there == TAIL)
    for fault, found in faults.items():
        if found.any():
            first = found.argmax()
            raise InputError(f"the edge from {labels[a[first]]!r} to {labels[b[first]]!r} {fault}")
    return _frozen(marks)


def _checked_weights(weights: np.ndarray, marks: np.ndarray, kind: Kind) -> np.ndarray:
    if weights.shape != marks.shape:
        raise InputError(f"weights must have the shape {marks.shape}, not {weights.shape}")
    arcs = arcs_from_marks(marks) | (marks == CIRCLE)
    if kind == "admg":
        arcs &= marks.T == TAIL
    if not (np.isfinite(weights[arcs]).all() and weights[arcs].all()):
        raise InputError("the weight of every edge must be finite and not zero")
    return _frozen(np.where(arcs, weights, 0.0))


def _frozen(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array

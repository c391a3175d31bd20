"""Decomposable scores: a DAG's score is the sum of a local score per variable."""

from collections.abc import Callable, Iterable
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ..compiled import quick_start
from ..docstrings import documented
from ..errors import InputError, listing
from ..glossaries import OWN_SCORE
from ..graphs.graph import Graph
from ..graphs.order import as_graph, require_dag
from ..independence.base import FEW_VARIABLES, check_width
from ..labels import Label, Labels, as_labels
from .gains import Gains, gains_in_python
from .targets import as_family, groups_of


@documented(OWN_SCORE)
class Score:
    """A score of your own: subclass this and write `local_score`. Larger is better.

    The searches over equivalence classes assume that equivalent DAGs score the same; `gds` and the
    DAG of `simy` do not.

    Raises
    ------
    InputError
        If there are no labels, one is repeated, or a target is none of them.

    References
    ----------
    ``pcalg::Score``.

    Examples
    --------
    >>> class Sparse(Score):
    ...     def local_score(self, variable, parents):
    ...         return -len(parents)
    >>> ges(Sparse(["a", "b"])).graph.edges
    ()
    """

    # For each variable, the rows that its local score rests on, if the score knows.
    row_counts: Any = None
    # The share of its usual effort that the search over orders spends. A costly score takes less.
    effort_share = 1.0

    def __init__(self, labels: Iterable[Label], targets: Iterable[Any] | None = None) -> None:
        labels = tuple(labels)
        if not labels:
            raise InputError("labels: a score needs at least one variable")
        check_width(len(labels))
        self.labels = as_labels(labels, len(labels))
        self._family = as_family(targets, self.labels)

    @cached_property
    def groups(self) -> np.ndarray:
        """Numbers that variables share if the same interventions hit them."""
        return groups_of(self._family, len(self.labels))

    @property
    def targets(self) -> tuple[Labels, ...]:
        """The distinct interventions, each as the labels that it acts on."""
        return tuple(tuple(self.labels[i] for i in target) for target in self._family)

    def local_score(self, variable: Label, parents: Labels) -> float:
        """The score of one `variable` with these `parents`, all labels. NaN rules them out."""
        raise NotImplementedError(f"{type(self).__name__} must define local_score")

    def global_score(self, dag: Graph) -> float:
        """The sum of the local scores in a `dag` on the same variables."""
        dag = self._aligned(dag)
        with quick_start(len(self.labels) <= FEW_VARIABLES):
            require_dag(dag, "dag")
        parents = (np.flatnonzero(column).tolist() for column in dag.directed.T)
        return sum(self._local(variable, given) for variable, given in enumerate(parents))

    def gains(self) -> Gains:
        """How greedy searches ask this score. Override it to offer compiled gains."""
        return gains_in_python(self._remembering())

    def notes(self) -> Iterable[str]:
        """In lines of text, what it made of the data."""
        return ()

    def dependence(self, columns: list[int]) -> InputError | None:
        """The error for an infinite gain of the last column given the others, if that is one."""
        return None

    def _remembering(self) -> Callable[[int, list[int]], float]:
        """The local score by position, which asks `local_score` no question twice."""
        known: list[dict[frozenset[int], float]] = [{} for _ in self.labels]

        def local(variable: int, parents: list[int]) -> float:
            answers, key = known[variable], frozenset(parents)
            if key not in answers:
                answers[key] = self._local(variable, sorted(parents))
            return answers[key]

        return local

    def by_subset(self, variable: int) -> np.ndarray:
        """The local score for each subset of the other variables, by bit mask."""
        others = [other for other in range(len(self.labels)) if other != variable]
        subsets = (
            [other for bit, other in enumerate(others) if mask >> bit & 1]
            for mask in range(2 ** len(others))
        )
        return np.fromiter((self._local(variable, subset) for subset in subsets), float)

    def _local(self, variable: int, parents: list[int]) -> float:
        labels = self.labels
        value = self.local_score(labels[variable], tuple([labels[i] for i in parents]))
        if not isinstance(value, float | Real):
            raise InputError(f"the local score of {labels[variable]!r} is {value!r}, not a number")
        return float(value)

    def _aligned(self, dag: Graph) -> Graph:
        """The graph with its variables in the order of the score's."""
        dag = as_graph(dag, "dag")
        if dag.labels == self.labels:
            return dag
        if strangers := set(dag.labels) ^ set(self.labels):
            odd = listing(label for label in (*dag.labels, *self.labels) if label in strangers)
            raise InputError(f"dag: only one of the graph and the score has the variable {odd}")
        return dag.subgraph(self.labels)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.labels)} variables: {listing(self.labels)})"


@documented(OWN_SCORE)
class FunctionScore(Score):
    """A score whose local score is ``function(variable, parents)``.

    Parameters
    ----------
    function
        It gets a label and a tuple of labels, and returns a number. Larger is better.

    Raises
    ------
    InputError
        If there are no labels, one is repeated, or a target is none of them.

    Examples
    --------
    >>> score = FunctionScore(lambda variable, parents: -len(parents), ["a", "b"])
    >>> score.global_score(Graph.from_edges([("a", "b")]))
    -1.0
    """

    def __init__(
        self,
        function: Callable[[Any, Any], float],
        labels: Iterable[Label],
        targets: Iterable[Any] | None = None,
    ) -> None:
        super().__init__(labels, targets)
        self.function = function

    def local_score(self, variable: Label, parents: Labels) -> float:
        return self.function(variable, parents)

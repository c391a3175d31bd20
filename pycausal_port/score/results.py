"""What the score-based searches return."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..errors import InputError
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..result import Result
from ..simulate.gauss_pardag import GaussParDAG
from .base import Score
from .gaussian import GaussL0penIntScore


@dataclass(frozen=True, eq=False, repr=False)
class ScoreResult(Result):
    """The essential graph that a search found, one DAG of its class, and the score it used.

    Attributes
    ----------
    graph
        The essential graph or, with knowledge, a maximally oriented PDAG.
    dag
        One DAG of its class.
    scorer
        The `Score` that the search used.
    score
        The score of `dag`.
    """

    graph: Graph
    dag: Graph
    scorer: Score

    @cached_property
    def score(self) -> float:
        """The global score of `dag`."""
        return self.scorer.global_score(self.dag)

    @cached_property
    def model(self) -> GaussParDAG:
        """`dag` with its fitted weights, intercepts and error variances."""
        if not isinstance(self.scorer, GaussL0penIntScore):
            raise InputError("only a Gaussian score can fit a model; the DAG is in `dag`")
        variances, intercepts, weights = self.scorer.global_fit(self.dag)
        graph = Graph(marks_from_arcs(weights), self.dag.labels, weights=weights)
        return GaussParDAG(graph, variances, intercepts)

    def notes(self) -> Iterable[str]:
        return self.scorer.notes()

    def __repr__(self) -> str:
        heading = f"ScoreResult(graph={self.graph!r}, score={self.score:.6g})"
        return "\n  ".join([heading, *self.notes()])

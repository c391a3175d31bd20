"""What the results of the methods for knockouts share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..labels import Labels
from ..result import Result
from .responses import Responses

if TYPE_CHECKING:
    import pandas as pd


def digraph(arcs: np.ndarray, labels: Labels) -> Graph:
    """From a matrix of booleans, or of weights."""
    weights = None if arcs.dtype == bool else arcs
    return Graph(marks_from_arcs(arcs, "digraph"), labels, "digraph", weights)


def pair_frame(values: np.ndarray, labels: Labels) -> pd.DataFrame:
    import pandas as pd

    index = pd.Index(labels, tupleize_cols=False)
    return pd.DataFrame(values, index.rename("source"), index.rename("target"), copy=True)


def ranked_pairs(graph: Graph, scores: np.ndarray, **shown: np.ndarray) -> pd.DataFrame:
    """Every ordered pair from the highest score down, with the matrices `shown` as columns."""
    import pandas as pd

    labels = pd.Index(graph.labels, tupleize_cols=False)
    order = np.argsort(-scores, axis=None, kind="stable")
    order = order[order % (len(labels) + 1) != 0]
    ends = {"source": labels[order // len(labels)], "target": labels[order % len(labels)]}
    shown["kept"] = graph.directed
    return pd.DataFrame(ends | {name: values.ravel()[order] for name, values in shown.items()})


@dataclass(frozen=True, eq=False, repr=False)
class PerturbationResult(Result):
    """`graph` is what remains of `perturbation_graph`. `beta` is None under `fdr`."""

    graph: Graph
    beta: float | None
    _responses: Responses
    _effects: np.ndarray

    @cached_property
    def perturbation_graph(self) -> Graph:
        """An edge for every effect, direct or not."""
        return digraph(self._effects, self.graph.labels)

    @cached_property
    def z_scores(self) -> pd.DataFrame:
        """Each response's size in units of noise, [source, target]."""
        return pair_frame(self._responses.z_scores, self.graph.labels)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each experiment's mean less the wild type's, [source, target]."""
        return pair_frame(self._responses.changes, self.graph.labels)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Higher for likelier edges, [source, target]: those of `graph` first, then by z."""
        return pair_frame(self.score_array(), self.graph.labels)

    def score_array(self) -> np.ndarray:
        """`scores` without the labels."""
        z = self._responses.z_scores
        return z + (z.max() + 1) * self.graph.directed

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Every ordered pair, in the order of `scores`."""
        return ranked_pairs(self.graph, self.score_array(), z=self._responses.z_scores)

    def __repr__(self) -> str:
        rule = "by false discovery rate" if self.beta is None else f"at beta {self.beta:.3g}"
        if self.beta == np.inf:
            rule = "(noise alone fits the z-scores; to force a cut, set beta)"
        effects, kept = (int(g.directed.sum()) for g in (self.perturbation_graph, self.graph))
        return f"{type(self).__name__}: {effects} effects {rule}, {kept} kept\n{self.graph}"

"""The score for numbers with outliers or skewed scales, and whether a table needs it.

A long tail may be the noise's own, which a linear model passes on, and then ranks would bend its
links. Or it comes from wild values or from the scale, and then the numbers mislead. So a quick
search tries both.
"""

from collections.abc import Iterable

import numpy as np

from ..errors import InputError
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..labels import name_order
from ..table.dataset import Dataset
from ..table.tails import by_normal_scores, tail_lengths
from .mixed import MixedScore
from .order_search import quick_arcs
from .ordinal import OrdinalScore

_LEAST_ROWS = 30
# Of a wider table, the columns with the longest tails stand for all.
_MOST_TRIED = 100
# Ranks win if they save the cost of this many edges, or show this share more of dependence.
_EDGES_SAVED, _LEAD = 3, 0.1
_CLEARLY = 0.8


class NormalScoresScore(OrdinalScore):
    """`OrdinalScore`, in which only the order of each number's values counts."""

    def _summarise(self, table: Dataset, values: np.ndarray, spared: np.ndarray) -> None:
        ranked = by_normal_scores(table)
        super()._summarise(table, ranked.coded().values, spared)

    def notes(self) -> Iterable[str]:
        yield "Numbers are read by their normal scores, so only the order of their values counts."
        yield from super().notes()


def needs_normal_scores(data: Dataset) -> bool:
    """Whether numbers have long tails, and their ranks need fewer edges or show more dependence.

    Experiments move variables far on purpose, so their rows are left as they are.
    """
    if data.roles or len(data) < _LEAST_ROWS or len(data) <= len(data.labels):
        return False
    if not (lengths := tail_lengths(data)).any():
        return False
    by_name = np.array(name_order(data.labels))
    longest = by_name[np.argsort(-lengths[by_name].round(6), kind="stable")[:_MOST_TRIED]]
    tried = Dataset(data.cells.only([data.labels[place] for place in longest]))
    try:
        plain, ranked = MixedScore(tried), MixedScore(by_normal_scores(tried))
        (misfit, found), (ranks_misfit, ranks_found) = _trial(plain), _trial(ranked)
    except InputError:
        # A number and its logarithm have the same ranks. Other faults are for the method to name.
        return False
    edge = plain.lambda_
    # With few rows, ranks also save edges by losing the power to find them.
    is_earned = ranks_misfit < _CLEARLY * misfit or ranks_found > (1 - _LEAD / 2) * found
    saves_edges = is_earned and ranks_misfit < misfit - _EDGES_SAVED * edge
    return saves_edges or ranks_found > (1 + _LEAD) * found + edge


def _trial(score: MixedScore) -> tuple[float, float]:
    """The misfit of a quick search's DAG, and by how much it beats the graph without edges."""
    arcs = quick_arcs(score)
    return score.misfit(arcs), score.global_score(Graph(marks_from_arcs(arcs), score.labels))

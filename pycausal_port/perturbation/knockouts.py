"""A ranking of direct regulators, from a knockout or knockdown of each gene."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..data import Table
from ..errors import InputError, listing
from ..graphs.graph import Graph
from ..inputs import Matrix, PerRow
from ..labels import Labels, labels_where
from ..result import Result
from .regulators import regulator_chances
from .responses import WILD_TYPE, table_and_sources
from .result import digraph, pair_frame, ranked_pairs
from .screen import Screen

if TYPE_CHECKING:
    import pandas as pd

MOST_GENES = 3000
LEAST_ROWS = 4
# An edge that the regression rules out still ranks by its response.
_LEAST_CHANCE = 1e-4
# The z-score that speaks neither for an edge nor against it.
_NEUTRAL_Z = 2.5
# Without replicates the scores are cautious: five in six simulated edges above the cut are true.
_CUT, _CUT_WITH_REPLICATES = 0.3, 0.5


@dataclass(frozen=True, eq=False, repr=False)
class KnockoutsResult(Result):
    """`graph` has the edges with high `scores`. `unperturbed` genes had no experiment.

    Attributes
    ----------
    graph
        A directed graph, cycles allowed.
    unperturbed
        The genes that had no experiment.
    scores
        At [source, target], a number that ranks that edge.
    """

    graph: Graph
    unperturbed: Labels
    _scores: np.ndarray
    _z: np.ndarray

    @cached_property
    def scores(self) -> pd.DataFrame:
        """From 0 to 1, and higher for likelier edges, [source, target]."""
        return pair_frame(self._scores, self.graph.labels)

    @cached_property
    def z_scores(self) -> pd.DataFrame:
        """The signed response to a gene's experiments in units of noise, [source, target]."""
        return pair_frame(self._z, self.graph.labels)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Every ordered pair, in the order of `scores`."""
        return ranked_pairs(self.graph, self._scores, score=self._scores, z=self._z)

    def notes(self) -> Iterator[str]:
        if self.unperturbed:
            yield (
                f"No experiment perturbs {listing(self.unperturbed)}, so edges from there rest on "
                "the other experiments, and their direction is less sure."
            )

    def __repr__(self) -> str:
        return "\n".join([f"KnockoutsResult: {self.graph}", *self.notes()])


def knockouts(data: Matrix, perturbed: PerRow) -> KnockoutsResult:
    """Rank the direct regulators of each gene, from experiments that perturb one gene each.

    Parameters
    ----------
    data
        A column per gene, and a row per experiment. One or two rows of a gene are its doses, such
        as a knockout and a knockdown. More are averaged as replicates. Neither a wild type nor an
        experiment for every gene is needed.
    perturbed
        Each row's perturbed gene, missing for the wild type; or the column that holds them.

    Returns
    -------
    KnockoutsResult
        A directed `graph`, cycles allowed, and `scores` for all ordered pairs.

    Raises
    ------
    InputError
        If `perturbed` does not fit the rows or the columns.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 60))
    >>> hit = np.repeat([None, "a", "b"], 20)
    >>> a -= 5 * (hit == "a")
    >>> table = pd.DataFrame({"a": a, "b": a + b - 5 * (hit == "b")})
    >>> knockouts(table, hit).scores.shape
    (2, 2)
    """
    return knockouts_on(*table_and_sources(data, perturbed))


def knockouts_on(table: Table, sources: np.ndarray) -> KnockoutsResult:
    values, labels = table
    if not 2 <= len(labels) <= MOST_GENES:
        raise InputError(f"knockouts takes 2 to {MOST_GENES:,} variables, not {len(labels):,}")
    if (sources == WILD_TYPE).all():
        raise InputError("perturbed: no row has a perturbed variable")
    if len(values) < LEAST_ROWS or (sources == sources[0]).all():
        raise InputError(
            f"knockouts needs at least {LEAST_ROWS} rows, from two experiments or more"
        )
    screen = Screen.of(values, sources)
    size = np.where(screen.is_perturbed[:, None], np.abs(screen.z_scores), _NEUTRAL_Z)
    # A gene's own experiment is the one witness that no other cause can imitate.
    witness = (1 + np.exp(2 * (_NEUTRAL_Z - size)) + 1 / (1 + size)) ** -0.25
    scores = regulator_chances(screen).clip(0, 1 - _LEAST_CHANCE) + _LEAST_CHANCE
    scores *= witness
    np.fill_diagonal(scores, 0)
    unperturbed = tuple(labels_where(labels, ~screen.is_perturbed))
    cut = _CUT_WITH_REPLICATES if screen.replicated else _CUT
    return KnockoutsResult(digraph(scores > cut, labels), unperturbed, scores, screen.z_scores)

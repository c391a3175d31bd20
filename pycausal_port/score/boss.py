"""The best-order score search."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ..compiled import quick_start
from ..docstrings import documented
from ..errors import check_limit, check_number
from ..glossaries import BY_ORDER
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..independence.base import FEW_VARIABLES
from ..inputs import Pairs, PerRow, Table, Tiers
from ..labels import Label
from ..rng.stream import as_seed
from .base import Score
from .constraints import Constraints
from .options import ScoreChoice, best_score
from .order_search import OrderSearch, parent_limits
from .results import ScoreResult

if TYPE_CHECKING:
    from ..rng.stream import Seed


@documented(BY_ORDER)
def boss(
    data: Score | Table | Callable[..., float],
    targets: PerRow | None = None,
    *,
    score: ScoreChoice = None,
    lambda_: float | None = None,
    labels: Iterable[Label] | None = None,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    fixed_gaps: Pairs | None = None,
    max_parents: int | None = None,
    effort: float = 1.0,
    rng: Seed = 0,
) -> ScoreResult:
    """Estimate the equivalence class of a DAG, by a search over the orders of the variables.

    It assumes that no hidden variable has two observed effects. The answer is repeatable, and does
    not depend on the order of the rows or columns, or on units.

    Parameters
    ----------
    data
        A table of numbers, ordered answers or categories, which may have gaps; a `Score`; or a
        function ``f(variable, parents)`` together with `labels`.
    max_parents
        The most parents that a variable gets, unless more are required. By default, the rows over
        their logarithm.

    Returns
    -------
    ScoreResult
        `graph` is a CPDAG or, with knowledge, a maximally oriented PDAG. `dag` is one DAG of it,
        and `score` is that DAG's.

    Raises
    ------
    InputError
        If columns are constant or linearly dependent, or the knowledge contradicts itself.

    References
    ----------
    Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023), on BOSS; Wienöbst, Henckel and
    Weichwald (2026), on FLOP.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> boss(np.column_stack([a, b, a + b + noise]), labels="abc").graph.parents("c")
    ('a', 'b')
    """
    effort, limit = check_number("effort", effort, 0), check_limit("max_parents", max_parents)
    scorer = best_score(data, targets, labels, score, lambda_)
    known = Constraints.of(scorer.labels, fixed_gaps, forbidden, required, tiers)
    limits = parent_limits(scorer)
    if max_parents is not None:
        limits[:] = min(limit, len(limits))
    search = OrderSearch(scorer, known, limits, as_seed(rng))
    search.run(effort)
    with quick_start(len(limits) <= FEW_VARIABLES):
        dag = Graph(marks_from_arcs(search.arcs), scorer.labels)
        return ScoreResult(known.equivalents(dag, scorer.groups), dag, scorer)

"""The DAG with the highest score of all, by dynamic programming over sets of variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import BY_SCORE
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..inputs import (
    Pairs,
    PerRow,
    Table,
    Tiers,
)
from ..labels import Label
from ..progress import progress
from .base import Score
from .best_order import among_others, best_order
from .constraints import Constraints
from .options import as_score
from .results import ScoreResult

# The tables take about 2 GB here, and double with each variable.
MOST_VARIABLES = 24
_SECONDS_A_SET = 1e-6


@documented(BY_SCORE)
def simy(
    data: Score | Table | Callable[..., float],
    targets: PerRow | None = None,
    *,
    labels: Iterable[Label] | None = None,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
) -> ScoreResult:
    """Silander and Myllymäki's exact search for the best score, for up to 24 variables.

    Returns
    -------
    ScoreResult
        `graph` is the essential graph or, with knowledge, a maximally oriented PDAG. `dag` is one
        DAG of it, and `score` is that DAG's.

    Raises
    ------
    InputError
        If there are more than 24 variables, or the knowledge contradicts itself.

    References
    ----------
    ``pcalg::simy``. Silander and Myllymäki (2006).

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> [str(edge) for edge in simy(table).graph.edges]
    ['a -> c', 'b -> c']
    """
    score = as_score(data, targets, labels)
    count = len(score.labels)
    if count > MOST_VARIABLES:
        raise InputError(
            f"simy takes at most {MOST_VARIABLES} variables, not {count}, since its time and "
            "memory double with each one; use gies"
        )
    known = Constraints.of(score.labels, None, forbidden, required, tiers)
    shape = (count, 2 ** (count - 1))
    tables, inherited = np.empty(shape), np.zeros(shape, bool)
    with progress("Scoring all sets", count, "variables", tables.size * _SECONDS_A_SET) as done:
        for variable in range(count):
            tables[variable] = score.by_subset(variable)
            for other in np.flatnonzero(known.frozen[variable]).tolist():
                by_bit = tables[variable].reshape(-1, 2, 2 ** (other - (other > variable)))
                by_bit[:, 1 - known.required[other, variable]] = -np.inf
            _keep_best_subsets(tables[variable], inherited[variable])
            done[0] += 1
    arcs, earlier = np.zeros((count, count), bool), 0
    for variable in best_order(tables):
        mask = _best_subset(tables[variable], inherited[variable], among_others(earlier, variable))
        parents = [bit + (bit >= variable) for bit in range(count - 1) if mask >> bit & 1]
        arcs[parents, variable] = True
        earlier |= 1 << variable
    dag = Graph(marks_from_arcs(arcs), score.labels)
    return ScoreResult(known.equivalents(dag, score.groups), dag, score)


@kernel
def _keep_best_subsets(table: np.ndarray, inherited: np.ndarray) -> None:
    """Give each set the score of its best subset, and note where that is a smaller one."""
    for mask in range(len(table)):
        own = best = table[mask] if table[mask] == table[mask] else -np.inf
        rest = mask
        while rest:
            bit = rest & -rest
            rest ^= bit
            best = max(best, table[mask ^ bit])
        table[mask], inherited[mask] = best, best > own


def _best_subset(table: np.ndarray, inherited: np.ndarray, mask: int) -> int:
    while inherited[mask]:
        smaller = (mask ^ 1 << bit for bit in range(mask.bit_length()) if mask >> bit & 1)
        mask = max(smaller, key=table.item)
    return mask

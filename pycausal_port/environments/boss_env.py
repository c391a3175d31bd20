"""The search over orders on rows from several environments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..data import labelled_matrix
from ..docstrings import documented
from ..errors import check_count, check_number, listing
from ..glossaries import BY_ORDER, ROLES
from ..graphs.graph import Graph
from ..graphs.marks import marks_from_arcs
from ..inputs import Pairs, PerRow, Table, Tiers
from ..labels import Label, Labels, labels_where
from ..options import checked
from ..parallel import one_thread
from ..result import Result
from ..rng.stream import as_seed
from ..score.constraints import Constraints
from ..table.tails import by_normal_scores
from .context import with_context
from .design import Design, dataset_of
from .evidence import DIRECTED, Evidence, discounted, weigh
from .factors import Model, bound_of, with_factors
from .ranks import needs_ranks
from .score import EnvironmentScore

if TYPE_CHECKING:
    from ..rng.stream import Seed

# The share of its gain that a hidden cause must keep beside curves, which fit only roughly.
_KEPT_GAIN = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class EnvironmentsResult(Result):
    """What a search over several environments found.

    Attributes
    ----------
    graph
        The edges, directed where the data settles that.
    dag
        The best DAG.
    scores
        At [source, target], the evidence for that edge, roughly in log odds.
    acts_on
        For each environment, the variables whose own equation it seems to change.
    hidden_causes
        For each hidden cause of many variables that was allowed for, those variables.
    by_ranks
        Whether the numbers were read by their normal scores, as outliers or skew called for.
    """

    graph: Graph
    dag: Graph
    scores: pd.DataFrame
    acts_on: Mapping[Any, Labels]
    hidden_causes: tuple[Labels, ...]
    by_ranks: bool

    def notes(self) -> Iterator[str]:
        if self.by_ranks:
            yield "Outliers or skew mislead, so the numbers are read by their normal scores."

    def findings(self) -> Iterator[str]:
        for variables in self.hidden_causes:
            yield f"A hidden cause, not in the graph, seems to act on {listing(variables, 30)}"
        for name, variables in self.acts_on.items():
            yield f"Environment {name!r} seems to act on {listing(variables, 30) or 'no variable'}"

    def __repr__(self) -> str:
        return "\n  ".join([f"EnvironmentsResult: {self.graph!r}", *self.findings(), *self.notes()])


@documented(BY_ORDER, ROLES)
@checked
@one_thread()
def boss_env(
    data: Table,
    environments: PerRow | None = None,
    perturbed: PerRow | None = None,
    *,
    labels: Iterable[Label] | None = None,
    lambda_: float | None = None,
    skew: bool = True,
    max_hidden: int = 4,
    tiers: Tiers | None = None,
    forbidden: Pairs | None = None,
    required: Pairs | None = None,
    fixed_gaps: Pairs | None = None,
    effort: float = 1.0,
    rng: Seed = 0,
) -> EnvironmentsResult:
    """Estimate a DAG from several environments, and which variables each of them acts on.

    An environment may shift or rescale a variable, weaken its parents' effect, or cut it from them.
    The search assumes no cycles. It allows for hidden causes of four variables or more, and for no
    others with two observed effects. It needs `environments`, `perturbed` or both; `perturbed` is
    a hint that the data can overrule.

    Parameters
    ----------
    data
        A table. With categories or gaps, the environment becomes a variable in `boss`'s search.
    labels
        The variables' names, for an array.
    lambda_
        The cost of an edge, and of a change that `perturbed` does not announce. By default, half
        the log of the rows plus the log of the variables, and more if the variables are very many.
    skew
        Whether to use curves, and noise that is not normal, to direct edges and prune them.
    max_hidden
        The most hidden causes to allow for.

    Returns
    -------
    EnvironmentsResult
        With `graph`, `dag`, `scores` and `acts_on`.

    Raises
    ------
    InputError
        If columns are linearly dependent, or one has a single value in each environment.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).normal(size=(2, 400))
    >>> site = np.arange(400) % 4
    >>> fit = boss_env(np.column_stack([a + site, a + site + b]), site, labels="ab")
    >>> fit.graph.parents("b")
    ('a',)
    """
    table = dataset_of(data, environments, perturbed, labels, "boss_env")
    effort, seed, design = check_number("effort", effort, 0), as_seed(rng), Design.of(table)
    known = Constraints.of(table.labels, fixed_gaps, forbidden, required, tiers)
    most_hidden, by_ranks = check_count("max_hidden", max_hidden, 0), False
    if table.cells.is_numeric and not table.cells.has_gaps:
        if by_ranks := needs_ranks(table, design, lambda_):
            table = by_normal_scores(table)
        score = EnvironmentScore(table, design, lambda_)
        arcs, evidence, changed = _by_equations(score, known, skew, most_hidden, effort, seed)
        known = known.with_roots(len(arcs) - len(table.labels))
    else:
        arcs, evidence, changed = with_context(table, design, known, lambda_, effort, seed)
    settled = known._replace(one_way=known.one_way | (arcs & (evidence.direction > DIRECTED)))
    wider = settled.equivalents(Graph(marks_from_arcs(arcs)), np.zeros(len(arcs), np.int64))
    names, count = table.labels, len(table.labels)
    inner = np.s_[:count, :count]
    graph, dag = Graph(wider.marks[inner], names), Graph(marks_from_arcs(arcs[inner]), names)
    odds = Evidence(evidence.edge[inner], evidence.direction[inner]).log_odds(graph)
    acted_on = (labels_where(names, column) for column in changed[:count].T)
    acts_on = dict(zip(design.names, acted_on, strict=True))
    hidden = tuple(labels_where(names, row) for row in arcs[count:, :count])
    return EnvironmentsResult(graph, dag, labelled_matrix(odds, names), acts_on, hidden, by_ranks)


def _by_equations(
    score: EnvironmentScore,
    known: Constraints,
    skew: bool,
    most_hidden: int,
    effort: float,
    seed: int,
) -> tuple[np.ndarray, Evidence, np.ndarray]:
    def relaxed(model: Model) -> Model:
        cheaper = model.score.relaxed(model.arcs)
        if cheaper is None and model.score.hidden is None:
            return model
        return Model.searched(cheaper or model.score, model.known, model.order, effort, seed)

    plain = Model.searched(score, known, None, effort, seed)
    plain = plain._replace(bound=bound_of(score, score.fits(plain.arcs)))
    model = with_factors(plain, most_hidden, seed)
    # A curve that several effects share looks like a factor, until curves are allowed.
    if model.score.hidden is not None:
        gain = model.bound - plain.bound
        if _curved_bound(model) - _curved_bound(plain) < _KEPT_GAIN * gain:
            model = plain
    model, evidence = _by_shapes(relaxed(model), skew, effort, seed)
    return model.arcs, evidence, model.score.changes(model.arcs)


def _curved_bound(model: Model) -> float:
    linked = model.arcs | model.arcs.T
    score, frozen = model.score.with_shapes(linked), model.known.frozen | ~linked
    arcs = Model.searched(score, model.known._replace(frozen=frozen), model.order, 0, 0).arcs
    fits = score.fits(arcs)
    return bound_of(score, fits) + score.shapes(fits)


def _by_shapes(model: Model, skew: bool, effort: float, seed: int) -> tuple[Model, Evidence]:
    unshaped, known, arcs, order, _ = model
    evidence = weigh(unshaped, arcs)
    # Shapes take a pass over the rows, which only the pairs that are linked can be given.
    score = unshaped.with_shapes(arcs | arcs.T)
    if not skew:
        return model._replace(score=score), evidence
    mute = np.pad(score.shapeless, (0, len(arcs) - score.observed), constant_values=True)
    mute = mute[:, None] | mute
    frozen = known.frozen | ~(arcs | arcs.T) | mute
    known = known._replace(frozen=frozen, required=known.required | (arcs & mute))
    model = Model.searched(score, known, order, effort, seed)
    better = weigh(score, model.arcs)
    edge = np.where(model.arcs | model.arcs.T, better.edge, evidence.edge)
    plain, misfits = weigh(unshaped, model.arcs).direction, score.misfits(model.arcs)
    return model, Evidence(
        edge, np.where(mute, plain, discounted(better.direction, plain, misfits))
    )

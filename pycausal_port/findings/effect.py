"""The total effect of one variable on another, with its interval and in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.bootstrap import BootstrapResult
from ..docstrings import documented
from ..errors import InputError, check_level
from ..glossaries import FINDINGS
from ..graphs.order import as_graph
from ..inputs import GraphOrResult, PerRow, Table
from ..labels import Label
from ..parallel import one_thread
from .model import model_of, own_result, require_static
from .possibilities import Possibility, possibilities
from .question import NONE, UNIDENTIFIED, Classes, Question, Shares
from .variables import Variables
from .words import joined


@dataclass(frozen=True, eq=False, repr=False)
class TotalEffect:
    """The total effect of `x` on `y`.

    Attributes
    ----------
    x, y
        The cause and the outcome.
    level
        The intervals' confidence level.
    estimates
        A row for each possibility and `contrast`: `estimate`, `lower`, `upper`, `adjusted_for` and
        the `rows` used. They are 0 where x does not cause y, and NaN where that effect is not
        identified. From a bootstrap, each interval includes the uncertainty of the graph.
        `applies_to` is 1 or, if x's groups overlap poorly, the share of rows that it is for.
    possibilities
        Each possibility with its `share`: of the samples, or else of the ways to direct x's edges.
    sentence, notes
        The finding in words, and what else a reader should know.
    """

    x: Label
    y: Label
    level: float
    estimates: pd.DataFrame
    possibilities: pd.DataFrame
    sentence: str
    notes: tuple[str, ...]

    @property
    def identified(self) -> bool:
        """Whether every row has an estimate."""
        return bool(self.estimates["estimate"].notna().all())

    def findings(self) -> Iterator[str]:
        """The sentence and the notes, as lines of text."""
        yield self.sentence
        yield from (f"  {note}" for note in self.notes)

    def __repr__(self) -> str:
        return "\n".join(self.findings())


@documented(FINDINGS)
@one_thread()
def effect(
    data: "Table",
    x: Label,
    y: Label,
    graph: "GraphOrResult",
    *,
    level: float = 0.95,
    environments: "PerRow | None" = None,
    perturbed: "PerRow | None" = None,
) -> TotalEffect:
    """Estimate the total effect of x on y, adjusting for the best set that the graph allows.

    The environment is adjusted for, and rows are left out in which an experiment acts on y, or on
    a variable between x and y. If over a quarter of the rows have no match in some group of x, the
    effect is that in the other rows, and the result says so. A search can miss a confounder's edge
    to y, so with a result or a bootstrap the set gains each parent of x that still predicts y.

    Parameters
    ----------
    x, y
        The cause and the outcome. A number's effect is per unit, and that of any other x is for
        each value against the first. A y that is no number gets differences in probability.
    graph
        A `Graph` of any kind, a method's result, or a `BootstrapResult`. Only with the last does
        the interval allow for the graph having been learnt from the same data.
    level
        The interval's confidence level.

    Returns
    -------
    TotalEffect
        With `estimates`, a row for each possibility, and a `sentence`.

    Raises
    ------
    InputError
        If `x` is `y`, either is unknown or unobserved, the graph is of time series, or the rows
        are too few or too unlike between the groups of `x`.

    Examples
    --------
    >>> z, a, b = np.random.default_rng(0).normal(size=(3, 1000))
    >>> table = pd.DataFrame({"z": z, "x": z + a, "y": 2 * (z + a) + 3 * z + b})
    >>> from pycausal_port import Graph
    >>> dag = Graph.from_edges([("z", "x"), ("z", "y"), ("x", "y")])
    >>> effect(table, "x", "y", dag).estimates["adjusted_for"].tolist()
    [('z',)]
    """
    level, plain = check_level("level", level), as_graph(graph)
    require_static(plain, "effect")
    if plain.index(x, "x") == plain.index(y, "y"):
        raise InputError(f"x and y are both {x!r}")
    if hidden := [label for label in (x, y) if label in plain.unobserved]:
        raise InputError(f"{hidden[0]!r} is unobserved")
    variables = Variables(data, plain, environments, perturbed)
    question = Question(variables, x, y, level)
    model = model_of(graph, variables.environment is not None)
    own = possibilities(model.graph, x, y, None if graph is plain else question.confounders)
    added = [label for label in question.added if any(label in way.adjusted for way in own)]
    if isinstance(graph, BootstrapResult):
        stated = _as_sampled(own, graph, question)
        for way in stated:
            question.fit(way)  # The result's own sets are refused with their reason.
        classes = _over_samples(graph, question)
        shares = _pooled(classes)
        estimates, sentence, notes = question.mixed(stated, shares, classes, graph.repeats)
    else:
        shares = _as_stated(own)
        estimates, sentence, notes = question.listed(shares)
        notes += question.if_missed(own) if graph is not plain else []
    notes += [
        f"{label} predicts both {x} and {y}, so it is adjusted for beyond the graph's set."
        for label in added
        if any(label in adjusted for adjusted in estimates["adjusted_for"].dropna())
    ]
    notes += [*model.notes, *_cautions(graph, question, UNIDENTIFIED in shares)]
    table = question.table(shares)
    return TotalEffect(x, y, level, estimates, table, sentence, tuple(dict.fromkeys(notes)))


def _as_stated(ways: Counter[Possibility]) -> Shares:
    """Each possibility's share, where a graph without a path means no effect. Effects go first."""
    shares: Shares = defaultdict(float)
    for way, count in sorted(ways.items(), key=lambda item: item[0].verdict):
        shares[NONE if way.verdict == "unlinked" else way] += count / ways.total()
    return dict(shares)


def _as_sampled(
    ways: Counter[Possibility], stability: BootstrapResult, question: Question
) -> Shares:
    """Where a search found no path, the effect is still estimated, unless it was ruled out."""
    forbidden, ends = stability.knowledge.forbidden, (question.x, question.y)
    is_barred = forbidden is not None and forbidden[*map(stability.graph.index, ends)]
    shares: Shares = defaultdict(float)
    for way, count in sorted(ways.items(), key=lambda item: item[0].verdict):
        is_none = way.verdict == "unlinked" and (is_barred or not question.can_fit(way))
        shares[NONE if is_none else way] += count / ways.total()
    return shares


def _over_samples(stability: BootstrapResult, question: Question) -> Classes:
    graphs, classes = Counter(stability.graphs()), []
    for graph, count in graphs.items():
        model = model_of(stability, question.variables.environment is not None, graph)
        ways = possibilities(model.graph, question.x, question.y, question.confounders)
        shares: Shares = defaultdict(float)
        # A set that only some sample calls for must not cost the whole answer.
        for way, share in _as_sampled(ways, stability, question).items():
            shares[way if question.can_fit(way) else UNIDENTIFIED] += share
        classes.append((count / graphs.total(), shares))
    return classes


def _pooled(classes: Classes) -> Shares:
    shares: Shares = defaultdict(float)
    for weight, ways in classes:
        for way, share in ways.items():
            shares[way] += weight * share
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _cautions(outcome: Any, question: Question, is_open: bool) -> Iterator[str]:
    result = own_result(outcome)
    if is_open and question.variables.environment is None and hasattr(result, "acts_on"):
        yield "Without `environments`, each environment counts as a hidden cause."
    if isinstance(outcome, BootstrapResult) or outcome is as_graph(outcome):
        return
    if disputed := [e for e in getattr(result, "disputed", ()) if question.x in e[::2]]:
        yield f"The direction of {joined(disputed)} is disputed."
    yield "This takes the learnt graph for true; `bootstrap` adds its uncertainty."

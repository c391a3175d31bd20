"""The total effect of one variable on another, with its interval and in words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtr, stdtrit

from ..analysis.bootstrap import BootstrapResult
from ..errors import InputError, check_level
from ..graphs.order import as_graph
from ..labels import Label
from .model import model_of, own_result, require_static
from .possibilities import Possibility, possibilities
from .regression import Fit, Regressions
from .variables import Variables
from .words import joined

COLUMNS = ["estimate", "lower", "upper", "adjusted_for", "contrast", "rows"]
_NONE, _UNIDENTIFIED = Possibility("none"), Possibility("unidentified")
_MOST_TOLD = 8


@dataclass(frozen=True, eq=False, repr=False)
class EffectResult:
    """The total effect of `x` on `y`.

    Attributes
    ----------
    estimates
        A row for each possibility and `contrast`: `estimate`, `lower`, `upper`, `adjusted_for` and
        the `rows` used. They are 0 where x does not cause y, and NaN where that effect is not
        identified. From a bootstrap there is one row for each contrast.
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


def effect(
    data: Any,
    x: Label,
    y: Label,
    graph: Any,
    *,
    level: float = 0.95,
    environments: Any = None,
    perturbed: Any = None,
) -> EffectResult:
    """Estimate the total effect of x on y, adjusting for the best set that the graph allows.

    Parameters
    ----------
    data
        A table with the graph's variables: numbers, categories or yes/no, which may have gaps.
    x, y
        The cause and the outcome. A number's effect is per unit, and that of any other x is for
        each value against the first. A y that is no number gets differences in probability.
    graph
        A `Graph` of any kind, a method's result, or a `BootstrapResult`. Only with the last does
        the interval allow for the graph having been learnt from the same data.
    level
        The interval's confidence level.
    environments, perturbed
        As in `discover`. The environment is adjusted for, and rows are left out in which an
        experiment acts on y, or on a variable between x and y.

    Returns
    -------
    EffectResult
        With `estimates`, a row for each possibility, and a `sentence`.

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
    question = _Question(variables, x, y, level)
    model = model_of(graph, variables.environment is not None)
    own = possibilities(model.graph, x, y)
    if isinstance(graph, BootstrapResult):
        shares = _over_samples(graph, question)
        estimates, sentence, notes = question.mixed(shares, graph.repeats)
    else:
        shares = _as_stated(own)
        estimates, sentence, notes = question.listed(shares)
        notes += question.if_missed(own) if graph is not plain else []
    notes += [*model.notes, *_cautions(graph, question, _UNIDENTIFIED in shares)]
    table = question.table(shares)
    return EffectResult(x, y, level, estimates, table, sentence, tuple(dict.fromkeys(notes)))


Shares = dict[Possibility, float]


class _Question:
    """One cause and one outcome in one table. Each set is fitted once."""

    def __init__(self, variables: Variables, x: Label, y: Label, level: float) -> None:
        self.variables, self.x, self.y, self.level = variables, x, y, level
        self._regressions, self._fits = Regressions(variables, x, y), dict[Possibility, Fit]()
        self._contrasts = self._regressions.contrasts

    def adjusted(self, way: Possibility) -> tuple[Label, ...] | None:
        if way == _UNIDENTIFIED:
            return None
        return () if way == _NONE else (*way.adjusted, *self.variables.context)

    def fit(self, way: Possibility) -> Fit:
        if way in (_NONE, _UNIDENTIFIED):
            values = np.full(len(self._contrasts), 0.0 if way == _NONE else np.nan)
            return Fit(values, values, 1, 0)
        if way not in self._fits:
            self._fits[way] = self._regressions.fit(self.adjusted(way) or (), way.between)
        return self._fits[way]

    def rows(self, way: Possibility) -> list[list[Any]]:
        fit = self.fit(way)
        margins = stdtrit(fit.dof, (1 + self.level) / 2) * fit.errors
        return [
            [value, value - margin, value + margin, self.adjusted(way), f"{a}, on {b}", fit.rows]
            for value, margin, (a, b) in zip(fit.estimates, margins, self._contrasts, strict=True)
        ]

    def table(self, shares: Shares) -> pd.DataFrame:
        rows = [[*row, share] for way, share in shares.items() for row in self.rows(way)]
        return pd.DataFrame(rows, columns=[*COLUMNS, "share"])

    def listed(self, shares: Shares) -> tuple[pd.DataFrame, str, list[str]]:
        """A row for each possibility."""
        ways, table = list(shares), self.table(shares)[COLUMNS]
        notes = [note for way in ways[:_MOST_TOLD] for note in self.fit(way).notes]
        if len(ways) == 1:
            return table, _sentence(self.clause(ways[0], self.rows(ways[0]))), notes
        told = [self.clause(way, self.rows(way)) for way in ways[:_MOST_TOLD]]
        told += [f"one of {len(ways) - _MOST_TOLD} more holds"] * (len(ways) > _MOST_TOLD)
        opening = f"The graph leaves {len(ways)} possibilities: either "
        return table, opening + "; or ".join(told) + ".", notes

    def if_missed(self, own: Counter[Possibility]) -> list[str]:
        """A search that finds no edge has not shown that there is no effect."""
        way = next(iter(own))
        if len(own) > 1 or way.verdict != "unlinked" or not self.can_fit(way):
            return []
        return [f"If the search missed an edge, then {self.clause(way, self.rows(way))}."]

    def can_fit(self, way: Possibility) -> bool:
        try:
            self.fit(way)
        except InputError:
            return False
        return True

    def mixed(self, shares: Shares, repeats: int) -> tuple[pd.DataFrame, str, list[str]]:
        """The median and quantiles of the mixture of each possibility's sampling law.

        A sample gives only its graph. The fits use all the rows, so a half-sample's extra noise
        does not widen the interval.
        """
        unknown = shares.get(_UNIDENTIFIED, 0)
        ways = [way for way in shares if way != _UNIDENTIFIED]
        if unknown >= 0.5:
            table, sentence, _ = self.listed({_UNIDENTIFIED: 1})
            return table, sentence, [f"That is so in {unknown:.0%} of the samples' graphs."]
        weights = np.array([shares[way] for way in ways]) / (1 - unknown)
        fits = [self.fit(way) for way in ways]
        estimates, errors = np.array([fit[:2] for fit in fits]).transpose(1, 2, 0)
        dofs, tail = np.array([fit.dof for fit in fits]), (1 - self.level) / 2
        # The possibility in the middle, by the size of its effects; of two, the larger.
        order = np.argsort(np.linalg.norm(estimates, axis=0), kind="stable")
        if len(estimates) == 1 and estimates.min() < 0 < estimates.max():
            order = np.argsort(estimates[0], kind="stable")
        middle = ways[order[np.searchsorted(weights[order].cumsum(), 0.5 + 1e-9)]]
        rows = self.rows(middle)
        for row, centres, spreads in zip(rows, estimates, errors, strict=True):
            lower = _lower_quantile(centres, spreads, dofs, weights, tail)
            upper = 0.0 - _lower_quantile(-centres, spreads, dofs, weights, tail)
            row[1:3] = min(lower, row[0]), max(upper, row[0])
        notes = [f"The interval allows for the uncertainty of the graph, by {repeats:,} samples."]
        if 0.005 <= (none := shares.get(_NONE, 0)) < 0.995:
            notes.append(f"In {none:.0%} of their possibilities, {self.x} does not cause {self.y}.")
        if (missing := sum(shares[way] for way in ways if way.verdict == "unlinked")) >= 0.005:
            notes.append(
                f"In {missing:.0%}, no path leads from either to the other. As a search may miss "
                "a weak edge, the effect was estimated there too."
            )
        if unknown:
            notes.append(f"It leaves out the {unknown:.0%} in which the effect is not identified.")
        clause = self.clause(middle, rows)
        if middle == _NONE and any(row[1] or row[2] for row in rows):
            clause = f"in most samples {self.x} does not cause {self.y}, and overall "
            clause += self._changes(rows)
        table = pd.DataFrame(rows, columns=COLUMNS)
        return table, _sentence(clause), [*notes, *self.fit(middle).notes]

    def clause(self, way: Possibility, rows: list[list[Any]]) -> str:
        if way == _NONE:
            return f"by this graph {self.x} does not cause {self.y}, so the effect is 0"
        if way == _UNIDENTIFIED:
            return (
                f"the effect of {self.x} on {self.y} is not identified by adjustment: the graph "
                "allows a hidden common cause or an open direction that no measured set rules out"
            )
        return (
            f"adjusting for {joined(self.adjusted(way) or ['nothing'], 12)}, {self._changes(rows)}"
        )

    def _changes(self, rows: list[list[Any]]) -> str:
        changes = []
        for (value, lower, upper, *_), (cause, outcome) in zip(rows, self._contrasts, strict=True):
            size = (upper - lower) or abs(value) or 1
            digits = max(1 - math.floor(math.log10(size)), 0)
            form = f",.{digits}f" if digits <= 8 else ".6g"
            changes.append(
                f"{cause} changes {outcome} by {value:+{form}} "
                f"({100 * self.level:g}% interval {lower:{form}} to {upper:{form}})"
            )
        return joined(changes, _MOST_TOLD)


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _as_stated(ways: Counter[Possibility]) -> Shares:
    """Each possibility's share, where a graph without a path means no effect. Effects go first."""
    shares: Shares = defaultdict(float)
    for way, count in sorted(ways.items(), key=lambda item: item[0].verdict):
        shares[_NONE if way.verdict == "unlinked" else way] += count / ways.total()
    return dict(shares)


def _over_samples(stability: BootstrapResult, question: _Question) -> Shares:
    """Each possibility's share of the samples, which is split evenly within a class."""
    x, y, forbidden = question.x, question.y, stability.knowledge.forbidden
    is_barred = forbidden is not None and forbidden[*map(stability.graph.index, (x, y))]
    graphs = Counter(stability.graphs())
    shares: Shares = defaultdict(float)
    for graph, count in graphs.items():
        model = model_of(stability, question.variables.environment is not None, graph)
        ways = possibilities(model.graph, x, y)
        for way, times in ways.items():
            if way.verdict == "unlinked" and (is_barred or not question.can_fit(way)):
                way = _NONE
            shares[way] += count * times / ways.total() / graphs.total()
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _lower_quantile(
    centres: np.ndarray, spreads: np.ndarray, dofs: np.ndarray, weights: np.ndarray, tail: float
) -> float:
    """Of a mixture of t laws, some of which may be points."""
    if not (scale := float(np.max(np.abs(centres) + spreads))):
        return 0.0
    centres, spreads = centres / scale, np.maximum(spreads / scale, 1e-13)
    edges = centres + spreads * stdtrit(dofs, tail)
    found = brentq(
        lambda at: weights @ stdtr(dofs, (at - centres) / spreads) - tail,
        edges.min() - 1,
        edges.max() + 1,
        xtol=1e-13,
        maxiter=500,
    )
    return 0.0 if abs(found) < 1e-8 else float(found * scale)


def _cautions(outcome: Any, question: _Question, is_open: bool) -> Iterator[str]:
    result = own_result(outcome)
    if is_open and question.variables.environment is None and hasattr(result, "acts_on"):
        yield "Without `environments`, each environment counts as a hidden cause."
    if isinstance(outcome, BootstrapResult) or outcome is as_graph(outcome):
        return
    if disputed := [e for e in getattr(result, "disputed", ()) if question.x in e[::2]]:
        yield f"The direction of {joined(disputed)} is disputed."
    yield "This takes the learnt graph for true; `bootstrap` adds its uncertainty."

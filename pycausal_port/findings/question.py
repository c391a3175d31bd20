"""One effect under each possibility or over many graphs, as rows and as words."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtrc, stdtr, stdtrit

from ..errors import InputError
from ..labels import Label, Labels
from .possibilities import Possibility
from .regression import Fit, Regressions
from .variables import Variables
from .words import joined

COLUMNS = ["estimate", "lower", "upper", "adjusted_for", "contrast", "rows", "applies_to"]
NONE, UNIDENTIFIED = Possibility("none"), Possibility("unidentified")
_MOST_TOLD = 8
# How often a cause of x alone is adjusted for, which costs precision but adds no bias.
_CONFOUNDER_LEVEL = 0.01


Shares = dict[Possibility, float]
# The weight of each graph, and the shares of its possibilities.
Classes = list[tuple[float, Shares]]


class Question:
    """One cause and one outcome in one table. Each set is fitted once."""

    def __init__(self, variables: Variables, x: Label, y: Label, level: float) -> None:
        self.variables, self.x, self.y, self.level = variables, x, y, level
        self._regressions, self._fits = Regressions(variables, x, y), dict[Possibility, Fit]()
        self._contrasts = self._regressions.contrasts
        self._chances: dict[tuple[Label, Labels, Labels], float] = {}
        self.added: dict[Label, None] = {}

    def confounders(self, parents: Labels, way: Possibility) -> Labels:
        """Those of x's parents that still predict y beside the set, the clearest first.

        A search easily misses the edge to y from a strong cause of x, as x can stand in for it.
        """
        chosen, left = list[Label](), list(parents)
        while left:
            given = (self.x, *way.adjusted, *chosen)
            chances = [self._chance(label, given, way.between) for label in left]
            if min(chances) > _CONFOUNDER_LEVEL:
                break
            chosen.append(left.pop(int(np.argmin(chances))))
        self.added |= dict.fromkeys(chosen)
        return tuple(chosen)

    def _chance(self, label: Label, given: Labels, spared: Labels) -> float:
        if (key := (label, given, spared)) not in self._chances:
            variables = self.variables
            share = np.nan_to_num(variables.correlation(label, self.y, given, spared)) ** 2
            rows = variables.rows([label, self.y, *given], spared).sum()
            dof = variables.width(label) * variables.width(self.y)
            self._chances[key] = float(chdtrc(dof, max(rows - len(given) - 1, 0) * share))
        return self._chances[key]

    def adjusted(self, way: Possibility) -> tuple[Label, ...] | None:
        if way == UNIDENTIFIED:
            return None
        return () if way == NONE else (*way.adjusted, *self.variables.context)

    def fit(self, way: Possibility) -> Fit:
        if way in (NONE, UNIDENTIFIED):
            values = np.full(len(self._contrasts), 0.0 if way == NONE else np.nan)
            return Fit(values, values, 1, 0)
        if way not in self._fits:
            self._fits[way] = self._regressions.fit(self.adjusted(way) or (), way.between)
        return self._fits[way]

    def rows(self, way: Possibility) -> list[list[Any]]:
        fit = self.fit(way)
        margins = stdtrit(fit.dof, (1 + self.level) / 2) * fit.errors
        numbers = fit.estimates[:, None] + margins[:, None] * [0, -1, 1]
        return [
            [*self._possible(three), self.adjusted(way), f"{a}, on {b}", fit.rows, fit.applies_to]
            for three, (a, b) in zip(numbers, self._contrasts, strict=True)
        ]

    def _possible(self, numbers: Any) -> list[float]:
        """A difference of two probabilities lies between -1 and 1."""
        is_free = self.variables.is_number(self.x) or self.variables.is_number(self.y)
        return list(numbers if is_free else np.clip(numbers, -1, 1))

    def table(self, shares: Shares) -> pd.DataFrame:
        rows = [[*row, share] for way, share in shares.items() for row in self.rows(way)]
        return pd.DataFrame(rows, columns=[*COLUMNS, "share"])

    def listed(self, shares: Shares) -> tuple[pd.DataFrame, str, list[str]]:
        """A row for each possibility."""
        return self._told({way: self.rows(way) for way in shares})

    def _told(
        self, rows: dict[Possibility, list[list[Any]]]
    ) -> tuple[pd.DataFrame, str, list[str]]:
        ways = list(rows)
        table = pd.DataFrame([row for way in ways for row in rows[way]], columns=COLUMNS)
        notes = [note for way in ways[:_MOST_TOLD] for note in self.fit(way).notes]
        told = [self.clause(way, rows[way]) for way in ways[:_MOST_TOLD]]
        if len(ways) == 1:
            return table, _sentence(told[0]), notes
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

    def mixed(
        self, own: Shares, shares: Shares, classes: Classes, repeats: int
    ) -> tuple[pd.DataFrame, str, list[str]]:
        """The result's `own` possibilities, each with an interval over the samples' graphs.

        A sample gives only its graph. The fits use all the rows, so a half-sample's extra noise
        does not widen the interval.
        """
        unknown = shares.get(UNIDENTIFIED, 0)
        if unknown >= 0.5:
            table, sentence, _ = self.listed({UNIDENTIFIED: 1})
            return table, sentence, [f"That is so in {unknown:.0%} of the samples' graphs."]
        anchors = [way for way in own if way != UNIDENTIFIED]
        if not anchors:
            return self.listed(own)
        # Each possibility of a sample widens the one of the result that it is nearest to.
        nearest = {
            way: min(anchors, key=lambda one: (self._distance(way, one), one != way))
            for way in shares
            if way != UNIDENTIFIED
        }
        rows = {way: self.rows(way) for way in own}
        for anchor in anchors:
            # A search errs more often on half of the rows, so the graph from all counts as much.
            groups = [(1.0, [anchor])]
            for weight, ways in classes:
                groups.append((weight, [w for w in ways if nearest.get(w) == anchor] or [anchor]))
            for contrast, row in enumerate(rows[anchor]):
                row[1:3] = self._possible([self._limit(groups, contrast, side) for side in (1, -1)])
        notes = [f"Each interval allows for the uncertainty of the graph, by {repeats:,} samples."]
        if 0.005 <= (none := shares.get(NONE, 0)) < 0.995:
            notes.append(f"In {none:.0%} of their possibilities, {self.x} does not cause {self.y}.")
        if (missing := sum(shares[way] for way in shares if way.verdict == "unlinked")) >= 0.005:
            notes.append(
                f"In {missing:.0%}, no path leads from either to the other. As a search may miss "
                "a weak edge, the effect was estimated there too."
            )
        if unknown:
            notes.append(f"It leaves out the {unknown:.0%} in which the effect is not identified.")
        table, sentence, more = self._told(rows)
        return table, sentence, [*notes, *more]

    def _distance(self, first: Possibility, second: Possibility) -> float:
        return float(np.linalg.norm(self.fit(first).estimates - self.fit(second).estimates))

    def _limit(
        self, groups: list[tuple[float, list[Possibility]]], contrast: int, side: int
    ) -> float:
        """The lower limit, or with side -1 the upper: a quantile of the graphs' sampling laws.

        The data cannot choose within a class, so its outermost possibility speaks for it.
        """
        tail, laws = (1 - self.level) / 2, []
        for weight, ways in groups:
            fits = map(self.fit, ways)
            own = [(side * f.estimates[contrast], f.errors[contrast], f.dof, weight) for f in fits]
            laws += sorted(own, key=lambda law: law[0] + law[1] * stdtrit(law[2], tail))[:1]
        centres, spreads, dofs, weights = np.transpose(laws)
        return side * _lower_quantile(centres, spreads, dofs, weights / weights.sum(), tail) + 0.0

    def clause(self, way: Possibility, rows: list[list[Any]]) -> str:
        if way == NONE and any(row[1] or row[2] for row in rows):
            return f"by this graph {self.x} does not cause {self.y}, so {self._changes(rows)}"
        if way == NONE:
            return f"by this graph {self.x} does not cause {self.y}, so the effect is 0"
        if way == UNIDENTIFIED:
            return (
                f"the effect of {self.x} on {self.y} is not identified by adjustment: the graph "
                "allows a hidden common cause or an open direction that no measured set rules out"
            )
        share, adjusted = self.fit(way).applies_to, joined(self.adjusted(way) or ["nothing"], 12)
        where = f"in the {share:.0%} of the rows where the groups overlap, " * (share < 1)
        return f"{where}adjusting for {adjusted}, {self._changes(rows)}"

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

"""An average effect by regression: the mean over the rows of what the fit predicts as x changes.

With straight lines that is x's slope, and its error is HC3. The fit also gets the curves in the
adjusted variables, and their interactions with x and with each other, that clearly improve it. A
yes/no outcome gets a logistic fit. Errors come from each row's influence, so they hold when the
noise is uneven.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, fdtrc

from ..errors import InputError, listing
from ..independence.imputation import Imputer
from ..labels import Label, Labels
from .overlap import comparable_rows
from .variables import Variables, basis, curves, indicators
from .words import joined

# Some rows always lie beyond the last of another group. Past the first share that is told, and past
# the second they are left out.
_UNMATCHED_TOLD, _UNMATCHED_KEPT = 0.1, 0.25
_COPIES, _EXACT = 20, 1e-6
_SPARE_ROWS, _ROWS_PER_TERM, _LEAST_GROUP = 3, 10, 5
# A further block of terms must be this unlikely under chance, among those tried.
_CLEARLY = 0.005
# Where a spline leaves some of the curve, it gets these knots too, which reach into the tails.
_CLOSE_KNOTS = (0.005, 0.025, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.975, 0.995)
# Products are tried among this many adjusted variables, and may have this many terms.
_MOST_PAIRED, _MOST_PRODUCTS = 15, 20


class Addition(NamedTuple):
    """Further terms of adjusted variables. A "modifier" is an interaction with x."""

    kind: Literal["modifier", "curve", "closer curve", "product"]
    labels: Labels


Plans = dict[float | None, list[Addition]]


class Fit(NamedTuple):
    """An estimate and its standard error for each contrast, and what a reader should be told.

    `applies_to` is the share of the rows that the effect is averaged over.
    """

    estimates: np.ndarray
    errors: np.ndarray
    dof: float
    rows: int
    notes: tuple[str, ...] = ()
    applies_to: float = 1.0


class Regressions:
    """Fits of y on x. There is a contrast for each value of x but the first, and each outcome."""

    def __init__(self, variables: Variables, x: Label, y: Label) -> None:
        self.variables, self.x, self.y = variables, x, y
        for label in x, y:
            if len(variables.levels(label)) < 2:
                raise InputError(f"data: column {label!r} is constant, so it shows no effect")
            variables.terms(label)
        levels = variables.levels(y)
        self.outcomes = [None] if variables.is_number(y) else list(levels[len(levels) == 2 :])
        self.treatments = [None] if variables.is_number(x) else list(variables.levels(x)[1:])

    @cached_property
    def contrasts(self) -> list[tuple[str, str]]:
        """In words, each change of x and what it changes."""
        name, x, y = self.variables.name_of, self.x, self.y
        first = name(x, self.variables.levels(x)[0])
        return [
            (
                f"one unit more of {x}"
                if to is None
                else f"{x} = {name(x, to)} instead of {first}",
                str(y) if level is None else f"the probability of {y} = {name(y, level)}",
            )
            for level in self.outcomes
            for to in self.treatments
        ]

    def fit(self, adjusted: Sequence[Label], between: Sequence[Label]) -> Fit:
        """From the complete rows, unless the gaps are such that those would mislead."""
        variables, used = self.variables, [self.x, self.y, *adjusted]
        rows, spared = variables.rows(used, between), variables.spares(between)
        notes = []
        if not spared.all():
            notes.append(f"{(~spared).sum():,} rows that perturb {listing(between)} are left out.")
        lost = int((spared & ~rows).sum())
        if lost and spared.all() and self._gaps_mislead(used):
            plans: Plans = {}
            fit = _pooled(
                [self._where_comparable(table, adjusted, plans) for table in self._copies]
            )
            notes.append(
                f"The gaps in {lost:,} rows depend on other values, so they were filled "
                f"{_COPIES} times and the fits pooled."
            )
        else:
            table = variables.values[variables.rows([self.x, *adjusted], between)]
            fit = self._where_comparable(self._predictable(table, adjusted), adjusted, {})
            notes += [f"{lost:,} rows with gaps are left out of the fit."] * bool(lost)
        return fit._replace(notes=(*notes, *fit.notes))

    def _predictable(self, table: np.ndarray, adjusted: Sequence[Label]) -> np.ndarray:
        """Without the rows of a category in which y is never seen, as no fit predicts them."""
        variables = self.variables
        complete = table[~np.isnan(table[:, variables.place[self.y]])]
        for label in self.x, *adjusted:
            if not variables.is_number(label):
                place = variables.place[label]
                table = table[np.isin(table[:, place], complete[:, place])]
        return table

    def _gaps_mislead(self, used: list[Label]) -> bool:
        """Gaps that depend only on the regressors select rows without bending the fit."""
        places = [self.variables.place[label] for label in used]
        harmless = {places[0], *places[2:]}
        return any(self._drivers.get(place, harmless) - harmless for place in places)

    @cached_property
    def _drivers(self) -> dict[int, frozenset[int]]:
        can_fill = all(len(self.variables.levels(one)) > 1 for one in self.variables.place)
        return self._imputer.drivers() if can_fill else {}

    @cached_property
    def _imputer(self) -> Imputer:
        return Imputer(self.variables.data)

    @cached_property
    def _copies(self) -> list[np.ndarray]:
        data = self.variables.data
        gappy = np.flatnonzero(data.cells.gaps.any(axis=0)).tolist()
        return list(self._imputer.copies(_COPIES, gappy, data.coarse))

    def _where_comparable(self, table: np.ndarray, adjusted: Sequence[Label], plans: Plans) -> Fit:
        """Elsewhere the fit's shape, and no row, would say what another value of x does."""
        variables = self.variables
        x, y = (table[:, variables.place[label]] for label in (self.x, self.y))
        seen = ~np.isnan(y)
        if variables.is_number(self.x) or not adjusted or not seen.any():
            return self._on(table, adjusted, plans)
        terms = np.hstack(list(self._blocks(table, adjusted).values()))
        inside = comparable_rows(x, seen, terms)
        if (unmatched := 1 - inside.mean()) <= _UNMATCHED_KEPT:
            fit = self._on(table, adjusted, plans)
            note = (
                f"{unmatched:.0%} of the rows have no match in some group of {self.x}, so for "
                "them the effect rests on the fit's shape."
            )
            return fit._replace(notes=(note, *fit.notes)) if unmatched > _UNMATCHED_TOLD else fit
        if min((x[inside & seen] == value).sum() for value in np.unique(x[seen])) < _LEAST_GROUP:
            raise InputError(
                f"the groups of {self.x!r} hardly overlap in {listing(adjusted)}, so its effect "
                "cannot be told apart"
            )
        fit = self._on(table[inside], adjusted, plans)
        note = (
            f"The groups of {self.x} overlap poorly in {joined(adjusted)}, so the effect in "
            "the rows without a match in each group is not known."
        )
        return fit._replace(notes=(note, *fit.notes), applies_to=float(inside.mean()))

    def _blocks(self, table: np.ndarray, adjusted: Sequence[Label]) -> dict[Label, np.ndarray]:
        """For each variable, the orthonormal terms of a line or of its categories."""
        variables, blocks = self.variables, {}
        for label in adjusted:
            variables.terms(label)  # It refuses a column of names.
            column = table[:, variables.place[label]]
            is_line = variables.is_number(label) and len(column)
            terms = column[:, None] - column.mean() if is_line else indicators(column)
            blocks[label] = basis(terms)
        return blocks

    def _on(self, table: np.ndarray, adjusted: Sequence[Label], plans: Plans) -> Fit:
        """It follows the `plans` that there are, and adds those that it makes.

        Rows without y count in the average, or it would be the effect on those who stayed.
        """
        variables = self.variables
        x, y = (table[:, variables.place[label]] for label in (self.x, self.y))
        columns = {label: table[:, variables.place[label]] for label in adjusted}
        seen, blocks = ~np.isnan(y), self._blocks(table, adjusted)
        count = int(seen.sum())
        known = basis(
            np.hstack([np.full((len(x), 1), 1 / math.sqrt(len(x) or 1)), *blocks.values()])
        )
        if count < known.shape[1] + len(self.treatments) + _SPARE_ROWS:
            raise InputError(
                f"only {count} rows are complete in {listing([self.x, self.y, *adjusted])}, "
                "which is too few for the fit"
            )
        unit = (x.std() or 1) if self.treatments == [None] else 1
        own = np.column_stack(
            [(x - x.mean()) / unit if to is None else 1.0 * (x == to) for to in self.treatments]
        )
        if basis(own[seen], basis(known[seen])).shape[1] < own.shape[1]:
            raise InputError(
                f"in the complete rows, {self.x!r} does not take all its values at any fixed "
                f"{listing(adjusted) or 'point'}, so its effect cannot be told apart"
            )
        wanted = {label for plan in plans.values() for one in plan for label in one.labels}
        offers = self._offers(
            {label: one for label, one in blocks.items() if not plans or label in wanted}, columns
        )
        estimates, errors, notes, dof = [], [], list[str](), math.inf
        for level in self.outcomes:
            outcome = y[seen] - y[seen].mean() if level is None else 1.0 * (y[seen] == level)
            design = _Design(own, known, seen, is_slope=self.treatments == [None])
            if level in plans:
                for addition in plans[level]:
                    design.add(addition, offers[addition])
            else:
                plans[level] = list(design.improve(outcome, level is not None, offers))
                notes += self._notes(plans[level])
                if design.is_slope and level is None and design.is_bent(outcome, curves(x)):
                    notes.append(f"The effect is no straight line in {self.x}; this is its trend.")
            for estimate, error in design.effects(outcome, is_risk=level is not None):
                estimates.append(estimate / unit)
                errors.append(error / unit)
            dof = min(dof, count - design.matrix(own).shape[1])
        return Fit(np.array(estimates), np.array(errors), dof, count, tuple(dict.fromkeys(notes)))

    def _offers(
        self, blocks: dict[Label, np.ndarray], columns: dict[Label, np.ndarray]
    ) -> dict[Addition, np.ndarray]:
        offers = {Addition("modifier", (label,)): terms for label, terms in blocks.items()}
        for label in filter(self.variables.is_number, blocks):
            offers[Addition("curve", (label,))] = curves(columns[label])
            offers[Addition("closer curve", (label,))] = curves(columns[label], _CLOSE_KNOTS)
        for a, b in combinations(blocks, 2) if len(blocks) <= _MOST_PAIRED else ():
            if blocks[a].shape[1] * blocks[b].shape[1] <= _MOST_PRODUCTS:
                offers[Addition("product", (a, b))] = _products(blocks[a], blocks[b])
        return offers

    def _notes(self, plan: list[Addition]) -> Iterator[str]:
        if bent := [labels[0] for kind, labels in plan if kind == "curve"]:
            yield f"The fit allows for a curve in {joined(bent)}."
        if pairs := [joined(labels) for kind, labels in plan if kind == "product"]:
            yield f"The fit allows for an interaction of {'; '.join(pairs)}."
        if others := [labels[0] for kind, labels in plan if kind == "modifier"]:
            yield f"The effect varies with {joined(others)}; this is its average over the rows."


class _Design:
    """The terms of x, those of the adjusted variables, and those that `modify` x's effect.

    An outcome has only the rows in which it is `seen`.
    """

    def __init__(
        self, own: np.ndarray, known: np.ndarray, seen: np.ndarray, is_slope: bool
    ) -> None:
        self.own, self.known, self.seen, self.is_slope = own, known, seen, is_slope
        self.modifiers = np.ones((len(own), 1))

    def matrix(self, own: np.ndarray) -> np.ndarray:
        return np.hstack([_products(own, self.modifiers), self.known * math.sqrt(len(own))])

    def add(self, addition: Addition, terms: np.ndarray) -> None:
        if addition.kind != "modifier":
            added = basis(terms, self.known)
            # Only as much of it as the rows with an outcome can fit.
            shown = basis(added[self.seen], basis(self.known[self.seen]))
            self.known = np.hstack([self.known, added @ basis(added[self.seen].T @ shown)])
        else:
            self.modifiers = np.hstack([self.modifiers, terms * math.sqrt(len(terms))])

    def improve(
        self, outcome: np.ndarray, is_risk: bool, blocks: dict[Addition, np.ndarray]
    ) -> Iterator[Addition]:
        """Add the best block of terms, for as long as one is clearly needed."""
        offers = {
            key: (_products(self.own, one) if key.kind == "modifier" else one)[self.seen]
            for key, one in blocks.items()
        }
        # The many products are counted apart, so as not to hide a curve or a modifier.
        singles = sum(key.kind in ("modifier", "curve") for key in offers)
        tried = {key: len(offers) if key.kind == "product" else singles for key in offers}
        while offers:
            matrix = self.matrix(self.own)[self.seen]
            left, scales = outcome, np.ones((len(outcome), 1))
            if is_risk and (slopes := _logistic(outcome, matrix)) is not None:
                # The score test of a logistic fit is that of a weighted line.
                risks = expit(matrix @ slopes)
                scales = np.sqrt(np.maximum(risks * (1 - risks), 0.01))[:, None]
                left = (outcome - risks) / scales[:, 0]
            fitted = basis(matrix * scales)
            chances = {
                # An interaction that loses a term has a group in which x does not vary.
                key: _log_chance(left, fitted, terms * scales, whole=key.kind == "modifier")
                + math.log(tried[key])
                for key, terms in offers.items()
                if key.kind != "closer curve" or key._replace(kind="curve") not in offers
            }
            if chances[best := min(chances, key=chances.__getitem__)] > math.log(_CLEARLY):
                return
            del offers[best]
            self.add(best, blocks[best])
            yield best

    def is_bent(self, outcome: np.ndarray, terms: np.ndarray) -> bool:
        fitted = basis(self.matrix(self.own)[self.seen])
        return _log_chance(outcome, fitted, terms[self.seen]) < math.log(_CLEARLY / 5)

    def effects(self, outcome: np.ndarray, is_risk: bool) -> Iterator[tuple[float, float]]:
        everyone, count = self.matrix(self.own), len(self.own)
        matrix = everyone[self.seen]
        slopes = _logistic(outcome, matrix) if is_risk else None
        is_logistic = slopes is not None
        if slopes is None:
            from statsmodels.regression.linear_model import OLS

            slopes = OLS(outcome, matrix).fit().params

        def predicted(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The mean, and its derivative by the linear predictor."""
            mean = expit(terms @ slopes) if is_logistic else terms @ slopes
            return mean, mean * (1 - mean) if is_logistic else np.ones(len(terms))

        mean, weights = predicted(matrix)
        reach = matrix @ np.linalg.pinv((matrix.T * weights) @ matrix, hermitian=True)
        leverage = np.einsum("ij,ij->i", reach, matrix) * weights
        # A row that is fitted exactly, as alone in its group, shows no noise, but has the others'.
        typical = math.sqrt(np.mean((outcome - mean) ** 2))
        spare = np.maximum(1 - leverage, _EXACT)
        residuals = np.where(spare > _EXACT, (outcome - mean) / spare, typical)
        if is_risk and not is_logistic:
            # No event in a few rows is no proof of no risk, so Agresti and Coull's four are added.
            risks = np.clip(mean, 0, 1)
            shrunk = (risks + 2 * leverage) / (1 + 4 * leverage)
            unseen = np.maximum(shrunk * (1 - shrunk) - risks * (1 - risks), 0)
            residuals = np.copysign(np.sqrt(residuals**2 + unseen), residuals)
        mean, weights = predicted(everyone)
        before = self.matrix(np.zeros_like(self.own))
        for unit in np.eye(self.own.shape[1]):
            after = self.matrix(np.tile(unit, (count, 1)))
            if self.is_slope:
                steep = (after - before) @ slopes
                changes = weights * steep
                gradient = weights @ (after - before) + is_logistic * (
                    (changes * (1 - 2 * mean)) @ everyone
                )
            else:
                (high, rise), (low, fall) = predicted(after), predicted(before)
                changes, gradient = high - low, rise @ after - fall @ before
            influence = changes - changes.mean()
            influence[self.seen] += (reach @ gradient) * residuals
            yield float(changes.mean()), float(np.linalg.norm(influence)) / count


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1)


def _log_chance(
    outcome: np.ndarray, fitted: np.ndarray, terms: np.ndarray, whole: bool = False
) -> float:
    """The log of the p-value of the F test for further terms, or 0 if there is no room for them."""
    if len(outcome) < _ROWS_PER_TERM * (fitted.shape[1] + terms.shape[1]):
        return 0.0
    added, left = basis(terms, fitted), outcome - fitted @ (fitted.T @ outcome)
    count, total = added.shape[1], left @ left
    if not count or (whole and count < terms.shape[1]) or total <= 1e-20 * (outcome @ outcome):
        return 0.0
    gain, dof = np.sum((added.T @ left) ** 2), len(outcome) - fitted.shape[1] - count
    statistic = gain / count / (max(total - gain, 1e-12 * total) / dof)
    # Beyond the range of floats, the statistic still tells which is best.
    return math.log(chance) if (chance := fdtrc(count, dof, statistic)) else -1e3 - statistic


def _logistic(outcome: np.ndarray, matrix: np.ndarray) -> np.ndarray | None:
    """The slopes, or None if a group has one outcome only. The risks are then fitted by lines."""
    from statsmodels.discrete.discrete_model import Logit

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            fit = Logit(outcome, matrix, check_rank=False).fit(disp=False, maxiter=20)
        except np.linalg.LinAlgError:
            return None
    return np.asarray(fit.params) if fit.mle_retvals["converged"] else None


def _pooled(fits: list[Fit]) -> Fit:
    """Rubin's rules."""
    estimates = np.array([fit.estimates for fit in fits])
    between = (1 + 1 / len(fits)) * estimates.var(axis=0, ddof=1)
    total = np.mean([fit.errors**2 for fit in fits], axis=0) + between
    share = float(np.max(between / np.maximum(total, 1e-300)))
    dof = 1 / (share**2 / (len(fits) - 1) + 1 / fits[0].dof)
    narrowest = min(fits, key=lambda fit: fit.applies_to)
    return narrowest._replace(estimates=estimates.mean(axis=0), errors=np.sqrt(total), dof=dof)

"""One variable's linear equation across environments, and what each of them does to it.

An environment leaves the equation as it is, shifts it, or also rescales its noise; and then it may
cut the variable from its parents, or multiply their effect. Each change has a cost, and the slopes
are shared. Fitting takes turns: the slopes by weighted least squares, then each one's best state.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, vector_kernel
from ..linalg import inverse
from ..score import regression
from ..score.families import scrambled
from ..score.gains import NOBODY
from ..score.regression import Scatter
from .shape import Histogram, shape_gain

SAME, SHIFTED, RESCALED, CUT, WEAKENED = STATES = range(5)
_MOST_TURNS = 4
# Each parent may act through a bend, and through a curve that levels off at both ends.
CURVES = 2
# An environment's own variance counts as many more rows with the usual one, so it is never zero.
_PRIOR_ROWS = 2.0
_RIDGE = 1e-9
# The fewest rows that show an environment's own variance or shape.
FEWEST_ROWS = 5
# A source is fitted in full only if a plain regression leaves it at most this far from a gain, as
# a share of the penalty.
_NEAR_MISS = 0.75


class Mechanisms(NamedTuple):
    """The environments' sizes, `means[v, e]` and `covariances[a, b, e]` of standardised columns.

    `costs[v, state, e]` is what it costs that e does this to v, and `unlisted[v, e]` is 1 if e is
    not said to act on v. `within` and `pooled` serve to pass over hopeless sources. If `columns`
    has the rows, sorted by environment, the score includes how far the noise is from normal, and
    only `candidates[v]` can be parents of v. Fits are then slow, so `recent` keeps some scores.
    """

    sizes: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    costs: np.ndarray
    unlisted: np.ndarray
    within: Scatter
    pooled: Scatter
    columns: np.ndarray
    candidates: np.ndarray
    histogram: Histogram
    recent: np.ndarray


class Fit(NamedTuple):
    """By environment: the state, its log likelihood ratio to SAME, the slopes' multiplier, and the
    noise's mean and variance.
    """

    score: float
    members: np.ndarray
    slopes: np.ndarray
    states: np.ndarray
    evidence: np.ndarray
    strengths: np.ndarray
    centres: np.ndarray
    variances: np.ndarray


@vector_kernel
def _slopes(
    data: Mechanisms,
    members: np.ndarray,
    weights: np.ndarray,
    shared: np.ndarray,
    doubts: np.ndarray,
) -> np.ndarray:
    """Of the last member on the others. The means count by their `shared` weights.

    Where a mean does not count, `doubts` gets the variance of its prediction.
    """
    means, covariances, count = data.means, data.covariances, len(members) - 1
    matrix, sums, slopes = np.empty((count, count)), np.empty(count), np.zeros(count)
    centres, total = np.zeros(count + 1), _RIDGE
    for e in range(len(shared)):
        total += shared[e]
    for i in range(count + 1):
        a = members[i]
        for e in range(len(shared)):
            centres[i] += shared[e] * means[a, e] / total
        for j in range(min(i + 1, count)):
            b, entry = members[j], _RIDGE * (i == j)
            for e in range(len(shared)):
                between = (means[a, e] - centres[i]) * (means[b, e] - centres[j])
                entry += weights[e] * covariances[a, b, e] + shared[e] * between
            if i < count:
                matrix[i, j] = matrix[j, i] = entry
            else:
                sums[j] = entry
    solved = inverse(matrix, math.inf)
    for i in range(len(solved)):
        for j in range(count):
            slopes[i] += solved[i, j] * sums[j]
    for e in range(len(shared)):
        doubts[e] = 0.0
        if shared[e] == 0 and total > _RIDGE:
            doubts[e] = 1 / total
            for j in range(count):
                sums[j] = means[members[j], e] - centres[j]
            for i in range(len(solved)):
                for j in range(count):
                    doubts[e] += sums[i] * solved[i, j] * sums[j]
    return slopes


@vector_kernel
def _residual_moments(
    data: Mechanisms,
    members: np.ndarray,
    slopes: np.ndarray,
    shifts: np.ndarray,
    spreads: np.ndarray,
) -> None:
    for e in range(len(shifts)):
        shifts[e] = spreads[e] = 0.0
    for i in range(len(members)):
        first = -slopes[i] if i < len(slopes) else 1.0
        for e in range(len(shifts)):
            shifts[e] += first * data.means[members[i], e]
        for j in range(i + 1):
            both = first * (-slopes[j] if j < len(slopes) else 1.0) * (1 if i == j else 2)
            for e in range(len(shifts)):
                spreads[e] += both * data.covariances[members[i], members[j], e]


@kernel
def _strengths(
    data: Mechanisms,
    members: np.ndarray,
    slopes: np.ndarray,
    spreads: np.ndarray,
    along: np.ndarray,
    out: np.ndarray,
) -> None:
    """In each environment, the variable's covariance with its prediction, and its slope on it."""
    variable = members[-1]
    for e in range(len(out)):
        along[e] = 0.0
        for i in range(len(slopes)):
            along[e] += slopes[i] * data.covariances[members[i], variable, e]
        predicted = spreads[e] - data.covariances[variable, variable, e] + 2 * along[e]
        out[e] = along[e] / predicted if predicted > _RIDGE else 1.0


@vector_kernel
def _medoid(values: np.ndarray, weights: np.ndarray) -> float:
    """A weighted median."""
    best, least = 0.0, math.inf
    for i in range(0, len(values), len(values) // 32 + 1):
        total = 0.0
        for j in range(len(values)):
            total += weights[j] * abs(values[j] - values[i])
        if total < least * (1 - 1e-9):
            best, least = values[i], total
    return best


@kernel
def _own_likelihood(rows: float, spread: float, usual: float) -> tuple[float, float]:
    """With the environment's own mean and variance, and that variance."""
    variance = (rows * spread + _PRIOR_ROWS * usual) / (rows + _PRIOR_ROWS)
    return -0.5 * rows * (math.log(variance) + spread / variance), variance


@kernel
def _fit_terms(data: Mechanisms, members: np.ndarray) -> Fit:
    """Fit the last of these columns to the others."""
    variable, count = members[-1], len(members) - 1
    sizes, costs = data.sizes, data.costs[variable]
    weights, shared, states = (
        np.empty(len(sizes)),
        np.zeros(len(sizes)),
        np.zeros(len(sizes), np.int8),
    )
    shifts, spreads, evidence = np.empty(len(sizes)), np.empty(len(sizes)), np.empty(len(sizes))
    for e in range(len(sizes)):
        weights[e] = sizes[e] * data.unlisted[variable, e]
    strengths, along, doubts = np.empty(len(sizes)), np.empty(len(sizes)), np.empty(len(sizes))
    variances = np.empty(len(sizes))
    alone = data.within.diagonals[0, variable] / data.within.counts[0]
    score, centre, variance = -math.inf, 0.0, 1.0
    for turn in range(_MOST_TURNS):
        slopes = _slopes(data, members, weights, shared, doubts)
        _residual_moments(data, members, slopes, shifts, spreads)
        _strengths(data, members, slopes, spreads, along, strengths)
        if turn == 0:
            # An environment that cuts the variable has dragged the slopes from the usual ones.
            usual = _medoid(strengths, weights)
            for i in range(count):
                slopes[i] *= usual
            _residual_moments(data, members, slopes, shifts, spreads)
            _strengths(data, members, slopes, spreads, along, strengths)
            centre = _medoid(shifts, weights)
            for e in range(len(sizes)):  # A row alone shows no spread.
                weights[e] *= 1 - 1 / sizes[e]
            variance = _medoid(spreads, weights)
        else:
            centre, variance = _usual_moments(sizes, states, shifts, spreads, centre, variance)
        variance, changes, score = max(variance, _RIDGE * alone), 0, 0.0
        log_variance = math.log(variance)
        for e in range(len(sizes)):
            rows, state = sizes[e], SAME
            shifted = -0.5 * rows * (log_variance + spreads[e] / variance)
            same = shifted - 0.5 * rows * (shifts[e] - centre) ** 2 / variance
            total, strength = data.covariances[variable, variable, e], strengths[e]
            # Where the variable is held still, the prior is all, and must not favour any parents.
            prior = alone if 2 * math.sqrt(rows) * total < alone else variance
            rescaled, own = _own_likelihood(rows, spreads[e], prior)
            cut, freed = _own_likelihood(rows, total, prior)
            weakened, left = _own_likelihood(rows, max(total - strength * along[e], 0.0), prior)
            # An environment that joins the usual ones draws their mean and slopes toward its own,
            # which takes another turn.
            pull = doubts[e] / (doubts[e] + variance / rows) * (turn < _MOST_TURNS - 1)
            best = joined = same + (shifted - same) * (pull if turn else 0.5)
            if rows < FEWEST_ROWS:  # Its own mean fits a row exactly, however small the variance.
                shifted -= 0.5 * max(math.log(alone / variance), 0.0)
            for other, likelihood in enumerate((same, shifted, rescaled, cut, weakened)):
                if likelihood - costs[other, e] > best:
                    state, best = other, likelihood - costs[other, e]
            score, changes = score + (best if state else same), changes + (state != states[e])
            states[e], evidence[e] = state, best + costs[state, e] - joined
            strengths[e] = strength if state == WEAKENED else state != CUT
            variances[e] = (variance, variance, own, freed, left)[state]
            weights[e] = rows * (state < CUT) / variances[e]
            shared[e] = weights[e] * (state == SAME)
        if (turn and not changes) or states.min() >= CUT:
            break
    for e in range(len(sizes)):
        level = data.means[variable, e]
        shifts[e] = level + strengths[e] * (shifts[e] - level) if states[e] else centre
    score -= count * data.within.penalty
    return Fit(score, members, slopes, states, evidence, strengths, shifts, variances)


@kernel
def _usual_moments(
    sizes: np.ndarray,
    states: np.ndarray,
    shifts: np.ndarray,
    spreads: np.ndarray,
    centre: float,
    variance: float,
) -> tuple[float, float]:
    """The noise's mean and variance where they are not changed; the old ones if that is nowhere."""
    total = rows = 0.0
    for e in range(len(sizes)):
        if states[e] == SAME:
            total, rows = total + sizes[e] * shifts[e], rows + sizes[e]
    centre, total, rows = total / rows if rows else centre, 0.0, 0.0
    for e in range(len(sizes)):
        if states[e] <= SHIFTED:
            total += sizes[e] * (spreads[e] + (states[e] == SAME) * (shifts[e] - centre) ** 2)
            rows += sizes[e] - (states[e] == SHIFTED)
    return centre, total / rows if rows else variance


@vector_kernel
def noise_of(data: Mechanisms, found: Fit) -> np.ndarray:
    """The residuals, standardised in each environment that has enough of them."""
    noise, start, used = np.empty(data.columns.shape[1]), 0, 0
    for e in range(len(data.sizes)):
        rows, variance = int(data.sizes[e]), 0.0
        out = noise[used : used + rows]
        for row in range(rows):
            out[row] = 0.0
        for i, member in enumerate(found.members):
            slope = -found.slopes[i] * found.strengths[e] if i < len(found.slopes) else 1.0
            column, mean = data.columns[member, start : start + rows], data.means[member, e]
            for row in range(rows):
                out[row] += slope * (column[row] - mean)
        for row in range(rows):
            variance += out[row] * out[row] / rows
        if variance > _RIDGE and rows >= FEWEST_ROWS:
            scale, used = 1 / math.sqrt(variance), used + rows
            for row in range(rows):
                out[row] *= scale
        start += rows
    return noise[:used]


@kernel
def _with_curves(
    data: Mechanisms, variable: int, parents: np.ndarray, curved: np.ndarray
) -> np.ndarray:
    members, count = np.empty(len(parents) + len(curved) + 1, np.int64), len(parents)
    for i, parent in enumerate(parents):
        members[i] = parent
    for i in range(len(curved)):
        members[count] = parents[i // CURVES] + (1 + i % CURVES) * len(data.costs)
        count += curved[i]
    members[count] = variable
    return members[: count + 1]


@kernel
def fit(data: Mechanisms, variable: int, parents: np.ndarray, change: int) -> Fit:
    """Fit the variable to these parents, with `change` added to them or dropped."""
    members, count = np.empty(len(parents) + 2, np.int64), 0
    for parent in parents:
        members[count] = parent
        count += parent != change
    if change != NOBODY and count == len(parents):
        members[count] = change
        count += 1
    members[count] = variable
    found = _fit_terms(data, members[: count + 1])
    if not data.columns.size:
        return found
    # A curve is judged beside all the others, so the order of the parents does not matter.
    linear, kept = members[:count], np.ones(CURVES * count, np.bool_)
    curved = _fit_terms(data, _with_curves(data, variable, linear, kept)).score
    needed = np.zeros(len(kept), np.bool_)
    if curved > found.score - (len(kept) - 1) * data.within.penalty:
        for i in range(len(kept)):
            kept[i] = False
            needed[i] = _fit_terms(data, _with_curves(data, variable, linear, kept)).score < curved
            kept[i] = True
    members = _with_curves(data, variable, linear, needed)
    return _fit_terms(data, members) if len(members) > count + 1 else found


@kernel
def _recalled(recent: np.ndarray, variable: int, parents: np.ndarray, change: int) -> np.ndarray:
    """The row with a family's hash, which a float holds, and its score: NaN if not known."""
    key = scrambled(scrambled(variable)) ^ scrambled(change)
    for parent in parents:
        key ^= scrambled(parent)
    row = recent[key % len(recent)]
    if row[0] != key >> 11:
        row[0], row[1] = key >> 11, math.nan
    return row


@kernel
def toggles(data: Mechanisms, variable: int, parents: np.ndarray, gains: np.ndarray) -> float:
    """The local score. `gains` gets what adding or dropping each parent would add to it.

    The noise's shape is in the score and not in the gains, so it directs edges and makes none.
    """
    found, pooled = fit(data, variable, parents, NOBODY), np.empty(len(gains))
    score = found.score
    regression.toggles(data.within, variable, parents, gains)
    regression.toggles(data.pooled, variable, parents, pooled)
    for parent in parents:
        gains[parent] = 0.0
    for other in range(len(gains)):
        if data.columns.size:
            is_near = data.candidates[variable, other]
        else:
            is_near = gains[other] > -_NEAR_MISS * data.within.penalty or pooled[other] > 0
        if is_near and other != variable and pooled[other] < math.inf:
            row = _recalled(data.recent, variable, parents, other)
            if math.isnan(row[1]) or not data.columns.size:
                row[1] = fit(data, variable, parents, other).score
            gains[other] = row[1] - score
        else:
            gains[other] = math.inf if pooled[other] == math.inf else min(gains[other], 0.0)
    return score + (shape_gain(noise_of(data, found), data.histogram) if data.columns.size else 0.0)

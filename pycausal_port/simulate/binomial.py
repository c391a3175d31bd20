"""Binomial counts as R draws them: inversion for a mean below 30, and otherwise the rejection
method BTPE of Kachitvichyanukul and Schmeiser (1988)."""

import math

import numpy as np

from ..compiled import kernel
from .twister import uniform


@kernel
def binomial(state: np.ndarray, trials: int, chance: float) -> int:
    p = min(chance, 1 - chance)
    if trials == 0 or p == 0:
        count = 0
    elif trials * p < 30:
        count = _by_inversion(state, trials, p)
    else:
        count = _by_rejection(state, trials, p)
    return trials - count if chance > 0.5 else count


@kernel
def fill_binomial(state: np.ndarray, out: np.ndarray, trials: int, chance: float) -> None:
    for i in range(len(out)):
        out[i] = binomial(state, trials, chance)


@kernel
def _by_inversion(state: np.ndarray, n: int, p: float) -> int:
    odds = p / (1 - p)
    while True:
        u, mass = uniform(state), (1 - p) ** n
        for count in range(112):
            if u < mass:
                return count
            u -= mass
            mass *= odds * (n + 1) / (count + 1) - odds


@kernel
def _by_rejection(state: np.ndarray, n: int, p: float) -> int:
    """The hat is a triangle, two parallelograms and two exponential tails."""
    q, peak = 1 - p, n * p + p
    centre = int(peak) + 0.5
    triangle = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right = centre - triangle, centre + triangle
    height = 0.134 + 20.5 / (15.3 + int(peak))
    left_rate, right_rate = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate *= 1 + 0.5 * left_rate
    right_rate *= 1 + 0.5 * right_rate
    body = triangle * (1 + height + height)
    with_left = body + height / left_rate
    while True:
        u, v = uniform(state) * (with_left + height / right_rate), uniform(state)
        if u <= triangle:
            return int(centre - triangle * v + u)
        if u <= body:
            x = left + (u - triangle) / height
            count, v = int(x), v * height + 1 - abs(centre - x) / triangle
            if not 0 < v <= 1:
                continue
        elif u <= with_left:
            count, v = int(left + math.log(v) / left_rate), v * (u - body) * left_rate
        else:
            count, v = int(right - math.log(v) / right_rate), v * (u - with_left) * right_rate
        if 0 <= count <= n and _under_density(v, count, n, p):
            return count


@kernel
def _under_density(v: float, count: int, n: int, p: float) -> bool:
    """Whether v is at most the probability of `count` over that of the mode."""
    q = 1 - p
    mode, variance, odds = int(n * p + p), n * p * q, p / q
    gap = abs(count - mode)
    if gap <= 20 or gap >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(count, mode) + 1, max(count, mode) + 1):
            ratio *= odds * (n + 1) / i - odds
        return v <= (ratio if count > mode else 1 / ratio)
    error = gap / variance * ((gap * (gap / 3 + 0.625) + 1 / 6) / variance + 0.5)
    excess = math.log(v) + gap * gap / (2 * variance)
    if abs(excess) > error:
        return excess < 0
    below, above, mode_below, mode_above = count + 1, n - count + 1, mode + 1, n - mode + 1
    bound = (
        (mode + 0.5) * math.log(mode_below / below)
        + (n - mode + 0.5) * math.log(mode_above / above)
        + (count - mode) * math.log(above * p / (below * q))
    )
    for x in (mode_below, mode_above, below, above):
        y = float(x) * x
        bound += (13860 - (462 - (132 - (99 - 140 / y) / y) / y) / y) / x / 166320
    return math.log(v) <= bound

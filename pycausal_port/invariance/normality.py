"""Whether the residuals bear out a test that trusts normal tails.

Only the true causes' residuals matter, and they are among those that the robust test accepts. So
the normal test stands unless one of these sets has skewed or heavy-tailed residuals. Among many
sets some look mildly so by chance, which counts only if the normal test would reject them.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from .moment_tests import normal_test
from .problem import Problem
from .regression import Fits
from .robust_test import Verdicts, robust_test
from .sieve import Sieve
from .tally import Tally

# Skews and excess kurtoses in standard errors, and the size below which they do no harm.
_PLAIN, _MILD, _FAINT, _HARMLESS = 6.0, 3.0, 2.0, 0.15
# A search of more residuals than this first looks at a sample of the sets.
_SMALL_SEARCH, _SAMPLED_SETS = 2**22, 48

Fitter = Callable[[np.ndarray], Fits]


def robust_if_needed(
    tally: Tally, sets: Iterable[np.ndarray], fit: Fitter, level: float, largest: int
) -> bool:
    """Whether a set that passes `level` is not normal. If so, the robust test has filled `tally`.

    The `sets` have at most `largest` members.
    """
    problem, is_needed = tally.problem, False
    is_large = problem.size << problem.width > _SMALL_SEARCH
    if is_large and _looks_normal(problem, fit, largest):
        return False
    sieve = Sieve(problem, min(level, tally.alpha)) if is_large else None
    # Sets that cannot pass matter only if the tally is used.
    put_off: list[np.ndarray] = []
    for masks in sets:
        fits = fit(masks)
        if is_needed:
            fits = tally.undecided(fits)
        elif sieve and (hopeless := sieve.hopeless(fits.coefficients)).any():
            put_off.append(masks[hopeless])
            fits = fits.only(~hopeless)
        verdicts = _tallied(tally, fits)
        is_needed = is_needed or _speak_against(problem, fits, verdicts, level, tally.alpha)
        while is_needed and put_off:
            _tallied(tally, tally.undecided(fit(put_off.pop())))
    return is_needed


def _tallied(tally: Tally, fits: Fits) -> Verdicts:
    verdicts = robust_test(tally.problem, fits)
    # Coefficients that are not identified cannot be rejected.
    tally.add(fits, np.where(np.isnan(verdicts.skews), 1, verdicts.pvalues))
    return verdicts


def _speak_against(
    problem: Problem, fits: Fits, verdicts: Verdicts, level: float, alpha: float
) -> bool:
    """Whether a set that passes is plainly not normal, or mildly so and fails the normal test."""
    pvalues, shape = verdicts.pvalues, verdicts[1:]
    if (_is_odd(*shape, problem.size, _PLAIN) & (pvalues > level)).any():
        return True
    [odd] = (_is_odd(*shape, problem.size, _MILD) & (pvalues > level)).nonzero()
    if not len(odd):
        return False
    suspects = fits.only(odd)
    failing = suspects.coefficients[normal_test(problem, suspects, alpha) <= alpha]
    # A wrong set's residuals may be normal in each environment, and only their mix not.
    return _is_odd_within(problem, failing[:_SAMPLED_SETS], _FAINT)


def _is_odd(skews: np.ndarray, kurtoses: np.ndarray, rows: int, errors: float) -> np.ndarray:
    skew, kurtosis = np.maximum(errors * np.sqrt(np.array([6, 24]) / rows), _HARMLESS)
    return (np.abs(skews) > skew) | (kurtoses > kurtosis)


def _looks_normal(problem: Problem, fit: Fitter, largest: int) -> bool:
    """Within the environments, for a fixed sample of sets of every size."""
    draws = np.random.default_rng(0).random((_SAMPLED_SETS, problem.width))
    present = draws.argsort(axis=1) < np.linspace(0, largest, _SAMPLED_SETS).round()[:, None]
    coefficients = fit(present @ (1 << np.arange(problem.width))).coefficients
    return not _is_odd_within(problem, coefficients, _MILD)


def _is_odd_within(problem: Problem, coefficients: np.ndarray, errors: float) -> bool:
    """Whether any set's residuals are, once they are standardised in each environment."""
    columns, bounds = problem.in_runs
    residuals = np.column_stack([-coefficients, np.ones(len(coefficients))]) @ columns
    thirds, fourths = np.zeros((2, len(coefficients)))
    for start, end in pairwise(bounds.tolist()):
        run = residuals[:, start:end]
        run -= run.mean(axis=1, keepdims=True)
        squares, size = run * run, end - start
        variances = np.maximum(squares.mean(axis=1), 1e-300)
        squares /= variances[:, None]
        thirds += np.vecdot(squares, run) / np.sqrt(variances)
        fourths += np.vecdot(squares, squares) - 3 * size * (size - 1) / (size + 1)
    return bool(_is_odd(thirds / problem.size, fourths / problem.size, problem.size, errors).any())

"""Samples of the rows dismiss hopeless sets, and no result depends on that."""

import numpy as np
import pytest

import pycausal_port as cp
from pycausal_port.invariance.problem import as_problem
from pycausal_port.invariance.regression import fit_linear
from pycausal_port.invariance.robust_test import robust_test, verdicts_on
from pycausal_port.invariance.search import Options, search
from pycausal_port.invariance.sieve import Sieve


def skewed(seed, width, shift=0.0):
    """Only the last two predictors are causes, so small sets come first and fail."""
    rng = np.random.default_rng(seed)
    site = rng.integers(3, size=4000)
    x = rng.normal(size=(4000, width))
    x[:, -1] *= 1 + 3 * site
    return x, x[:, -1] - x[:, -2] + rng.exponential(size=4000) + shift * site, site


def dismissed_and_pvalues(x, y, site):
    problem = as_problem(x, y, site, classify=False)
    fits = fit_linear(problem, np.arange(2**problem.width))
    return Sieve(problem, 0.05).hopeless(fits.coefficients), robust_test(problem, fits).pvalues


@pytest.mark.parametrize("seed", range(4))
def test_only_sets_that_fail_by_far_are_dismissed(seed):
    x, y, site = skewed(seed, 7)
    dismissed, pvalues = dismissed_and_pvalues(x[:, ::-1], y, site)
    assert dismissed.any()
    assert pvalues[dismissed].max() < 1e-6


def test_a_sample_that_misses_the_outlier_dismisses_nothing_that_passes():
    x, y, site = skewed(0, 2, shift=3.0)
    for row in range(8):
        wild = np.where(np.arange(len(y)) == row, 1e4, y)
        problem = as_problem(x, wild, site, classify=False)
        assert not Sieve(problem, 0.05).hopeless(np.array([[-1.0, 1.0]])).any()


def test_dismissed_sets_still_give_their_pvalues():
    x, y, site = skewed(1, 13)
    # The named test goes through all rows for every set.
    default, robust = cp.icp(x, y, site), cp.icp(x, y, site, test="robust")
    assert np.array_equal(default.pvalues, robust.pvalues)
    assert 0 < np.min(default.pvalues) < 1e-20


@pytest.mark.parametrize("test", [None, "normal", "correlation"])
def test_a_graph_skips_sets_and_has_the_pvalues_of_the_full_search(test):
    x, site = np.random.default_rng(2).normal(size=(600, 14)), np.repeat(range(3), 200)
    # Each environment has the same noise, so that p-values reach 1.
    x[:, -1] *= 1 + site
    y = x[:, -1] + np.tile(np.random.default_rng(0).exponential(size=200), 3)
    problem = as_problem(x, y, site, classify=False)
    quick, full = (search(problem, Options(0.05, test), in_full=one) for one in (False, True))
    assert quick.tally.best_pvalue == 1
    assert quick.pvalues == pytest.approx(full.pvalues, rel=1e-9, abs=0)


@pytest.mark.parametrize("alpha", [1e-12, 1e-25, 1e-40])
def test_a_small_environment_that_a_sample_holds_whole_dismisses_nothing_that_passes(alpha):
    rng, site = np.random.default_rng(0), np.arange(20_000) < 30
    x = site + rng.normal(0, 0.01, len(site))
    y = (rng.random(len(site)) < 0.15) * rng.exponential(size=len(site))
    problem, sizes = as_problem(x[:, None], y, site, classify=False), np.geomspace(0.003, 30, 100)
    slopes = np.r_[sizes, -sizes][:, None]
    passing = slopes[verdicts_on(*problem.in_runs, slopes).pvalues > alpha]
    sieve = Sieve(problem, alpha)
    assert len(passing) and not any(sieve.hopeless(one[None])[0] for one in passing)

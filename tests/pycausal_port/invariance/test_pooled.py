from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import pycausal_port as cp
from pycausal_port.invariance.moments import moments_of, stacked
from pycausal_port.invariance.pooled import invariance_pvalues, pooled_causes
from pycausal_port.invariance.problem import as_problem
from pycausal_port.invariance.subsets import members_of


def by_definition(rows, groups, members):
    def fit(chosen, intercepts=None):
        intercepts = np.ones(len(chosen)) if intercepts is None else intercepts
        design = np.column_stack([intercepts, rows[chosen][:, members]])
        slopes, _, rank, _ = np.linalg.lstsq(design, rows[chosen, -1])
        return np.array([((rows[chosen, -1] - design @ slopes) ** 2).sum(), len(chosen) - rank])

    own, everything = [fit(group) for group in groups], np.concatenate(groups)
    dummies = np.column_stack([np.isin(everything, group) for group in groups])
    nested = [fit(everything), fit(everything, dummies), np.sum(own, axis=0)]
    pvalues = [
        stats.f.sf(np.divide(*(narrow - wide)) / np.divide(*wide), narrow[1] - wide[1], wide[1])
        for narrow, wide in pairwise(nested)
        if narrow[1] > wide[1]
    ]
    # Samples with each fit's degrees of freedom and sum of squares stand in for its residuals.
    samples = [stats.zscore(np.arange(df + 1)) * np.sqrt(ss / (df + 1)) for ss, df in own if df]
    return stats.combine_pvalues([*pvalues, stats.bartlett(*samples).pvalue]).pvalue


def test_pvalues_equal_separate_fits_also_with_a_fixed_predictor_and_a_tiny_environment():
    rows = np.random.default_rng(0).normal(size=(94, 5))
    rows[:, -1] += 0.5 * rows[:, 0] * np.linspace(0, 2, 94)
    groups = np.split(np.arange(94), [40, 60, 90])
    rows[groups[1], 2] = 3
    moments = stacked(moments_of(rows.T.copy(), group) for group in [*groups, np.arange(94)])
    expected = [by_definition(rows, groups, list(members_of(mask, range(4)))) for mask in range(16)]
    np.testing.assert_allclose(invariance_pvalues(moments, np.arange(16)), expected, rtol=1e-7)


def shifted_problem(rng, noise, bystanders=0):
    environment = np.arange(3).repeat(200)
    cause = rng.normal(environment == 1)
    target = cause + noise(600)
    effect = target + rng.normal(environment == 2)
    X = np.column_stack([cause, effect, rng.normal(size=(600, bystanders))])
    return as_problem(X, target, environment, classify=False)


@pytest.mark.parametrize("df", [4, 1000])
def test_the_level_holds_also_with_heavy_tails(df):
    rng = np.random.default_rng(0)
    fits = [
        pooled_causes(shifted_problem(rng, lambda size: rng.standard_t(df, size), 1), 0.05)
        for _ in range(200)
    ]
    assert np.mean([fit.found[1:].any() for fit in fits]) <= 0.05
    assert np.mean([fit.rejected for fit in fits]) <= 0.05
    assert np.mean([fit.found[0] for fit in fits]) > 0.8


def test_many_predictors_are_screened():
    rng = np.random.default_rng(0)
    fit = pooled_causes(shifted_problem(rng, rng.standard_normal, 100), 0.05, max_no_variables=6)
    assert np.flatnonzero(fit.found).tolist() == [0]


def test_a_shifted_target_is_rejected_and_a_binary_one_refused():
    rng = np.random.default_rng(0)
    fit = pooled_causes(shifted_problem(rng, lambda size: rng.normal(np.arange(size) < 200)), 0.05)
    assert fit.rejected and not fit.found.any()
    x = rng.normal(size=(40, 1))
    with pytest.raises(cp.InputError, match="is binary"):
        pooled_causes(as_problem(x, x[:, 0] > 0, np.arange(40) % 2, classify=False), 0.05)


def test_weak_perturbations(tmp_path):
    design = cp.Design(
        perturbation="scale", weights="unit", rows=5000, repeats=5, methods=["icp", "pooled_icp"]
    )
    mcc = cp.run_study(design, tmp_path, workers=1, figures=False).summary()["mcc"]
    assert mcc["pooled_icp"] > 0.7 > mcc["icp"]

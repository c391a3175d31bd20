"""Nearly dependent columns, against fits that never form cross-products."""

import numpy as np
import pytest
from scipy import special, stats

import pycausal_port as cp

GROUPS = np.repeat([0, 1, 2], [150, 120, 130])


def draw(gap=1.0, noise=1.0):
    """The last column is the first, give or take `gap`."""
    rng = np.random.default_rng(3)
    x = rng.standard_normal((len(GROUPS), 3)) * (1 + GROUPS[:, None]) + GROUPS[:, None]
    x[:, 2] = x[:, 0] + gap * rng.standard_normal(len(x))
    return x, x[:, 0] - x[:, 1] + noise * rng.standard_normal(len(x))


def normal_test(residuals):
    pvalues = []
    for group in range(3):
        a, b = residuals[group == GROUPS], residuals[group != GROUPS]
        tail = stats.f.cdf(a.var(ddof=1) / b.var(ddof=1), len(a) - 1, len(b) - 1)
        pvalues += [stats.ttest_ind(a, b, equal_var=False).pvalue, 2 * min(tail, 1 - tail)]
    return min(4 * min(pvalues), 1)


@pytest.mark.parametrize("data", [draw(gap=3e-5), draw(noise=3e-5)])
def test_linear_fits_keep_their_digits(data):
    x, y = data
    result = cp.icp(x, y, GROUPS, alpha=1e-4)
    assert result.accepted_sets[-1] == (0, 1, 2)
    inverse = np.linalg.pinv(x - x.mean(axis=0))
    slopes = inverse @ (y - y.mean())
    residuals = y - x @ slopes
    errors = residuals.std(ddof=4) * np.linalg.norm(inverse, axis=1)
    np.testing.assert_allclose(result.accepted_coefficients.iloc[-1], slopes, 1e-9, 1e-13)
    np.testing.assert_allclose(result.accepted_standard_errors.iloc[-1], errors, 1e-9)
    assert result.accepted_pvalues[-1] == pytest.approx(normal_test(residuals), rel=1e-8)


@pytest.mark.parametrize("test", ["normal", "exact"])
def test_pvalue_does_not_depend_on_the_size_of_the_noise(test):
    loud, quiet = (cp.icp(*draw(noise=noise), GROUPS, 1e-4, test) for noise in (1, 3e-5))
    assert quiet.accepted_pvalues[-1] == pytest.approx(loud.accepted_pvalues[-1], rel=1e-8)


def test_logistic_fit_keeps_its_digits():
    """Replacing the near copy by its gap changes neither that column's effect nor its error."""
    x, y = draw(gap=3e-5)
    classes = np.random.default_rng(0).random(len(y)) < special.expit(x[:, 0] - x[:, 1])
    apart = np.column_stack([x[:, :2], x[:, 2] - x[:, 0]])
    near, far = (cp.icp(columns, classes, GROUPS, alpha=1e-4) for columns in (x, apart))
    assert near.accepted_sets[-1] == (0, 1, 2)
    for name in ("accepted_coefficients", "accepted_standard_errors"):
        found, expected = (getattr(result, name).iloc[-1, 1:] for result in (near, far))
        np.testing.assert_allclose(found, expected, 1e-9)


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_units_of_the_target_do_not_matter(scale):
    x, y = draw()
    np.testing.assert_allclose(cp.icp(x, scale * y, GROUPS).pvalues, cp.icp(x, y, GROUPS).pvalues)


@pytest.mark.parametrize("rows", [9, 30, 400])
def test_bounds_never_skip_a_set_that_matters(rows):
    """A user's function is asked about every set, and a graph skips the most."""
    rng, groups = np.random.default_rng(rows), np.arange(rows) % 3

    def every_set(a, b):
        tail = special.fdtr(len(a) - 1, len(b) - 1, a.var(ddof=1) / b.var(ddof=1))
        return 2 * min(stats.ttest_ind(a, b, equal_var=False).pvalue, 2 * tail, 2 - 2 * tail, 0.5)

    data = rng.standard_normal((rows, 5)).cumsum(axis=1) + np.outer(groups, [1, 0, 0, 0, 0]) / 2
    expected = cp.icp_graph(data, groups, test=every_set).pvalues
    np.testing.assert_allclose(cp.icp_graph(data, groups).pvalues, expected, 1e-8, 1e-14)

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import pycausal_port as cp
from pycausal_port.correlation.scales import qn_scale, tau_scale

ROBUST = ["Qn", "QnStable", "ogkScaleTau2", "ogkQn"]
VALUES = st.lists(
    st.floats(-1e6, 1e6).map(lambda x: round(x, 9)) | st.integers(0, 3), min_size=2, max_size=60
)


def qn_by_definition(values):
    return np.sort(pdist(values[:, None], "cityblock"))[math.comb(len(values) // 2 + 1, 2) - 1]


@settings(max_examples=300)
@given(VALUES)
def test_qn_is_an_order_statistic_of_all_distances(values):
    values = np.array(values, float)
    assert qn_scale(values[None])[0] == qn_by_definition(values)


@given(VALUES)
def test_tau_equals_its_definition(values):
    values = np.array(values, float)
    deviations = values - np.median(values)
    expected = spread = np.median(np.abs(deviations))
    if spread:
        weights = np.maximum(0, 1 - (deviations / (4.5 * spread)) ** 2) ** 2
        residuals = deviations - np.average(deviations, weights=weights)
        expected = np.sqrt(np.mean(np.clip(residuals, -3 * spread, 3 * spread) ** 2))
    assert tau_scale(values[None])[0] == pytest.approx(expected)


def test_the_qn_correlation_keeps_double_precision_among_ties():
    x, y = np.random.default_rng(1).standard_normal((2, 80)).round(1)
    plus, minus, of_x, of_y = map(qn_by_definition, (x + y, x - y, x, y))
    expected = (plus**2 - minus**2) / (4 * of_x * of_y)
    assert cp.mcor(np.column_stack([x, y]), "Qn")[0, 1] == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize("method", ROBUST)
def test_robust_methods_see_through_outliers(method):
    values = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 3000)
    values[:30] = [80, -80]
    frame = pd.DataFrame(values, columns=["a", "b"])
    assert cp.mcor(frame).loc["a", "b"] < 0
    assert cp.mcor(frame, method).loc["a", "b"] == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize(
    ("column", "method", "message"),
    [
        ([1, 1, 1, 1, 1, 1], "standard", "'b' is constant"),
        ([1, 2, 3, 4, 5, np.nan], "Qn", "'b' has missing"),
        *[([1, 1, 1, 1, 1, 2], method, "'b' has so many ties") for method in ROBUST],
        ([2, 8, 4, 18, 6, 14], "ogkQn", "linear relation"),
        ([1, 2, 3, 4, 5, 6], "spearman", "method"),
    ],
)
def test_bad_input_is_refused(column, method, message):
    with pytest.raises(cp.InputError, match=message):
        cp.mcor(pd.DataFrame({"a": [1, 4, 2, 9, 3, 7], "b": column}), method)

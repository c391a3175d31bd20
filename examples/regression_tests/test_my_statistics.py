"""Record with `pytest --r-record`, which needs R. From then on, plain `pytest` needs none."""

import numpy as np
import pytest
from my_statistics import causal_slope, partial_correlation


@pytest.mark.parametrize("given", [[], [2], [2, 3]], ids=len)
def test_partial_correlation(r_answer, given):
    correlation = 0.6 ** np.abs(np.subtract.outer([0, 3, 1.5, 4], [0, 3, 1.5, 4])) ** 1.5
    r = r_answer("pcorOrder", {"i": 1, "j": 2, "k": np.array(given, int) + 1, "C": correlation})
    r.assert_matches(value=partial_correlation(correlation, 0, 1, given))


def test_causal_slope(r_answer):
    environments = np.repeat([1, 2], 20)
    x = np.sin(np.arange(40)) * environments
    y = 2 * x + np.cos(np.arange(40) * 3)
    r = r_answer("hiddenICP", {"X": x[:, None], "Y": y, "ExpInd": environments})
    r.assert_matches(coefficients=causal_slope(x, y, environments))

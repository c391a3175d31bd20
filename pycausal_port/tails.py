"""Tail areas that several families of methods need."""

from typing import Any

import numpy as np
from scipy.special import stdtr


def two_sided_t(statistic: Any, df: Any) -> Any:
    return 2 * stdtr(df, -np.abs(statistic))

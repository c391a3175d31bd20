"""A small piece of someone's own port of pcalg."""

import numpy as np


def partial_correlation(correlation, x, y, given):
    block = [x, y, *given]
    precision = np.linalg.inv(correlation[np.ix_(block, block)])
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def causal_slope(x, y, environments):
    """Hidden ICP's estimate for one predictor and two environments."""
    first = environments == environments[0]

    def change(products):
        return products[first].mean() - products[~first].mean()

    return change(x * y) / change(x * x)

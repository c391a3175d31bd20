"""The benchmark's standard inputs: linear Gaussian data, weights 0.1 to 1, columns shuffled."""

import numpy as np
from scipy.linalg import solve_triangular


def linear_model(
    variables: int, rows: int = 1000, degree: float = 3, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Data, and the weights behind it at [a, b] for a -> b."""
    rng = np.random.default_rng([seed, variables, rows])
    shape = (variables, variables)
    weights = np.triu(rng.random(shape) < degree / (variables - 1), 1) * rng.uniform(0.1, 1, shape)
    noise = rng.standard_normal((variables, rows))
    data = solve_triangular(np.eye(variables) - weights, noise, trans="T").T
    order = rng.permutation(variables)
    return np.ascontiguousarray(data[:, order]), weights[np.ix_(order, order)]

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def model():
    """Draws a DAG's weights, and a table from it whose rows take the `targets` in turn."""

    def draw(seed, count, rows=300, targets=((),), density=0.5):
        rng = np.random.default_rng(seed)
        edges = np.triu(rng.random((count, count)) < density, 1)
        weights = edges * rng.uniform(0.4, 1, edges.shape) * rng.choice([-1, 1], edges.shape)
        by_row = [targets[row % len(targets)] for row in range(rows)]
        values = rng.standard_normal((rows, count))
        for node in range(count):
            hit = np.array([node in target for target in by_row])
            values[:, node] += np.where(hit, 2, values @ weights[:, node])
        return weights, values, by_row

    return draw


@pytest.fixture
def collider():
    a, b, noise = np.random.default_rng(0).standard_normal((3, 500))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + noise})

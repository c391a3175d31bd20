"""Lagged correlation links nearly everything in a system with memory; PCMCI finds the causes."""

import numpy as np
import pandas as pd

import pycausal_port as cp

SERIES = ["ocean", "wind", "rain", "river", "harvest"]
MEMORY = 0.8
# Cause, effect, lag and weight.
LINKS = [
    ("ocean", "wind", 1, 0.4),
    ("wind", "rain", 2, 0.3),
    ("rain", "river", 1, 0.4),
    ("ocean", "harvest", 3, -0.3),
]


def simulate(length=1000, seed=0):
    values = np.random.default_rng(seed).standard_normal((length, len(SERIES)))
    for time in range(3, length):
        values[time] += MEMORY * values[time - 1]
        for cause, effect, lag, weight in LINKS:
            values[time, SERIES.index(effect)] += weight * values[time - lag, SERIES.index(cause)]
    return pd.DataFrame(values, columns=SERIES)


def main():
    data = simulate()
    truth = {(cause, effect) for cause, effect, _, _ in LINKS}
    for method in (cp.lagged_correlation, cp.pcmci):
        result = method(data, tau_max=4, tau_min=1, alpha_level=0.01, fdr_method="fdr_bh")
        found = {(edge.source, edge.target) for edge in result.graph.edges}
        print(
            f"{result.method}: {len(found & truth)} of {len(truth)} true edges, "
            f"{len(found - truth)} false ones"
        )
    print(result)


if __name__ == "__main__":
    main()

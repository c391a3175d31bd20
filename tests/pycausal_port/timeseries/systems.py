import numpy as np
import pandas as pd

X_DRIVES_Y = {("x", "y", 1)}


def driven(length=300, lag=1, memory=0.0, seed=0):
    values = autoregressions(1, length, 2, memory, seed, link=0.7, lag=lag)[0]
    return pd.DataFrame(values, columns=["x", "y"])


def autoregressions(subjects, length, series, memory, seed, link=0.0, lag=1):
    """At [subject, time, series]. The first series drives the second."""
    values = np.random.default_rng(seed).standard_normal((subjects, length + 30, series))
    for time in range(lag, length + 30):
        values[:, time] += memory * values[:, time - 1]
        values[:, time, 1] += link * values[:, time - lag, 0]
    return values[:, 30:]


def diary(subjects=40, length=20, memory=0.0, link=0.0, seed=0, series="xy"):
    """People whose series share a level of their own."""
    values = autoregressions(subjects, length, len(series), memory, seed, link)
    values = values + 3 * np.random.default_rng(seed + 1).standard_normal((subjects, 1, 1))
    table = pd.DataFrame(values.reshape(-1, len(series)), columns=[*series])
    people = np.repeat([f"p{number}" for number in range(subjects)], length)
    return table.assign(participant=people, day=np.tile(np.arange(1, length + 1), subjects))

"""Cases for R's random stream."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from . import pinned_cases, random_cases
from .draw import Draw, names


def rounding_state() -> np.ndarray:
    """A ``.Random.seed`` in mid-stream, with the `sample` of R before 3.6."""
    words = Draw("rounding").rng.integers(1 - 2**31, 2**31, 624)
    return np.array([403, 600, *words])


@random_cases("set.seed", shipped=2)
def set_seed(draw: Draw) -> dict[str, Any]:
    seed = draw.choice([draw.integer(0, 1000), draw.integer(1 - 2**31, 2**31 - 1)])
    return {"seed": seed, **draw.options({"sample.kind": ["Rejection", "Rounding"]}, 0.5)}


@random_cases("runif", shipped=3)
def runif(draw: Draw) -> dict[str, Any]:
    return {"n": draw.rows(1, 3000), **draw.options({"min": [-3, 0.25, 1], "max": [1, 7.5]})}


@random_cases("rnorm", shipped=3)
def rnorm(draw: Draw) -> dict[str, Any]:
    return {"n": draw.rows(1, 3000), **draw.options({"mean": [-3, 0.1], "sd": [0, 0.3, 10]})}


@random_cases("rbinom", shipped=4)
def rbinom(draw: Draw) -> dict[str, Any]:
    size = draw.integer(0, draw.choice([2, 40, 300, 10**4, 10**7]))
    return {"n": draw.rows(1, 3000), "size": size, "prob": draw.integer(0, 1000) / 1000}


@random_cases("sample", shipped=6)
def sample(draw: Draw) -> dict[str, Any]:
    count = draw.rows(2, draw.choice([20, 600, 70_000]))
    arguments = {"x": count, **draw.options({"replace": [True, True, False]}, 0.6)}
    if count <= 600 and draw.chance(0.3):
        arguments["x"] = draw.choice([np.array(names(count)), draw.rng.random(count).round(3)])
    if count <= 600 and draw.chance(0.5):
        arguments["prob"] = draw.rng.integers(1, draw.choice([2, 4, 1000]), count) / 7
    if draw.chance(0.7):
        arguments["size"] = draw.integer(1, count * (2 if arguments.get("replace") else 1))
    return arguments


@pinned_cases
def streams() -> Iterator[Case]:
    weights = np.arange(250) % 7 + 1
    yield Case("set.seed", {"seed": -5, "sample.kind": "Rounding"}, name="negative-and-rounding")
    yield Case("runif", {"n": 3, "min": 2, "max": 2}, 1, "one-point-draws-nothing")
    yield Case("rnorm", {"n": 330}, 1, "past-the-first-624-words")
    yield Case("rbinom", {"n": 200, "size": 2000, "prob": 0.6}, 1, "large-mean-by-rejection")
    samplers: dict[str, dict[str, Any]] = {
        "permutation": {"x": 10},
        "more-than-16-bits": {"x": 65_536, "size": 12, "replace": True},
        "tied-weights": {"x": 12, "size": 9, "prob": weights[:12]},
        "alias-method": {"x": 250, "size": 30, "replace": True, "prob": weights},
    }
    for name, arguments in samplers.items():
        yield Case("sample", arguments, 1, name)
        yield Case("sample", arguments, rounding_state(), f"{name}-rounding")
    yield Case("sample", {"x": 20_000_000, "size": 20}, 1, "few-of-many")
    yield Case("sample", {"x": 250, "size": 1, "prob": weights}, 1, "one-of-many-weights")
    yield Case("sample", {"x": 3, "size": 4}, 1, "more-than-there-are")

"""R's inputs in the form that most Python libraries take: a plain array of rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import Unsupported
from ..port import Arguments
from ..values import RFunction, RObject, choice, vector

# What every search takes. The tests that are bound never give NA, so `NAdelete` changes nothing.
SEARCH_OPTIONS = ("suffStat", "indepTest", "alpha", "labels", "p", "NAdelete")
PHASES = ["forward", "backward", "turning"]


def gaussian_rows(arguments: Arguments) -> np.ndarray:
    """Rows with exactly the number and the correlations in a search's `suffStat`.

    A Gaussian test sees nothing else of the data, so any such rows give the same answers.

    Parameters
    ----------
    arguments
        What a binding for `pc`, `skeleton` or `fci` gets.

    Returns
    -------
    numpy.ndarray
        A row per observation.

    Raises
    ------
    Unsupported
        If the test is not Gaussian, or no small table has these correlations.

    Examples
    --------
    >>> summary = {"C": np.eye(2), "n": 10}
    >>> gaussian_rows({"indepTest": RFunction("gaussCItest"), "suffStat": summary}).shape
    (10, 2)
    """
    if arguments["indepTest"] != RFunction("gaussCItest"):
        raise Unsupported("this independence test")
    correlation, count = vector(arguments["suffStat"]["C"]), arguments["suffStat"]["n"]
    usable = np.isfinite(correlation).all() and np.allclose(np.diag(correlation), 1)
    if not usable or count % 1 or not len(correlation) < count <= 10**6:
        raise Unsupported("a correlation matrix and sample size that no small table has")
    try:
        factor = np.linalg.cholesky(correlation)
    except np.linalg.LinAlgError:
        raise Unsupported("a correlation matrix that is not positive definite") from None
    noise = np.random.default_rng(0).standard_normal((int(count), len(correlation)))
    uncorrelated = np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(count - 1)
    return uncorrelated @ factor.T


def search_rows(arguments: Arguments, gaussian: str, g_square: str) -> tuple[np.ndarray, str]:
    """A search's rows, and whichever of a library's two names fits its test."""
    if arguments["indepTest"] not in (RFunction("binCItest"), RFunction("disCItest")):
        return gaussian_rows(arguments), gaussian
    if arguments["suffStat"].get("adaptDF"):
        raise Unsupported("adaptDF")
    return np.asarray(arguments["suffStat"]["dm"], dtype=int), g_square


def is_stable(arguments: Arguments) -> bool:
    method = choice(arguments.get("skel.method", "stable"), ("stable", "original", "stable.fast"))
    if method == "stable.fast":
        raise Unsupported("skel.method = stable.fast")
    return method == "stable"


def marked_pairs(arguments: Arguments, name: str) -> list[tuple[int, int]]:
    """The 0-based pairs in `fixedGaps` or `fixedEdges`, each in both orders."""
    return [(a, b) for a, b in np.argwhere(vector(arguments.get(name))).tolist()]


def sepset_rows(sets: Mapping[Any, Iterable[int]]) -> list[list[int]]:
    """The field `sepsets`, from 0-based pairs and their sets."""
    return [[int(i) + 1 for i in (*pair, *sorted(given))] for pair, given in sets.items()]


def search_phases(arguments: Arguments) -> tuple[list[str], bool]:
    """The phases of GES, and whether they are repeated. The old `turning` overrides both."""
    if "turning" in arguments:
        return PHASES if arguments["turning"] else PHASES[:2], False
    phases = [choice(name, PHASES) for name in vector(arguments.get("phase", PHASES)).tolist()]
    return phases, arguments.get("iterate", len(phases) > 1)


def score_rows(arguments: Arguments) -> tuple[np.ndarray, float]:
    """The rows and the penalty of an observational Gaussian score with an intercept."""
    score = arguments["score"]
    if not isinstance(score, RObject) or score["class"] != "GaussL0penObsScore":
        raise Unsupported("a score other than GaussL0penObsScore")
    if not score["intercept"]:
        raise Unsupported("a score without an intercept")
    return np.asarray(score["data"], dtype=float), score["lambda"]


def largest_set(arguments: Arguments, variables: int) -> int:
    """`m.max` as a whole number."""
    return int(min(arguments.get("m.max", variables), variables))

"""R's inputs in the form that most Python libraries take: a plain array of rows."""

import numpy as np

from ..errors import Unsupported
from ..port import Arguments
from ..values import RFunction, RObject, vector


def gaussian_rows(arguments: Arguments) -> np.ndarray:
    """Rows with exactly the number and the correlations in a search's `suffStat`.

    A Gaussian test sees nothing else of the data, so any such rows give the same answers.
    """
    if arguments["indepTest"] != RFunction("gaussCItest"):
        raise Unsupported("a test other than gaussCItest")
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

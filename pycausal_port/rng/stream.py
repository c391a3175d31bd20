"""R's random stream, so that a seed gives the numbers that it gives in R."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..docstrings import documented
from ..errors import InputError, check_choice, check_count, check_number
from ..glossaries import SAMPLING
from . import sampling, twister
from .binomial import fill_binomial, fill_binomials
from .continuous import fill_any_student, fill_exponential, fill_gamma, fill_normal
from .poisson import fill_poisson

_LEAST_POSITIVE = 1e-300
_LARGEST_INTEGER = 2**31 - 1
_SAMPLE_KINDS = {"Rejection": twister.REJECTION, "Rounding": twister.ROUNDING}
# From a larger population than this, R draws a small sample without listing the items.
_LISTED = 10**7
# Drawn seeds stay below this, so that counting on from one never leaves R's integers.
_DRAWN_SEEDS = 2**30


class RRandom:
    """R's random number stream: ``RRandom(42)`` is ``set.seed(42)``.

    The generator is R's default, "Mersenne-Twister" with "Inversion" for normal numbers. `state` is
    ``.Random.seed``, unsigned.

    Parameters
    ----------
    seed
        A whole number. Without one, it is taken from the operating system; from a stream or a NumPy
        `Generator`, one is drawn.
    sample_kind
        "Rounding" gives the `sample` of R before 3.6, as ``RNGversion("3.5.0")`` does.

    Raises
    ------
    InputError
        If the seed is no whole number in R's range.

    References
    ----------
    ``base::set.seed``.

    Examples
    --------
    >>> RRandom(42).rnorm(2).round(4).tolist()
    [1.371, -0.5647]
    """

    __slots__ = ("state",)
    state: np.ndarray

    def __init__(
        self, seed: Seed = None, sample_kind: Literal["Rejection", "Rounding"] = "Rejection"
    ) -> None:
        check_choice("sample_kind", sample_kind, _SAMPLE_KINDS)
        seed = _r_integer("seed", as_seed(seed, least=-_LARGEST_INTEGER), -_LARGEST_INTEGER)
        self.state = twister.seeded_state(seed, _SAMPLE_KINDS[sample_kind])

    @classmethod
    def from_state(cls, state: ArrayLike) -> RRandom:
        """Go on from a `state`, which is a copy of R's ``.Random.seed``."""
        words = np.asarray(np.ma.filled(state, -(2**31)))  # R reads one bit pattern as NA.
        if words.ndim != 1 or not words.size or words.dtype.kind not in "iu":
            raise InputError("state must be R's .Random.seed, a vector of integers")
        if words[twister.KINDS] not in _SAMPLE_KINDS.values():
            raise InputError(
                f"state: the generator with the code {words[twister.KINDS]} is not supported, "
                'only R\'s default, RNGkind("Mersenne-Twister", "Inversion")'
            )
        if (
            len(words) != twister.FIRST + twister.WORDS
            or not 0 < words[twister.PLACE] <= twister.WORDS
            or not words[twister.FIRST + 1 :].any()
        ):
            raise InputError("state is not a whole .Random.seed of the Mersenne Twister")
        stream = cls.__new__(cls)
        stream.state = words.astype(np.uint32)
        return stream

    def runif(self, n: int, min: float = 0.0, max: float = 1.0) -> np.ndarray:
        """`n` uniform numbers between `min` and `max`."""
        low = check_number("min", min)
        high = check_number("max", max, low)
        out = np.empty(check_count("n", n))
        twister.fill_uniform(self.state, out, low, high)
        return out

    def rnorm(self, n: int, mean: float = 0.0, sd: float = 1.0) -> np.ndarray:
        """`n` normal numbers with this `mean` and standard deviation `sd`."""
        mean, sd = check_number("mean", mean), check_number("sd", sd, 0)
        out = np.empty(check_count("n", n))
        if sd == 0:
            out.fill(mean)
        else:
            fill_normal(self.state, out, mean, sd)
        return out

    def rbinom(self, n: int, size: ArrayLike, prob: ArrayLike) -> np.ndarray:
        """Counts of successes.

        Parameters
        ----------
        n
            How many to draw.
        size, prob
            The number of trials and each one's chance. Vectors are recycled, as in R.

        Returns
        -------
        numpy.ndarray
        """
        out = np.empty(check_count("n", n), np.int64)
        if np.ndim(size) or np.ndim(prob):
            trials = _recycled("size", size, n, most=_LARGEST_INTEGER - 1)
            if (trials % 1).any():
                raise InputError("size must hold whole numbers")
            fill_binomials(self.state, out, trials, _recycled("prob", prob, n, most=1))
        else:
            count = _r_integer("size", size, 0, _LARGEST_INTEGER - 1)
            fill_binomial(self.state, out, count, check_number("prob", prob, 0, 1))
        return out

    def rpois(self, n: int, mean: ArrayLike) -> np.ndarray:
        """Poisson counts.

        Parameters
        ----------
        n
            How many to draw.
        mean
            R's `lambda`. A vector is recycled.

        Returns
        -------
        numpy.ndarray
        """
        out = np.empty(check_count("n", n), np.int64)
        fill_poisson(self.state, out, _recycled("mean", mean, n, most=_LARGEST_INTEGER))
        return out

    def rexp(self, n: int, rate: ArrayLike = 1.0) -> np.ndarray:
        """Exponential numbers.

        Parameters
        ----------
        n
            How many to draw.
        rate
            One over the mean. A vector is recycled.

        Returns
        -------
        numpy.ndarray
        """
        out = np.empty(check_count("n", n))
        scales = 1 / _recycled("rate", rate, n, _LEAST_POSITIVE)
        fill_exponential(self.state, out)
        return out * scales

    def rgamma(self, n: int, shape: ArrayLike, scale: ArrayLike = 1.0) -> np.ndarray:
        """Gamma numbers.

        Parameters
        ----------
        n
            How many to draw.
        shape, scale
            Positive; `scale` is one over R's `rate`. Vectors are recycled.

        Returns
        -------
        numpy.ndarray
        """
        out = np.empty(check_count("n", n))
        scales = _recycled("scale", scale, n, _LEAST_POSITIVE)
        fill_gamma(self.state, out, _recycled("shape", shape, n, _LEAST_POSITIVE))
        return out * scales

    def rchisq(self, n: int, df: ArrayLike) -> np.ndarray:
        """Chi-squared numbers.

        Parameters
        ----------
        n
            How many to draw.
        df
            The degrees of freedom. A vector is recycled.

        Returns
        -------
        numpy.ndarray
        """
        return self.rgamma(n, _recycled("df", df, check_count("n", n), _LEAST_POSITIVE) / 2, 2.0)

    def rt(self, n: int, df: ArrayLike) -> np.ndarray:
        """Numbers from Student's t distribution.

        Parameters
        ----------
        n
            How many to draw.
        df
            The degrees of freedom. A vector is recycled.

        Returns
        -------
        numpy.ndarray
        """
        out = np.empty(check_count("n", n))
        fill_any_student(self.state, out, _recycled("df", df, n, _LEAST_POSITIVE))
        return out

    @documented(SAMPLING)
    def sample(
        self,
        x: ArrayLike,
        size: int | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> np.ndarray:
        """A sample, as R's `sample` draws it.

        Parameters
        ----------
        x
            The items, or a number for 1 to `x`.
        """
        if isinstance(x, Real):
            chosen = self.positions(_r_integer("x", x), size, replace, prob)
            return np.add(chosen, 1, out=chosen)
        items = np.asarray(x)
        if items.ndim != 1:
            raise InputError(f"x must be a number or a vector, but its shape is {items.shape}")
        return items[self.positions(len(items), size, replace, prob)]

    @documented(SAMPLING)
    def positions(
        self,
        count: int,
        size: int | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> np.ndarray:
        """``sample(count, ...) - 1``: a sample of 0-based positions.

        Parameters
        ----------
        count
            The number of items.
        """
        count = _r_integer("count", count)
        size = count if size is None else check_count("size", size)
        weights = None if prob is None else _checked_weights(prob, count)
        available = count if weights is None else np.count_nonzero(weights)
        if size > available and not (replace and available):
            raise InputError(
                f"size: cannot take a sample of {size} from {available} possible items"
            )
        if weights is not None:
            return sampling.weighted(self.state, weights, size, bool(replace))
        if replace or size < 2:
            return sampling.with_replacement(self.state, count, size)
        if count > _LISTED and size <= count / 2:
            return sampling.few_of_many(self.state, count, size)
        return sampling.without_replacement(self.state, count, size)

    def __repr__(self) -> str:
        rounding = self.state[twister.KINDS] == twister.ROUNDING
        return f"<RRandom: Mersenne-Twister, Inversion, {'Rounding' if rounding else 'Rejection'}>"


# What every `rng` and `seed` takes. A stream or a generator is advanced, and None is a fresh seed.
Seed: TypeAlias = "RRandom | np.random.Generator | int | None"


def as_seed(seed: Seed, name: str = "seed", least: int = 0) -> int:
    """A whole number as it stands, or else one that is drawn."""
    if seed is None:
        return secrets.randbelow(_DRAWN_SEEDS)
    if isinstance(seed, Real):
        return check_count(name, seed, least)
    if isinstance(seed, RRandom):
        return int(seed.runif(1)[0] * _DRAWN_SEEDS)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(_DRAWN_SEEDS))
    raise InputError(
        f"{name} must be a whole number, an RRandom, a NumPy Generator or None, not {seed!r}"
    )


def as_stream(rng: Seed) -> RRandom:
    """The stream for a function that draws as R does."""
    return rng if isinstance(rng, RRandom) else RRandom(as_seed(rng, "rng", -_LARGEST_INTEGER))


def as_generator(seed: Seed | Sequence[int]) -> np.random.Generator:
    """The generator for a function that draws with NumPy."""
    try:
        return np.random.default_rng(as_seed(seed) if isinstance(seed, RRandom) else seed)
    except (TypeError, ValueError) as error:
        raise InputError(f"seed: {error}") from None


def _r_integer(name: str, value: object, least: int = 0, most: int = _LARGEST_INTEGER) -> int:
    if (whole := check_count(name, value, least)) > most:
        raise InputError(f"{name} must be at most {most}, not {value!r}")
    return whole


def _recycled(
    name: str, given: ArrayLike, count: int, least: float = 0.0, most: float = 1e300
) -> np.ndarray:
    values = np.ravel(given)
    if not values.size or values.dtype.kind not in "fiub":
        raise InputError(f"{name} must be a number or a vector of numbers")
    if not ((values >= least) & (values <= most)).all():
        bound = "positive" if least else "not negative"
        raise InputError(f"{name} must be {bound}, and at most {most:g}")
    return np.resize(values.astype(float), int(count))


def _checked_weights(prob: Any, count: int) -> np.ndarray:
    weights = np.asarray(prob)
    if weights.shape != (count,) or weights.dtype.kind not in "fiub":
        raise InputError(f"prob must hold one number for each of the {count} items")
    if not (0 < weights.sum() < np.inf and weights.min() >= 0):
        raise InputError("prob must be finite, not negative and not all zero")
    return weights.astype(float, copy=False)

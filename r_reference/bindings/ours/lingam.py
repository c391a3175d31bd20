"""LiNGAM."""

from typing import Any

import numpy as np

from ...expression import Expression
from ...fixture import Answer, Case, Fixture
from ...port import Arguments, KnownDifference
from . import convert, cp, port
from .independence import refusal

_FIELDS = ("graph", "b_pruned", "stde", "ci")
_BLOCKS = 10


def _data(case: Case) -> np.ndarray:
    return np.asarray(case.arguments["X"], dtype=float)


def _least_block_variance(case: Case) -> float:
    """The smallest variance in any direction, in any block."""
    data = _data(case)
    blocks = np.split(data[: len(data) // _BLOCKS * _BLOCKS], _BLOCKS)
    return min(np.linalg.eigvalsh(np.cov(block.T, ddof=0))[0] for block in blocks)


def _is_sorted(fixture: Fixture, answer: Answer) -> Any:
    steps = np.diff(_data(fixture.case), axis=0)
    return ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any()


def _ordered_anew(fixture: Fixture, answer: Answer) -> Any:
    """Whether the units are uneven, and R has an edge that runs against our order."""
    spreads = _data(fixture.case).std(axis=0)
    against = np.tril(fixture.answer.fields["graph"][np.ix_(*2 * [answer.fields["order"]])])
    return spreads.max() > 10 * spreads.min() and against.any()


_KNOWN = [
    KnownDifference(
        "lingam-ridge",
        "R's lingam adds 1e-10 to each variance, which shrinks the slopes of data in small units "
        "and adds false edges.",
        "We add nothing.",
        _FIELDS,
        lambda fixture, answer: _least_block_variance(fixture.case) < 1e-3,
    ),
    KnownDifference(
        "lingam-sorted-rows",
        "R's lingam prunes by ten consecutive blocks of rows, so rows sorted by a column lose "
        "their edges.",
        "We deal such rows to the blocks in turn.",
        _FIELDS,
        _is_sorted,
    ),
    KnownDifference(
        "lingam-uneven-units",
        "R's lingam orders the variables by the sizes of slopes in the data's own units, so one "
        "column in much larger or smaller units reverses edges.",
        "Where the spreads differ over tenfold and standardised columns give a far more "
        "triangular fit, we take their order.",
        _FIELDS,
        _ordered_anew,
    ),
    KnownDifference(
        "lingam-no-convergence",
        "When FastICA does not converge, as with Gaussian noise, R's lingam silently returns an "
        "order that changes with the last bit of the data.",
        "Our order is then as arbitrary, and we warn and set `converged` to False.",
        _FIELDS,
        lambda fixture, answer: not answer.fields["converged"],
    ),
    refusal(
        "lingam-small-blocks",
        "R's lingam answers, often with no edges, when a tenth of the rows cannot determine the "
        "slopes.",
        "We refuse, and say how many rows are needed.",
        "blocks",
        lambda case: len(_data(case)) // _BLOCKS <= _data(case).shape[1],
    ),
    refusal(
        "lingam-dependent-columns",
        "R's lingam may answer for columns that are linearly dependent in a block of rows.",
        "We refuse and name them.",
        "data: columns",
        lambda case: _least_block_variance(case) < 1e-10 * _data(case).var(axis=0).max(),
    ),
]


def _fit_fields(fit: Any, arguments: Arguments) -> dict[str, Any]:
    weights = fit.graph.to_array("from_to")
    fields = dict(zip(_FIELDS, (weights != 0, fit.b_pruned, fit.stde, fit.ci), strict=True))
    order = [fit.graph.index(label) for label in fit.order]
    return fields | {"order": order, "converged": fit.converged}


@port.binds("lingam", _fit_fields, known=_KNOWN)
def lingam(arguments: Arguments) -> Expression:
    return cp.lingam(convert.table(arguments["X"]), **convert.stream(arguments))

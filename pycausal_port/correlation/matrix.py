"""pcalg's ``mcor``: Pearson's correlation matrix and five robust or shrunken alternatives.

The robust ones rest on Gnanadesikan and Kettenring's identity: for a standard deviation s,
4 cov(x, y) = s(x + y)² - s(x - y)². With a robust s the matrix need not be positive definite.
Maronna and Zamar's orthogonalised estimator (OGK) makes it so, by measuring the scales anew along
its eigenvectors.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from ..data import Table, is_frame, numeric_table
from ..errors import InputError, check_choice, listing
from ..independence.gaussian import check_width, correlation_of
from ..inputs import Matrix
from ..labels import labels_where
from .qn import qn_scale
from .tau import tau_scale

if TYPE_CHECKING:
    import pandas as pd

Scale: TypeAlias = Callable[[np.ndarray], np.ndarray]
Method: TypeAlias = Literal["standard", "Qn", "QnStable", "ogkScaleTau2", "ogkQn", "shrink"]
METHODS = get_args(Method)
PAIRWISE_QN = ("Qn", "QnStable")
ORTHOGONALISED = {"ogkScaleTau2": tau_scale, "ogkQn": qn_scale}

# Sums and differences are sorted this many numbers at a time, so that they stay in the cache.
_BLOCK_ENTRIES = 2**15
# A direction with a smaller share of the largest scale than this is rounding error.
_FLAT = 1e-10


def mcor(dm: Matrix, method: Method = "standard") -> pd.DataFrame | np.ndarray:
    """The correlation matrix of a table's columns, by Pearson's or a robust method.

    - "Qn" and "QnStable" estimate each pair with the Qn scale. "QnStable" standardises the columns
      first; "Qn" does not, and suits only columns of similar spread.
    - "ogkScaleTau2" and "ogkQn" are positive definite, on the tau and the Qn scale.
    - "shrink" is Pearson's matrix with the first column's correlations shrunk towards zero.

    Parameters
    ----------
    dm
        A table of numbers.
    method
        "standard" is Pearson's; the others are described above.

    Returns
    -------
    pandas.DataFrame or numpy.ndarray
        A DataFrame for a DataFrame, and an array for an array.

    Raises
    ------
    InputError
        If `dm` is not a complete table of numbers.

    References
    ----------
    ``pcalg::mcor``.

    Examples
    --------
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    >>> table = pd.DataFrame({"a": a, "b": b, "c": a + b + noise})
    >>> mcor(table).shape
    (3, 3)
    """
    check_choice("method", method, METHODS)
    matrix = correlation_matrix(numeric_table(dm, "dm"), method)
    if not is_frame(dm):
        return matrix
    import pandas as pd

    return pd.DataFrame(matrix, dm.columns, dm.columns, copy=False)


def correlation_matrix(table: Table, method: str) -> np.ndarray:
    check_width(len(table.labels))
    if method in ORTHOGONALISED:
        return _orthogonalised(table, ORTHOGONALISED[method])
    if method in PAIRWISE_QN:
        first, second = np.triu_indices(len(table.labels), 1)
        return _symmetric(len(table.labels), _qn_correlations(table, method, first, second))
    matrix = correlation_of(table.values)
    if method == "shrink":
        matrix[0, 1:] = matrix[1:, 0] = _shrunk(matrix[0, 1:], len(table.values))
    matrix.flat[:: len(matrix) + 1] = 1
    return np.minimum(np.maximum(matrix, -1, out=matrix), 1, out=matrix)


def correlations_with_first(table: Table, method: str) -> np.ndarray:
    """The matrix's first row after its diagonal, for the methods that need no other row for it."""
    if method in PAIRWISE_QN:
        others = np.arange(1, len(table.labels))
        return _qn_correlations(table, method, np.zeros_like(others), others)
    centred = table.values - table.values.mean(axis=0)
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    row = (centred[:, 0] @ centred / norms / norms[0])[1:]
    return _shrunk(row, len(centred)) if method == "shrink" else row


def _shrunk(row: np.ndarray, rows: int) -> np.ndarray:
    signal, spread = float(row.dot(row)), 1 - row * row
    return row * (signal / (signal + float(spread.dot(spread)) / rows)) if signal else row


def _qn_correlations(
    table: Table, method: str, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    columns = np.ascontiguousarray(table.values.T)
    scales = _column_scales(columns, qn_scale, table)
    if method == "Qn":
        sums, differences = _squared_scales(columns, qn_scale, first, second)
        return np.clip((sums - differences) / (4 * scales[first] * scales[second]), -1, 1)
    sums, differences = _squared_scales(columns / scales[:, None], qn_scale, first, second)
    if not (totals := sums + differences).all():
        pair = [table.labels[ends[totals.argmin()]] for ends in (first, second)]
        raise InputError(f"columns {listing(pair)} have too many ties for a robust correlation")
    return (sums - differences) / totals


def _orthogonalised(table: Table, scale: Scale) -> np.ndarray:
    """Two rounds. As in robustbase, pairs are measured with the tau scale whatever `scale` is."""
    from scipy.linalg.lapack import dsyevr

    columns = np.ascontiguousarray(table.values.T)
    scales, basis = _column_scales(columns, scale, table), np.eye(len(columns))
    first, second = np.triu_indices(len(columns), 1)
    for _ in range(2):
        columns = columns / scales[:, None]
        sums, differences = _squared_scales(columns, tau_scale, first, second)
        # R's routine and order mostly give R's signs, and Qn rounds x and -x differently.
        pairwise = _symmetric(len(columns), (sums - differences) / 4)
        directions = dsyevr(pairwise, lower=True)[1][:, ::-1].copy()
        columns, basis = directions.T @ columns, basis * scales @ directions
        scales = scale(columns)
        if scales.min() <= _FLAT * scales.max():
            raise InputError("most rows obey an exact linear relation, so OGK is undefined")
    basis *= scales
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return _symmetric(len(basis), (basis @ basis.T)[first, second])


def _column_scales(columns: np.ndarray, scale: Scale, table: Table) -> np.ndarray:
    if not (scales := scale(columns)).all():
        tied = listing(labels_where(table.labels, scales == 0))
        raise InputError(f"column {tied} has so many ties that its robust scale is zero")
    return scales


def _squared_scales(
    columns: np.ndarray, scale: Scale, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Those of each pair's sum, and those of its difference."""
    out, step = np.empty((2, len(first))), _BLOCK_ENTRIES // columns.shape[1] + 1
    for start in range(0, len(first), step):
        block = slice(start, start + step)
        x, y = columns[first[block]], columns[second[block]]
        out[0, block], out[1, block] = scale(x + y), scale(x - y)
    return out**2


def _symmetric(count: int, upper: np.ndarray) -> np.ndarray:
    matrix, above = np.eye(count), ~np.tri(count, dtype=bool)
    matrix[above] = matrix.T[above] = upper
    return matrix

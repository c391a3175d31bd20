"""Residual sums of squares from scatter matrices, and the gains in score that they imply.

Each variable is regressed on the rows where it was not intervened on. Its scatter matrix is that
of all rows less one outer product per row left out, so a screen that intervenes on each of 1,000
variables needs one matrix, not 1,000. Where they fit in memory, the differences are taken once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel
from ..graphs.marks import ARROW
from ..linalg import DEPENDENT

# A difference that keeps less than this share of a sum of squares has lost too many digits.
_CANCELLED = 1e-2
_MOST_ENTRIES = 2**22
_BLOCK_ENTRIES = 2**18


class Scatter(NamedTuple):
    """Variable v is in group g = `groups[v]`, which has `counts[g]` rows and the scatter matrix
    `matrices[slots[g]]` less the outer products of `left_out[ends[g]:ends[g + 1]]`.
    """

    groups: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    diagonals: np.ndarray
    matrices: np.ndarray
    slots: np.ndarray
    left_out: np.ndarray
    ends: np.ndarray
    penalty: float

    def block(self, columns: list[int]) -> np.ndarray:
        """The scatter of these columns in the rows of the last one."""
        group = self.groups[columns[-1]]
        rows = self.left_out[self.ends[group] : self.ends[group + 1], columns]
        return self.matrices[self.slots[group]][columns][:, columns] - rows.T @ rows


def scatter_of(
    values: np.ndarray, groups: np.ndarray, hit: np.ndarray, intercept: bool, penalty: float
) -> Scatter:
    """`hit[g]` marks the rows that group g leaves out."""
    total, centre, column_sums = _moments(values, intercept)
    counts = len(values) - hit.sum(axis=1)
    means, diagonals = np.tile(centre, (len(hit), 1)), np.tile(total.diagonal(), (len(hit), 1))
    matrices, slots, left_out = [total], np.zeros(len(hit), np.int64), [values[:0]] * len(hit)
    for group in np.flatnonzero(counts < len(values)):
        rows = values[hit[group]] - centre
        if intercept:
            shift = (column_sums - rows.sum(axis=0)) / counts[group]
            means[group] += shift
            rows = np.vstack([rows, math.sqrt(counts[group]) * shift])
        diagonals[group] -= np.einsum("ij,ij->j", rows, rows)
        if (diagonals[group] < _CANCELLED * total.diagonal()).any():
            own, means[group], _ = _moments(values[~hit[group]], intercept)
            matrices.append(own)
            diagonals[group] = matrices[-1].diagonal()
        elif len(hit) * total.size <= _MOST_ENTRIES or len(rows) > len(total):
            matrices.append(total - rows.T @ rows)
        else:
            left_out[group] = rows
            continue
        slots[group] = len(matrices) - 1
    ends = np.cumsum([0, *map(len, left_out)])
    rows = np.ascontiguousarray(np.concatenate(left_out))
    return Scatter(groups, counts, means, diagonals, np.array(matrices), slots, rows, ends, penalty)


def scatter_with(matrix: np.ndarray, rows: int, penalty: float) -> Scatter:
    """Of centred rows that every variable uses, and that have this scatter matrix."""
    count, one = len(matrix), np.zeros(1, np.int64)
    means, diagonals = np.zeros((1, count)), matrix.diagonal()[None].copy()
    rest = matrix[None].copy(), one, np.zeros((0, count)), np.zeros(2, np.int64), penalty
    return Scatter(np.zeros(count, np.int64), one + rows, means, diagonals, *rest)


def _moments(values: np.ndarray, intercept: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scatter about the centre, the centre, and the sums about it, without a copy of it all."""
    rows, count = values.shape
    step = max(_BLOCK_ENTRIES // count, 4 * count)
    blocks = [values[start : start + step] for start in range(0, rows, step)]
    centre, total, sums = np.zeros(count), np.zeros((count, count)), np.zeros(count)
    if intercept:
        # Measuring from the first row leaves a constant column exactly zero.
        centre = values[0] + sum((block - values[0]).sum(axis=0) for block in blocks) / rows
    for centred in (block - centre for block in blocks):
        total += centred.T @ centred
        sums += centred.sum(axis=0)
    return total, centre, sums


@kernel
def factorise(scatter: Scatter, variable: int, columns: np.ndarray) -> np.ndarray:
    """The Cholesky factor of these columns in a variable's rows, with its diagonal inverted.

    The diagonal holds 0 for a column that the earlier ones fit exactly.
    """
    group = scatter.groups[variable]
    slot = scatter.slots[group]
    lower = np.empty((len(columns), len(columns)))
    for i in range(len(columns)):
        a = columns[i]
        for j in range(i + 1):
            entry = scatter.matrices[slot, a, columns[j]]
            for row in range(scatter.ends[group], scatter.ends[group + 1]):
                entry -= scatter.left_out[row, a] * scatter.left_out[row, columns[j]]
            for k in range(j):
                entry -= lower[i, k] * lower[j, k]
            if j < i:
                lower[i, j] = entry * lower[j, j]
            else:
                independent = entry > DEPENDENT * scatter.diagonals[group, a]
                lower[i, i] = 1 / math.sqrt(entry) if independent else 0.0
    return lower


@kernel
def regress(scatter: Scatter, columns: np.ndarray, slopes: np.ndarray) -> tuple[float, float]:
    """Regress the last column on the others, whose slopes go to their places in `slopes`.

    Returns the error variance, or 0 if the columns are linearly dependent, and the intercept.
    """
    last = len(columns) - 1
    variable = columns[last]
    group, lower = scatter.groups[variable], factorise(scatter, variable, columns)
    intercept, solvable = scatter.means[group, variable], lower[last, last] > 0
    for i in range(last - 1, -1, -1):
        entry = lower[last, i]
        for j in range(i + 1, last):
            entry -= lower[j, i] * slopes[columns[j]]
        slopes[columns[i]] = entry * lower[i, i]
        intercept -= slopes[columns[i]] * scatter.means[group, columns[i]]
        solvable &= lower[i, i] > 0
    variance = 1 / (lower[last, last] * lower[last, last] * scatter.counts[group])
    return variance if solvable else 0.0, intercept


@kernel
def regress_all(
    scatter: Scatter, marks: np.ndarray, adjacency: np.ndarray, fits: np.ndarray, slopes: np.ndarray
) -> float:
    """Fit a DAG: `fits` gets a row of variances and one of intercepts. Returns its score.

    Each variable's slopes go to its row of `slopes`, or all to one row if there is no other.
    """
    columns, total = np.empty(len(marks), np.int64), 0.0
    for variable in range(len(marks)):
        count = 0
        for slot in range(adjacency[variable], adjacency[variable + 1]):
            columns[count] = adjacency[slot]
            count += marks[variable, adjacency[slot]] != ARROW
        columns[count] = variable
        variance, intercept = regress(scatter, columns[: count + 1], slopes[variable % len(slopes)])
        fits[0, variable], fits[1, variable] = variance, intercept
        rows = scatter.counts[scatter.groups[variable]]
        total += penalised(rows, variance, scatter.penalty, count)
    return total


@kernel
def penalised(rows: int, variance: Any, penalty: float, parents: Any) -> Any:
    """The local score."""
    return -0.5 * rows * (1 + np.log(variance)) - penalty * (1.0 + parents)


@kernel
def gain(scatter: Scatter, variable: int, parents: np.ndarray, source: int) -> float:
    """What `source` adds to a local score. Infinite if it leaves no residual."""
    last = len(parents) + 1
    columns = np.empty(last + 1, np.int64)
    for i in range(last - 1):
        columns[i] = parents[i]
    columns[last - 1], columns[last] = source, variable
    lower = factorise(scatter, variable, columns)
    if lower[last, last] == 0:
        return math.inf
    ratio = lower[last, last - 1] * lower[last, last]
    rows = scatter.counts[scatter.groups[variable]]
    return 0.5 * rows * math.log1p(ratio * ratio) - scatter.penalty


@kernel
def project(scatter: Scatter, variable: int, parents: np.ndarray) -> np.ndarray:
    """The Cholesky factor of the parents in a variable's rows, carried across all columns.

    Two more rows hold what the parents leave of each column's product with the variable, and of its
    sum of squares.
    """
    group, width, count = scatter.groups[variable], scatter.diagonals.shape[1], len(parents)
    slot, left_out, diagonals = scatter.slots[group], scatter.left_out, scatter.diagonals
    factor = np.empty((count + 2, width))
    spread = count + 1
    for j in range(width):
        factor[spread, j] = diagonals[group, j]
    for i in range(count + 1):
        a = parents[i] if i < count else variable
        for j in range(width):
            factor[i, j] = scatter.matrices[slot, a, j]
        for row in range(scatter.ends[group], scatter.ends[group + 1]):
            weight = left_out[row, a]
            for j in range(width):
                factor[i, j] -= weight * left_out[row, j]
        for k in range(i):
            weight = factor[k, a]
            for j in range(width):
                factor[i, j] -= weight * factor[k, j]
        if i < count:
            independent = factor[i, a] > DEPENDENT * diagonals[group, a]
            weight = 1 / math.sqrt(factor[i, a]) if independent else 0.0
            for j in range(width):
                factor[i, j] *= weight
                factor[spread, j] -= factor[i, j] * factor[i, j]
    return factor


@kernel
def best_addition(
    scatter: Scatter, variable: int, parents: np.ndarray, closed: np.ndarray
) -> tuple[int, float]:
    """The source that is not `closed` and has the largest gain, and that gain."""
    group, width, count = scatter.groups[variable], len(closed), len(parents)
    factor, spread, diagonals = project(scatter, variable, parents), count + 1, scatter.diagonals
    for j in range(width):
        usable = (not closed[j]) & (factor[spread, j] > DEPENDENT * diagonals[group, j])
        explained = factor[count, j] * factor[count, j] / factor[spread, j]
        factor[count, j] = explained if usable else -1.0
    source, explained = 0, -1.0
    for j in range(width):
        if factor[count, j] > explained:
            source, explained = j, factor[count, j]
    left = factor[spread, variable] - explained
    if explained < 0:
        return source, -math.inf
    if left <= DEPENDENT * diagonals[group, variable]:
        return source, math.inf
    return source, 0.5 * scatter.counts[group] * math.log1p(explained / left) - scatter.penalty


@kernel
def toggles(scatter: Scatter, variable: int, parents: np.ndarray, gains: np.ndarray) -> float:
    """The local score. `gains` gets what adding or dropping each parent would add to it."""
    group, count, penalty = scatter.groups[variable], len(parents), scatter.penalty
    factor, rows = project(scatter, variable, parents), scatter.counts[group]
    products, spreads, diagonals = factor[count], factor[count + 1], scatter.diagonals[group]
    left = spreads[variable]
    for j in range(len(gains)):
        usable = spreads[j] > DEPENDENT * diagonals[j]
        gains[j] = products[j] * products[j] / (spreads[j] * left) if usable else 0.0
    # Only a source that explains more than this share gains, so the others need no logarithm.
    least, exact = -math.expm1(-2 * penalty / rows), 1 - DEPENDENT * diagonals[variable] / left
    for j in range(len(gains)):
        share = gains[j]
        gains[j] = 0.5 * rows * share - penalty
        if share > least:
            gains[j] = math.inf if share >= exact else -0.5 * rows * math.log1p(-share) - penalty
    # Row i of the factor's inverse gives parent i's slope, and the variance of that.
    inverse = np.empty(count)
    for i in range(count):
        slope = variance = 0.0
        for j in range(i, count):
            entry = 1.0 if j == i else 0.0
            for k in range(i, j):
                entry -= inverse[k] * factor[k, parents[j]]
            inverse[j] = entry / factor[j, parents[j]]
            slope += inverse[j] * factor[j, variable]
            variance += inverse[j] * inverse[j]
        gains[parents[i]] = penalty - 0.5 * rows * math.log1p(slope * slope / (variance * left))
    return penalised(rows, left / rows, penalty, count)


def residuals_by_subset(block: np.ndarray) -> np.ndarray:
    """The last column's residual sum of squares for each subset of the others, by bit mask."""
    remaining = block[:, :, None]
    for spread in block.diagonal()[:-1]:
        pivot, column, rest = remaining[0, 0], remaining[1:, 0], remaining[1:, 1:]
        slope = column / np.where(pivot > DEPENDENT * spread, pivot, np.inf)
        remaining = np.concatenate([rest, rest - column[:, None] * slope], axis=2)
    return remaining[0, 0]

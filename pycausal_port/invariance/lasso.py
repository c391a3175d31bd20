"""Which predictors are in the model along glmnet's lasso path.

Selection depends on the step at which each variable enters, so this uses glmnet's penalties,
order of updates and stopping rules. A solver that converged further would at times differ.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from ..compiled import kernel

_STEPS, _LEAST_STEPS, _MOST_PASSES = 100, 5, 100_000
_TOLERANCE, _LEAST_GAIN, _MOST_EXPLAINED = 1e-7, 1e-5, 0.999


def lasso_path(x: np.ndarray, y: np.ndarray, binary: bool) -> Iterator[np.ndarray]:
    """The support at each penalty. `x` has a row per predictor, with variance 1 or 0."""
    model = _Logistic(x, y) if binary else _Linear(x, y)
    shrink = (1e-2 if len(y) < len(x) else 1e-4) ** (1 / (_STEPS - 1))
    penalty, explained = np.abs(x @ model.residuals).max(), 0.0
    for step in range(2, _STEPS + 1):
        penalty *= shrink
        before, explained = explained, model.fit(penalty)
        yield model.beta[:-1] != 0
        stalled = explained - before < _LEAST_GAIN * (1 if binary else explained)
        if step >= _LEAST_STEPS and (stalled or explained > _MOST_EXPLAINED):
            return


class _Model:
    """`beta` ends with the intercept, and `residuals` are multiplied by the rows' weights."""

    def __init__(self, x: np.ndarray, residuals: np.ndarray) -> None:
        self.x, self.residuals = x, residuals / len(residuals)
        self.beta = np.zeros(len(x) + 1)
        # Variables in order of entry, then -1.
        self.entered = np.full(len(x), -1)

    def descend(self, weights: np.ndarray, penalty: float, tolerance: float, warm: bool) -> None:
        _descend(self.x, weights, self.residuals, self.beta, self.entered, penalty, tolerance, warm)


class _Linear(_Model):
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        super().__init__(x, (y - y.mean()) / y.std())
        self.weights, self.warm = np.full(len(y), 1 / len(y)), False

    def fit(self, penalty: float) -> float:
        """Returns the share of the deviance that is explained."""
        self.descend(self.weights, penalty, _TOLERANCE, self.warm)
        self.warm = True
        return float(1 - len(self.weights) * self.residuals @ self.residuals)


class _Logistic(_Model):
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        super().__init__(x, y - y.mean())
        self.y, self.fitted = y, np.full(len(y), y.mean())
        self.beta[-1] = special.logit(y.mean())
        self.null_loss = self.loss()

    def loss(self) -> float:
        return -np.log(np.maximum(np.abs(1 - self.y - self.fitted), 1e-9)).mean()

    def fit(self, penalty: float) -> float:
        tolerance = _TOLERANCE * self.null_loss
        for _ in range(_STEPS):
            weights, before = self.fitted * (1 - self.fitted) / len(self.y), self.beta.copy()
            self.descend(weights, penalty, tolerance, False)
            used = self.entered[self.entered >= 0]
            x, moved = self.x[used], (self.beta - before) ** 2
            self.fitted = special.expit(self.beta[-1] + self.beta[used] @ x)
            self.residuals = (self.y - self.fitted) / len(self.y)
            if (moved[used] * (x**2 @ weights)).max(initial=moved[-1] * weights.sum()) < tolerance:
                break
        return 1 - self.loss() / self.null_loss


@kernel
def _descend(
    x: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    beta: np.ndarray,
    entered: np.ndarray,
    penalty: float,
    tolerance: float,
    warm: bool,
) -> None:
    """Cycle over the variables that have entered, then over all, until that changes nothing."""
    count = 0
    while count < len(x) and entered[count] >= 0:
        count += 1
    curvatures, ones = np.zeros(len(x)), np.ones(len(weights))
    total_weight, over_all = np.dot(weights, ones), not warm
    for _ in range(_MOST_PASSES):
        largest = 0.0
        for place in range(len(x) if over_all else count):
            j = place if over_all else entered[place]
            column = x[j]
            slope = np.dot(column, residuals)
            if beta[j] == 0 and abs(slope) <= penalty:
                continue
            if curvatures[j] == 0:
                for i in range(len(column)):
                    curvatures[j] += weights[i] * column[i] * column[i]
                seen = False
                for k in range(count):
                    seen |= entered[k] == j
                if not seen:
                    entered[count] = j
                    count += 1
            pull = slope + curvatures[j] * beta[j]
            new = np.copysign(max(abs(pull) - penalty, 0.0), pull) / curvatures[j]
            change, beta[j] = new - beta[j], new
            largest = max(largest, curvatures[j] * change * change)
            for i in range(len(column)):
                residuals[i] -= change * weights[i] * column[i]
        change = np.dot(residuals, ones) / total_weight
        beta[-1] += change
        for i in range(len(weights)):
            residuals[i] -= change * weights[i]
        converged = max(largest, total_weight * change * change) < tolerance
        if converged and over_all:
            return
        over_all = converged

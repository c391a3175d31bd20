"""A test for links that are not straight lines.

Each variable has five features: its residual, the size of that residual, and three waves in its
ranks. The test pairs each side's residual with every feature of the other, which finds a mean that
moves with the other variable in any smooth way, and pairs the two sizes, which finds spreads that
move together. Waves are never paired with waves: such a product would be unbiased only if a whole
conditional distribution were modelled well, and not just a mean.
"""

import numpy as np

from .adjustment import REDUNDANT, Adjustment, Flexibility
from .columns import Column
from .residual_test import ResidualTest, product_statistic


class NonlinearCITest(ResidualTest):
    """A test for nonlinear dependence between numbers, for PC and PCMCI.

    It draws no random numbers. The conditions may act on x and y in any smooth way, alone or a few
    together; the test is meant for a few hundred rows or more.
    """

    flexibility = Flexibility(knots=2.5, degree=6, most_terms=120)

    def _residual_features(self, column: Column, adjustment: Adjustment) -> np.ndarray:
        residual = adjustment.residuals(column.linear, column)
        if np.mean(residual**2) <= REDUNDANT:
            return residual[:0]
        shapes = np.vstack([np.abs(residual), column.waves])
        # In order, so that the first row stays the residual and the second its size.
        features = [residual[0] / np.linalg.norm(residual)]
        for shape in adjustment.residuals(shapes, column):
            shape -= np.dot(features, shape) @ np.array(features)
            if np.mean(shape**2) > REDUNDANT:
                features.append(shape / np.linalg.norm(shape))
        return np.array(features)

    def _statistic(self, first: np.ndarray, second: np.ndarray, dof: int) -> tuple[float, int]:
        products = [first[0] * second, first[1:] * second[0], first[1:2] * second[1:2]]
        return product_statistic(np.vstack(products), dof)

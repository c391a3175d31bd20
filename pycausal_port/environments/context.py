"""Environments for a table with categories or gaps: as one more variable, which nothing causes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..score.constraints import Constraints
from ..score.options import best_score
from ..score.order_search import OrderSearch, parent_limits
from ..table.cells import Cells
from ..table.dataset import Dataset
from .design import Design
from .evidence import DIRECTED, Evidence, weigh


class _WithIndicators(Dataset):
    """An environment's indicator is exact, and no coarse reading of a trait."""

    @cached_property
    def coarse(self) -> np.ndarray:
        return Dataset(self.cells).coarse & [not isinstance(v, _Indicator) for v in self.labels]


class _Indicator(NamedTuple):
    environment: int


def with_context(
    table: Dataset,
    design: Design,
    known: Constraints,
    lambda_: float | None,
    effort: float,
    seed: int,
) -> tuple[np.ndarray, Evidence, np.ndarray]:
    """The arcs, their evidence, and at [variable, environment] what seems to be acted on.

    Each environment but the largest unperturbed one gets an indicator, which shifts its targets.
    """
    count, sizes = len(table.labels), np.bincount(design.codes)
    usual = np.lexsort([-sizes, design.listed.any(axis=0)])[0]
    others = [number for number in range(len(sizes)) if number != usual]
    indicators = {_Indicator(number): design.codes == number for number in others}
    frame = pd.concat([table.frame.reset_index(drop=True), pd.DataFrame(indicators)], axis=1)
    frame.columns = pd.Index([*table.labels, *indicators], tupleize_cols=False)
    score = best_score(_WithIndicators(Cells.of(frame)), None, None, None, lambda_)
    search = OrderSearch(score, known.with_roots(len(others)), parent_limits(score), seed)
    search.run(effort)
    arcs, changed = search.arcs, np.zeros(design.listed.shape, bool)
    changed[:, others] = arcs[count:, :count].T
    # These scores cannot tell equivalent DAGs apart; what acts on one end only can.
    edge, apart = weigh(score, arcs).edge, (changed[:, None] != changed).any(axis=2)
    inner = arcs[:count, :count]
    direction = 2 * DIRECTED * apart * (1.0 * inner - inner.T)
    return inner, Evidence(edge[:count, :count], direction), changed

"""Background knowledge as the score-based searches use it."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..constraint.knowledge import Knowledge
from ..graphs.adjacency import adjacency_of
from ..graphs.equivalence import essential_marks
from ..graphs.graph import Graph
from ..graphs.meek import apply_meek
from ..labels import Labels


class Constraints(NamedTuple):
    """`required` and `one_way` are true at [a, b] if a -> b must be, or is the only way allowed.

    Where `frozen[v, w]` is set, w neither joins nor leaves the parents of v.
    """

    frozen: np.ndarray
    required: np.ndarray
    one_way: np.ndarray
    tier: np.ndarray

    @classmethod
    def of(
        cls,
        labels: Labels,
        fixed_gaps: Any = None,
        forbidden: Any = None,
        required: Any = None,
        tiers: Any = None,
    ) -> Self:
        known = Knowledge.of(labels, fixed_gaps, None, forbidden, required, tiers)
        gaps, banned, needed = (
            np.zeros((len(labels), len(labels)), bool) if one is None else one
            for one in (known.gaps, known.forbidden, known.required)
        )
        tier = np.full(len(labels), -1) if known.tier is None else known.tier
        if known.forbidden is None:
            return cls(gaps, needed, banned, tier)
        return cls(
            np.ascontiguousarray((gaps | banned | needed).T), needed, banned.T & ~banned, tier
        )

    def with_roots(self, count: int) -> Self:
        """With this many more variables at the end, which have no parents."""
        frozen, required, one_way = (np.pad(one, (0, count)) for one in self[:3])
        frozen[len(self.tier) :] = True
        tier = np.pad(self.tier + 1, (0, count), constant_values=-1)
        return type(self)(frozen, required, one_way, tier)

    def refine(self, groups: np.ndarray) -> np.ndarray:
        """Split groups until none has an edge whose direction is known."""
        if not self.one_way.any():
            return groups
        patterns = np.packbits(np.hstack([self.one_way, self.one_way.T]), axis=1)
        return np.unique(np.column_stack([groups, patterns]), axis=0, return_inverse=True)[
            1
        ].ravel()

    def equivalents(self, dag: Graph, groups: np.ndarray) -> Graph:
        """What the DAGs have in common that are equivalent to this one and obey the knowledge."""
        adjacency = adjacency_of(dag.marks)
        marks = essential_marks(dag.marks, adjacency, groups)
        if self.one_way.any():
            marks = np.where(self.one_way | self.one_way.T, dag.marks, marks)
            apply_meek(marks, adjacency)
        return Graph(marks, dag.labels)

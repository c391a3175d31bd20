"""Answers that hold the reference's values in another arrangement."""

import numpy as np

from ..specs import spec_for
from ..verdict import Outcome
from .finding import Explanation, both_arrays, both_row_lists, entry_agrees

# Smaller graphs are too often isomorphic by chance to suggest another column order.
_LEAST_EDGES_FOR_ORDER = 3
_MOST_VARIABLES_FOR_ORDER = 30


def misread_layout(outcome: Outcome) -> Explanation | None:
    """Every differing field is right, but laid out otherwise. Searching stages would mislead."""
    fields = [difference.field for difference in outcome.differences]
    causes = [_cause(outcome, field) for field in fields]
    if not all(causes):
        if not _is_reordered(outcome, fields):
            return None
        causes = ["another column order"]
    detail = f"The values in {', '.join(fields)} are the reference's, arranged differently."
    return Explanation("the result's layout", detail, tuple(dict.fromkeys(filter(None, causes))))


def _cause(outcome: Outcome, field: str) -> str | None:
    if isinstance(outcome.fixture.answer.fields.get(field), list) or field == "used_variables":
        sides = both_row_lists(outcome, field)
        if sides and sorted(sides[0]) == sorted(tuple(i + 1 for i in row) for row in sides[1]):
            return "shifted indices (R counts from 1)"
        return None
    arrays = both_arrays(outcome, field)
    if arrays and arrays[0].ndim == 2 and entry_agrees(outcome, field, arrays[0], arrays[1].T):
        return "a transposed matrix"
    return None


def _is_reordered(outcome: Outcome, fields: list[str]) -> bool:
    """Whether one order of the variables turns all the port's matrices into the reference's."""
    import networkx as nx

    pairs = [arrays for field in fields if (arrays := both_arrays(outcome, field))]
    if len(pairs) < len(fields):
        return False
    count = len(pairs[0][0])
    if count > _MOST_VARIABLES_FOR_ORDER or {pair[0].shape for pair in pairs} != {(count, count)}:
        return False
    # Each side as one array of shape (variables, variables, fields).
    sides = np.stack(pairs, axis=-1)
    linked = (sides != 0).any(axis=-1)
    spec = spec_for(outcome.fixture.case.function)
    if all(spec.comparison(field).convention for field in fields):
        skeletons = linked | linked.transpose(0, 2, 1)
        if np.array_equal(*skeletons) or skeletons[0].sum() < 2 * _LEAST_EDGES_FOR_ORDER:
            return False

    def weighted(side: int) -> nx.DiGraph:
        edges = np.argwhere(linked[side]).tolist()
        return nx.DiGraph((a, b, {"values": sides[side, a, b]}) for a, b in edges)

    def same(first: dict[str, np.ndarray], second: dict[str, np.ndarray]) -> bool:
        values = zip(fields, first["values"], second["values"], strict=True)
        return all(entry_agrees(outcome, *entry) for entry in values)

    return nx.is_isomorphic(weighted(0), weighted(1), edge_match=same)

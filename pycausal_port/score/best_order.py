"""The order of the variables that maximises a sum of terms, each set by a variable's forerunners.

The best order of a set ends in some variable, after the best order of the rest. That takes 2^p
steps in place of p! (Silander and Myllymäki 2006). Sets are bit masks, and a variable's table is
indexed by masks over the other variables.
"""

import numpy as np

from ..compiled import kernel

_SETS_PER_CALL = 2**20


def best_order(tables: np.ndarray) -> list[int]:
    """`tables[v, mask]` is v's term when `mask` comes before it."""
    sets = 2 ** len(tables)
    totals, lasts = np.zeros(sets), np.zeros(sets, np.int8)
    for start in range(1, sets, _SETS_PER_CALL):
        _choose_lasts(tables, totals, lasts, start, min(start + _SETS_PER_CALL, sets))
    order, left = [], sets - 1
    while left:
        order.append(int(lasts[left]))
        left ^= 1 << order[-1]
    return order[::-1]


@kernel
def among_others(mask: int, variable: int) -> int:
    """A mask over all variables as one over all but `variable`."""
    below = (1 << variable) - 1
    return mask & below | mask >> 1 & ~below


@kernel
def _choose_lasts(
    tables: np.ndarray, totals: np.ndarray, lasts: np.ndarray, start: int, stop: int
) -> None:
    for mask in range(start, stop):
        last, best = -1, 0.0
        for variable in range(len(tables)):
            if mask >> variable & 1:
                total = tables[variable, among_others(mask, variable)]
                total += totals[mask ^ 1 << variable]
                if last < 0 or total > best:
                    last, best = variable, total
        totals[mask], lasts[mask] = best, last

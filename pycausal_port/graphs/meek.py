"""Meek's orientation rules. Each turns a -- b into a -> b, given

1. c -> a, where c and b are not adjacent;
2. a -> c -> b;
3. a -- c -> b and a -- d -> b, where c and d are not adjacent;
4. a -- c -> d -> b, where c and b are not adjacent.

On a graph that some DAG extends, the order of application does not matter. PC's graphs are often
not of that sort, so the order is pcalg's: a sweep applies one rule to the edges that were
candidates when it began, by column of the adjacency matrix.

Every rule needs a node that has both a parent and an undirected edge. Only the columns of such
*active* nodes are read, so a long chain that takes a sweep for each edge stays cheap.
"""

import numpy as np

from ..compiled import kernel
from .adjacency import is_directed, is_undirected
from .marks import ARROW, TAIL

RULE_1, RULE_2, RULE_3, RULE_4 = 1, 2, 4, 8
_RULE_COUNT = 4
ALL_RULES = RULE_1 | RULE_2 | RULE_3 | RULE_4
# With this flag, rule 3 also fires when c -> d, as it does in pcalg's udag2pdag.
LOOSE_RULE_3 = 16
# With this flag, rule 4 also needs a -- d, as it does in tpc.
STRICT_RULE_4 = 32


@kernel
def triple_code(count: int, end: int, middle: int, other_end: int) -> int:
    """One number for a triple, the same from either end."""
    return (middle * count + min(end, other_end)) * count + max(end, other_end)


@kernel
def apply_meek(marks: np.ndarray, adjacency: np.ndarray) -> bool:
    """Orient in place all that the four rules imply. Returns whether there was any."""
    return apply_rules(
        marks, adjacency, np.int64(ALL_RULES), np.empty(0, np.int64), np.bool_(False)
    )


@kernel
def apply_rules(
    marks: np.ndarray,
    adjacency: np.ndarray,
    rules: int | np.int64,
    ambiguous: np.ndarray,
    mark_conflicts: bool | np.bool_,
) -> bool:
    """Sweep with the chosen `rules`, in place, until nothing changes. Returns whether anything did.

    Rules 1, 3 and 4 draw nothing from the triples whose sorted codes are in `ambiguous`. With
    `mark_conflicts`, a sweep's orientations take effect together at its end, and an edge that is
    wanted both ways becomes a <-> b; otherwise the later one stands.
    """
    candidates = np.empty((len(adjacency), 2), np.int64)
    wanted, heads = np.zeros(len(adjacency), np.bool_), np.empty((len(adjacency), 2), np.int64)
    active = np.empty(len(marks), np.bool_)
    for node in range(len(marks)):
        active[node] = True
    ever, changed = False, True
    while changed:
        changed = False
        for index in range(_RULE_COUNT):
            rule = 1 << index
            if not rules & rule:
                continue
            found, put_off = _list_candidates(marks, adjacency, rule, active, candidates), 0
            for i in range(found):
                a, b = candidates[i, 0], candidates[i, 1]
                for slot in range(adjacency[b], adjacency[b + 1]):
                    c = adjacency[slot]
                    if rule == RULE_1:
                        if marks[a, c] or not is_undirected(marks, b, c):
                            continue
                        if _is_listed(ambiguous, triple_code(len(marks), a, b, c)):
                            continue
                        tail, head = b, c
                    elif c == a and _is_implied(marks, adjacency, rule, a, b, ambiguous, rules):
                        tail, head = a, b
                    else:
                        continue
                    changed = ever = active[head] = True
                    if not mark_conflicts:
                        marks[head, tail], marks[tail, head] = TAIL, ARROW
                    elif not wanted[slot]:
                        wanted[slot], heads[put_off, 0], heads[put_off, 1] = True, tail, head
                        put_off += 1
            for i in range(put_off):
                marks[heads[i, 0], heads[i, 1]] = ARROW
    return ever


@kernel
def _list_candidates(
    marks: np.ndarray, adjacency: np.ndarray, rule: int, active: np.ndarray, out: np.ndarray
) -> int:
    """The pairs (a, b) with a -> b for rule 1, and with a -- b for the others, for active b."""
    found = 0
    at_b = ARROW if rule == RULE_1 else TAIL
    for b in range(len(marks)):
        if not active[b]:
            continue
        before, has_parent, has_undirected = found, False, False
        for slot in range(adjacency[b], adjacency[b + 1]):
            a = adjacency[slot]
            if marks[b, a] == TAIL:
                has_parent |= marks[a, b] == ARROW
                has_undirected |= marks[a, b] == TAIL
                if marks[a, b] == at_b:
                    out[found, 0], out[found, 1] = a, b
                    found += 1
        if not (has_parent and has_undirected):
            active[b], found = False, before
    return found


@kernel
def _is_implied(
    marks: np.ndarray,
    adjacency: np.ndarray,
    rule: int,
    a: int,
    b: int,
    ambiguous: np.ndarray,
    rules: int | np.int64,
) -> bool:
    """Whether rule 2, 3 or 4 gives a -> b. Each needs a parent of b."""
    loose, strict = rules & LOOSE_RULE_3 != 0, rules & STRICT_RULE_4 != 0
    for slot in range(adjacency[b], adjacency[b + 1]):
        parent = adjacency[slot]
        if not is_directed(marks, parent, b):
            continue
        if rule == RULE_2:
            if is_directed(marks, a, parent):
                return True
        elif (rule == RULE_4 and not strict) or is_undirected(marks, a, parent):
            for other in range(adjacency[a], adjacency[a + 1]):
                c = adjacency[other]
                if c == parent or not is_undirected(marks, a, c):
                    continue
                if rule == RULE_4:
                    if (
                        marks[b, c] == 0
                        and is_directed(marks, c, parent)
                        and not _is_listed(ambiguous, triple_code(len(marks), c, a, b))
                    ):
                        return True
                elif (
                    (marks[parent, c] == 0 or (loose and is_directed(marks, parent, c)))
                    and is_directed(marks, c, b)
                    and not _is_listed(ambiguous, triple_code(len(marks), parent, a, c))
                ):
                    return True
    return False


@kernel
def _is_listed(codes: np.ndarray, code: int) -> bool:
    # By hand, since compiling np.searchsorted takes as long as all of this file.
    low, high = 0, len(codes)
    while low < high:
        middle = (low + high) // 2
        if codes[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low < len(codes) and codes[low] == code

"""Every DAG that a PDAG stands for, one at a time and in pcalg's order.

A DAG is named by the sequence in which its first sink is taken away again and again, and pcalg's
order is that of these sequences. The next one keeps the longest possible start of the last, and
bars the node that came after it from being a sink there. Taking sinks greedily from that point
finds a DAG if there is one, so no time goes into repeats or long dead ends.
"""

from collections.abc import Iterator

import numpy as np

from ..compiled import kernel
from ..docstrings import documented
from ..errors import InputError
from ..glossaries import GRAPHS
from .adjacency import adjacency_of, is_undirected, undirect_conflicts
from .equivalence import direct_by_rank, take_sinks
from .graph import Graph
from .marks import TAIL
from .meek import apply_meek
from .order import as_graph, require_pdag
from .reach import UNDIRECTED, closure

# The most DAGs, parent sets or adjustment sets that a function goes through in one call.
MOST_LISTED = 2**18
_BATCH_ENTRIES = 2**15


@documented(GRAPHS)
def pdag2all_dags(pdag: Graph) -> Iterator[Graph]:
    """Iterate lazily over the DAGs with a PDAG's skeleton, directed edges and v-structures.

    Returns
    -------
    iterator of Graph
        Each DAG once; none if no DAG fits.

    Raises
    ------
    InputError
        If the graph is no PDAG.

    References
    ----------
    ``pcalg::pdag2allDags``.

    Examples
    --------
    >>> dag = Graph.from_edges([("a", "b"), ("b", "c")])
    >>> len(list(pdag2all_dags(dag2cpdag(dag))))
    3
    """
    pdag = as_graph(pdag, "pdag")
    require_pdag(pdag, "pdag")
    marks, adjacency = pdag.marks.copy(), adjacency_of(pdag.marks)

    def dags() -> Iterator[Graph]:
        dag = marks.copy()
        for batch in rank_batches(marks, adjacency):
            for rank in batch:
                direct_by_rank(dag, adjacency, rank)
                yield Graph(dag, pdag.labels, unobserved=pdag.unobserved)

    return iter(()) if undirect_conflicts(marks, adjacency) else dags()


def rank_batches(marks: np.ndarray, adjacency: np.ndarray) -> Iterator[np.ndarray]:
    """Arrays with a row of ranks for each DAG. An edge points at its end of lower rank."""
    count, size = len(marks), 1
    rank = np.full(count, count)
    if not take_sinks(marks, adjacency, True, rank, np.zeros(count, bool), 0):
        return
    more = True
    while more:
        size = min(16 * size, _BATCH_ENTRIES // (count + 1) + 1)
        batch = np.empty((size, count), np.int64)
        filled, more = _fill(marks, adjacency, rank, batch)
        yield batch[:filled]


def undirected_component(marks: np.ndarray, adjacency: np.ndarray, node: int) -> np.ndarray:
    return np.flatnonzero(closure(marks, adjacency, np.array([node]), UNDIRECTED))


def refuse_many_dags(marks: np.ndarray, adjacency: np.ndarray, advice: str) -> None:
    """Count piece by piece: after Meek's rules, the undirected pieces are independent."""
    marks = marks.copy()
    apply_meek(marks, adjacency)
    open_edges = (marks == TAIL) & (marks.T == TAIL)
    if 2 ** (int(np.count_nonzero(open_edges)) // 2) <= MOST_LISTED:
        return
    total, uncounted = 1, open_edges.any(axis=0)
    while uncounted.any():
        piece = undirected_component(marks, adjacency, int(uncounted.argmax()))
        uncounted[piece] = False
        block, found = marks[np.ix_(piece, piece)], 0
        for batch in rank_batches(block, adjacency_of(block)):
            found += len(batch)
            refuse_too_many(total * found, "DAGs", advice)
        total *= found


def refuse_too_many(count: int, things: str, advice: str) -> None:
    if count > MOST_LISTED:
        raise InputError(f"there are more than {MOST_LISTED:,} {things} to go through; {advice}")


@kernel
def _fill(
    marks: np.ndarray, adjacency: np.ndarray, rank: np.ndarray, batch: np.ndarray
) -> tuple[int, bool]:
    """Write `rank` and its successors. Returns how many, and whether `rank` holds a further one."""
    for row in range(len(batch)):
        for node in range(len(rank)):
            batch[row, node] = rank[node]
        if not _advance(marks, adjacency, batch[row], rank):
            return row + 1, False
    return len(batch), True


@kernel
def _advance(marks: np.ndarray, adjacency: np.ndarray, last: np.ndarray, rank: np.ndarray) -> bool:
    count = len(marks)
    order, highest = np.empty(count, np.int64), np.empty(count, np.int64)
    settled = np.empty(count, np.bool_)
    for node in range(count):
        order[last[node]] = node
    for kept in range(count - 1, -1, -1):
        barred, has_choice = order[kept], False
        for slot in range(adjacency[barred], adjacency[barred + 1]):
            other = adjacency[slot]
            has_choice |= last[other] > kept and is_undirected(marks, barred, other)
        if not has_choice:
            continue
        highest[kept] = barred
        for turn in range(kept - 1, -1, -1):
            highest[turn] = max(order[turn], highest[turn + 1])
        # A node that was passed over stays barred unless a neighbour has gone since.
        for node in range(count):
            since = 0
            for slot in range(adjacency[node], adjacency[node + 1]):
                if last[adjacency[slot]] < kept:
                    since = max(since, last[adjacency[slot]] + 1)
            rank[node] = last[node] if last[node] < kept else count
            settled[node] = last[node] < kept or highest[since] >= node
        if take_sinks(marks, adjacency, np.bool_(True), rank, settled, kept):
            return True
    return False

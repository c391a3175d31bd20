"""The parents that some causes may have in the DAGs of a class.

Each function lists them in pcalg's order, which is the order of the effects that IDA returns.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from math import prod
from typing import TypeAlias

import numpy as np

from ..graphs.adjacency import adjacency_of, neighbours, parents_and_siblings
from ..graphs.enumeration import rank_batches, refuse_many_dags, refuse_too_many
from ..graphs.equivalence import extend
from ..graphs.marks import ARROW, TAIL
from ..graphs.validity import impose

Parents: TypeAlias = tuple[int, ...]
JointParents: TypeAlias = tuple[Parents, ...]

# In an undirected piece up to this size, pcalg repeats a parent set for every DAG that has it.
_LARGEST_ENUMERATED_PIECE = 12
_ORIENT_FIRST = "orient some of the edges at x with add_bg_knowledge first"


def local_parent_sets(
    marks: np.ndarray, adjacency: np.ndarray, x: int, barred: int = -1
) -> list[Parents]:
    """In a CPDAG, the parent sets that make no new v-structure at x or at a sibling."""
    parents, siblings = parents_and_siblings(marks, adjacency, x)
    parents, siblings = (
        [node for node in nodes if node != barred] for nodes in (parents, siblings)
    )
    free = [node for node in siblings if all(marks.item(node, parent) for parent in parents)]
    # Only in an invalid CPDAG can a sibling have a parent that is not adjacent to x.
    needed = {
        node
        for node in siblings
        if not all(
            marks.item(x, other) for other in parents_and_siblings(marks, adjacency, node)[0]
        )
    }
    return [(*parents, *chosen) for chosen in _cliques(marks, free) if needed.issubset(chosen)]


def orientations(
    marks: np.ndarray, adjacency: np.ndarray, causes: Sequence[int], barred: int = -1
) -> Iterator[tuple[tuple[int, list[int]], np.ndarray]]:
    """In a valid PDAG, each way to direct the edges at the causes, with all that follows from it.

    Yields a key that sorts them into pcalg's order, and the marks.
    """
    edges = []
    for x in causes:
        siblings = [node for node in parents_and_siblings(marks, adjacency, x)[1] if node != barred]
        _cliques(marks, siblings)  # refuses at once what is far too much
        edges += [(sibling, x) for sibling in siblings]
    pending, found = [(marks, 0)], 0
    while pending:
        current, start = pending.pop()
        for i in range(start, len(edges)):
            sibling, x = edges[i]
            if current.item(sibling, x) == current.item(x, sibling):
                for tail, head in ((x, sibling), (sibling, x)):
                    pending.append((current.copy(), i + 1))
                    impose(pending[-1][0], adjacency, tail, head)
                break
        else:
            refuse_too_many(found := found + 1, "parent sets", _ORIENT_FIRST)
            inwards = [i for i, edge in enumerate(edges) if current.item(edge) == ARROW]
            yield (len(inwards), inwards), current


def semi_local_parent_sets(
    marks: np.ndarray, adjacency: np.ndarray, causes: Sequence[int], barred: int = -1
) -> list[JointParents]:
    """In a valid PDAG, each possible combination of the causes' parents once."""

    def parents_in(oriented: np.ndarray, x: int) -> Parents:
        return tuple(
            node for node in parents_and_siblings(oriented, adjacency, x)[0] if node != barred
        )

    found = [
        (key, tuple(parents_in(oriented, x) for x in causes))
        for key, oriented in orientations(marks, adjacency, causes, barred)
    ]
    return [parents for _, parents in sorted(found)]


def global_parent_sets(
    marks: np.ndarray, adjacency: np.ndarray, causes: Sequence[int], advice: str
) -> list[JointParents]:
    """The causes' parents in each DAG that extends the graph."""
    refuse_many_dags(marks, adjacency, advice)
    found: list[JointParents] = []
    for ranks in rank_batches(marks, adjacency):
        found += zip(*(_parents_by_rank(adjacency, ranks, x) for x in causes), strict=True)
    return found


def piecewise_parent_sets(
    marks: np.ndarray, adjacency: np.ndarray, causes: Sequence[int]
) -> list[JointParents] | None:
    """In a CPDAG, the causes' parents in each DAG on the undirected pieces that they lie in.

    A single cause in a large or invalid piece gets its local parent sets. For several, pcalg has
    no answer to follow, and the result is None.
    """
    advice = "type='pdag' gives each parent set once"
    members: list[int] = []
    choices = []
    for start in causes:
        if start in members:
            continue
        piece = _depth_first(marks, adjacency, start)
        block = marks[np.ix_(piece, piece)]
        block = ((block == TAIL) & (block.T == TAIL)) * np.int8(TAIL)
        inside, lists = [i for i, node in enumerate(piece) if node in causes], adjacency_of(block)
        if len(piece) <= _LARGEST_ENUMERATED_PIECE and extend(block.copy(), lists, True):
            within = global_parent_sets(block, lists, inside, advice)
        elif len(causes) == 1:
            within = [(parents,) for parents in local_parent_sets(block, lists, 0)]
        else:
            return None
        known = [parents_and_siblings(marks, adjacency, piece[i])[0] for i in inside]
        whole = {
            joint: tuple(
                (*old, *(piece[i] for i in new)) for old, new in zip(known, joint, strict=True)
            )
            for joint in set(within)
        }
        choices.append([whole[joint] for joint in within])
        members += [piece[i] for i in inside]
    refuse_too_many(prod(map(len, choices)), "DAGs", advice)
    places = [members.index(x) for x in causes]
    # The first piece varies fastest.
    combined = (sum(reversed(parts), ()) for parts in product(*reversed(choices)))
    return [tuple(joint[place] for place in places) for joint in combined]


def _parents_by_rank(adjacency: np.ndarray, ranks: np.ndarray, x: int) -> list[Parents]:
    around = neighbours(adjacency, x)
    nodes, is_parent = around.tolist(), ranks[:, around] > ranks[:, x, None]
    return [tuple(compress(nodes, row)) for row in is_parent.tolist()]


def _cliques(marks: np.ndarray, nodes: list[int]) -> list[Parents]:
    """The subsets whose members are all adjacent, by size and then in lexicographic order."""
    if len(nodes) < 2:
        return [(), *zip(nodes, strict=True)]
    rows = np.packbits(marks[nodes][:, nodes], axis=1, bitorder="little")
    adjacent = [int.from_bytes(row, "little") for row in rows]
    # Each clique comes with a bit for every later node that could join it.
    found: list[tuple[Parents, int]] = [((), 2 ** len(nodes) - 1)]
    for clique, candidates in found:
        refuse_too_many(len(found), "parent sets", _ORIENT_FIRST)
        while candidates:
            i = (candidates & -candidates).bit_length() - 1
            candidates &= candidates - 1
            found.append(((*clique, nodes[i]), candidates & adjacent[i]))
    return [clique for clique, _ in found]


def _depth_first(marks: np.ndarray, adjacency: np.ndarray, start: int) -> list[int]:
    """The undirected piece around a node, in the order in which pcalg numbers it."""
    seen: dict[int, None] = {}
    pending = [start]
    while pending:
        if (node := pending.pop()) not in seen:
            seen[node] = None
            pending += reversed(parents_and_siblings(marks, adjacency, node)[1])
    return list(seen)

"""The paths on which a PAG's orientation rules rest (Zhang 2008).

- A *discriminating path* for b runs d, ..., a, b, c. Its ends are not adjacent, and each node
  between d and b is a collider and a parent of c.
- A path is *uncovered* if no node on it is adjacent to the one two places further on.
- A path is *potentially directed* if no edge has an arrowhead behind it or a tail ahead of it.

The searches are breadth-first with neighbours in ascending order, so they settle on the path that
pcalg does. pcalg queues every path; here each edge is queued once.
"""

from collections import deque
from collections.abc import Callable, Container
from typing import TypeAlias

import numpy as np

from .marks import ARROW, CIRCLE, TAIL

Path: TypeAlias = tuple[int, ...]
Triples: TypeAlias = Container[tuple[int, int, int]]


class Ends(dict[int, dict[int, int]]):
    """A graph to walk and edit: ``ends[a][b]`` is the mark at b. Rows are read when first used."""

    def __init__(self, marks: np.ndarray) -> None:
        self._marks = np.asarray(marks, np.int8)
        self.nodes = range(len(marks))

    def __missing__(self, node: int) -> dict[int, int]:
        row = self._marks[node]
        marks = row.tobytes()  # The quickest way from int8 to Python's integers.
        self[node] = ends = {b: marks[b] for b in row.nonzero()[0].tolist()}
        return ends

    def to_marks(self) -> np.ndarray:
        marks = np.zeros(self._marks.shape, np.int8)
        for node in self.nodes:
            for neighbour, mark in self[node].items():
                marks[node, neighbour] = mark
        return marks

    def is_directed(self, a: int, b: int) -> bool:
        """Whether a -> b."""
        return self[a].get(b) == ARROW and self[b][a] == TAIL

    def into(self, node: int, mark: int) -> list[int]:
        """The neighbours whose edge has this mark at `node`."""
        return [other for other in self[node] if self[other][node] == mark]

    def parents(self, node: int) -> list[int]:
        return [b for b, mark in self[node].items() if mark == TAIL and self[b][node] == ARROW]

    def possible_children(self, node: int) -> list[int]:
        return [b for b, mark in self[node].items() if mark != TAIL and self[b][node] != ARROW]

    def circle_neighbours(self, node: int) -> list[int]:
        return [b for b, mark in self[node].items() if mark == CIRCLE == self[b][node]]

    def is_clique(self, nodes: set[int]) -> bool:
        return all(len(nodes - self[node].keys()) == 1 for node in nodes)


def discriminating_start(ends: Ends, a: int, b: int, c: int) -> tuple[int, int] | None:
    """The first two nodes of a shortest discriminating path that ends in a, b, c."""
    visited = {a, b, c}
    queue = deque((node, a) for node in ends.into(a, ARROW) if node not in visited)
    while queue:
        node, following = queue.popleft()
        if node not in ends[c]:
            return node, following
        if node not in visited and ends.is_directed(node, c) and ends[following][node] == ARROW:
            visited.add(node)
            queue.extend((other, node) for other in ends.into(node, ARROW) if other not in visited)
    return None


def is_visible(ends: Ends, x: int, z: int) -> bool:
    """Whether the edge x -> z rules out a hidden common cause of x and z."""
    for node, mark in ends[x].items():
        if node == z or ends[node][x] != ARROW:
            continue
        if node not in ends[z]:
            return True
        if mark == ARROW and ends.is_directed(node, z) and discriminating_start(ends, node, x, z):
            return True
    return False


def has_uncovered_directed_path(
    ends: Ends, a: int, b: int, c: int, ambiguous: Triples = ()
) -> bool:
    """Whether an uncovered, potentially directed path starts with a, b and goes on to c."""
    onward = ends.possible_children(b)
    if c in onward and _is_uncovered_ending(ends, (a, b), (c,), ambiguous):
        return True
    firsts = [node for node in onward if node not in ends[a]]
    return bool(_search(ends, ends.possible_children, (a, b), firsts, (c,), ambiguous))


def uncovered_circle_path(ends: Ends, start: Path, finish: Path, ambiguous: Triples) -> Path | None:
    """An uncovered path of o-o edges with these first two and last two nodes."""
    firsts = ends.circle_neighbours(start[1])
    if finish[0] in firsts:
        return start + finish if _is_uncovered_ending(ends, start, finish, ambiguous) else None
    return _search(ends, ends.circle_neighbours, start, firsts, finish, ambiguous)


def _search(
    ends: Ends,
    successors: Callable[[int], list[int]],
    start: Path,
    firsts: list[int],
    finish: Path,
    ambiguous: Triples,
) -> Path | None:
    """A path that turns out to be covered is queued without its nodes: it still blocks others."""
    visited = {*start, *finish}
    queued: set[tuple[int, int]] = set()
    queue: deque[tuple[int, Path]] = deque()

    def extend(path: Path, nodes: list[int]) -> int:
        before = len(queued)
        for node in nodes:
            if node in visited:
                continue
            if path and (path[-1], node) not in queued and _is_open(ends, path, node, ambiguous):
                queued.add((path[-1], node))
                queue.append((node, (*path, node)))
            else:
                queue.append((node, ()))
        return len(queued) - before

    uncovered = extend(start, firsts)
    while uncovered:
        node, path = queue.popleft()
        if path:
            uncovered -= 1
        elif node in visited:
            continue
        visited.add(node)
        onward = successors(node)
        if finish[0] not in onward:
            uncovered += extend(path, onward)
        elif path and _is_uncovered_ending(ends, path, finish, ambiguous):
            return path + finish
    return None


def _is_open(ends: Ends, path: Path, node: int, ambiguous: Triples) -> bool:
    """Whether the path's last two nodes and this one are an unshielded triple beyond doubt."""
    return node not in ends[path[-2]] and (path[-2], path[-1], node) not in ambiguous


def _is_uncovered_ending(ends: Ends, path: Path, finish: Path, ambiguous: Triples) -> bool:
    for node in finish:
        if not _is_open(ends, path, node, ambiguous):
            return False
        path += (node,)
    return (path[-2], path[-1], path[0]) not in ambiguous

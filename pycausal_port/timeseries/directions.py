"""The directions of PCMCI+'s links at lag 0: first the colliders, then Meek's rules 1 to 3.

`graphs.meek` has pcalg's rules, which differ from tigramite's on samples: here rule 3 heeds no
ambiguous triple, a triple may be ambiguous from one end only, and the first of two claims stands.

A triple is (cause, middle, end): a column of the `Window`, and two series at lag 0.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from .results import BACKWARD, CONFLICT, FORWARD, UNDIRECTED
from .same_time import Link, Skeleton

ColliderRule: TypeAlias = Literal["none", "majority", "conservative"]
Triple: TypeAlias = tuple[int, int, int]


def orient(
    skeleton: Skeleton, rule: ColliderRule, mark_conflicts: bool, one_way: np.ndarray
) -> tuple[np.ndarray, list[Triple]]:
    """Marks at [column, effect] and the ambiguous triples. Votes amend the separating sets."""
    count = skeleton.n_series
    marks = np.where(skeleton.adjacent, FORWARD, "")
    marks[:count][skeleton.adjacent[:count]] = UNDIRECTED
    known = one_way & skeleton.adjacent[:count]
    marks[:count][known], marks[:count][known.T] = FORWARD, BACKWARD
    triples = _unshielded_triples(skeleton.adjacent)
    if known.any():
        triples = [
            (cause, middle, end)
            for cause, middle, end in triples
            if marks[middle, end] == UNDIRECTED and marks[cause, middle] != BACKWARD
        ]
    colliders, ambiguous = _judge(skeleton, triples, rule)
    arrows = ((x, middle) for cause, middle, end in colliders for x in (end, cause) if x < count)
    _draw(marks, arrows, mark_conflicts)

    doubted = set(ambiguous)
    clear = [triple for triple in triples if triple not in doubted]
    changed = True
    while changed:
        changed = _draw(marks, _away_from_arrows(marks, clear), mark_conflicts)
        for implies in _closes_a_path, _spares_a_collider:
            open_links = np.argwhere(marks[:count].T == UNDIRECTED).tolist()
            arrows = ((a, b) for b, a in open_links if implies(marks[:count], a, b))
            changed |= _draw(marks, arrows, mark_conflicts)
    return marks, ambiguous


def one_dag(marks: np.ndarray, order: list[int]) -> np.ndarray:
    """True at [column, effect] for the arrows, and for open links directed without a collider.

    Each step points every open link at the first series of `order` whose open neighbours are all
    linked. As in tigramite, an arrow links two of them only if it leaves the later column.
    """
    count = marks.shape[1]
    arrows, is_open = marks == FORWARD, marks[:count] == UNDIRECTED
    backward = marks[:count] == BACKWARD

    def is_sink(series: int) -> bool:
        near = np.flatnonzero(is_open[series])
        return len(near) > 0 and all(is_open[ab] or backward[ab] for ab in combinations(near, 2))

    while (sink := next(filter(is_sink, order), None)) is not None:
        arrows[:count, sink] |= is_open[sink]
        is_open[sink] = is_open[:, sink] = False
    return arrows


def _unshielded_triples(adjacent: np.ndarray) -> list[Triple]:
    """By end, and then by middle, which decides whose claim on a link is the first."""
    ends, middles = np.nonzero(adjacent[: adjacent.shape[1]])
    into = np.ascontiguousarray(adjacent.T)
    count = len(into)
    triples = []
    for end, middle in zip(ends.tolist(), middles.tolist(), strict=True):
        causes = np.flatnonzero(into[middle] & ~into[end]).tolist()
        triples += [(x, middle, end) for x in sorted(causes, key=lambda x: x % count) if x != end]
    return triples


def _judge(
    skeleton: Skeleton, triples: list[Triple], rule: ColliderRule
) -> tuple[list[Triple], list[Triple]]:
    """The colliders and the ambiguous triples."""
    sepsets = skeleton.sepsets
    if rule == "none":
        return [(x, z, y) for x, z, y in triples if z not in sepsets.get((x, y), ())], []
    separating, holding = skeleton.votes(list(dict.fromkeys((x, y) for x, _, y in triples)))
    colliders, ambiguous = [], []
    for triple in triples:
        cause, middle, end = triple
        with_it = holding[cause, end, middle]
        without = separating[cause, end] - with_it
        if with_it == without or (rule == "conservative" and with_it and without):
            ambiguous.append(triple)
            continue
        others = tuple(z for z in sepsets.get((cause, end), ()) if z != middle)
        skeleton.set_sepset(cause, end, others if with_it < without else (*others, middle))
        if with_it < without:
            colliders.append(triple)
    return colliders, ambiguous


def _draw(marks: np.ndarray, arrows: Iterable[Link], mark_conflicts: bool) -> bool:
    """Direct these links, all of which are found before any is drawn. Whether there was one."""
    wanted = dict.fromkeys(arrows)
    for tail, head in wanted:
        if mark_conflicts and (head, tail) in wanted:
            marks[tail, head] = CONFLICT
        elif marks[tail, head] == UNDIRECTED:
            marks[tail, head], marks[head, tail] = FORWARD, BACKWARD
    return bool(wanted)


def _away_from_arrows(marks: np.ndarray, triples: Collection[Triple]) -> Iterator[Link]:
    for cause, middle, end in triples:
        if marks[middle, end] == UNDIRECTED and marks[cause, middle] == FORWARD:
            yield middle, end


def _closes_a_path(marks: np.ndarray, a: int, b: int) -> bool:
    return bool(((marks[a] == FORWARD) & (marks[b] == BACKWARD)).any())


def _spares_a_collider(marks: np.ndarray, a: int, b: int) -> bool:
    between = np.flatnonzero((marks[a] == UNDIRECTED) & (marks[b] == BACKWARD))
    return any(not marks[c, d] for c, d in combinations(between, 2))

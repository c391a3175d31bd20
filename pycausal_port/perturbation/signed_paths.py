"""TRANSWESD's reduction: drop each edge that a lighter path of its own sign explains.

A state is a node with the sign of the way there, coded as 2 * node + negative. Breadth-first
search over states finds the shortest walk of a given sign, but that walk may pass a node twice,
once with each sign. A cycle-free path uses at most one of those two states, so the search bans
each in turn. This is exact and usually immediate, but the problem is NP-hard, so it has a budget.

A removed edge must stay explained. Each edge therefore lists the removed edges whose current
explanation runs through it, and only those are sought again when its own turn comes.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..errors import InputError

# Budgets, in edges looked at: between returns to Python, and for the walks that were not paths.
SLICE = 20_000_000
MOST_DETOURS_PER_EDGE = 100_000_000
MOST_DETOURS = 3_000_000_000

# The entries of `Search.counters`, and what a search can end in besides a path's length.
STEPS, DETOURS, EDGE_DETOURS, USES, VISIT = range(5)
NO_PATH, TOO_HARD, NO_ROOM = 0, -1, -2


class Edges(NamedTuple):
    """Sorted by source and then weight. Those of node v are `starts[v]` to `starts[v + 1]`."""

    starts: np.ndarray
    source: np.ndarray
    target: np.ndarray
    negative: np.ndarray
    weight: np.ndarray
    present: np.ndarray


class Search(NamedTuple):
    """Scratch space, one entry per state."""

    banned: np.ndarray
    visit: np.ndarray
    depth: np.ndarray
    via: np.ndarray
    queue: np.ndarray
    path: np.ndarray
    bans: np.ndarray
    alternatives: np.ndarray
    counters: np.ndarray


class Uses(NamedTuple):
    """Linked lists, in the rows (removed edge, next row) of `links`, of what each edge explains.

    A row from before `since[removed edge]` belongs to an explanation that has been replaced.
    """

    first: np.ndarray
    since: np.ndarray
    links: np.ndarray


def reduce_signed(weights: np.ndarray, alpha: float, max_length: int | None) -> np.ndarray:
    """Which arcs of a matrix of signed weights stay. Equal weights go in row-major order."""
    count = len(weights)
    flat = np.flatnonzero(weights)
    signed = weights.ravel()[flat]
    source, target = np.divmod(flat, count)
    layout = np.lexsort((np.abs(signed), source))
    edges = Edges(
        source.searchsorted(np.arange(count + 1)),
        source,
        target[layout],
        (signed[layout] < 0).astype(np.int64),
        np.abs(signed[layout]),
        np.ones(len(flat), bool),
    )
    turns = np.argsort(-edges.weight, kind="stable")
    search = Search(*np.zeros((len(Search._fields), 2 * count + 5), np.int64))
    first, since = np.full((2, len(flat)), -1)
    uses = Uses(first, since, np.empty((4 * len(flat) + count, 2), np.int64))

    done = 0
    while done < len(turns):
        done, outcome = _reduce(edges, turns, done, alpha, max_length or count, search, uses)
        if outcome == NO_ROOM:
            uses = uses._replace(links=np.concatenate([uses.links, np.empty_like(uses.links)]))
        if outcome == TOO_HARD or search.counters[DETOURS] > MOST_DETOURS:
            raise InputError(
                "there are too many cycles to search every signed path; "
                f"{'lower' if max_length else 'set'} max_path_length (3 is always quick)"
            )
    kept = np.zeros(weights.shape, bool)
    kept[edges.source, edges.target] = edges.present
    return kept


@kernel
def _reduce(
    edges: Edges,
    turns: np.ndarray,
    done: int,
    alpha: float,
    max_length: int,
    search: Search,
    uses: Uses,
) -> tuple[int, int]:
    """Give edges their turn for one slice. A turn that finds no room is harmless to repeat."""
    search.counters[STEPS] = 0
    while done < len(turns) and search.counters[STEPS] < SLICE:
        edge = turns[done]
        search.counters[EDGE_DETOURS] = 0
        edges.present[edge] = False
        outcome = _explain(edges, edge, alpha, max_length, search, uses)
        link = uses.first[edge]
        while outcome > 0 and link >= 0:
            removed = uses.links[link, 0]
            if link >= uses.since[removed] and not edges.present[removed]:
                outcome = _explain(edges, removed, alpha, max_length, search, uses)
            link = uses.links[link, 1]
        edges.present[edge] = outcome <= 0
        if outcome < 0:
            return done, outcome
        done += 1
    return done, NO_PATH


@kernel
def _explain(
    edges: Edges, edge: int, alpha: float, max_length: int, search: Search, uses: Uses
) -> int:
    """Seek a path that explains `edge`, and note the edge in the lists of that path's edges."""
    length = _signed_path(edges, edge, alpha * edges.weight[edge], max_length, search)
    row = search.counters[USES]
    if row + length > len(uses.links):
        return NO_ROOM
    if length > 0:
        uses.since[edge] = row
        for step in range(length):
            used = search.path[step]
            uses.links[row + step, 0], uses.links[row + step, 1] = edge, uses.first[used]
            uses.first[used] = row + step
        search.counters[USES] += length
    return length


@kernel
def _signed_path(edges: Edges, edge: int, limit: float, max_length: int, search: Search) -> int:
    """The length of a cycle-free path like `edge`, whose edges are left in `search.path`."""
    start, goal = 2 * edges.source[edge], 2 * edges.target[edge] + edges.negative[edge]
    banned, bans, alternatives, counters = (
        search.banned,
        search.bans,
        search.alternatives,
        search.counters,
    )
    banned[start] = banned[start ^ 1] = banned[goal ^ 1] = 1
    length = _shortest_walk(edges, start, goal, limit, max_length, search)
    steps_before, held = counters[STEPS], 0
    while True:
        if length > 0:
            late = _second_passage(edges, start, goal, search)
            if late < 0:
                break
            # A state that is of no use without its twin is banned with no alternative.
            early = late ^ 1
            banned[early] = 1
            if not _shortest_walk(edges, start, late, limit, max_length, search):
                bans[held], alternatives[held] = late, 0
            else:
                banned[late] = 1
                bans[held] = early
                alternatives[held] = _shortest_walk(edges, early, goal, limit, max_length, search)
            banned[early] = banned[late] = 0
        else:
            while held and not alternatives[held - 1]:
                held -= 1
                banned[bans[held]] = 0
            if not held:
                break
            held -= 1
            banned[bans[held]] = 0
            bans[held], alternatives[held] = bans[held] ^ 1, 0
        banned[bans[held]] = 1
        held += 1
        if counters[EDGE_DETOURS] + counters[STEPS] - steps_before > MOST_DETOURS_PER_EDGE:
            length = TOO_HARD
            break
        length = _shortest_walk(edges, start, goal, limit, max_length, search)

    counters[DETOURS] += counters[STEPS] - steps_before
    counters[EDGE_DETOURS] += counters[STEPS] - steps_before
    for ban in range(held):
        banned[bans[ban]] = 0
    banned[start] = banned[start ^ 1] = banned[goal ^ 1] = 0
    return length


@kernel
def _shortest_walk(
    edges: Edges, start: int, goal: int, limit: float, max_length: int, search: Search
) -> int:
    """Breadth-first search over edges lighter than `limit`. `search.via` leads back."""
    search.counters[VISIT] += 1
    visit = search.counters[VISIT]
    search.visit[start], search.depth[start], search.queue[0] = visit, 0, start
    head, tail, steps, length = 0, 1, 0, NO_PATH
    while head < tail and not length and search.depth[search.queue[head]] < max_length:
        state = search.queue[head]
        head += 1
        for edge in range(edges.starts[state >> 1], edges.starts[(state >> 1) + 1]):
            steps += 1
            if edges.weight[edge] >= limit:
                break
            reached = 2 * edges.target[edge] + (edges.negative[edge] ^ (state & 1))
            if search.visit[reached] == visit or search.banned[reached] or not edges.present[edge]:
                continue
            search.visit[reached], search.via[reached] = visit, edge
            search.depth[reached] = search.depth[state] + 1
            if reached == goal:
                length = search.depth[reached]
                break
            search.queue[tail] = reached
            tail += 1
    search.counters[STEPS] += steps + head
    return length


@kernel
def _second_passage(edges: Edges, start: int, goal: int, search: Search) -> int:
    """Copy the last walk to `search.path`. Return a state whose twin comes earlier on it, or -1."""
    search.counters[VISIT] += 1
    visit, state, length = search.counters[VISIT], goal, 0
    while state != start:
        if search.visit[state ^ 1] == visit:
            return state ^ 1
        search.visit[state] = visit
        edge = search.path[length] = search.via[state]
        state = 2 * edges.source[edge] + (edges.negative[edge] ^ (state & 1))
        length += 1
    return -1

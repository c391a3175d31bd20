"""Random CPDAGs, PDAGs, MAGs and PAGs for generators, by slow and plain methods of their own.

A PDAG is a boolean matrix with a -> b at [a, b], and a -- b both ways. A MAG or PAG is in amat.pag.
Each starts from one member of the class, and reveals its marks wherever a rule says all share them.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from .draw import Draw, covariance_of

CIRCLE, ARROW, TAIL = 1, 2, 3


def descendants(arcs: np.ndarray) -> np.ndarray:
    """True at [a, b] if b is a, or arcs lead from a to b."""
    return np.linalg.matrix_power(arcs | np.eye(len(arcs), dtype=bool), len(arcs))


def pattern_of(dag: np.ndarray) -> np.ndarray:
    """The skeleton with only the v-structures directed."""
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    return dag | (dag & ~(apart @ dag)).T


def completed(pdag: np.ndarray) -> np.ndarray:
    """A PDAG that some DAG extends, with all that Meek's rules add."""
    apart = ~(pdag | pdag.T | np.eye(len(pdag), dtype=bool))
    while True:
        directed, undirected = pdag & ~pdag.T, pdag & pdag.T
        implied = (directed.T @ apart) | (directed @ directed)
        implied |= undirected @ (apart & (directed @ directed))
        for a, b in np.argwhere(undirected):
            between = undirected[a] & directed[:, b]
            implied[a, b] |= apart[np.ix_(between, between)].any()
        if not (implied & undirected).any():
            return pdag
        pdag = pdag & ~(implied & undirected).T


def is_maximal(pdag: np.ndarray) -> bool:
    """Whether some DAG extends a PDAG, and Meek's rules add nothing to it."""
    left = pdag
    while len(left):
        near = left | left.T | np.eye(len(left), dtype=bool)
        sinks = [
            node
            for node in np.flatnonzero(~(left & ~left.T).any(axis=1))
            if near[np.ix_(left[node], near[node])].all()
        ]
        if not sinks:
            return False
        left = np.delete(np.delete(left, sinks[0], 0), sinks[0], 1)
    return np.array_equal(completed(pdag), pdag)


def cpdag_of(dag: np.ndarray) -> np.ndarray:
    return completed(pattern_of(dag))


def pdag_of(draw: Draw, dag: np.ndarray, graph_type: str) -> np.ndarray:
    """A DAG's "dag", "cpdag" or "pdag"; or "any", which is often invalid, as PC's results are."""
    if graph_type in ("dag", "cpdag"):
        return dag if graph_type == "dag" else cpdag_of(dag)
    chosen = dag & (draw.rng.random(dag.shape) < 0.25)
    if graph_type == "pdag":
        return completed(pattern_of(dag) & ~chosen.T)
    return cpdag_of(dag) ^ chosen.T


def chordal_dag(draw: Draw, count: int) -> np.ndarray:
    """A DAG without v-structures, whose class is therefore large."""
    dag = np.zeros((count, count), bool)
    for node in range(1, count):
        parent = draw.integer(0, node - 1)
        dag[:, node] = dag[:, parent] & (draw.rng.random(count) < 0.6)
        dag[parent, node] = True
    order = draw.rng.permutation(count)
    return dag[np.ix_(order, order)]


def random_dag(draw: Draw, low: int, high: int) -> np.ndarray:
    """A DAG with an edge at least. One in three has few v-structures or none."""
    count = draw.variables(low, high)
    dag = draw.dag(count) != 0
    if dag.any() and draw.chance(0.67):
        return dag
    dag = chordal_dag(draw, count)
    thinned = dag & (draw.rng.random(dag.shape) < 0.9)
    return thinned if thinned.any() else dag


def mag_of(draw: Draw, dag: np.ndarray, observed: int) -> np.ndarray:
    """The MAG over a DAG's first nodes. Two are adjacent unless their ancestors separate them."""
    covariance = covariance_of(dag * draw.rng.uniform(0.5, 1, dag.shape))
    below, mag = descendants(dag), np.zeros((observed, observed), int)
    for a, b in combinations(range(observed), 2):
        given = [c for c in range(observed) if c not in (a, b) and below[c, [a, b]].any()]
        if abs(np.linalg.inv(covariance[np.ix_(*2 * [[a, b, *given]])])[0, 1]) > 1e-9:
            mag[a, b], mag[b, a] = np.where([below[b, a], below[a, b]], TAIL, ARROW)
    return mag


def pag_of(mag: np.ndarray) -> np.ndarray:
    """The PAG of a MAG without undirected edges, by Zhang's rules."""
    pag = (mag != 0) * CIRCLE
    while known := [end for end in _shared_marks(pag, mag) if pag[end] == CIRCLE]:
        for end in known:
            pag[end] = mag[end]
    return pag


def _shared_marks(pag: np.ndarray, mag: np.ndarray) -> Iterator[tuple[int, int]]:
    head, directed = pag == ARROW, (pag == ARROW) & (pag.T == TAIL)
    for a, b, c in permutations(range(len(pag)), 3):
        if not (pag[a, b] and pag[b, c]):
            continue
        if not pag[a, c]:
            if mag[a, b] == mag[c, b] == ARROW:
                yield a, b
            elif head[a, b]:
                yield from ((c, b), (b, c))
            elif pag[a, b] == pag[c, b] == CIRCLE:
                yield from ((b, d) for d in np.flatnonzero(head[a] & head[c]).tolist())
        elif head[a, b] and head[b, c] and (directed[a, b] or directed[b, c]):
            yield from [(a, c), (c, a)] if directed[a, b] and directed[b, c] else [(a, c)]
        elif head[b, a] and directed[a, c] and _discriminates(pag, [b, a], c):
            yield from [(c, b), (b, c), (a, b)] if mag[c, b] == ARROW else [(c, b), (b, c)]
    for a, c in np.argwhere(head & (pag.T == CIRCLE)).tolist():
        paths = list(_uncovered_paths(pag, [a]))
        starts = [(path[1], path[-1]) for path in paths if directed[path[-1], c]]
        if any(path[-1] == c != path[1] and not pag[path[1], c] for path in paths) or any(
            u != w and s != t and not pag[u, w] for (u, s), (w, t) in combinations(starts, 2)
        ):
            yield c, a


def _discriminates(pag: np.ndarray, path: list[int], c: int) -> bool:
    """Whether colliders that are parents of c lead on to a node that is not adjacent to c."""
    return any(
        not pag[node, c]
        or (
            (pag[path[-1], node], pag[node, c], pag[c, node]) == (ARROW, ARROW, TAIL)
            and _discriminates(pag, [*path, node], c)
        )
        for node in np.flatnonzero(pag[:, path[-1]] == ARROW).tolist()
        if node != c and node not in path
    )


def _uncovered_paths(pag: np.ndarray, path: list[int]) -> Iterator[list[int]]:
    """The possibly directed paths that go on from `path` without a shielded triple."""
    for node in np.flatnonzero(pag[:, path[-1]] % 2).tolist():
        if node not in path and (len(path) == 1 or not pag[path[-2], node]):
            yield [*path, node]
            yield from _uncovered_paths(pag, [*path, node])


def ancestral_graph(draw: Draw, count: int, graph_type: str) -> np.ndarray:
    """A "mag" or a "pag" with up to two hidden variables behind it."""
    mag = mag_of(draw, draw.dag(count + draw.integer(0, 2), 2.7) != 0, count)
    return mag if graph_type == "mag" else pag_of(mag)

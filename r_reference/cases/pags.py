"""Cases for the functions on MAGs and PAGs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fixture import Case
from . import pinned_cases, random_cases
from .draw import Draw, labelled_square
from .graph_classes import ARROW, CIRCLE, TAIL, ancestral_graph, chordal_dag

_RELATIONS = ["an", "de", "ant", "sp", "nb", "pa", "ch", "pde"]


def _any_pag(draw: Draw) -> np.ndarray:
    """A true PAG or MAG, or one with some marks at random, as samples give."""
    marks = ancestral_graph(draw, draw.variables(3, 10), draw.choice(["pag", "pag", "mag"]))
    if not marks.any():
        marks[0, 1] = marks[1, 0] = CIRCLE
    redrawn = (marks != 0) & (draw.rng.random(marks.shape) < draw.choice([0, 0, 0.2, 0.5]))
    return np.where(redrawn, draw.rng.integers(CIRCLE, TAIL + 1, marks.shape), marks)


def _maybe_labelled(draw: Draw, marks: np.ndarray) -> Any:
    return labelled_square(marks.astype(float)) if draw.chance(0.5) else marks


@random_cases("pag2anc", shipped=5)
@random_cases("pag2conf", shipped=4)
@random_cases("pag2edge", shipped=5)
def pag_verdicts(draw: Draw) -> dict[str, Any]:
    return {"P": _maybe_labelled(draw, _any_pag(draw))}


@random_cases("pag2magAM", shipped=6)
def pag2mag_am(draw: Draw) -> dict[str, Any]:
    marks = _any_pag(draw)
    if draw.chance(0.3):
        dag = chordal_dag(draw, draw.variables(2, 11))
        marks = (dag | dag.T) * CIRCLE
    arguments = {"amat.pag": _maybe_labelled(draw, marks), "x": draw.integer(1, len(marks))}
    return arguments | draw.options({"max.chordal": [3, 6, 20]})


@random_cases("visibleEdge", shipped=6)
def visible_edge(draw: Draw) -> dict[str, Any]:
    marks = _any_pag(draw)
    x, z = draw.choice(np.argwhere(marks).tolist())
    marks[x, z], marks[z, x] = ARROW, TAIL
    return {"amat": _maybe_labelled(draw, marks), "x": x + 1, "z": z + 1}


@random_cases("searchAM", shipped=8)
def search_am(draw: Draw) -> dict[str, Any]:
    marks = _any_pag(draw)
    x = draw.indices(len(marks), draw.integer(1, 3))
    return {"amat": _maybe_labelled(draw, marks), "x": x, "type": draw.choice(_RELATIONS)}


def _question(draw: Draw, most: int) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray | None]:
    """A MAG and three disjoint sets, the first two of at most `most` variables."""
    count = draw.variables(2 * most, 10)
    ends = np.cumsum([draw.integer(1, most), draw.integer(1, most), draw.integer(0, 4)])
    x, y, given, _ = np.split(draw.indices(count, count), ends)
    mag = _maybe_labelled(draw, ancestral_graph(draw, count, "mag"))
    return mag, x, y, given if len(given) else None


@random_cases("dsepAM", shipped=6)
def dsep_am(draw: Draw) -> dict[str, Any]:
    return dict(zip(("amat", "X", "Y", "S"), _question(draw, draw.integer(1, 2)), strict=True))


@random_cases("dsepAMTest", shipped=4)
def dsep_am_test(draw: Draw) -> dict[str, Any]:
    mag, x, y, given = _question(draw, 1)
    return {"x": x, "y": y, "S": given, "suffStat": {"g": mag}}


@pinned_cases
def ancestral_graphs() -> Iterator[Case]:
    undirected, bidirected = TAIL * (1 - np.eye(2, dtype=int)), ARROW * (1 - np.eye(2, dtype=int))
    yield Case("dsepAM", {"X": 1, "Y": 2, "amat": undirected}, name="undirected-edge")
    oracle = {"x": 1, "y": 2, "suffStat": {"g": undirected}}
    yield Case("dsepAMTest", oracle, name="undirected-edge")
    yield Case("dsepAMTest", oracle | {"S": 1}, name="repeated-variable")
    yield Case("visibleEdge", {"amat": bidirected, "x": 1, "z": 2}, name="bidirected-edge")
    # 1 -> 2 <-> 3 -> 4 and 2 -> 4: only the path from 1 through the collider 2 shows 3 -> 4.
    collider_path = np.array([[0, 2, 0, 0], [3, 0, 2, 2], [0, 2, 0, 2], [0, 3, 3, 0]])
    yield Case("visibleEdge", {"amat": collider_path, "x": 3, "z": 4}, name="by-a-collider-path")
    square = np.roll(np.eye(4, dtype=int), 1, axis=0) + np.roll(np.eye(4, dtype=int), 1, axis=1)
    yield Case("pag2magAM", {"amat.pag": square, "x": 1}, name="not-chordal")
    chain = np.eye(11, k=1, dtype=int) + np.eye(11, k=-1, dtype=int)
    yield Case("pag2magAM", {"amat.pag": chain, "x": 1}, name="component-too-large")

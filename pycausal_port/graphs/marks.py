"""Edge marks, and the matrix conventions that encode them.

Inside the package a graph is a square int8 array whose entry [a, b] is the mark at b's end of the
edge between a and b. The codes are those of pcalg's ``amat.pag``.
"""

from typing import Literal, TypeAlias, get_args

import numpy as np

from ..errors import InputError, check_choice

NONE, CIRCLE, ARROW, TAIL = 0, 1, 2, 3

Kind: TypeAlias = Literal["pdag", "pag", "digraph", "admg"]
Convention: TypeAlias = Literal["from_to", "amat.cpdag", "amat.pag"]
KINDS, CONVENTIONS = get_args(Kind), get_args(Convention)

# How pcalg writes a <-> b, an orientation conflict, in its 0/1 matrices.
CONFLICT = 2


def marks_from_arcs(arcs: np.ndarray, kind: Kind = "pdag") -> np.ndarray:
    """Marks from a matrix that is nonzero at [a, b] for a -> b.

    A pair that is set both ways is undirected, except in a digraph, where it is two edges.
    """
    forward = arcs != 0
    heads = forward if kind == "digraph" else forward & ~forward.T
    return (forward | forward.T) * np.int8(TAIL) - heads


def arcs_from_marks(marks: np.ndarray) -> np.ndarray:
    """True at [a, b] for a -> b, and both ways for a -- b and a <-> b."""
    return (marks == ARROW) | ((marks == TAIL) & (marks.T == TAIL))


def decode(
    matrix: np.ndarray, convention: Convention, kind: Kind
) -> tuple[np.ndarray, np.ndarray | None]:
    """The marks in a matrix, and its weights if it has any."""
    check_choice("convention", convention, CONVENTIONS)
    if convention == "amat.pag":
        return matrix, None
    arcs = matrix if convention == "from_to" else matrix.T
    marks = marks_from_arcs(arcs, kind)
    weighted = (arcs != 0) & (arcs != 1)
    if kind != "digraph" and weighted.any():
        conflict = (arcs == CONFLICT) & (arcs.T == CONFLICT)
        marks[conflict] = ARROW
        weighted &= ~conflict
    return marks, arcs if weighted.any() else None


def encode(
    marks: np.ndarray, weights: np.ndarray | None, convention: Convention, kind: Kind
) -> np.ndarray:
    check_choice("convention", convention, CONVENTIONS)
    if convention == "amat.pag":
        return marks.astype(int)
    if (marks == CIRCLE).any():
        raise InputError(f"{convention!r} cannot show circle marks; use 'amat.pag'")
    if convention == "from_to" and weights is not None:
        return weights.copy()
    arcs = arcs_from_marks(marks).astype(int)
    if kind != "digraph":
        arcs[(marks == ARROW) & (marks.T == ARROW)] = CONFLICT
    return arcs if convention == "from_to" else arcs.T

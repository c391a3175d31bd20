"""Imposing background knowledge on a skeleton, and noting where the data disagrees with it."""

import numpy as np

from ..graphs.marks import ARROW
from ..independence.base import CITest
from ..labels import Labels
from .knowledge import Knowledge, KnowledgeConflict
from .results import labelled_rows
from .skeleton_search import SkeletonSearch
from .triples import smallest_separator


def disputed_edges(
    test: CITest,
    search: SkeletonSearch,
    knowledge: Knowledge,
    alpha: float,
    inseparable: np.ndarray,
    m_max: float | None,
) -> list[KnowledgeConflict]:
    """Required edges that a set separates, and gaps at the ends of `inseparable` triples."""
    labels, found = test.labels, []
    if knowledge.required is not None:
        for x, y in np.argwhere(knowledge.required).tolist():
            if (given := smallest_separator(test, search, alpha, x, y, m_max)) is not None:
                a, b = labels[x], labels[y]
                condition = f" given {', '.join(str(labels[i]) for i in given)}" if given else ""
                reason = f"{a} -> {b} is required, but they seem independent{condition}"
                found.append(KnowledgeConflict((a, b), reason))
    if knowledge.gaps is not None:
        ends = inseparable[:, ::2][knowledge.gaps[inseparable[:, 0], inseparable[:, 2]]]
        for a, c in dict.fromkeys(labelled_rows(ends, labels)):
            reason = f"{a} and {c} may have no edge, but no set of their neighbours separates them"
            found.append(KnowledgeConflict((a, c), reason))
    return found


def impose_directions(
    marks: np.ndarray, forbidden: np.ndarray, colliders: np.ndarray
) -> np.ndarray:
    """Leave each edge, in place, the directions it may have. Returns the colliders that may be."""
    marks[forbidden & forbidden.T] = 0
    marks[(marks != 0) & forbidden.T] = ARROW
    return colliders[~_is_barred(forbidden, colliders)]


def open_triples(triples: np.ndarray, knowledge: Knowledge, like_r: bool) -> np.ndarray:
    """Those that temporal PC puts to the vote, as the knowledge does not settle them."""
    forbidden, context = knowledge.forbidden, knowledge.context
    assert forbidden is not None and context is not None
    settled = _is_barred(forbidden, triples) | forbidden[triples[:, 1:2], triples[:, ::2]].all(
        axis=1
    )
    if like_r:
        settled |= context[triples].any(axis=1)
    return triples[~settled]


def disputed_triples(
    marks: np.ndarray,
    forbidden: np.ndarray,
    triples: np.ndarray,
    collides: np.ndarray,
    labels: Labels,
) -> list[KnowledgeConflict]:
    """The triples whose verdict in the data (`collides`) the knowledge has overruled."""
    a, b, c = triples.T
    barred = collides & _is_barred(forbidden, triples)
    imposed = (marks[a, b] == ARROW) & (marks[c, b] == ARROW) & (forbidden[b, a] | forbidden[b, c])
    return [
        KnowledgeConflict(triple, message.format(*triple))
        for chosen, message in (
            (barred, "the data suggests {} -> {} <- {}, which the knowledge rules out"),
            (imposed & ~collides, "the knowledge gives {} -> {} <- {}, which the data denies"),
        )
        for triple in labelled_rows(triples[chosen], labels)
    ]


def _is_barred(forbidden: np.ndarray, triples: np.ndarray) -> np.ndarray:
    return forbidden[triples[:, ::2], triples[:, 1:2]].any(axis=1)

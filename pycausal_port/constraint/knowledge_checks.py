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
    marks: np.ndarray,
    forbidden: np.ndarray,
    triples: np.ndarray,
    collides: np.ndarray,
    labels: Labels,
) -> tuple[np.ndarray, list[KnowledgeConflict]]:
    """Orient in place each edge that is allowed one way only.

    `collides` says which triples the data takes for colliders. Returns those that may be, and the
    triples on which the knowledge overrules the data.
    """
    marks[(marks != 0) & forbidden.T] = ARROW
    a, b, c = triples.T
    barred = collides & (forbidden[a, b] | forbidden[c, b])
    forced = ~collides & forbidden[b, a] & forbidden[b, c]
    conflicts = [
        KnowledgeConflict(triple, message.format(*triple))
        for chosen, message in (
            (barred, "the data suggests {} -> {} <- {}, which the knowledge rules out"),
            (forced, "the knowledge gives {} -> {} <- {}, but the data suggests no collider"),
        )
        for triple in labelled_rows(triples[chosen], labels)
    ]
    return collides & ~barred, conflicts

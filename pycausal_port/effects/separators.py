"""The minimal sets that separate two groups of nodes.

They are the minimal separators in the moral graph of the groups' ancestors, and are listed by
Takata's method: grow the first group's side one node at a time, or decide that the node is in the
separator, so that every branch ends in a new set.
"""

from collections.abc import Iterator

import numpy as np

from ..graphs.reach import ANY_EDGE, COLLIDER, ENTER, FREE, TO_POSSIBLE_PARENTS, closure, reach


def minimal_separators(
    marks: np.ndarray,
    adjacency: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    allowed: np.ndarray,
) -> Iterator[list[int]]:
    """Those within the mask `allowed`, lazily. The one that is nearest to `first` comes first."""
    ancestors = closure(marks, adjacency, np.concatenate([first, second]), TO_POSSIBLE_PARENTS)
    open_passes = ancestors * np.uint8(FREE)

    def search(sources: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Go through the moral graph up to `stops`: passing a collider is one of its edges."""
        passes = open_passes.copy()
        passes[stops & ancestors] = ENTER | COLLIDER
        return reach(marks, adjacency, sources, ANY_EDGE, passes, False)

    nobody = np.zeros(len(marks), bool)
    pending = [(nobody, nobody)]
    while pending:
        side, kept = pending.pop()
        reached = search(first, allowed & ~side)
        if reached[second].any():
            continue
        border = reached & allowed & ~side
        separator = border & search(second, border)
        if (kept & ~separator).any():
            continue
        yield separator.nonzero()[0].tolist()
        side = search(first, separator) & ~separator
        kept = kept.copy()
        for node in (separator & ~kept).nonzero()[0]:
            pending.append((side.copy(), kept.copy()))
            pending[-1][0][node] = kept[node] = True

"""Where a drawing's nodes go, in inches, far enough apart that their boxes do not touch."""

import networkx as nx
import numpy as np

_GAP, _LEAST_SPACING, _MOST_INCHES = 0.5, 1.3, 30
# Above this many edges per node, a force layout is a knot and a circle reads better.
_DENSE = 2.2


def place(adjacent: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
    """Centres for boxes of these half widths and heights, joined as in a boolean matrix."""
    if len(adjacent) < 2:
        return np.zeros((len(adjacent), 2))
    network = nx.Graph(adjacent | adjacent.T)
    layouts = [nx.circular_layout(network)]
    if 0 < network.number_of_edges() <= _DENSE * len(network) or len(network) > 40:
        steps = nx.floyd_warshall_numpy(network, weight=None)
        # Separate components sit just beyond each other's reach.
        steps[np.isinf(steps)] = 0.6 * steps[np.isfinite(steps)].max() + 1.2
        distances = {node: dict(enumerate(row)) for node, row in enumerate(steps**0.8)}
        layouts.insert(0, nx.kamada_kawai_layout(network, distances))
    # A few nodes can afford the room that edges in both directions need.
    spacing = _LEAST_SPACING * (1.6 if len(adjacent) <= 6 and (adjacent & adjacent.T).any() else 1)
    spread = [_spread(np.array(list(layout.values())), half_sizes, spacing) for layout in layouts]
    sizes = [np.ptp(centres, axis=0).max() for centres in spread]
    best = 0 if sizes[0] <= 1.5 * sizes[-1] else -1
    return spread[best] * min(1, _MOST_INCHES / sizes[best])


def _spread(centres: np.ndarray, half_sizes: np.ndarray, spacing: float) -> np.ndarray:
    centres = centres - centres.mean(axis=0)
    # The long side lies flat.
    centres = centres @ np.linalg.svd(centres, full_matrices=False).Vh.T
    first, second = np.triu_indices(len(centres), 1)
    apart = np.abs(centres[first] - centres[second]) + 1e-9
    clear = ((half_sizes[first] + half_sizes[second] + _GAP) / apart).min(axis=1)
    return centres * max(clear.max(), spacing / np.median(_nearest(centres)))


def _nearest(centres: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return np.sort(distances, axis=1)[:, 1] + 1e-9

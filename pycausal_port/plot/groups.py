"""The closely linked groups of a dense graph."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from .engine import Pair

# They are sought in a graph with this many edges for each of at least so many boxes.
_DENSE, _MANY_BOXES = 1.6, 15
# The least modularity at which they stand out. A resolution above 1 parts related scales.
_MODULAR, _RESOLUTION, _TRIES = 0.42, 1.3, 8
_MOST_GROUPS = 8


def groups_of(order: np.ndarray, pairs: Sequence[Pair], strengths: Sequence[float]) -> np.ndarray:
    """By box, its group or -1. An edge binds by its strength and its ends' shared neighbours."""
    groups, places = np.full(len(order), -1), np.argsort(order).tolist()
    network = nx.Graph()
    for (a, b), strength in zip(pairs, strengths, strict=True):
        network.add_edge(places[a], places[b], weight=strength**2 + 1e-9)
    if len(order) < _MANY_BOXES or network.number_of_edges() < _DENSE * len(order):
        return groups
    power = 1 if np.ptp(strengths) else 2
    for a, b, edge in network.edges(data=True):
        shared = len(network[a].keys() & network[b].keys()) + 1
        edge["weight"] *= (shared / np.sqrt(network.degree[a] * network.degree[b])) ** power
    louvain, modularity = nx.community.louvain_communities, nx.community.modularity
    found = (louvain(network, resolution=_RESOLUTION, seed=seed) for seed in range(_TRIES))
    best = max(found, key=lambda parts: modularity(network, parts, resolution=_RESOLUTION))
    if modularity(network, best) >= _MODULAR and len(best) <= _MOST_GROUPS:
        for number, members in enumerate(sorted(best, key=min)):
            groups[order[list(members)]] = number
    return groups

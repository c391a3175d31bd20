"""Graphviz's layouts of numbered boxes, in inches. No label reaches it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pygraphviz

Pair = tuple[int, int]

_POINTS_PER_INCH = 72
_STEPS = np.linspace(0, 1, 17)[:, None]
_BEZIER = np.hstack([k * _STEPS**i * (1 - _STEPS) ** (3 - i) for i, k in enumerate((1, 3, 3, 1))])


class Placement(NamedTuple):
    """The boxes' centres, and for each edge its points from one box's border to the other's."""

    centres: np.ndarray
    routes: list[np.ndarray]


class Sketch:
    """Boxes and edges to lay out. Graphviz's result depends on the `order` of the boxes."""

    def __init__(self, half_sizes: np.ndarray, order: Iterable[int], **settings: Any) -> None:
        self.graph = pygraphviz.AGraph(strict=False, directed=True, **settings)
        self.graph.node_attr.update(shape="box", fixedsize="true", label="")
        self.graph.edge_attr.update(dir="none")
        self._count, self._edges = len(half_sizes), list[tuple[Any, bool]]()
        for node in order:
            width, height = 2 * half_sizes[node]
            self.graph.add_node(node, width=width, height=height)

    def join(self, pair: Pair, backwards: bool = False, **settings: Any) -> None:
        source, target = pair[::-1] if backwards else pair
        self.graph.add_edge(source, target, key=(key := str(len(self._edges))), **settings)
        self._edges.append((self.graph.get_edge(source, target, key), backwards))

    def order_rows(self, rows: Sequence[Sequence[int]]) -> None:
        for number, row in enumerate(rows):
            self.graph.add_node(rung := f"row{number}", width=0.01, height=0.01)
            self.graph.add_subgraph([rung, *row], name=f"same{number}", rank="same")
            if number:
                self.graph.add_edge(f"row{number - 1}", rung)

    def centres(self, program: str) -> np.ndarray:
        self.graph.layout(program)
        return np.vstack([_points(self.graph.get_node(i)) for i in range(self._count)])

    def placed(self, program: str) -> Placement:
        centres, routes = self.centres(program), []
        for edge, backwards in self._edges:
            controls = _points(edge)
            curves = [_BEZIER @ controls[i : i + 4] for i in range(0, len(controls) - 1, 3)]
            route = np.vstack([curves[0][:1], *(curve[1:] for curve in curves)])
            routes.append(route[::-1] if backwards else route)
        return Placement(centres, routes)


def routed(
    centres: np.ndarray, half_sizes: np.ndarray, pairs: Sequence[Pair], bend: bool
) -> Placement:
    """With the boxes where they are, and edges that `bend` around them."""
    sketch = Sketch(half_sizes, range(len(centres)), splines=str(bend).lower(), esep="+5")
    for node, (x, y) in enumerate(centres * _POINTS_PER_INCH):
        sketch.graph.get_node(node).attr["pos"] = f"{x},{y}"
    for pair in pairs:
        sketch.join(pair)
    return sketch.placed("nop")


def _points(item: Any) -> np.ndarray:
    return np.array([one.split(",") for one in item.attr["pos"].split()], float) / _POINTS_PER_INCH

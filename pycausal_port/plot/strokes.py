"""One edge of a drawing: its line, its marks and its texts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..graphs.marks import ARROW, CIRCLE, TAIL
from .canvas import BLACK, pyplot
from .clarity import along

_POINTS = 120
_END_TEXT_INCHES = 0.3


@dataclass(frozen=True)
class Pen:
    colour: str = BLACK
    width: float = 1.0
    dashes: str = "solid"
    opacity: float = 1.0

    def line(self, scale: float = 1) -> dict[str, Any]:
        colour = self.colour, self.opacity
        return {"color": colour, "linewidth": scale * self.width, "linestyle": self.dashes}


@dataclass(frozen=True)
class Stroke:
    source: int
    target: int
    marks: tuple[int, int] = (TAIL, ARROW)
    pen: Pen = field(default_factory=Pen)
    text: str = ""
    end_texts: tuple[str, str] = ("", "")
    weight: float = 1.0


def draw_stroke(axes: Any, stroke: Stroke, route: np.ndarray, scale: float, name: str) -> None:
    """`scale` is the inches of a data unit. In SVG, the line has the `name` as its id."""
    pen, points = stroke.pen, along(route, _POINTS)
    head = 0.06 + 0.022 * pen.width
    shown = np.ones(len(points), bool)
    for mark, inward in zip(stroke.marks, (points, points[::-1]), strict=True):
        tip, behind = inward[0], _at_distance(inward, head)
        back = (behind - tip) / (np.linalg.norm(behind - tip) or 1)
        if mark == ARROW:
            wing = 0.4 * head * back[::-1] * [1, -1]
            corners = [tip, tip + head * back + wing, tip + head * back - wing]
            axes.add_artist(
                pyplot.Polygon(corners, facecolor=(pen.colour, pen.opacity), zorder=2.5)
            )
            shown &= np.linalg.norm(points - tip, axis=1) > 0.7 * head
        elif mark == CIRCLE:
            look = {"facecolor": "white", "edgecolor": pen.colour, "zorder": 2.5}
            axes.add_artist(pyplot.Circle(tip + 0.03 * back, 0.04, **look))
    axes.add_artist(pyplot.Line2D(*points[shown].T, clip_on=False, gid=name, **pen.line(scale)))
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
    centred = {"ha": "center", "va": "center", "bbox": backing}
    for text, inward in zip(stroke.end_texts, (points, points[::-1]), strict=True):
        if text:
            spot = _at_distance(inward[: len(points) // 4], _END_TEXT_INCHES)
            axes.text(*spot, text, size=6 * scale, style="italic", color=pen.colour, **centred)
    if stroke.text:
        axes.text(*_free_spot(axes, points), stroke.text, size=7 * scale, **centred)


def _at_distance(points: np.ndarray, inches: float) -> np.ndarray:
    """The first point that is so far from the start, or else the last."""
    is_far = np.linalg.norm(points - points[0], axis=1) >= inches
    return points[is_far.argmax() if is_far.any() else -1]


def _free_spot(axes: Any, points: np.ndarray) -> np.ndarray:
    """The place near an edge's middle that is furthest from the texts drawn so far."""
    spots = points[(np.array([0.45, 0.35, 0.55, 0.25, 0.65]) * len(points)).astype(int)]
    taken = np.array([text.get_position() for text in axes.texts])
    room = np.linalg.norm((spots[:, None] - taken) * [0.5, 1], axis=2).min(axis=1)
    return spots[np.minimum(room, 0.2).argmax()]

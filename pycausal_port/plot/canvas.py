"""matplotlib, the colours that every picture shares, and saving."""

import io
import os
from pathlib import Path
from typing import Any

from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from ..atomic import write_atomically

__all__ = ["FancyBboxPatch", "Figure", "pyplot"]

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
SKY, PURPLE, BLACK, GREY = "#56b4e9", "#cc79a7", "#222222", "#999999"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK)
# Labels stay text that a journal can search and edit, and a browser can find a font for.
_AS_TEXT: Any = {"svg.fonttype": "none", "pdf.fonttype": 42}


def render(figure: Figure, form: str) -> bytes:
    """The figure as a file's content, such as "png" or "svg". The figure is closed."""
    content = io.BytesIO()
    try:
        with pyplot.rc_context(_AS_TEXT):
            figure.savefig(content, format=form, dpi=200, bbox_inches="tight")
    finally:
        pyplot.close(figure)
    return content.getvalue()


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    write_atomically(path, render(figure, Path(path).suffix[1:].lower()))

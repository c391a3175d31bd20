"""Labels as pictures show them: whole, in lines, and in fonts that have their letters."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.textpath import text_to_path

POINTS = 9
_LINE_INCHES, _PADDING, _LEAST_HALF_WIDTH = 0.15, 0.06, 0.15
_WIDTHS, _GAP_COLUMNS, _GAP_LINES = range(14, 25, 2), 5, 2
# A label is a name, and no paragraph.
_MOST_LETTERS = 200
# A line may end after a space or a mark that joins words, or after any Chinese or Japanese letter.
_PIECES = re.compile(r".*?(?:[ _/]+|(?<=[^\W\d])[.-](?=\w)|[\u3040-\u30ff\u3400-\u9fff]|$)")


def wrapped(label: object, width: int = 16) -> str:
    """No word is broken. Dollar signs stay text, and do not start a formula."""
    text, lines = re.sub(r"[ \x00-\x1f\x7f]+", " ", str(label)).strip(), [""]
    if len(text) > _MOST_LETTERS:
        text = text[:_MOST_LETTERS] + "…"
    for piece in _PIECES.findall(text):
        if lines[-1] and piece and _columns((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip(" ") for line in lines).replace("$", r"\$")


def _columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def families_for(texts: Iterable[str]) -> list[str]:
    """The usual font, and after it installed ones for the letters that it lacks."""
    families = list(rcParams["font.family"])
    lacking = {ord(letter) for text in texts for letter in text if not letter.isspace()}
    lacking -= _letters(font_manager.findfont(font_manager.FontProperties(family=families)))
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda f: ("Sans" not in f.name, f.name))
    for font in fonts:
        is_plain = font.weight == 400 and font.style == "normal" and "Last Resort" not in font.name
        if lacking and is_plain and lacking & (letters := _letters(font.fname)):
            families.append(font.name)
            lacking -= letters
    if lacking:
        warnings.warn(
            f"no installed font has {chr(min(lacking))!r}; install one, such as Noto, or save the "
            "picture as SVG, or give other `names`",
            stacklevel=2,
        )
    return families


@cache
def _letters(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())


def in_boxes(labels: Sequence[object]) -> list[str]:
    """Wrapped to the width at which the largest box, with a gap around it, takes least room."""

    def room(texts: list[str]) -> int:
        lines = [text.split("\n") for text in texts]
        widest = max(_columns(line) for text in lines for line in text)
        return (widest + _GAP_COLUMNS) * (max(map(len, lines)) + _GAP_LINES)

    return min(([wrapped(label, width) for label in labels] for width in _WIDTHS), key=room)


def half_size(text: str, families: list[str]) -> tuple[float, float]:
    """Of the box around a wrapped label, in inches."""
    font, lines = font_manager.FontProperties(family=families, size=POINTS), text.split("\n")
    plain = (line.replace(r"\$", "$") for line in lines)
    points = max(text_to_path.get_text_width_height_descent(one, font, False)[0] for one in plain)
    return max(points / 144 + _PADDING, _LEAST_HALF_WIDTH), len(lines) * _LINE_INCHES / 2 + 0.05

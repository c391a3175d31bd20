"""A mistyped name must not cost anyone their data: only a file of our own kind is replaced."""

import mmap
import re
from pathlib import Path

from ..errors import InputError

_BOM = rb"(?:\xef\xbb\xbf)?"
_DOT = rb"(?is)\A" + _BOM + rb"(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*+(?:strict\s+)?"
_DOT += rb"(?:digraph|graph|dag|pdag|mag|pag)\b[^{]*\{"
# The header of an edge list, or of a table of agreement, even if a spreadsheet has saved it since.
_CSV = rb"(?i)\A" + _BOM + rb'"?(?:source\W+target(?:\W+edge\W+kind\b|"?[\r\n])'
_CSV += rb"|a\W+b\W[^\n]*\Wmethods\W+same\b)"
_SIGNS = {
    ".json": (rb'"format"\s*:\s*"pycausal-port graph"', "graph"),
    ".csv": (_CSV, "table of edges"),
    ".html": (rb"<title>pycausal-port report: ", "report"),
    ".graphml": (rb"<graphml\b", "graph"),
    **dict.fromkeys((".dot", ".gv", ".dagitty"), (_DOT, "graph")),
    **dict.fromkeys((".png", ".svg", ".pdf"), (rb"Matplotlib v", "plot")),
}


def check_replaceable(path: Path) -> None:
    if not path.is_file() or not path.stat().st_size:
        return
    sign, sort = _SIGNS[path.suffix.lower()]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_ours = re.search(sign, content) is not None
    if not is_ours:
        raise InputError(
            f"{path} exists, and is no {sort} such as pycausal-port writes; "
            "choose another name, or delete it first"
        )

"""Trees of R values as JSON that diffs well. docs/fixture-format.md describes the result."""

import hashlib
import io
import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from pycausal_port.atomic import write_atomically

from .values import NA_REAL, is_na

_TAGS = {"f": "$double", "i": "$integer", "u": "$integer", "b": "$logical", "U": "$character"}
_DTYPES: dict[str, type] = {"$double": float, "$integer": int, "$logical": bool, "$character": str}
_NOT_FINITE = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
_MOST_INLINE = {"$double": 150, "$integer": 600, "$logical": 600}
_LINE_WIDTH = 120


def dumps(tree: Any, arrays: Path) -> str:
    """The tree as text. Large arrays go to files in `arrays`, named after their hash."""
    return _format(_encode(tree, arrays), "") + "\n"


def decode(node: Any, arrays: Path) -> Any:
    """The tree in parsed JSON."""
    if isinstance(node, list):
        return [decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    tag = next((key for key in node if key in _DTYPES), None)
    if tag is None:
        return {key: decode(item, arrays) for key, item in node.items()}
    if isinstance(node[tag], str):
        return _load_array(arrays, node[tag]).astype(_DTYPES[tag])
    cells = np.array(node[tag], dtype=object)
    cells = cells.reshape(node.get("shape", cells.shape))
    missing = np.equal(cells, np.array(None))
    cells[missing] = NA_REAL if tag == "$double" else _DTYPES[tag]()
    values: np.ndarray = cells.astype(_DTYPES[tag])
    return np.ma.masked_array(values, missing) if tag != "$double" and missing.any() else values


def _encode(tree: Any, arrays: Path) -> Any:
    if isinstance(tree, dict):
        return {key: _encode(item, arrays) for key, item in tree.items()}
    if isinstance(tree, list):
        return [_encode(item, arrays) for item in tree]
    if isinstance(tree, float) and not math.isfinite(tree):
        tree = np.array([tree])
    if not isinstance(tree, np.ndarray):
        return tree
    tag = _TAGS[tree.dtype.kind]
    if tree.size > _MOST_INLINE.get(tag, math.inf) and not np.ma.is_masked(tree):
        return {tag: _save_array(np.asarray(tree), arrays)}
    cells = np.asarray(tree).astype(object)
    if tag == "$double":
        special = ~np.isfinite(tree)
        cells[special] = [_NOT_FINITE[str(value)] for value in cells[special]]
    cells[is_na(tree)] = None
    if tree.size == 0 and tree.ndim > 1:
        return {tag: [], "shape": list(tree.shape)}
    return {tag: cells.tolist()}


def _save_array(values: np.ndarray, arrays: Path) -> str:
    if values.dtype.kind in "iu":
        widest = max(-int(values.min()), int(values.max()) + 1)
        values = values.astype(np.min_scalar_type(-widest))
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(values), allow_pickle=False)
    name = _file_name(buffer.getvalue())
    # Always written, so that recording again mends a damaged file.
    write_atomically(arrays / name, buffer.getvalue())
    return name


def _load_array(arrays: Path, name: str) -> np.ndarray:
    if not re.fullmatch(r"[0-9a-f]+\.npy", name):
        raise ValueError(f"{name!r} is not the name of an array file")
    if not (arrays / name).exists():
        raise ValueError(f"{arrays / name} is missing; copy the folder {arrays.name} along with it")
    content = (arrays / name).read_bytes()
    if _file_name(content) != name:
        raise ValueError(f"the array file {arrays / name} does not match its hash")
    return np.load(io.BytesIO(content), allow_pickle=False)


def _file_name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20] + ".npy"


def _format(node: Any, indent: str) -> str:
    """One line for what is short and for each row of numbers, so that a diff shows the row."""
    line = json.dumps(node, ensure_ascii=False, allow_nan=False)
    items = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    if len(line) <= _LINE_WIDTH or not any(isinstance(item, dict | list) for item in items):
        return line
    inner = indent + " "
    if isinstance(node, list):
        return "[\n" + ",\n".join(inner + _format(item, inner) for item in node) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(key)}: {_format(item, inner)}" for key, item in node.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

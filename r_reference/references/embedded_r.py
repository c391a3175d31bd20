"""R inside the worker process.

Only ``rpy2.rinterface`` is used. It is the same in rpy2 3.5 and 3.6, and it converts nothing by
itself, so the two functions here are the only converters and no global one can interfere.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import HarnessError
from ..values import vector
from .rscript import respell_r_home

R_SOURCES = Path(__file__).parents[1] / "R"
_NA_INTEGER = np.iinfo(np.int32).min


def call(function: str, *trees: Any) -> Any:
    """Call one of the harness's R functions with trees, and return a tree."""
    harness = _harness()
    return _from_r(harness[function](*map(_to_r, trees)))


@cache
def _rinterface() -> Any:
    try:
        respell_r_home()
        from rpy2 import rinterface

        rinterface.initr()
    except Exception as error:
        raise HarnessError(
            f"cannot start R through rpy2 ({type(error).__name__}: {error}); "
            "`r-reference doctor` says what is missing"
        ) from None
    return rinterface


@cache
def _harness() -> Any:
    base = _rinterface().baseenv
    harness = base["new.env"](parent=_rinterface().globalenv)
    base["sys.source"](str(R_SOURCES / "load.R"), envir=harness)
    harness["load_harness"](str(R_SOURCES), harness)
    return harness


def _to_r(tree: Any) -> Any:
    r = _rinterface()
    if tree is None:
        return r.NULL
    if isinstance(tree, list):
        return r.ListSexpVector([_to_r(item) for item in tree])
    if isinstance(tree, dict):
        named = _to_r(list(tree.values()))
        named.names = r.StrSexpVector(list(tree))
        return named
    values = vector(tree)
    flat = values.ravel(order="F")
    if values.dtype.kind == "U":
        result = r.StrSexpVector([r.NA_Character if s is None else s for s in flat.tolist()])
    elif (
        values.dtype.kind == "f" or np.abs(np.ma.filled(flat, 0)).max(initial=0) > -_NA_INTEGER - 1
    ):
        result = r.FloatSexpVector.from_memoryview(np.array(flat, dtype=float).data)
    else:
        # Not np.int32, which on Windows is a C long: rpy2 refuses that buffer's format.
        integers = np.ma.filled(flat.astype(np.intc), _NA_INTEGER)
        result = r.IntSexpVector.from_memoryview(integers.data)
        if values.dtype.kind == "b":
            result = r.baseenv["as.logical"](result)
    if values.ndim > 1:
        result.do_slot_assign("dim", r.IntSexpVector(values.shape))
    return result


def _from_r(value: Any) -> Any:
    r = _rinterface()
    kind = value.typeof.name
    if kind == "NILSXP":
        return None
    attributes = set(value.list_attrs())
    if kind == "VECSXP":
        items = [_from_r(item) for item in value]
        return dict(zip(value.names, items, strict=True)) if "names" in attributes else items
    if kind == "STRSXP":
        strings = list(value)
        missing = np.array([s is r.NA_Character for s in strings], dtype=bool)
        values = np.array(["" if s is r.NA_Character else s for s in strings], dtype=str)
    elif kind == "REALSXP":
        values = _numbers(value, float)
        missing = np.zeros(len(values), dtype=bool)
    else:
        integers = _numbers(value, int)
        missing = integers == _NA_INTEGER
        values = integers.astype(bool) if kind == "LGLSXP" else integers
    if missing.any():
        values = np.ma.masked_array(values, missing)
    if "dim" in attributes:
        values = values.reshape(tuple(value.do_slot("dim")), order="F").copy(order="C")
    return values


def _numbers(value: Any, dtype: type) -> np.ndarray:
    # Not `value.memoryview()`: in rpy2 3.5 it drops a reference to None, until Python aborts.
    return np.array(value if len(value) else [], dtype=dtype).ravel(order="F")

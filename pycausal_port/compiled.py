"""The one way that this package compiles a loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. Kernels release the GIL, so threads can run them."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))

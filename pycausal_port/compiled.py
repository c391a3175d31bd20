"""The one way that this package compiles a loop, and runs it on threads."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial, update_wrapper
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from .fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # They fuse array expressions, which kernels write as loops, and take long to try.
    "no_rewrites": True,
}
# Less than Numba takes to load, so that going without it never costs much.
_uncompiled_seconds = 0.2
_uncompiled_until: ContextVar[float] = ContextVar("uncompiled_until", default=0.0)


class Kernel:
    """A function that loads Numba on its first call. `py_func` is the plain function."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.py_func, self.options = function, options

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if "dispatcher" not in vars(self) and time.perf_counter() < _uncompiled_until.get():
            return self.py_func(*arguments, **keywords)
        return self.dispatcher(*arguments, **keywords)

    @cached_property
    def dispatcher(self) -> Any:
        return self._compiled("")

    @cached_property
    def _inner(self) -> Any:
        """The form that other kernels call, without the Python wrapper that is slow to compile."""
        return self._compiled("_inner", no_cpython_wrapper=True)

    def _compiled(self, form: str, **options: Any) -> Any:
        import numba

        plain = self.py_func
        twin = FunctionType(
            plain.__code__, plain.__globals__, None, plain.__defaults__, plain.__closure__
        )
        # Numba names cache files after the function, and itself watches only the function's file.
        twin.__qualname__ = f"{plain.__qualname__}{form}_{fingerprint((self, _OPTIONS))}"
        jit = partial(numba.njit, twin, **_OPTIONS, **self.options, **options)
        try:
            dispatcher: Any = jit(cache=self._is_own)
        except RuntimeError:  # No folder for the cache can be written.
            dispatcher = jit()
        if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            dispatcher.compile = partial(_compile_cheaply, dispatcher.compile)
        return dispatcher

    @property
    def _held(self) -> list[Any]:
        return [cell.cell_contents for cell in self.py_func.__closure__ or ()]

    @property
    def _is_own(self) -> bool:
        """Whether all its code is this package's. A cache would miss a change to anyone else's."""
        inner = (isinstance(one, Kernel) and one._is_own for one in self._held if callable(one))
        return self.py_func.__module__.partition(".")[0] == __package__ and all(inner)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a name that it meets in another kernel. One form is enough."""
        return (vars(self).get("dispatcher") or self._inner)._numba_type_

    def __reduce__(self) -> tuple[Any, ...]:
        """Numba's cache tells closures apart by pickling the kernels that they hold."""
        return tuple, ((self.py_func.__module__, self.py_func.__qualname__, *self._held),)


def _compile_cheaply(compile_for: Callable[[Any], Any], types: tuple[Any, ...]) -> Any:
    """Numba would compile once more for a constant argument, and spend a tenth on garbage."""
    from numba.core.types.misc import unliteral

    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return compile_for(tuple(map(unliteral, types)))
    finally:
        if was_collecting:
            gc.enable()


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. Kernels release the GIL, so threads can run them."""
    return cast(Function, Kernel(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered and fused, which lets its loops use vector registers."""
    return cast(Function, Kernel(function, fastmath={"reassoc", "contract"}))


def inline_kernel(function: Function) -> Function:
    """A small kernel that allocates nothing, and so need not count references to its arrays.

    Counting them would cost several times as much as its work.
    """
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


def is_kernel(function: object) -> bool:
    return isinstance(function, Kernel)


def like(function: object) -> Callable[[Function], Function]:
    """A decorator for code that calls `function`: it is compiled if that is."""
    return kernel if is_kernel(function) else lambda plain: plain


def uncompiled(function: Function) -> Function:
    """The plain Python of a kernel, for arguments that Numba cannot take."""
    return cast(Function, cast(Kernel, function).py_func)


@contextmanager
def quick_start(small: bool) -> Iterator[None]:
    """Run the kernels of a small job as plain Python, until the process has spent a moment so."""
    global _uncompiled_seconds
    until = time.perf_counter() + _uncompiled_seconds
    token = _uncompiled_until.set(until if small else 0.0)
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            yield
    finally:
        _uncompiled_until.reset(token)
        if small:
            _uncompiled_seconds = until - time.perf_counter()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_shared(work: Callable[[int, int, np.ndarray], Any], threads: int) -> list[Any]:
    """Call ``work(part, parts, stop)`` once per thread, or right here if `threads` is 0.

    Only a waiting thread can notice Ctrl-C. It then sets ``stop[0]``, which kernels poll.
    """
    stop = np.zeros(1, bool)
    if threads == 0:
        return [work(0, 1, stop)]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        try:
            return list(pool.map(lambda part: work(part, threads, stop), range(threads)))
        finally:
            stop[0] = True

"""The one way in which bidlab compiles a function."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable.

    `options` go to `numba.njit`. Import kernels of other files by name
    (``from module import callee``), so that an edit to them reaches the cache.
    """

    def decorate(function: Function) -> Function:
        compiled = njit(nogil=True, error_model="numpy", **options)(function)
        callees = (getattr(each, "kernel_sources", ()) for each in function.__globals__.values())
        compiled.kernel_sources = {Path(inspect.getfile(function))}.union(*callees)
        if options.get("no_cpython_wrapper"):
            return cast(Function, compiled)  # it is cached as part of each caller
        with suppress(RuntimeError):  # numba's sign that no cache folder is writable
            compiled.enable_caching()
            # numba watches only the function's own file, and would keep a stale inlined callee.
            compiled._cache._cache_file._source_stamp = sorted(
                (source.name, source.stat().st_mtime_ns) for source in compiled.kernel_sources
            )
        return cast(Function, compiled)

    return decorate


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """Compile a function that only kernels call, which saves compiling its entry from Python."""
    return kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)

"""The ways in which bidlab compiles a function."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from _bidlab.notice import NOTICE

Function = TypeVar("Function", bound=Callable[..., Any])

event.register("numba:compile", NOTICE)


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable.

    `options` go to `numba.njit`. Import kernels of other files by name
    (``from module import callee``), so that an edit to them reaches the cache.
    """

    def decorate(function: Function) -> Function:
        jit = njit(nogil=True, error_model="numpy", **options)
        callees = (getattr(each, "kernel_sources", ()) for each in function.__globals__.values())
        sources = {Path(inspect.getfile(function))}.union(*callees)
        jitted = jit(function)
        # A subroutine is cached as part of each caller.
        if not options.get("no_cpython_wrapper") and not _cache(jitted, sources):
            jitted = jit(function)  # afresh, so that no half-made cache serves it
        jitted.kernel_sources = sources
        return cast(Function, jitted)

    return decorate


def _cache(jitted: Any, sources: set[Path]) -> bool:
    """Cache a kernel for as long as the text of its `sources` stands. Return whether that worked.

    numba watches only the kernel's own file, and would keep a stale inlined callee. It has no
    public way to watch more, so under a numba that keeps its stamp elsewhere nothing is cached.
    """
    try:
        jitted.enable_caching()
        index = jitted._cache._cache_file
        index._source_stamp = index._source_stamp, sorted(map(_digest, sources))
    except RuntimeError:  # numba's sign that no cache folder is writable
        NOTICE.cached = False
        return False
    except (AttributeError, OSError):
        return False
    return True


@cache
def _digest(source: Path) -> str:
    return hashlib.sha256(source.read_bytes()).hexdigest()


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """Compile a function that only kernels call, which saves compiling its entry from Python."""
    return kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


# Counting references to array views takes atomic operations, which would cost several times as much
# as a pricing round or a move of a search. Code that allocates nothing can do without them.
hot = subroutine(_nrt=False, forceinline=False)
inlined = subroutine(_nrt=False, forceinline=True)


def compiled(
    *fastmath: str, inline: bool = False, allocates: bool = False
) -> Callable[[Function], Function]:
    """Compile with exactly these LLVM fast-math flags, and count no references unless `allocates`.

    Both options are always set, or a callee would inherit its caller's.
    """
    return kernel(fastmath=set(fastmath) or False, forceinline=inline, _nrt=allocates)

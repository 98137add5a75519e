"""How bidlab compiles: Python calls a `kernel`, and only kernels call a `subroutine`.

Under ``NUMBA_DISABLE_JIT=1`` both run as Python, for debuggers and coverage tools.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import config, extending, njit
from numba.core import event

from _bidlab.notice import NOTICE

Function = TypeVar("Function", bound=Callable[..., Any])

event.register("numba:compile", NOTICE)


def kernel(
    *, fastmath: bool | set[str] = False, inline: bool = False, allocates: bool = True
) -> Callable[[Function], Function]:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable.

    Import kernels of other files by name (``from module import callee``), so that an edit to them
    reaches the cache.

    Parameters
    ----------
    fastmath
        LLVM's fast-math flags, or True for all of them.
    inline
        Copy the code into each kernel that calls it.
    allocates
        Whether it makes arrays. If not, it need not count references to views, whose atomic
        operations cost several times as much as a pricing round or a move of a search.
    """
    # Every option is set, or the cached code would have those of whichever kernel called it first.
    return _compiler(fastmath=fastmath, forceinline=inline, _nrt=allocates)


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """Compile with no entry from Python. The `numba.njit` options not given are the caller's."""
    return _compiler(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


def intrinsic(meaning: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make a numba intrinsic, for which `meaning` stands in when kernels run as Python."""
    return lambda emitter: meaning if config.DISABLE_JIT else extending.intrinsic(emitter)


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if config.DISABLE_JIT:
            return cast(Function, _as_python(function))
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


def _as_python(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run as compiled code does: overflow is silent, and a record's fields are attributes."""

    def viewed(value: Any) -> Any:
        return value.view(np.recarray) if type(value) is np.ndarray and value.dtype.names else value

    @wraps(function)
    def run(*arguments: Any, **keywords: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(viewed, arguments), **keywords)

    return run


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


# The two usual subroutines. Neither allocates.
hot = subroutine(_nrt=False, forceinline=False)
inlined = subroutine(_nrt=False, forceinline=True)

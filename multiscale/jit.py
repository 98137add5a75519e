"""How this package compiles its kernels, which take nanoseconds and call one another."""

from collections.abc import Callable

from _bidlab.jit import Function, kernel


def compiled(
    *fastmath: str, inline: bool = False, allocates: bool = False
) -> Callable[[Function], Function]:
    """Compile with exactly these LLVM fast-math flags, and count no references unless `allocates`.

    Counting references to array views takes atomic operations, which would cost several times as
    much as a pricing round. Both options are always set, or a callee would inherit its caller's.
    """
    return kernel(fastmath=set(fastmath) or False, forceinline=inline, _nrt=allocates)

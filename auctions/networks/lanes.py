"""Sixteen float32 numbers as one value inside kernels.

A network's layer is a few such blocks of neurons. Loops that short defeat LLVM's loop vectoriser,
so kernels state the vectors outright; LLVM maps them to whatever registers the processor has.
Arrays of blocks are C-contiguous, of shape (rows, LANES).
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from _bidlab.jit import intrinsic, kernel

LANES = 16
Blocks = NDArray[np.float32]  # (rows, LANES)

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ("fast",)  # assumes no NaN: what reaches a kernel has been checked


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


class _PythonLanes(np.ndarray):
    """Lanes in kernels that run as Python. They are values, so ``+=`` makes new ones."""

    __iadd__ = np.ndarray.__add__  # type: ignore[assignment]


def _python(numbers: Any) -> _PythonLanes:
    return np.full(LANES, numbers, np.float32).view(_PythonLanes)


@kernel()
def zero_blocks(rows: int) -> Blocks:
    """Allocate blocks that each lie within one cache line, which doubles the speed of loads."""
    buffer = np.zeros((rows + 1) * LANES, np.float32)
    skipped = (LANES - np.int64(buffer.ctypes.data) // 4 % LANES) % LANES
    return buffer[skipped : skipped + rows * LANES].reshape((rows, LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic(lambda blocks, row: _python(blocks[row]))
def load(_: Any, blocks: Any, row: Any) -> Any:
    """Return ``blocks[row]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(address, typ=_VECTOR, align=4)

    return _lanes(blocks, types.intp), emit


@intrinsic(operator.setitem)
def store(_: Any, blocks: Any, row: Any, value: Any) -> Any:
    """Set ``blocks[row] = value``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(blocks, types.intp, _lanes), emit


def _operation(build: Callable[..., Any], *operands: Any, result: Any = _lanes) -> Any:
    """Type an operation on lanes, in which a number stands for itself in every lane."""

    def spread(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *(a if a.type == _VECTOR else spread(builder, a) for a in arguments))

    return result(*(each if each == _lanes else types.float32 for each in operands)), emit


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{LANES}f32")
    return builder.call(function, arguments, fastmath=_FLAGS)


def _select(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@intrinsic(_python)
def lanes(_: Any, number: Any) -> Any:
    """Return a number in every lane."""
    return _operation(lambda builder, x: x, number)


@intrinsic(lambda a, b, then: _python(np.where(a < b, then, 0)))
def if_less(_: Any, a: Any, b: Any, then: Any) -> Any:
    """Return `then` in the lanes where a < b, and 0 in the others."""
    return _operation(lambda builder, x, y, z: _select(builder, x, y, z, _VECTOR(None)), a, b, then)


@intrinsic(np.minimum)
def minimum(_: Any, a: Any, b: Any) -> Any:
    """Return the lesser in each lane."""
    return _operation(lambda builder, x, y: _select(builder, x, y, x, y), a, b)


@intrinsic(np.maximum)
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Return the greater in each lane."""
    return _operation(lambda builder, x, y: _select(builder, y, x, x, y), a, b)


@intrinsic(np.sqrt)
def sqrt(_: Any, a: Any) -> Any:
    """Return the root of each lane."""
    return _operation(lambda builder, x: _call(builder, "llvm.sqrt", _VECTOR, x), a)


@intrinsic(lambda a: np.asarray(a).sum())
def total(_: Any, a: Any) -> Any:
    """Return the sum of the lanes."""

    def build(builder: Any, x: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), x)

    return _operation(build, a, result=types.float32)


@intrinsic(lambda factors, blocks, row, stride: factors @ blocks[row + stride * np.arange(LANES)])
def combine(_: Any, factors: Any, blocks: Any, row: Any, stride: Any) -> Any:
    """Return the sum over the lanes k of ``factors[k] * blocks[row + k * stride]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors, blocks, row, stride = arguments
        array = context.make_array(signature.args[1])(context, builder, blocks)
        terms: list[Any] = []
        rows = builder.bitcast(array.data, _VECTOR.as_pointer())
        for lane in range(LANES):
            mask = ir.VectorType(ir.IntType(32), LANES)([lane] * LANES)
            weights = builder.load(builder.gep(rows, [row]), typ=_VECTOR, align=4)
            factor = builder.shuffle_vector(factors, factors, mask)
            term = builder.fmul(factor, weights, flags=["contract"])
            # Four running sums, so that no addition waits for the last.
            terms.append(term if lane < 4 else builder.fadd(terms[-4], term, flags=["contract"]))
            row = builder.add(row, stride)
        return builder.fadd(builder.fadd(*terms[-4:-2]), builder.fadd(*terms[-2:]))

    return _lanes(_lanes, blocks, types.intp, types.intp), emit


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic(operators[0])
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _operation(lambda builder, *x: getattr(builder, instruction)(*x, flags=_FLAGS), a, b)

    def implement(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if _lanes in (a, b) else None

    for each in operators:
        overload(each, strict=False)(implement)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)

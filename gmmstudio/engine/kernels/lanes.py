"""A value for each row of a tile, held in vector registers.

With this type a kernel reads like the formula for one row and runs on LANES rows at once. LLVM
splits each operation over whatever vector unit the machine has. The only liberty taken with
IEEE arithmetic is the fused multiply-add, so NaN is safe.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.polynomial import Chebyshev, Polynomial

from gmmstudio.engine.kernels.layout import LANES

SMALLEST_EXPONENT = -600.0  # exp stops here, so that no product of it is subnormal and slow

type Lanes = Any
type _Emitter = Callable[..., Any]

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)  # the same lanes, read as integers
_FUSE = ("contract",)  # LLVM's flag that allows fused multiply-adds
_MANTISSA_BITS = 52  # of a float64
# Adding this rounds a float to an integer and leaves that integer in the low bits.
_ROUNDER = 1.5 * 2**_MANTISSA_BITS
_ROUNDER_BITS = 0x4338000000000000  # _ROUNDER, read as an integer
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # √½, read as an integer


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _broadcast(builder: Any, value: Any) -> Any:
    if value.type == _FLOATS:
        return value
    first = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Any, arity: int, emit: _Emitter, result: Any = _lanes) -> None:
    """Define a function of lanes for Numba. A float argument is repeated in every lane."""

    def typer(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
        given = {a, b, c, d} - {None}
        return result if _lanes in given and given <= {_lanes, types.float64} else None

    def lower(_context: Any, builder: Any, _signature: Any, values: Sequence[Any]) -> Any:
        return emit(builder, *(_broadcast(builder, value) for value in values))

    type_callable(function)(lambda _context: typer)
    for position in range(arity):
        kinds = [types.float64] * position + [_LanesType] + [types.Any] * (arity - position - 1)
        lower_builtin(function, *kinds)(lower)


def _function(emit: _Emitter, result: Any = _lanes) -> Callable[..., Lanes]:
    """Define a function of lanes by its LLVM code. Kernels call it without `builder`."""
    _define(emit, emit.__code__.co_argcount - 1, emit, result)
    return emit


def _arithmetic(instruction: str) -> _Emitter:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE)


_add, _subtract, _multiply, _divide = map(_arithmetic, ("fadd", "fsub", "fmul", "fdiv"))
_define(operator.add, 2, _add)
_define(operator.iadd, 2, _add)
_define(operator.sub, 2, _subtract)
_define(operator.isub, 2, _subtract)
_define(operator.mul, 2, _multiply)
_define(operator.truediv, 2, _divide)


def _fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind, name = ir.FunctionType(_FLOATS, [_FLOATS] * 3), f"llvm.fmuladd.v{LANES}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a, b, c])


def _approximated(builder: Any, function: Any, x: Any, degree: int, low: float, high: float) -> Any:
    """A function of x, by the polynomial that matches it best from low to high."""
    fitted = Chebyshev.interpolate(function, degree, domain=[low, high]).convert(kind=Polynomial)
    value, *rest = (_FLOATS(float(coefficient)) for coefficient in fitted.coef.real[::-1])
    for coefficient in rest:
        value = _fused(builder, value, x, coefficient)
    return value


@_function
def if_less(builder: Any, a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    """`then` in the lanes where a < b, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_function
def maximum(builder: Any, a: Lanes, b: Lanes) -> Lanes:
    """The greater value in each lane; `a` if either is NaN."""
    return if_less(builder, a, b, b, a)


@_function
def minimum(builder: Any, a: Lanes, b: Lanes) -> Lanes:
    """The lesser value in each lane; `b` if either is NaN."""
    return if_less(builder, a, b, a, b)


@_function
def if_missing(builder: Any, a: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    """`then` in the lanes where `a` is NaN, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_unordered("uno", a, a), then, otherwise)


@_function
def rounded(builder: Any, x: Lanes) -> Lanes:
    """The nearest whole number in each lane."""
    return builder.fsub(_add(builder, x, _FLOATS(_ROUNDER)), _FLOATS(_ROUNDER))


@_function
def exp(builder: Any, x: Lanes) -> Lanes:
    """For x ≤ 0, as 2ⁿ·2ᶠ with |f| ≤ ½. The relative error is under 1e-13."""
    x = maximum(builder, x, _FLOATS(SMALLEST_EXPONENT))
    to_base_two, rounder = _FLOATS(1 / math.log(2)), _FLOATS(_ROUNDER)
    shifted = _fused(builder, x, to_base_two, rounder)
    fraction = _fused(builder, x, to_base_two, builder.fsub(rounder, shifted))
    series = _approximated(builder, np.exp2, fraction, 9, -0.5, 0.5)
    exponent = builder.shl(builder.bitcast(shifted, _BITS), _BITS(_MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(series, _BITS), exponent), _FLOATS)


@_function
def log(builder: Any, x: Lanes) -> Lanes:
    """For x ≥ √½, as n·ln(2) + 2·artanh((m − 1)/(m + 1)) with √½ ≤ m < √2, to 1e-13."""
    bits = builder.bitcast(x, _BITS)
    n = builder.lshr(builder.sub(bits, _BITS(_ROOT_HALF_BITS)), _BITS(_MANTISSA_BITS))
    m = builder.bitcast(builder.sub(bits, builder.shl(n, _BITS(_MANTISSA_BITS))), _FLOATS)
    n = builder.bitcast(builder.add(n, _BITS(_ROUNDER_BITS)), _FLOATS)
    n = builder.fsub(n, _FLOATS(_ROUNDER))
    s = builder.fdiv(builder.fsub(m, _FLOATS(1.0)), builder.fadd(m, _FLOATS(1.0)))
    series = _approximated(
        builder, lambda t: 2 * np.arctanh(t**0.5) / t**0.5, builder.fmul(s, s), 5, 0, 0.0295
    )
    return _add(builder, _multiply(builder, s, series), builder.fmul(n, _FLOATS(math.log(2))))


def _total(builder: Any, x: Lanes) -> Any:
    """The sum of the lanes, by halves: one long chain of additions would be slower."""
    while half := x.type.count // 2:
        lanes = ir.VectorType(ir.IntType(32), half)
        low, high = (lanes([*range(first, first + half)]) for first in (0, half))
        x = _add(builder, builder.shuffle_vector(x, x, low), builder.shuffle_vector(x, x, high))
    return builder.extract_element(x, ir.IntType(32)(0))


total = _function(_total, types.float64)


def _address(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = [*values[1 : kind.ndim], context.get_constant(types.intp, 0)]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, _FLOATS.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_typing: Any, array: Any, _i: Any, _j: Any) -> Any:
    """array[i, j, :] of a contiguous float array whose last axis is LANES long."""

    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        # These loops are wide already. Unrolling them more only slows the compiler and the code.
        builder.function.attributes.add("optsize")
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, types.intp, types.intp), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_typing: Any, array: Any, _i: Any, _j: Any, value: Any) -> Any:
    """Set array[i, j, :], the inverse of `load`. A float is repeated in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> None:
        address = _address(context, builder, signature, values)
        builder.store(_broadcast(builder, values[3]), address, align=8)

    return types.none(array, types.intp, types.intp, value), emit


@intrinsic  # type: ignore[untyped-decorator]
def every(_typing: Any, _value: Any) -> Any:
    """The same float in every lane."""
    return _lanes(types.float64), lambda _, builder, __, values: _broadcast(builder, values[0])

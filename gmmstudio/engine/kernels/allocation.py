"""New arrays for kernels. Numba would compile np.zeros afresh for each shape, type and caller."""

from collections.abc import Callable, Sequence
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gmmstudio.arrays import Floats, Integers

_CACHE_LINE = 64


def _zeroed(cell: Any) -> Any:
    def allocate(_typing: Any, shape: Any) -> Any:
        kind = types.Array(cell, len(shape), "C")

        def emit(context: Any, builder: Any, _signature: Any, values: Sequence[Any]) -> Any:
            sides = cgutils.unpack_tuple(builder, values[0])
            strides = [context.get_constant(types.intp, cell.bitwidth // 8)]
            for side in reversed(sides):
                strides.insert(0, builder.mul(strides[0], side))
            size = strides.pop(0)
            memory = context.nrt.meminfo_alloc_aligned(builder, size, _CACHE_LINE)
            data = context.nrt.meminfo_data(builder, memory)
            cgutils.memset(builder, data, size, 0)
            array = context.make_array(kind)(context, builder)
            data = builder.bitcast(data, array.data.type)
            context.populate_array(
                array, data=data, shape=sides, strides=strides, itemsize=strides[-1], meminfo=memory
            )
            return array._getvalue()

        return kind(types.UniTuple(types.intp, len(shape))), emit

    return intrinsic(allocate)


floats: Callable[[tuple[int, ...]], Floats] = _zeroed(types.float64)
integers: Callable[[tuple[int, ...]], Integers] = _zeroed(types.int16)

"""Sixteen floats as one value inside numba kernels.

Left to itself the compiler keeps no block of a small matrix product in registers, which is
where skip-gram spends its time. These few operations are plain LLVM vector code, so they
become AVX2, AVX-512 or NEON as the processor allows. None of them checks bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16

# Without the runtime, kernels cannot allocate, but neither do they count references to the
# arrays that they pass around: threads would contend for those counters.
kernel: Callable[[Callable[..., Any]], Any] = njit(
    cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False
)
inlined: Callable[[Callable[..., Any]], Any] = njit(
    forceinline=True,
    fastmath=True,
    error_model="numpy",
    _nrt=False,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)
_operation: Callable[[Callable[..., Any]], Any] = intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(
        array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)]
    )


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


@_operation
def load(typing: Any, array: Any, index: Any) -> Any:
    """Read the lanes that start at a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _LANES(array, index), emit


@_operation
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes at a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, index, lanes), emit


@_operation
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring the item at a flat index into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, all_levels, data_cache = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, for_reading, all_levels, data_cache])

    return types.void(array, index), emit


@_operation
def spread(typing: Any, value: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, arguments[0])

    return _LANES(types.float32), emit


@_operation
def between(typing: Any, first: Any, last: Any) -> Any:
    """Put 1 in the lanes from `first` up to but excluding `last`, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = _VECTOR([float(lane) for lane in range(WIDTH)])
        low, high = (_spread(builder, bound) for bound in arguments)
        inside = builder.and_(
            builder.fcmp_ordered(">=", numbers, low), builder.fcmp_ordered("<", numbers, high)
        )
        return builder.select(inside, _VECTOR([1.0] * WIDTH), _VECTOR(None))

    return _LANES(types.float32, types.float32), emit


@_operation
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """Return `left * right + addend`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return _LANES(left, right, addend), emit


@_operation
def total(typing: Any, lanes: Any) -> Any:
    """Add the lanes up."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], WIDTH // 2
        while half:
            pick = ir.VectorType(_INT32, half)
            low = builder.shuffle_vector(sums, sums, pick(list(range(half))))
            high = builder.shuffle_vector(sums, sums, pick(list(range(half, 2 * half))))
            sums, half = builder.fadd(low, high), half // 2
        return builder.extract_element(sums, _INT32(0))

    return types.float32(lanes), emit

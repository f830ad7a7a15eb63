"""A run of floats as one value inside numba kernels.

Left to itself the compiler keeps no vector in registers from one turn of a loop to the next, and
skip-gram's loops are too short to pay for the loading. These few operations are plain LLVM vector
code, so they become AVX2 or NEON as the processor allows. None of them checks bounds.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
# Of AVX2's sixteen registers, three must stay free for the arithmetic.
_MOST_REGISTERS = 13
_CHAIN = 5

# One item for each register. numba compiles anew for each length of tuple, so it is a constant.
Span = tuple[int, ...]
ONE: Span = (0,)
Lanes = Any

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

_REGISTER = ir.VectorType(ir.FloatType(), WIDTH)
_INT32 = ir.IntType(32)


def layout(dimensions: int) -> tuple[int, Span]:
    """Return the padded width of a row, and the longest span that cuts it into equal runs."""
    registers = -(-dimensions // WIDTH)
    runs = -(-registers // _MOST_REGISTERS)
    span = ONE * -(-registers // runs)
    return runs * len(span) * WIDTH, span


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"lanes{count}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.ArrayType(_REGISTER, numba_type.count))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(
        array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)]
    )


def _places(builder: Any, address: Any, count: int) -> list[Any]:
    first = builder.bitcast(address, _REGISTER.as_pointer())
    return [builder.gep(first, [_INT32(place)]) for place in range(count)]


def _pairs(builder: Any, left: Any, right: Any) -> list[tuple[Any, Any]]:
    return list(zip(*(cgutils.unpack_tuple(builder, side) for side in (left, right)), strict=True))


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_REGISTER(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), addend, flags=["contract"])


@_operation
def zeros(typing: Any, span: Any) -> Any:
    """Put 0 in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.ArrayType(_REGISTER, span.count)(None)

    return _LanesType(span.count)(span), emit


@_operation
def load(typing: Any, array: Any, index: Any, span: Any) -> Any:
    """Read the lanes that start at a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = _places(builder, _address(context, builder, signature, arguments), span.count)
        return cgutils.pack_array(builder, [builder.load(place, align=4) for place in places])

    return _LanesType(span.count)(array, index, span), emit


@_operation
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes at a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = _places(builder, _address(context, builder, signature, arguments), lanes.count)
        for value, place in zip(cgutils.unpack_tuple(builder, arguments[2]), places, strict=True):
            builder.store(value, place, align=4)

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
def between(typing: Any, first: Any, last: Any) -> Any:
    """One register with 1 from lane `first` up to but excluding `last`, and 0 elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = _REGISTER([float(lane) for lane in range(WIDTH)])
        low, high = (_spread(builder, bound) for bound in arguments)
        inside = builder.and_(
            builder.fcmp_ordered(">=", numbers, low), builder.fcmp_ordered("<", numbers, high)
        )
        ones = builder.select(inside, _REGISTER([1.0] * WIDTH), _REGISTER(None))
        return cgutils.pack_array(builder, [ones])

    return _LanesType(1)(types.float32, types.float32), emit


@_operation
def add_scaled(typing: Any, lanes: Any, factor: Any, others: Any) -> Any:
    """Return `lanes + factor * others`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scale, pairs = _spread(builder, arguments[1]), _pairs(builder, arguments[0], arguments[2])
        sums = [_multiply_add(builder, scale, other, own) for own, other in pairs]
        return cgutils.pack_array(builder, sums)

    return lanes(lanes, types.float32, others), emit


@_operation
def dot(typing: Any, left: Any, right: Any) -> Any:
    """Multiply lane by lane, and add the products up."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Short chains do not wait for one another. Any flag stops numba from marking a sum as
        # free to be reordered, which would join them again.
        pairs, chains = _pairs(builder, *arguments), []
        for first in range(0, len(pairs), _CHAIN):
            chain = builder.fmul(*pairs[first], flags=["nsz"])
            for pair in pairs[first + 1 : first + _CHAIN]:
                chain = _multiply_add(builder, *pair, chain)
            chains.append(chain)
        sums, half = reduce(partial(builder.fadd, flags=["nsz"]), chains), WIDTH // 2
        while half:
            pick = ir.VectorType(_INT32, half)
            low = builder.shuffle_vector(sums, sums, pick(list(range(half))))
            high = builder.shuffle_vector(sums, sums, pick(list(range(half, 2 * half))))
            sums, half = builder.fadd(low, high, flags=["nsz"]), half // 2
        return builder.extract_element(sums, _INT32(0))

    return types.float32(left, right), emit

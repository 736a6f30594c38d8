"""What numba lacks: raw pointers, atomic counters, and a vectorisable exp."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba.extending
import numpy as np
from llvmlite import ir
from numba import types

Pointer = Any
f32 = np.float32

Function = TypeVar("Function", bound=Callable[..., Any])

# Callers leave out an intrinsic's first parameter, which numba's own annotations do not know.
intrinsic: Callable[[Callable[..., Any]], Any] = numba.extending.intrinsic


def compiled(**options: Any) -> Callable[[Function], Function]:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    decorator: Any = numba.njit(**options)
    return lambda function: decorator(function)


# No reference counts, which threads would fight over. Sums may be reordered, so that loops become vector code.
kernel = compiled(fastmath=True, _nrt=False)


def _pointer_to(element: Any) -> Any:
    @intrinsic
    def pointer(_typing: Any, _address: Any, _offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            start = builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))
            return builder.gep(start, [arguments[1]])

        return types.CPointer(element)(types.int64, types.int64), emit

    return pointer


# Each takes an address, and an offset counted in elements.
floats, shorts, signed_bytes = map(_pointer_to, (types.float32, types.int16, types.int8))


def _reinterpret(source: Any, target: Any) -> Any:
    @intrinsic
    def cast(_typing: Any, _value: Any) -> Any:
        return target(source), lambda context, builder, _, values: builder.bitcast(
            values[0], context.get_value_type(target)
        )

    return cast


from_bits, to_bits = _reinterpret(types.int32, types.float32), _reinterpret(types.float32, types.int32)


@intrinsic
def fetch_and_add(_typing: Any, _address: Any, _amount: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        counter = builder.inttoptr(arguments[0], ir.IntType(64).as_pointer())
        return builder.atomic_rmw("add", counter, arguments[1], "acq_rel")

    return types.int64(types.int64, types.int64), emit


@intrinsic
def read_counter(_typing: Any, _address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(arguments[0], ir.IntType(64).as_pointer()), "acquire", 8)

    return types.int64(types.int64), emit


@intrinsic
def larger(_typing: Any, _a: Any, _b: Any) -> Any:
    """Unlike the built-in max, this vectorises."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments, flags=["fast"]), *arguments, flags=["fast"])

    return types.float32(types.float32, types.float32), emit


@kernel
def exp(x: Any) -> Any:
    """As 2**whole * 2**part, the second by its Taylor series. Clamped short of denormals, which are slow."""
    power = -larger(-larger(x, f32(-60)), f32(-60)) * f32(1.4426950409)
    whole = np.rint(power)
    part = (power - whole) * f32(0.6931471806)
    series = f32(1) + part * (
        f32(1) + part * (f32(1 / 2) + part * (f32(1 / 6) + part * (f32(1 / 24) + part * f32(1 / 120))))
    )
    return series * from_bits(np.int32((np.int32(whole) + 127) << 23))


@kernel
def peak(values: Pointer, count: int) -> Any:
    result = f32(1e-20)
    for at in range(count):
        result = larger(result, abs(values[at]))
    return result


@kernel
def to_shorts(values: Pointer, target: Pointer, count: int) -> Any:
    """Rounds to 16 bits, and returns what 1 then stands for. Eight bits would not survive GPT-2's outlier channels."""
    unit = peak(values, count) / f32(32700)
    inverse = f32(1) / unit
    for at in range(count):
        target[at] = np.int32(np.rint(values[at] * inverse))
    return unit

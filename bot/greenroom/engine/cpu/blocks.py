"""The inner loop of everything: rows of int16 times one block of int8.

A block is 64 inputs by 64 outputs, laid out [pair of inputs, output, 2] and followed by 64 bfloat16 scales. Weights
are stored so, and so are cached keys and values, which makes attention two more matrix products.
"""

from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from greenroom.engine.cpu.primitives import floats, intrinsic, kernel, shorts

SIDE = 64
SCALES_AT = SIDE * SIDE
BLOCK_BYTES = SCALES_AT + 2 * SIDE
HEIGHT = 6  # rows whose sums fit in the registers at once

I8, I16, I32, I64 = map(ir.IntType, (8, 16, 32, 64))


@dataclass(frozen=True)
class InstructionSet:
    lanes: int  # outputs in one vector
    vectors: int  # side by side
    multiply_pairs: str | None  # x86 multiplies int16 and adds neighbours in one instruction


def instruction_set(features: str) -> InstructionSet:
    if "+avx512bw" in features:
        return InstructionSet(16, 4, "llvm.x86.avx512.pmaddw.d.512")
    if "+avx2" in features:
        return InstructionSet(8, 2, "llvm.x86.avx2.pmadd.wd")
    return InstructionSet(4, 2, None)


class _Emitter:
    """Writes the loop as LLVM instructions, because numba alone would not keep the sums in registers."""

    def __init__(self, builder: Any, cpu: InstructionSet, arguments: Any) -> None:
        self.b, self.cpu = builder, cpu
        self.x, self.x_stride, self.totals, self.totals_stride = arguments[1:5]
        self.block, self.scales, self.ahead = (builder.inttoptr(address, I8.as_pointer()) for address in arguments[5:])
        # The portable form keeps a pair's two products apart until the end, which suits Arm's widening multiply.
        self.sum_type = ir.VectorType(I32, cpu.lanes * (1 if cpu.multiply_pairs else 2))

    def rows(self, height: int) -> None:
        b, lanes, vectors = self.b, self.cpu.lanes, self.cpu.vectors
        strips = SIDE // (lanes * vectors)
        sums = [[cgutils.alloca_once(b, self.sum_type) for _ in range(vectors)] for _ in range(height)]
        for offset in (SCALES_AT, SCALES_AT + 64):
            self._prefetch(I64(offset))
        with cgutils.for_range(b, I64(strips)) as strip:
            columns = [b.add(b.mul(strip.index, I64(lanes * vectors)), I64(lanes * n)) for n in range(vectors)]
            for cell in (cell for row in sums for cell in row):
                b.store(self.sum_type(None), cell)
            with cgutils.for_range(b, I64(SIDE // 2)) as pair:
                share = 2 * SIDE // strips  # each turn asks for its share of the next block
                turn = b.add(b.mul(strip.index, I64(SIDE // 2)), pair.index)
                for offset in range(0, share, 64):
                    self._prefetch(b.add(b.mul(turn, I64(share)), I64(offset)))
                self._add_pair(sums, columns, pair.index)
            self._flush(sums, columns)

    def _add_pair(self, sums: list[list[Any]], columns: list[Any], pair: Any) -> None:
        b, lanes = self.b, self.cpu.lanes
        wide = ir.VectorType(I16, 2 * lanes)
        places = (b.mul(b.add(b.mul(pair, I64(SIDE)), column), I64(2)) for column in columns)
        weights = [b.sext(self._load(self.block, place, ir.VectorType(I8, 2 * lanes)), wide) for place in places]
        for row, cells in enumerate(sums):
            both = self._load(self.x, b.add(b.mul(I64(row), self.x_stride), b.mul(pair, I64(2))), ir.VectorType(I32, 1))
            inputs = b.bitcast(self._pick(both, [0] * lanes), wide)
            for cell, weight in zip(cells, weights, strict=True):
                if self.cpu.multiply_pairs:
                    product = self._call(self.cpu.multiply_pairs, self.sum_type, inputs, weight)
                else:
                    product = b.mul(b.sext(inputs, self.sum_type), b.sext(weight, self.sum_type))
                b.store(b.add(b.load(cell), product), cell)

    def _flush(self, sums: list[list[Any]], columns: list[Any]) -> None:
        b, lanes = self.b, self.cpu.lanes
        reals, whole = ir.VectorType(ir.FloatType(), lanes), ir.VectorType(I32, lanes)
        for n, column in enumerate(columns):
            halves = self._load(self.scales, b.mul(column, I64(2)), ir.VectorType(I16, lanes))
            scale = b.bitcast(b.shl(b.zext(halves, whole), whole([16] * lanes)), reals)
            for row, cells in enumerate(sums):
                value = b.load(cells[n])
                if not self.cpu.multiply_pairs:
                    value = b.add(*(self._pick(value, list(range(odd, 2 * lanes, 2))) for odd in (0, 1)))
                place = b.gep(self.totals, [b.add(b.mul(I64(row), self.totals_stride), column)])
                total = b.bitcast(place, reals.as_pointer())
                terms = (b.sitofp(value, reals), scale, b.load(total, align=4))
                b.store(self._call(f"llvm.fmuladd.v{lanes}f32", reals, *terms), total, align=4)

    def _load(self, base: Any, offset: Any, kind: Any) -> Any:
        return self.b.load(self.b.bitcast(self.b.gep(base, [offset]), kind.as_pointer()), align=1)

    def _pick(self, vector: Any, lanes: list[int]) -> Any:
        return self.b.shuffle_vector(vector, vector, ir.VectorType(I32, len(lanes))(lanes))

    def _prefetch(self, offset: Any) -> None:
        self._call("llvm.prefetch.p0", ir.VoidType(), self.b.gep(self.ahead, [offset]), I32(0), I32(3), I32(1))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.b.call(cgutils.get_or_insert_function(self.b.module, kind, name), arguments)


@intrinsic
def _few_rows(
    _typing: Any, rows: Any, x: Any, x_stride: Any, totals: Any, totals_stride: Any, block: Any, scales: Any, ahead: Any
) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        _, _, features = context.codegen().magic_tuple()  # also part of the key of numba's cache
        emitter = _Emitter(builder, instruction_set(features), arguments)
        for height in range(1, HEIGHT + 1):
            with builder.if_then(builder.icmp_signed("==", arguments[0], I64(height))):
                emitter.rows(height)

    whole = types.int64
    return types.void(whole, x, whole, totals, whole, whole, whole, whole), emit


@kernel
def multiply(
    rows: int, x: int, x_stride: int, totals: int, totals_stride: int, block: int, scales: int, ahead: int
) -> None:
    """totals[row, :64] += (x[row, :64] @ block) * scales, while fetching the block at `ahead`.

    Strides count elements; the other arguments but `rows` are addresses.
    """
    for row in range(0, rows, HEIGHT):
        inputs, outputs = shorts(x, row * x_stride), floats(totals, row * totals_stride)
        _few_rows(min(HEIGHT, rows - row), inputs, x_stride, outputs, totals_stride, block, scales, ahead)

"""Vectors of 16 lanes in LLVM's IR, for inner loops that Numba would not vectorise.

LLVM splits such a vector into whatever registers the processor has. Numba's disk cache does not
see this file: after a change here, delete ``__pycache__``.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

LANES = 16
INT, FLOAT = ir.IntType(32), ir.FloatType()
INTS, FLOATS = ir.VectorType(INT, LANES), ir.VectorType(FLOAT, LANES)
CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.zeros` that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    return buffer[start : start + size].view(dtype).reshape(shape)


class Vectors:
    """Emits the operations for which llvmlite's builder has no single call.

    Arrays are Numba's structs, and a position ``at`` counts elements from an array's start.
    """

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def variable(self, value: Any) -> Any:
        """A place to load from and store to, which LLVM keeps in a register if it can."""
        variable = cgutils.alloca_once(self.builder, value.type)
        self.builder.store(value, variable)
        return variable

    def load(self, array: Any, at: Any, kind: Any) -> Any:
        return self.builder.load(self._address(array, at, kind), align=1)

    def store(self, array: Any, at: Any, value: Any) -> None:
        self.builder.store(value, self._address(array, at, value.type), align=1)

    def assign_where(self, mask: Any, variable: Any, value: Any) -> None:
        self.builder.store(self.builder.select(mask, value, self.builder.load(variable)), variable)

    def smaller(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", left, right), left, right)

    def repeat(self, scalar: Any) -> Any:
        zeros = ir.VectorType(scalar.type, LANES)(None)
        vector = self.builder.insert_element(zeros, scalar, INT(0))
        return self.builder.shuffle_vector(vector, zeros, INTS(None))

    def call(self, name: str, result: Any, operands: Sequence[Any], **flags: Any) -> Any:
        """Call one of LLVM's intrinsic functions."""
        kind = ir.FunctionType(result, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, operands, **flags)

    def _address(self, array: Any, at: Any, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(array.data, [at]), kind.as_pointer())


def _add_scaled_vector(
    typing_context: Any, sums: Any, at: Any, vectors: Any, start: Any, scale: Any
) -> tuple[Any, Callable[..., None]]:
    """``sums.flat[at : at + 16] += scale * vectors.flat[start : start + 16]``, in compiled code.

    Both arrays are contiguous float32. Bounds are not checked.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        emit = Vectors(builder)
        target = context.make_array(sums)(context, builder, values[0])
        source = context.make_array(vectors)(context, builder, values[2])
        factors = [emit.repeat(values[4]), emit.load(source, values[3], FLOATS)]
        before = emit.load(target, values[1], FLOATS)
        emit.store(target, values[1], emit.call("llvm.fmuladd.v16f32", FLOATS, [*factors, before]))

    return numba.void(sums, numba.intp, vectors, numba.intp, numba.float32), generate


add_scaled_vector: Callable[..., None] = intrinsic(_add_scaled_vector)

"""Numba's compiler, told two things about the kernels that it cannot work out.

No index is negative, so none need count from the end. And no two arrays overlap, so writing to one
leaves what was read from another. Importing this takes over a second.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import ir, types
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import ReconstructSSA
from numba.extending import intrinsic, overload_method, register_jitable

from ...core.home import data_path


def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, values: builder.ctpop(values[0])


def _as_unsigned(_: Any, index: Any) -> Any:
    several = isinstance(index, types.BaseTuple)
    to = types.UniTuple(types.uintp, len(index)) if several else types.uintp
    return to(index), lambda context, builder, _, values: context.cast(builder, *values, index, to)


_ones: Any = intrinsic(_count_bits)
_unsigned: Any = intrinsic(_as_unsigned)
overload_method(types.Integer, "bit_count")(lambda word: lambda word: _ones(word))


def _indexing(statement: Any) -> Any:
    if isinstance(statement, ir.SetItem):
        return statement
    value = getattr(statement, "value", None)
    return value if isinstance(value, ir.Expr) and value.op == "getitem" else None


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):
    """Turns each `array[index]` into `array[unsigned(index)]`."""

    _name = "schedscope_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body, block.body = block.body, []
            for statement in body:
                if access := _indexing(statement):
                    at = statement.loc
                    cast, index = (block.scope.redefine("$unsigned", at) for _ in range(2))
                    block.append(ir.Assign(ir.Global("unsigned", _unsigned, at), cast, at))
                    block.append(ir.Assign(ir.Expr.call(cast, [access.index], (), at), index, at))
                    access.index = index
                block.append(statement)
        return True


class KernelCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        self.state.flags.noalias = True
        (passes,) = super().define_pipelines()  # type: ignore[no-untyped-call]
        passes.add_pass_after(UnsignedIndices, ReconstructSSA)
        passes.finalize()
        return [passes]


def compiled(
    kernels: Iterable[Callable[..., Any]], modules: Sequence[ModuleType], *data: ModuleType
) -> list[Any]:
    """The kernels, with all that they call in the modules. Each is compiled at its first call.

    `data` are the other modules whose constants and types they use.
    """
    # Numba notices a change only in a kernel's own file, so each version has its own folder.
    files = [__file__, *(str(module.__file__) for module in (*modules, *data))]
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files))
    cache = data_path("compiled") / digest.hexdigest()[:16]
    # No kernel allocates, and counting references would cost more than their work.
    options: Any = {"error_model": "numpy", "pipeline_class": KernelCompiler, "_nrt": False}
    for module in modules:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(forceinline=True, **options)(function)
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(cache)
    try:
        return [numba.njit(kernel, cache=True, **options) for kernel in kernels]
    finally:
        config.CACHE_DIR = usual

"""The same kernels as they are written, for a small site, or compiled, for a large one."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...model import requests
from . import arrays, estimate, fabrics, planning, readiness, selection, timeline

# Jobs times nodes. Below this a run takes less time than loading the compiler.
WORTH_COMPILING = 25_000


class Kernels(NamedTuple):
    place: Callable[..., int]
    hold: Callable[..., None]
    release: Callable[..., None]
    begin: Callable[..., None]
    next_start: Callable[..., tuple[int, int]]

    def cold(self, planning: bool) -> int:
        """How many are still to be compiled or loaded. Each is when it is first called."""
        used = self if planning else (self.place, self.hold, self.release)
        return sum(getattr(kernel, "signatures", None) == [] for kernel in used)


_WRITTEN = Kernels(
    selection.place, selection.hold, selection.release, timeline.begin, planning.next_start
)


@cache
def kernels(compiled: bool) -> Kernels:
    return Kernels(*(_compiled() if compiled else map(_on_views, _WRITTEN)))


def _on_views(kernel: Any) -> Callable[..., Any]:
    return lambda *arguments: kernel(*map(_view, arguments))


def _view(value: Any) -> Any:
    if isinstance(value, arrays.Tables | arrays.Readiness | arrays.Plan | arrays.Waiting):
        return type(value)(*(None if each is None else each.data for each in value))
    return value.data if isinstance(value, np.ndarray) else value


def _compiled() -> list[Any]:
    from .. import compiler

    called = (fabrics, selection, readiness, timeline, estimate, planning)
    return compiler.compiled(_WRITTEN, called, requests, arrays)

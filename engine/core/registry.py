"""Named parts that a scenario chooses between, built in or plugged in."""

import inspect
import re
from typing import Any, Generic, TypeVar

from .errors import InputError, unknown
from .parameters import parameters_of

T = TypeVar("T")


class Registry(Generic[T]):
    def __init__(self, what: str, built_in: dict[str, T]) -> None:
        self.what = what
        self._built_in = built_in
        self.plugged: dict[str, T] = {}

    def add(self, name: str, part: T) -> None:
        if name in self._built_in:
            raise InputError(f"'{name}' is a built-in {self.what}. Give yours another name.")
        if not re.fullmatch(r"[A-Za-z][\w-]*", name):
            raise InputError(
                f"'{name}' cannot name a {self.what}. Use letters, digits, '-' and '_'."
            )
        self.plugged[name] = part

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def __getitem__(self, name: str) -> T:
        parts = self._built_in | self.plugged
        if name not in parts:
            raise unknown(self.what, name, parts)
        return parts[name]

    def build(self, name: str, scenario: object, *arguments: Any) -> Any:
        """An instance of a part. A plug-in has its parameters before its constructor runs."""
        part: Any = self[name]
        if name not in self.plugged or not (parameters := parameters_of(name, part)):
            return part(*arguments)
        built = part.__new__(part)
        vars(built).update({own: getattr(scenario, key) for key, (own, _) in parameters.items()})
        built.__init__(*arguments)
        return built

    def choices(self) -> dict[str, str]:
        """Each name with the first line of its docstring."""
        return {
            name: (inspect.getdoc(part) or "A plug-in.").partition("\n")[0]
            for name, part in (self._built_in | self.plugged).items()
        }

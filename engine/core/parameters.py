"""The parameters that a plug-in declares. A scenario makes an option of each."""

import inspect
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from .errors import InputError, unknown
from .quantities import Range, read, refusal

V = TypeVar("V", bound=bool | int | float | str)

UNITS = ("duration", "percent")


class Parameter(Generic[V]):
    """A setting of a plug-in. Declare it on the class, and read it from `self`.

    `weight = Parameter(0.5, "What waiting counts for.", least=0)` on the plug-in `aging` is the
    option `aging_weight`. Its type is the default's, unless `type` or a `unit` makes it a float.
    """

    def __init__(
        self,
        default: V,
        help: str,
        *,
        type: type | None = None,
        least: float = -math.inf,
        most: float = math.inf,
        choices: Iterable[str] | Mapping[str, str] = (),
        unit: str | None = None,
    ) -> None:
        self.help, self.unit, self.range = help, unit, Range(least, most)
        self.type = type or (float if unit else default.__class__)
        self.choices = dict(choices) if isinstance(choices, Mapping) else dict.fromkeys(choices, "")
        if self.type not in (bool, int, float, str):
            raise InputError(f"A parameter is a bool, int, float or str, so not {default!r}.")
        # Text from a link could otherwise name a path.
        if (self.type is str) != bool(self.choices):
            raise InputError("A text parameter needs its choices. A number takes least and most.")
        if not all(isinstance(each, str) and each == each.strip() != "" for each in self.choices):
            raise InputError(f"A parameter's choices must be words, not {list(self.choices)}.")
        if unit and unit not in UNITS:
            raise unknown("unit of a parameter", unit, UNITS)
        if (unit and self.type is not float) or (self.range != Range() and not self.read_in):
            raise InputError("Only a float parameter has a unit, and only a number has a range.")
        self.default = cast(V, self.checked(default, "A parameter's default"))

    def __get__(self, part: object, owner: type | None = None) -> V:
        """Within a run, the instance's own value hides this one."""
        return self.default

    @property
    def read_in(self) -> str:
        """Its unit in `quantities`, if it is a number."""
        return self.unit or {int: "count", float: "number"}.get(self.type, "")

    def checked(self, value: Any, label: str, option: str | None = None) -> Any:
        """The value in this parameter's type."""
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise unknown(label.lower(), str(value), self.choices, option)
            return value
        if self.type is bool:
            with suppress(ValidationError):
                return TypeAdapter(bool).validate_python(value)
            raise InputError(f"{label} cannot be '{str(value)[:80]}'. Give true or false.", option)
        if isinstance(value, str):
            return self.type(read(value, self.read_in, label, self.range, option))
        with suppress(TypeError, ValueError, OverflowError):
            number = self.type(value)
            if number == value and math.isfinite(number) and self.range.holds(number):
                return number
        raise refusal(str(value), self.read_in, label, self.range, option)


@lru_cache(maxsize=256)
def parameters_of(plugin: str, part: type) -> dict[str, tuple[str, Parameter[Any]]]:
    """By the name of its option: each parameter, after the attribute that holds it."""
    attributes = {name: None for base in part.__mro__ for name in vars(base)}
    return {
        f"{plugin}_{name}".lower().replace("-", "_"): (name, found)
        for name in attributes
        if isinstance(found := inspect.getattr_static(part, name), Parameter)
    }

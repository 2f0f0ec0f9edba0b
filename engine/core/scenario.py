"""A Scenario is the immutable, validated description of one run.

Each lab declares its options once, as annotated fields of a subclass. The form, the flags, the
TOML file, the link and the cache key are all derived from those fields. Values are scalars; a
list is written as comma-separated text, so that it has one spelling everywhere.

Where an option chooses from a registry, its plug-ins' parameters are options too. They come and go
with the plug-ins, so they are held as the model's extras: ask `options()`, not `model_fields`.
"""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from .errors import InputError, unknown
from .parameters import Parameter, parameters_of
from .quantities import Range, read, read_if_able, refusal, spell
from .registry import Registry
from .units import capitalised

Value = str | int | float | bool | None
Choices = Mapping[str, str]
NOT_LOADED = "If it comes from a plug-in, load that first, as with --plugin FILE.py."


@dataclass(frozen=True)
class Unit:
    """What a field is read in: see `quantities`. Without one, a number is a count or plain."""

    name: str


@dataclass(frozen=True)
class Option:
    """How a field is shown. The callables receive the scenario."""

    label: str
    help: str
    group: str
    choices: Choices | Callable[[], Choices] | None = None  # value -> one line about it
    applies: Callable[[Any], bool] | None = None  # the control is hidden while this is false
    slider: Callable[[Any], tuple[float, float, float]] | None = None  # low, high, step
    synonyms: Mapping[str, str] | None = None  # other spellings of its choices
    examples: tuple[str, ...] = ()  # offered as shortcuts beside a text box
    placeholder: str = ""  # what an empty value means
    advanced: bool = False  # folded away under "More"
    hidden: bool = False  # set by the page itself, with no control of its own

    @property
    def registry(self) -> Registry[Any] | None:
        """The one whose `choices` these are."""
        owner = getattr(self.choices, "__self__", None)
        return owner if isinstance(owner, Registry) else None

    def allowed(self) -> Choices:
        return self.choices() if callable(self.choices) else self.choices or {}

    def spelled(self, text: str) -> str:
        """A choice as it is declared, since people write EASY and HEFT. Other text is unchanged."""
        lower = text.lower()
        if lower != text and text not in (allowed := self.allowed()) and lower in allowed:
            return lower
        return (self.synonyms or {}).get(lower, text)


class Plugged(NamedTuple):
    """A parameter of the plug-in that the option `chooser` calls `plugin`."""

    chooser: str
    plugin: str
    parameter: Parameter[Any]

    def is_chosen(self, scenario: "Scenario") -> bool:
        return bool(getattr(scenario, self.chooser) == self.plugin)

    def applies(self, scenario: "Scenario") -> bool:
        return self.is_chosen(scenario) and scenario.applies(self.chooser)


class Scenario(BaseModel):
    """The options that every lab has. Build one with `parse` and vary it with `replace`."""

    model_config = ConfigDict(
        frozen=True,
        extra="allow",  # and `_check_parameters` refuses all else
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        str_max_length=20_000,
    )

    lab: ClassVar[str]
    # The options that may name a path, and so the ones that links and lessons are checked on.
    file_options: ClassVar[tuple[str, ...]] = ("source",)

    source: Annotated[
        str,
        Field(min_length=1),
        Option("Input", "A sample, or a file from your library.", "Workload"),
    ]
    seed: Annotated[
        int,
        Field(ge=0, lt=2**32),
        Unit("id"),
        Option("Seed", "Fixes every random choice in the run.", "Workload", advanced=True),
    ] = 0

    @classmethod
    def options(cls) -> Mapping[str, Option]:
        return cls._declared()[0]

    @classmethod
    def plugged(cls) -> Mapping[str, Plugged]:
        """Those of the options that are parameters of plug-ins."""
        return cls._declared()[1]

    @classmethod
    def _declared(cls) -> tuple[dict[str, Option], dict[str, Plugged]]:
        parts = ((name, *each) for name, own in _choosers(cls) for each in own.plugged.items())
        return _declarations(cls, tuple(parts))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """A parameter that is not held has its default."""
            try:
                return super().__getattr__(name)
            except AttributeError:
                if name not in self.plugged():
                    raise
                return self.default_of(name)

    @classmethod
    def _parameter(cls, name: str) -> Parameter[Any]:
        parameter: Parameter[Any] = cls.plugged()[name].parameter
        return parameter

    @classmethod
    def default_of(cls, name: str) -> Any:
        return (cls.model_fields.get(name) or cls._parameter(name)).default

    @classmethod
    def value_type(cls, name: str) -> type:
        """`str`, `int`, `float` or `bool`, whether or not the option may be left empty."""
        if name not in cls.model_fields:
            return cls._parameter(name).type
        annotation = cls.model_fields[name].annotation
        kinds: tuple[Any, ...] = get_args(annotation) or (annotation,)
        kind: type = next(kind for kind in kinds if kind is not type(None))
        return kind

    @classmethod
    def unit_of(cls, name: str) -> str:
        """Empty for an option that is no quantity."""
        if name not in cls.model_fields:
            return cls._parameter(name).read_in
        stated = (item.name for item in cls.model_fields[name].metadata if isinstance(item, Unit))
        return next(stated, {int: "count", float: "number"}.get(cls.value_type(name), ""))

    @classmethod
    def range_of(cls, name: str) -> Range:
        if name not in cls.model_fields:
            return cls._parameter(name).range
        ends = {
            key: getattr(item, key)
            for item in cls.model_fields[name].metadata
            for key in ("ge", "gt", "le", "lt")
            if hasattr(item, key)
        }
        least, most = ends.get("ge", ends.get("gt")), ends.get("le", ends.get("lt", math.inf))
        return Range(-math.inf if least is None else least, most, "gt" in ends, "lt" in ends)

    @classmethod
    def typed(cls, name: str, text: str, others: Mapping[str, Any]) -> Value:
        """The value that some text gives an option. The `others` are not yet validated."""
        option, kind = cls.options()[name], cls.value_type(name)
        if not text.strip():
            return None
        if kind not in (int, float):
            return option.spelled(text)
        value = read(text, cls.unit_of(name), option.label, cls.range_of(name), name)
        return int(value) if kind is int else value

    def readable(self, name: str, value: Value) -> str:
        """An option's value as a person would type it."""
        if isinstance(value, int | float) and self.unit_of(name):
            return spell(value, self.unit_of(name))
        return "" if value is None else str(value)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate values from a form, flags, a link or a file. Empty ones take their default."""
        given, options = {}, cls.options()
        for key, value in values.items():
            name = key.replace("-", "_")
            if name not in options:
                raise cls._no_option(key, values)
            if isinstance(value, list | tuple):
                value = ",".join(map(str, value))
            if isinstance(value, os.PathLike):
                value = os.fspath(value)
            if isinstance(value, str):
                value = cls.typed(name, value, values)
            if value is not None and value != "":
                given[name] = value
        try:
            return cls(**given)
        except ValidationError as error:
            raise cls._reworded(error) from None

    @classmethod
    def _no_option(cls, key: str, others: Mapping[str, Any]) -> InputError:
        """If a plug-in is missing, its parameters are too, and that is the cause to name."""
        for name, registry in _choosers(cls):
            text = cls.options()[name].spelled(str(others.get(name) or ""))
            if text and text not in registry.choices():
                return cls._no_choice(name, text)
        error = unknown(f"{cls.lab} option", key, cls.options())
        return InputError(f"{error} {NOT_LOADED}") if _choosers(cls) else error

    @classmethod
    def _no_choice(cls, name: str, value: str) -> InputError:
        option = cls.options()[name]
        error = unknown(option.label.lower(), value, option.allowed(), name)
        return InputError(f"{error} {NOT_LOADED}", name) if option.registry else error

    @classmethod
    def _reworded(cls, error: ValidationError) -> InputError:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else None
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return InputError(str(cause), cause.option or name)
        if name is None:
            return InputError(first["msg"])
        label = cls.options()[name].label
        if first["type"] == "missing":
            return InputError(f"{label} is missing. Choose one.", name)
        if cls.value_type(name) in (int, float):
            return refusal(str(first["input"]), cls.unit_of(name), label, cls.range_of(name), name)
        rule = (
            first["msg"].removeprefix("Input ").removeprefix("Value error, ").split(", unable")[0]
        )
        return InputError(f"{label} cannot be '{str(first['input'])[:80]}': it {rule}.", name)

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        """It holds those of the chosen plug-ins, and any others that are not at their defaults."""
        held, plugged = self.model_extra, self.plugged()
        assert held is not None
        for name in held.keys() - plugged.keys():
            raise self._no_option(name, vars(self))
        for name, each in plugged.items():
            value = usual = each.parameter.default
            if name in held:
                value = each.parameter.checked(held.pop(name), self.options()[name].label, name)
            if value != usual or each.is_chosen(self):
                held[name] = value
        return self

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        for name, option in self.options().items():
            value = getattr(self, name)
            if option.choices and value is not None and value not in option.allowed():
                raise self._no_choice(name, value)
        return self

    def replace(self, **changes: Any) -> Self:
        renamed = {key.replace("-", "_"): value for key, value in changes.items()}
        return self.parse(self.model_dump() | renamed)

    def varied(self, **changes: Any) -> Self:
        """Like `replace`, but a change such as +25% starts from this scenario's value."""
        return self.replace(**changes)

    def magnitude(self, name: str) -> tuple[str, float] | None:
        """An option's unit and amount, by which its values can be put in order."""
        value, unit = getattr(self, name), self.unit_of(name)
        if unit and isinstance(value, str):
            value = read_if_able(value, unit)
        return (unit, value) if unit and value is not None else None

    def settings(self) -> dict[str, Value]:
        """The source and every option that is not at its default."""
        usual = {name for name in self.plugged() if getattr(self, name) == self.default_of(name)}
        return self.model_dump(exclude_defaults=True, exclude=usual)

    def files(self) -> dict[str, str]:
        """The inputs that it names, by option. `Lab.inputs` finds them."""
        named = {name: getattr(self, name) for name in self.file_options}
        return {name: value for name, value in named.items() if value is not None}

    def applies(self, name: str) -> bool:
        test = self.options()[name].applies
        return test is None or test(self)

    def offered(self, name: str) -> Choices:
        """The choices for an option that its other values leave open."""
        return self.options()[name].allowed()

    def called(self, name: str, choice: str) -> str:
        """A choice's label, where its name would mislead in this scenario."""
        return choice

    def differences(self, other: "Scenario") -> dict[str, Value]:
        """This scenario's values for the options in which `other` differs."""
        usual = {name: self.default_of(name) for name in self.plugged()}
        ours, theirs = (
            own | {name: own.get(name, value) for name, value in usual.items()}
            for own in (self.model_dump(), other.model_dump())
        )
        return {key: value for key, value in ours.items() if theirs.get(key) != value}


@cache
def _own_options(kind: type[Scenario]) -> dict[str, Option]:
    return {
        name: next(item for item in info.metadata if isinstance(item, Option))
        for name, info in kind.model_fields.items()
    }


@cache
def _choosers(kind: type[Scenario]) -> list[tuple[str, Registry[Any]]]:
    return [(name, each.registry) for name, each in _own_options(kind).items() if each.registry]


@lru_cache(maxsize=64)
def _declarations(
    kind: type[Scenario], parts: tuple[tuple[str, str, type], ...]
) -> tuple[dict[str, Option], dict[str, Plugged]]:
    """A parameter comes after the option that chooses its plug-in, and shows when that does."""
    options, plugged = {}, {}
    for chooser, option in _own_options(kind).items():
        options[chooser] = option
        for plugin, part in (each[1:] for each in parts if each[0] == chooser):
            for name, (attribute, parameter) in parameters_of(plugin, part).items():
                plugged[name] = Plugged(chooser, plugin, parameter)
                options[name] = Option(
                    capitalised(f"{plugin} {attribute.replace('_', ' ')}"),
                    parameter.help,
                    option.group,
                    parameter.choices or None,
                    plugged[name].applies,
                    advanced=option.advanced,
                )
    return options, plugged


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)

"""Which runs a sweep makes: every combination of its axes, once in each window."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from ...core.errors import InputError, unknown
from ...core.lab import Lab
from ...core.quantities import read_if_able
from ...core.scenario import Scenario, Value
from ...labs import get_lab
from ...sites.hardware import apart
from ...traces.load import quotable
from ...traces.options import TraceOptions
from ..pseudonyms import has_pseudonyms, titles_of
from .axes import DEFAULT, MOST_RUNS, Axis, spell
from .privacy import concealed

Setting = tuple[Value, ...]  # a value for each axis


@dataclass(frozen=True)
class Cell:
    setting: Setting
    window: int  # from 1
    scenario: Scenario | None  # None where the values cannot be combined
    error: str = ""


@dataclass(frozen=True)
class Plan:
    base: Scenario
    axes: tuple[Axis, ...]
    values: dict[str, tuple[Value, ...]]  # each varied option's values, as the scenario holds them
    windows: int
    cells: tuple[Cell, ...]  # a setting's windows follow each other
    whole: dict[Setting, Scenario]  # each valid setting, before it is cut into windows
    resampled: bool = False  # each window is a resampled workload instead

    @property
    def lab(self) -> Lab[Any]:
        return get_lab(self.base.lab)

    @property
    def settings(self) -> list[Setting]:
        return [cell.setting for cell in self.cells[:: self.windows]]

    @cached_property
    def repeat_noun(self) -> str:
        """What the lab's repeats are."""
        if self.resampled:
            return "workload"
        seeds = {cell.scenario.seed for cell in self.cells if cell.scenario}
        return "seed" if seeds - {scenario.seed for scenario in self.whole.values()} else "window"

    def repeat_name(self, window: int) -> str:
        if self.repeat_noun == "seed" and "seed" not in self.values:
            cells = self.cells[window - 1 :: self.windows]
            return next(f"seed {cell.scenario.seed}" for cell in cells if cell.scenario)
        return f"{self.repeat_noun.replace('seed', 'repeat')} {window}"

    def metric(self, name: str | None = None) -> str:
        """A metric's name, checked. By default, the lab's main one."""
        name = name.replace("-", "_") if name else self.lab.main_metric(self.base)
        if name not in self.lab.metrics:
            raise unknown("metric", name, self.lab.metrics, "metric")
        needs = self.lab.metrics[name].needs
        if needs and needs not in self.values and not getattr(self.base, needs):
            raise InputError(
                f"{name} is measured only on request. Turn on the {needs} option "
                f"({self.base.options()[needs].label}).",
                "metric",
            )
        return name

    @property
    def quotable(self) -> Scenario:
        """The base for exports. Over several logs, the runs need real names even so."""
        return quotable(self.base) if isinstance(self.base, TraceOptions) else self.base

    def quote(self, option: str, value: Value) -> str:
        """A value as a command gives it, with no path."""
        if value is None or option not in self.base.file_options:
            return spell(value)
        return self.lab.inputs(option).quoted(str(value), has_pseudonyms(self.base))

    @cached_property
    def _titles(self) -> dict[str, dict[Any, str]]:
        """For each varied option that names a file, what its values are called."""
        return {
            option: titles_of(self.base, option, (str(each) for each in values if each))
            for option, values in self.values.items()
            if option in self.base.file_options
        }

    def without_paths(self, table: pd.DataFrame) -> pd.DataFrame:
        """For a table that has a column for each varied option."""
        return table.replace(self._titles) if self._titles else table

    def exported(self, table: pd.DataFrame) -> pd.DataFrame:
        """A program may look a row up by its path, so only pseudonyms take those away."""
        return self.without_paths(table) if has_pseudonyms(self.base) else table

    def show(self, option: str, value: Value) -> str:
        return self._titles.get(option, {}).get(value) or spell(value)

    def label(self, setting: Setting) -> str:
        pairs = zip(self.values, setting, strict=True)
        return ", ".join(f"{option}={self.show(option, value)}" for option, value in pairs)

    def is_numeric(self, option: str) -> bool:
        return bool(self.numbers(option))

    def stem(self, option: str) -> str:
        """What stands before the number in each of an option's values, as `cpu:` in `cpu:2`."""
        hardware = self._hardware(option)
        texts = (spell(value).removesuffix(hardware) for value in self.values[option])
        stems = {re.sub(r"[^:=]*$", "", text) for text in texts}
        return stems.pop() if len(stems) == 1 else ""

    def _hardware(self, option: str) -> str:
        """What stands after it, as `/gpus=8` in `gpu:2/gpus=8`."""
        tails = {apart(spell(value))[1] for value in self.values[option]}
        return tails.pop() if option == "add_nodes" and len(tails) == 1 else ""

    def numbers(self, option: str) -> dict[Value, float]:
        """The number that each value stands for. Empty unless they all do."""
        stem, hardware, found = self.stem(option), self._hardware(option), {}
        for value in self.values[option]:
            bare = spell(value).removeprefix(stem).removesuffix(hardware) if stem else value
            if (number := as_number(bare)) is None:
                return {}
            found[value] = number
        return found

    def sizes(self, option: str) -> dict[Value, float]:
        """What puts the values in order, even `+10%`, `8x8` or `2d`. Empty if nothing does."""
        if numbers := self.numbers(option):
            return numbers
        place, stem = list(self.values).index(option), self.stem(option)
        found = {
            setting[place]: _limit_size(spell(setting[place]).removeprefix(stem))
            if stem and not scenario.unit_of(option)
            else scenario.magnitude(option)
            for setting, scenario in self.whole.items()
        }
        sizes = {value: size[1] for value, size in found.items() if size}
        alike = len({size and size[0] for size in found.values()}) == 1
        return sizes if alike else {}

    def axis_title(self, option: str) -> str:
        stem = self.stem(option)[:-1] + self._hardware(option) if self.is_numeric(option) else ""
        return self.base.options()[option].label + (stem and f" ({stem})")

    def inert(self) -> list[str]:
        """The varied options that apply to none of the settings."""
        scenarios = self.whole.values()
        return [name for name in self.values if not any(each.applies(name) for each in scenarios)]


def _limit_size(text: str) -> tuple[str, float] | None:
    """Of a site's limit that has a unit: a time, or memory."""
    sizes = ("minutes", read_if_able(text, "minutes")), ("B", read_if_able(f"{text}B", "B"))
    return next(((unit, size) for unit, size in sizes if size is not None), None)


def as_number(value: Value) -> float | None:
    """Text counts too, since a machine's size is text."""
    if value is None or isinstance(value, bool):
        return None
    return None if str(value).endswith("%") else read_if_able(str(value), "number")


def repeats_asked(windows: int, resamples: int | None) -> tuple[int, bool]:
    """How many there are, and whether they are resampled workloads."""
    if resamples is None:
        return windows, False
    if windows != 1 or resamples < 1:
        raise InputError("Ask for 1 or more resamples or for windows, not for both.", "windows")
    return resamples, True


def plan_sweep(
    base: Scenario, axes: Sequence[Axis], windows: int = 1, resampled: bool = False
) -> Plan:
    """A value that is never valid is refused. One bad combination is only a failed cell."""
    _check(base, axes, windows)
    names = [axis.option for axis in axes]
    if resampled and not isinstance(base, TraceOptions):
        raise InputError("Only a log of jobs can be resampled. Repeat over seeds.", "windows")
    if resampled and ("resample" in names or "resample" in base.settings()):
        raise InputError("Each repeat has its own resampled workload. Clear Resample.", "windows")
    base, axes = concealed(base, axes)
    made: dict[tuple[str, ...], Scenario | InputError] = {}
    for texts in product(*(axis.values for axis in axes)):
        changes = {n: None if t == DEFAULT else t for n, t in zip(names, texts, strict=True)}
        try:
            made[texts] = base.varied(**changes)
        except InputError as error:
            made[texts] = error
    meanings = [_meanings(axis, index, made) for index, axis in enumerate(axes)]

    lab, cells, whole = get_lab(base.lab), [], {}
    named = (each.files().items() for each in made.values() if isinstance(each, Scenario))
    for option, name in dict.fromkeys(pair for pairs in named for pair in pairs):
        lab.inputs(option).locate(name)
    for texts, scenario in made.items():
        setting = tuple(meaning[text] for meaning, text in zip(meanings, texts, strict=True))
        if isinstance(scenario, InputError):
            cells += [Cell(setting, n + 1, None, str(scenario)) for n in range(windows)]
        else:
            whole[setting] = scenario
            numbered = (scenario.replace(resample=n + 1) for n in range(windows))
            repeats = numbered if resampled else lab.repeats(scenario, windows)
            cells += [Cell(setting, n + 1, repeat) for n, repeat in enumerate(repeats)]
    values = {name: tuple(meaning.values()) for name, meaning in zip(names, meanings, strict=True)}
    return Plan(base, tuple(axes), values, windows, tuple(cells), whole, resampled)


def check_runs(runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(
            f"That makes {runs:,} runs, and the limit is {MOST_RUNS:,}. "
            "Try fewer values or fewer windows.",
            "vary",
        )


def _check(base: Scenario, axes: Sequence[Axis], windows: int) -> None:
    if not axes:
        raise InputError("Nothing is varied. Name an option and the values to try.", "vary")
    if windows < 1:
        raise InputError(f"A sweep cannot have {windows} windows. Ask for 1 or more.", "windows")
    check_options(base, axes)
    check_runs(math.prod(len(axis.values) for axis in axes) * windows)


def check_options(base: Scenario, axes: Sequence[Axis]) -> None:
    names = [axis.option for axis in axes]
    for name in names:
        if name not in base.options():
            raise unknown(f"{base.lab} option", name, base.options(), "vary")
        if names.count(name) > 1:
            raise InputError(f"{name} is varied twice. List all of its values once.", "vary")


def _meanings(
    axis: Axis, index: int, made: dict[tuple[str, ...], Scenario | InputError]
) -> dict[str, Value]:
    """What each typed value becomes in a scenario."""
    found = {
        texts[index]: getattr(scenario, axis.option)
        for texts, scenario in made.items()
        if isinstance(scenario, Scenario)
    }
    errors = [(texts[index], error) for texts, error in made.items() if texts[index] not in found]
    if errors:
        text, error = errors[0]
        blamed = f"With {axis.option}={text[:80]}: " if found else ""
        raise InputError(f"{blamed}{error}", "vary")
    seen: set[Value] = set()
    for text in axis.values:
        if found[text] in seen:
            raise InputError(f"{axis.option} takes the value {text[:80]} twice. Drop one.", "vary")
        seen.add(found[text])
    return {text: found[text] for text in axis.values}

"""Which log, which of its jobs, and how they are grouped: as options, a link and a command."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlencode

from ... import sharing
from ...batch.options.machine import MOST_FLAT
from ...batch.scenario import BatchScenario
from ...core.errors import InputError, unknown
from ...core.quantities import figure_and_word, read
from ...core.scenario import Scenario
from ...traces.groups import GROUPINGS
from ...traces.load import load_whole
from ...traces.options import RESHAPING, TraceOptions
from .periods import PERIODS

BY = {name: grouping.label for name, grouping in GROUPINGS.items()} | {"size": "Size"}
OPTIONS = (*(n for n in TraceOptions.options() if n not in ("seed", *RESHAPING)), "machine")


@dataclass(frozen=True)
class Question:
    scenario: BatchScenario  # with only the OPTIONS set
    by: str | None = None  # None leaves each of these to the log
    period: str | None = None

    @classmethod
    def about(cls, scenario: Scenario, by: str | None = None, period: str | None = None) -> Self:
        """About a scenario's log. Its policy and the like are left behind."""
        kept = {name: value for name, value in scenario.settings().items() if name in OPTIONS}
        if "cabinet" in scenario.settings():  # its machine is then counted in cabinets
            kept.pop("machine", None)
        machine, log = kept.pop("machine", None), BatchScenario.parse(kept)
        by, period = (str(text).strip().lower() if text else None for text in (by, period))
        if by and by not in BY:
            raise unknown("grouping", by, BY, "by")
        if period and period not in PERIODS:
            raise unknown("period", period, PERIODS, "period")
        return cls(log, by, period).on(machine)

    @classmethod
    def open(
        cls, source: str, by: str | None, period: str | None, options: Mapping[str, Any]
    ) -> Self:
        for name in options:
            if name.replace("-", "_") not in OPTIONS:
                raise unknown("history option", name, ["by", "period", *OPTIONS[1:]])
        rest = dict(options)
        machine = rest.pop("machine", None)
        return cls.about(sharing.open_scenario(source, "batch", rest), by, period).on(machine)

    @classmethod
    def from_link(cls, query: Mapping[str, Any]) -> Self:
        rest = dict(query)
        by, period = rest.pop("by", None), rest.pop("period", None)
        return cls.about(sharing.from_query("batch", rest), by, period)

    def on(self, machine: object) -> Self:
        """With a machine's size as a person writes it. Any unit must be the log's."""
        if machine is None or not (text := str(machine).strip()):
            return self
        if figure := figure_and_word(text)[0]:
            read(figure, "number", "Machine", option="machine")  # says what is unclear in 1,5
        sized = None
        with suppress(InputError):
            sized = self.scenario.replace(machine=machine)
        if sized and sized.sides and not sized.machine_word:
            return replace(self, scenario=sized)
        whole = load_whole(self.scenario)
        unit = TraceOptions.size_noun(self.scenario, whole)
        if sized and not (sized.may_count(unit) or sized.may_count(sized.size_noun(whole))):
            raise InputError(
                f"This log's sizes are in {unit}s, so give the machine's size in {unit}s too, or "
                "choose another unit with Size in (--size-by).",
                "machine",
            )
        if not sized or not sized.sides:
            raise InputError(
                f"History needs the size that the machine had, not '{text[:80]}'. Give a number "
                f"of {unit}s from 1 to {MOST_FLAT:,}.",
                "machine",
            )
        return self.on(str(sized.machine).removesuffix(sized.machine_word))

    @property
    def _own(self) -> dict[str, str]:
        return {name: text for name in ("by", "period") if (text := getattr(self, name))}

    @property
    def query(self) -> str:
        return "&".join(filter(None, [sharing.to_query(self.scenario), urlencode(self._own)]))

    @property
    def command(self) -> str:
        own = (word for name, text in self._own.items() for word in (f"--{name}", text))
        return shlex.join(["schedscope", "history", *sharing.arguments(self.scenario), *own])

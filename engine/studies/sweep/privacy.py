"""A sweep's question as exports may quote it under pseudonyms."""

from collections.abc import Sequence
from contextlib import suppress

from ...core.errors import InputError
from ...core.scenario import Scenario
from ...traces.groups import GROUPINGS
from ...traces.load import quotable
from ...traces.options import TraceOptions
from .axes import DEFAULT, Axis, spell

# The options whose values may hold names.
NAMING = (
    *(by.option for by in GROUPINGS.values()),
    *("site", "add_nodes", "limits", "max_time", "branch", "demand"),
)


def concealed(base: Scenario, axes: Sequence[Axis]) -> tuple[Scenario, list[Axis]]:
    """The same runs, with no real name in the scenario or among the values that are varied."""
    if not (isinstance(base, TraceOptions) and base.pseudonyms):
        return base, list(axes)
    hidden = [_concealed(base, axis) if axis.option in NAMING else axis for axis in axes]
    if all(axis.option != "source" for axis in axes):
        return quotable(base), hidden
    # A pseudonym means something else in another log, so these runs need the real names.
    for axis, other in zip(axes, hidden, strict=True):
        if axis != other and axis.option != "site":
            raise InputError(
                f"Each log has its own pseudonyms, so the values of {axis.option} cannot be "
                "quoted for all of them. Sweep one log at a time, or turn pseudonyms off.",
                "vary",
            )
    return base, hidden


def _concealed(base: TraceOptions, axis: Axis) -> Axis:
    def value_of(typed: str) -> str:
        with suppress(InputError):  # the plan says what is wrong with it
            asked = base.varied(**{axis.option: None if typed == DEFAULT else typed})
            if (value := getattr(quotable(asked), axis.option)) != getattr(asked, axis.option):
                return spell(value)
        return typed

    values = tuple(map(value_of, axis.values))
    return axis if values == axis.values else Axis(axis.option, values)

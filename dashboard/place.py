"""Where a replay stands and what it shows. Links, bookmarks and reports all hold this.

assets/player/place.js takes it from a player and puts it back. A field that is left out has the
value with which the run opens.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..engine import sharing
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario, as_text
from ..engine.core.units import listing

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e15, le=1e15)]
Step = Annotated[int, Field(ge=0, le=10**15)]
WHOLE = ("time", "job", "colour", "tab")  # in a link, the other fields are lists with commas


class Place(BaseModel):
    """A pair gives a value for each lane of a comparison."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    step: Step | tuple[Step, Step] | None = None
    time: Number | None = Field(None, ge=0)  # for a clock between events; it overrides `step`
    job: str | None = None  # the selected one
    zoom: tuple[Number, Number] | None = None  # the seconds that the timeline shows
    colour: str | None = None
    tab: str | None = None
    view: str | tuple[str, str] | None = None
    optical: str | tuple[str, str] | None = None  # how optical links are shown
    top: Number | tuple[Number, Number] | None = None  # the rows that the Gantt shows
    bottom: Number | tuple[Number, Number] | None = None
    yaw: Number | tuple[Number, Number] | None = None  # how a 3-D view is turned, in radians
    pitch: Number | tuple[Number, Number] | None = None
    reveal: bool | tuple[bool, bool] | None = None  # the buffer's "What happened"
    processor: str | tuple[str, str] | None = None  # the one chosen in the feedback lab

    @classmethod
    def from_link(cls, query: Mapping[str, Any]) -> tuple[Self, str]:
        """The place in a link's or a form's parameters, and a sentence on any that are damaged."""
        values, damaged = {}, []
        for name in cls.model_fields:
            given = query.get(name, "")
            if not (text := given[-1] if isinstance(given, list) else given):
                continue
            values[name] = text.split(",") if "," in text and name not in WHOLE else text
            try:
                cls.model_validate({name: values[name]})
            except ValidationError:
                del values[name]
                damaged.append(f"'{name}={text[:40]}'")
        said = f"This link's {listing(damaged)} cannot be read, so the replay opens without that."
        return cls.model_validate(values), said if damaged else ""

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def steps_in(self, runs: Sequence[Run], opening: int) -> list[int]:
        """Where each lane stands, as `Player.show` has it. `opening` is the first run's."""
        timed, time = runs[0].clock == "time", self.time
        if time is None or not timed:
            step = opening if self.step is None else self.step
            steps = list(step) if isinstance(step, tuple) else [step] * len(runs)
            steps = [min(s, len(run.events) - 1) for s, run in zip(steps, runs, strict=False)]
            if not timed or isinstance(step, tuple) or len(runs) == 1:
                return steps
            return [steps[0], max(0, runs[1].step_at(runs[0].events["time"].iat[steps[0]]))]
        return [max(0, run.step_at(time)) for run in runs]


def settings_in(options: Mapping[str, Any], query: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of a lab's link that belong to its scenario.

    A lab may have an option called `step`. A link that sets it names `step` twice: first the
    option, and then the cursor.
    """
    settings = {name: value for name, value in query.items() if name not in Place.model_fields}
    if "step" in options and isinstance(query.get("step"), list):
        settings["step"] = query["step"][0]
    return settings


def query_at(scenario: Scenario, place: Place) -> str:
    """The query of a link that opens a scenario at a place."""
    values: dict[str, Any] = {"step": ""} if "step" in scenario.settings() else {}
    for name, value in place.plain().items():
        values[name] = ",".join(map(as_text, value if type(value) is tuple else [value]))
    return "&".join(filter(None, [sharing.to_query(scenario), urlencode(values, safe=",")]))

"""The buffer lab's options, with those that say how its workflows are scheduled."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from ..buffer.scenario import BufferScenario
from ..core.errors import InputError
from ..core.registry import Registry
from ..core.scenario import Option
from ..tables import parse_number
from ..workflow.generators import GENERATORS
from ..workflow.listing import LIST_SCHEDULERS

MOST_PROCESSORS = 64


def _workflow(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Drain", applies=lambda s: s.by_workflows, **more)


def _speeds(text: str) -> list[float]:
    return [parse_number(part) for part in text.split(",")]


class PipelineScenario(BufferScenario):
    processing: Annotated[
        str,
        Option(
            "Drained by",
            "How data leaves the buffer.",
            "Drain",
            choices={
                "rate": "A steady rate, oldest data first.",
                "workflows": "Each observation's workflow runs on an island, then frees its data.",
            },
        ),
    ] = "rate"
    algorithm: Annotated[
        str,
        _workflow(
            "Scheduler",
            "Plans each workflow on its island. The drain is what HEFT achieves.",
            choices=Registry("scheduler", LIST_SCHEDULERS).choices(),
        ),
    ] = "heft"
    workflow: Annotated[
        str,
        _workflow(
            "Workflow",
            "The shape of each observation's workflow.",
            choices=Registry("workflow", GENERATORS).choices(),
            advanced=True,
        ),
    ] = "imaging"
    tasks: Annotated[
        int, Field(ge=10, le=2000), _workflow("Tasks", "In each workflow.", advanced=True)
    ] = 40
    speeds: Annotated[
        str, _workflow("Speeds", "Of the processors in one island.", advanced=True)
    ] = "1,1.5,2,3"

    @field_validator("speeds")
    @classmethod
    def _check_speeds(cls, text: str) -> str:
        speeds = _speeds(text)
        if len(speeds) > MOST_PROCESSORS or not all(1e-6 <= speed <= 1e6 for speed in speeds):
            raise InputError(
                f"'{text[:80]}' is not a list of speeds. Give up to {MOST_PROCESSORS} numbers "
                "between 0.000001 and 1000000, as in 1,1.5,2,3.",
                "speeds",
            )
        return text

    @property
    def processor_speeds(self) -> list[float]:
        return _speeds(self.speeds)

    @property
    def by_workflows(self) -> bool:
        return self.processing == "workflows"

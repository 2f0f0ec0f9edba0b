"""A plan as its author wrote it. docs/plans.md describes the file."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationInfo, model_validator

from ...core.errors import InputError, unknown
from ...core.money import SIGNS, read_money
from ...core.quantities import ANY, Range, read
from ...core.scenario import Value
from ...core.stored import Table

MOST_OPTIONS, MOST_TYPES, MOST_WORKLOADS = 8, 6, 200
MOST_NAME, MOST_TEXT = 60, 200  # characters
FEWEST_WORKLOADS = 3  # from fewer, a range says next to nothing
_SUMS = ("budget", "price", "cost")


def _typed(unit: str, within: Range = ANY) -> BeforeValidator:
    def value_of(given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str):
            return given
        if (name := info.field_name or "A value") in _SUMS:
            return read_money(given, name, within)
        return read(given.strip().strip(f"{SIGNS} "), unit, name, within)

    return BeforeValidator(value_of)


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_NAME)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MOST_TEXT)]
Amount = Annotated[float, _typed("number"), Field(ge=0, le=1e13)]
Count = Annotated[int, _typed("count"), Field(ge=0, le=10**6)]
Share = Annotated[float, _typed("percent", Range(0, 1)), Field(ge=0, le=1)]


class NodeType(Table):
    """Hardware to buy or retire, or only to give the power of."""

    name: Name
    partition: Text = ""  # on a site; what is not given below is as in its commonest node
    cpus: Count | None = None
    memory: Text = ""
    gpus: Text = ""
    size: Annotated[Count, Field(ge=1)] = 1  # with no site: what one adds, in the log's unit
    price: Amount | None = None
    idle_watts: Amount | None = None
    busy_watts: Amount | None = None

    def item(self, count: int) -> str:
        """As `add_nodes` spells so many of it."""
        given = {"cpus": self.cpus, "memory": self.memory.replace(" ", ""), "gpus": self.gpus}
        return f"{self.partition}:{count}" + "".join(f"/{k}={v}" for k, v in given.items() if v)


class Costs(Table):
    """The brief calls a default an assumption."""

    currency: Annotated[str, StringConstraints(strip_whitespace=True, max_length=5)] = "$"
    electricity: Amount = 0.15  # for a kWh
    pue: Annotated[Amount, Field(ge=1, le=5)] = 1.4
    carbon: Amount = 0.35  # kg of CO2 for a kWh
    lifetime: Annotated[Amount, Field(ge=1, le=30)] = 5  # years
    upkeep: Share = 0.05  # of the price, a year


class Named(Table):
    """In a file, the batch lab's options stand beside the table's own keys."""

    name: Name
    settings: dict[str, Value] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        own = {key: value for key, value in values.items() if key in cls.model_fields}
        others = {
            key.replace("-", "_"): ",".join(map(str, value)) if isinstance(value, list) else value
            for key, value in values.items()
            if key not in own
        }
        for key in others.keys() & Plan.model_fields.keys():  # TOML puts it in the last table
            raise InputError(f"{key} belongs at the top of the file, before any table. Move it.")
        return {"settings": others} | own if not own.get("settings") else values


class Baseline(Named):
    name: Name = "Today"


class Option(Named):
    buy: dict[str, Count] = Field(default={})  # by node type
    retire: dict[str, Count] = Field(default={})
    cost: Amount = 0  # paid once, beside the price of its nodes


class Plan(Table):
    question: Text = ""
    workloads: Annotated[Count, Field(ge=FEWEST_WORKLOADS, le=MOST_WORKLOADS)] = 20
    measure: Text = "mean_queued"
    choose: Literal["best", "cheapest"] = "best"  # the cheapest is of those that meet the goal
    goal: Text = ""
    growth: Text = ""  # of the demand, a year
    budget: Amount | None = None
    propose: bool = False  # whether mixes of nodes within the budget join the options
    baseline: Baseline
    costs: Costs = Costs()
    node: Annotated[tuple[NodeType, ...], Field(max_length=MOST_TYPES)] = ()
    option: Annotated[tuple[Option, ...], Field(max_length=MOST_OPTIONS)] = ()

    @property
    def types(self) -> dict[str, NodeType]:
        return {each.name: each for each in self.node}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for noun, named in (("option", (self.baseline, *self.option)), ("node type", self.node)):
            for name, times in Counter(each.name for each in named).most_common(1):
                if times > 1:
                    said = f"More than one {noun} is called '{name}'. Rename one."
                    raise InputError(said, noun.split()[0])
        for name in (name for each in self.option for name in (*each.buy, *each.retire)):
            if not self.node:
                raise InputError(f"There is no node type '{name[:60]}'. Describe it first.", "node")
            if name not in self.types:
                raise unknown("node type", name, self.types, "node")
        if not self.goal and (self.growth or self.choose == "cheapest"):
            what = "Growth" if self.growth else "Choosing the cheapest"
            raise InputError(f"{what} needs a goal, such as p95_wait<=2h. Give one.", "goal")
        return self

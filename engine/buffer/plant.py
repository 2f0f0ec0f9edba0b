"""The buffer and its islands in numbers: amounts in the capacity's unit, and times in steps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from ..core.units import number
from .inflow import Inflow
from .inflow_options import generated
from .measures import Measure
from .samples import TELESCOPES
from .scenario import AMOUNTS, BufferScenario

HORIZON = 48
_IMPLAUSIBLE = 1e6  # times a telescope's own figure: the user typed bytes


@dataclass(frozen=True)
class Plant:
    capacity: float
    drain: float  # per step, all islands together
    islands: int = 1
    distributed: bool = False
    blocks: bool = False
    observation: int = 1  # steps
    link: float = math.inf  # per step, out of a central buffer
    # With workflows, observation i takes paces[i mod len] times what the drain alone would take.
    paces: tuple[float, ...] = ()
    # A plan has no drain. Its steps are seconds, and each observation's pipeline has its own time.
    runtimes: tuple[float, ...] = ()

    @property
    def pipelined(self) -> bool:
        """Whether data is freed only as a pipeline ends."""
        return bool(self.paces or self.runtimes)

    @property
    def tanks(self) -> int:
        return self.islands if self.distributed else 1

    @property
    def tank_capacity(self) -> float:
        return self.capacity / self.tanks

    @property
    def tank_drain(self) -> float:
        """What leaves a tank steadily. Workflows free their data only as they end."""
        return 0.0 if self.paces else min(self.drain, self.link) / self.tanks

    @property
    def throughput(self) -> float:
        """What can leave in a step, in the long run."""
        if not self.paces:
            return min(self.drain, self.link)
        per_amount = np.mean([self.work(job) for job in range(len(self.paces))]) + 1 / self.link
        return min(self.islands / float(per_amount), self.link)

    def work(self, job: int) -> float:
        """The steps that an island spends on each unit of this observation's data."""
        return self.paces[job % len(self.paces)] * self.islands / self.drain

    def runtime(self, job: int, stored: float) -> float:
        return self.runtimes[job] if self.runtimes else stored * self.work(job)


def build_plant(scenario: BufferScenario, inflow: Inflow, paces: Sequence[float]) -> Plant:
    if generated(scenario):
        _refuse_bytes(scenario)
    distributed = scenario.layout == "distributed"
    capacity, drain, link = (scenario.amount(name, inflow.measure) for name in AMOUNTS)
    drain = drain * inflow.scale if drain else scenario.drain_ratio * inflow.mean
    link = link * inflow.scale if link and not distributed else math.inf
    if capacity and capacity < inflow.mean / _IMPLAUSIBLE**2:
        raise InputError(
            f"A capacity of {capacity:g} {inflow.measure.amount} holds nothing: one step brings "
            f"{number(inflow.mean)} {inflow.measure.amount}. Give a larger one.",
            "capacity",
        )
    for name, flow in (("drain", drain), ("link", link)):
        if flow < inflow.mean / _IMPLAUSIBLE:
            raise InputError(
                f"The {name} would take over a million steps to move one step's inflow, which "
                f"averages {number(inflow.mean / inflow.scale)} {inflow.measure.flow}. "
                "Give it in that unit.",
                name,
            )
    return Plant(
        capacity=capacity or _default_capacity(scenario, inflow),
        drain=drain,
        islands=scenario.islands if distributed or paces else 1,
        distributed=distributed,
        blocks=scenario.when_full == "block",
        observation=scenario.observation,
        link=link,
        paces=tuple(paces),
    )


def plan_plant(scenario: BufferScenario, measure: Measure) -> Plant:
    """The hardware for an observing plan, with a buffer that has no limit."""
    distributed, link = scenario.layout == "distributed", scenario.amount("link", measure)
    return Plant(
        capacity=math.inf,
        drain=0.0,
        islands=scenario.islands,
        distributed=distributed,
        blocks=scenario.when_full == "block",
        link=link * measure.per_step(1.0) if link and not distributed else math.inf,
    )


def horizon_of(scenario: BufferScenario, plant: Plant) -> int:
    """A forecast counts only on admitted workflows, so beyond their end it sees no drain."""
    usual = plant.islands * plant.observation if plant.paces else HORIZON
    return scenario.horizon or min(usual, HORIZON)


def _refuse_bytes(scenario: BufferScenario) -> None:
    rate, capacity = TELESCOPES[scenario.source]
    for name, usual, unit, size in (
        ("capacity", capacity, "PB", 1e15),
        ("drain", rate, "TB/s", 1e12),
        ("link", rate, "TB/s", 1e12),
    ):
        given = getattr(scenario, name)
        if given and given > usual * _IMPLAUSIBLE:
            raise InputError(
                f"For {scenario.source} the {name} is in {unit}, and {given:g} looks like bytes. "
                f"Write {given / size:g}.",
                name,
            )


def _default_capacity(scenario: BufferScenario, inflow: Inflow) -> float:
    """For a series, a round figure that just holds it. It ignores the drain being tried."""
    if generated(scenario):
        return TELESCOPES[scenario.source].capacity
    usual_drain = BufferScenario.model_fields["drain_ratio"].default * inflow.mean
    walk = np.cumsum(np.append(0, inflow.observed - usual_drain))
    needed = max(float(np.max(walk - np.minimum.accumulate(walk))), inflow.mean)
    if scenario.by_workflows or scenario.layout == "distributed":
        needed += (scenario.islands + 1) * scenario.observation * float(inflow.observed.max())
    grain = 10.0 ** (math.floor(math.log10(needed)) - 1)
    return float(f"{math.ceil(needed / grain) * grain:.3g}")

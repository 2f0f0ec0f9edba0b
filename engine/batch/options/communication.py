"""The options by which placement changes runtime."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ...core.errors import InputError
from ...core.scenario import Option, Unit
from ..topology.traffic import ALL_TO_ALL, IO, MIXED, NEIGHBOURS, Communication, Traffic
from .machine import is_wired
from .site import SiteOptions


class CommunicationOptions(SiteOptions):
    comm_share: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Communication share",
            "The part of each job's logged runtime that it spends communicating. Longer routes "
            "and shared links stretch that part.",
            "I/O and traffic",
            applies=is_wired,
            advanced=True,
        ),
    ] = 0.0
    comm_pattern: Annotated[
        str,
        Option(
            "Communication pattern",
            "Whom each node of a job talks to.",
            "I/O and traffic",
            choices={
                MIXED: "Each job draws one of the others by the seed.",
                NEIGHBOURS: "Its neighbours in the job's grid.",
                ALL_TO_ALL: "Every other node of the job.",
                IO: "The nearest I/O node, or the job's first node if the machine has none.",
            },
            synonyms={"neighbors": NEIGHBOURS, "i/o": IO},
            applies=lambda s: s.communicates,
            advanced=True,
        ),
    ] = MIXED
    comm_latency: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Latency-bound part",
            "The part of communication that grows with hops. The rest grows with the load on the "
            "job's busiest link. The default is an assumption.",
            "I/O and traffic",
            applies=lambda s: s.communicates,
            advanced=True,
        ),
    ] = 0.5

    @model_validator(mode="after")
    def _check_communication(self) -> Self:
        if self.communicates and self.max_time:
            raise InputError(
                "Communication changes how long jobs run, so they cannot be cut to a walltime cap. "
                "Clear the cap, or set the communication share to 0.",
                "max_time",
            )
        if self.communicates and (self.repeats or self.site):
            raise InputError(
                "On a site and in the recorded schedule, jobs run for as long as the log says. Set "
                "the communication share to 0, or simulate a machine with a policy of your own.",
                "comm_share",
            )
        return self

    @property
    def communicates(self) -> bool:
        return self.comm_share > 0 and is_wired(self)

    def traffic_on(self, nodes: int) -> Traffic:
        model = Communication(self.comm_share, self.comm_pattern, self.comm_latency, self.seed)
        return Traffic(self.network.sized(nodes), nodes, self.io_sites, model)

"""The options that say how a log is read and which of its jobs are replayed."""

from typing import Annotated

from pydantic import Field

from ..core.scenario import Option, Scenario


class TraceOptions(Scenario):
    first: Annotated[
        int | None,
        Field(ge=1),
        Option("First jobs", "Replay only this many jobs.", "Workload", placeholder="all"),
    ] = None
    load: Annotated[
        float,
        Field(ge=0.001, le=1000),
        Option("Load factor", "Divides submit times: 2 doubles the arrival rate.", "Workload"),
    ] = 1.0

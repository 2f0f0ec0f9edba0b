"""The options for free-space optical links."""

from typing import Annotated

from pydantic import Field

from ...core.scenario import Option, Unit
from .machine import has_boxes
from .policy import PolicyOptions


def has_optics(scenario: "OpticalOptions") -> bool:
    return has_boxes(scenario) and scenario.fso > 0


def has_partial_optics(scenario: "OpticalOptions") -> bool:
    return has_optics(scenario) and scenario.fso < 2 * len(scenario.sides)


class OpticalOptions(PolicyOptions):
    fso: Annotated[
        int,
        Field(ge=0, le=1000),
        Option(
            "FSO terminals",
            "Free-space optical terminals on each node. Two a dimension make any nodes serve.",
            "Optical links",
            applies=has_boxes,
            slider=lambda s: (0, max(2 * len(s.sides), s.fso), 1),
        ),
    ] = 0
    fso_delay: Annotated[
        float,
        Field(ge=0, le=1e9),
        Unit("duration"),
        Option(
            "Aiming delay",
            "How long a job holds its nodes while its optical links are aimed.",
            "Optical links",
            applies=has_optics,
            advanced=True,
        ),
    ] = 5.0
    fso_max_size: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Size limit",
            "Only jobs of at most this share of the machine get optical links.",
            "Optical links",
            applies=has_partial_optics,
            advanced=True,
        ),
    ] = 1.0
    fso_max_share: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Stand-in limit",
            "The share of a job's nodes that may stand in for busy ones; one always may.",
            "Optical links",
            applies=has_partial_optics,
            advanced=True,
        ),
    ] = 0.2

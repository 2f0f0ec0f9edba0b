"""The options for I/O nodes and traffic."""

import math
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from ...core.errors import InputError
from ...core.ranges import parse_ranges, spell_members
from ...core.scenario import Option, Unit
from ..allocators.boxes.io_nodes import spread
from .machine import PRESETS, has_grid
from .optics import OpticalOptions


def _has_io(scenario: "IoOptions") -> bool:
    return bool(scenario.io_sites)


class IoOptions(OpticalOptions):
    io_nodes: Annotated[
        int | None,
        Field(ge=0),
        Option(
            "I/O nodes",
            "How many nodes also lead to storage. They are spread evenly.",
            "I/O and traffic",
            applies=lambda s: has_grid(s) and not s.io_at,
            placeholder="by machine",
        ),
    ] = None
    io_at: Annotated[
        str | None,
        Option(
            "I/O nodes at",
            "The I/O nodes, listed in place of a count, as in 3,17,40-43.",
            "I/O and traffic",
            applies=has_grid,
            placeholder="none",
        ),
    ] = None
    io_share: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Share needing I/O",
            "Where the log does not say, this share of jobs needs I/O nodes, drawn by the seed.",
            "I/O and traffic",
            applies=_has_io,
        ),
    ] = 0.0
    io_pinned: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        Option(
            "Share pinned",
            "Of those, the share tied to one given I/O node. Any I/O nodes serve the others.",
            "I/O and traffic",
            applies=lambda s: _has_io(s) and s.io_share > 0,
        ),
    ] = 0.0
    traffic: Annotated[
        bool,
        Option(
            "Measure shared links",
            "Route each job's traffic in dimension order, and count the links that jobs share.",
            "I/O and traffic",
            applies=has_grid,
        ),
    ] = False

    @field_validator("io_at")
    @classmethod
    def _spell_io_nodes(cls, text: str | None) -> str | None:
        return spell_members(parse_ranges(text or "")).replace(" ", ",") or None

    @model_validator(mode="after")
    def _check_io_nodes(self) -> Self:
        nodes, listed = math.prod(self.sides), parse_ranges(self.io_at or "")
        if not has_grid(self):
            return self
        if listed and self.io_nodes not in (None, len(listed)):
            raise InputError("Give the I/O nodes as a count or as a list, not both.", "io_nodes")
        if listed and listed[-1] >= nodes:
            raise InputError(
                f"This machine has no node {listed[-1]}. List nodes from 0 to {nodes - 1}.", "io_at"
            )
        if (self.io_nodes or 0) > nodes:
            raise InputError(
                f"This machine has {nodes:,} nodes. Ask for no more I/O nodes than that.",
                "io_nodes",
            )
        return self

    @property
    def io_sites(self) -> tuple[int, ...]:
        """The numbers of the I/O nodes. A flat machine has none."""
        if not has_grid(self):
            return ()
        if self.io_at:
            return tuple(parse_ranges(self.io_at))
        if self.io_nodes is None and self.machine in PRESETS:
            return spread(self.sides, PRESETS[self.machine].io_nodes)
        return spread(self.sides, self.io_nodes or 0)

"""The options that describe the machine of a batch run."""

import math
import re
import string
from fractions import Fraction
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from ...core.errors import InputError
from ...core.quantities import Range, read
from ...core.scenario import Choices, Option, Value
from ...traces.options import TraceOptions
from ...traces.trace import Trace
from ..allocators.boxes.placement import PLACEMENTS
from ..topology.graph import Network
from ..topology.grid import Grid, grid_of
from ..topology.kinds import TOPOLOGIES
from ..topology.network import Topology
from ..topology.switched import Dragonfly, FatTree, Switched

MOST_FLAT = 2_000_000
MOST_TORUS = 65_536
MOST_DIMENSIONS = 6
RELATIVE = re.compile(r"(\+[0-9]{1,4}|-[0-9]{1,2})(\.[0-9]{1,3})?%")
# What may follow a machine's size, as the pages print it.
_LAYOUTS = tuple(name for name in TOPOLOGIES.choices() if TOPOLOGIES[name].wired)
_ALIKE = {"CPU", "core", "processor"}
_WORDS = {
    word.lower().removesuffix("s"): word
    for word in (*_LAYOUTS, "nodes", "chips", "cabinets", "processors", "cores", "CPUs", "GPUs")
}

# Where jobs take no boxes, the placements that differ: what each is called, and what it does.
_RULES: dict[type[Topology], dict[str, tuple[str, str]]] = {
    FatTree: {"first-fit": ("lowest switch", "Slurm's rule: the lowest switch, then best fit.")},
    Dragonfly: {
        "first-fit": ("spread", "Slurm's rule: one router, or else as many as possible."),
        "best-fit": ("best-fit", "The fullest router that can hold the job, or else group."),
    },
    Network: {"first-fit": ("the network's own", "By default, the closest free nodes.")},
}


class Preset(NamedTuple):
    sides: tuple[int, ...]
    io_nodes: int


# Blue Waters had two nodes on each router of its torus, so its 672 I/O nodes are 336 places.
PRESETS = {"blue-waters": Preset((24, 24, 24), 336)}


def _as_change(text: str) -> str | None:
    change = text.replace(" ", "").replace("−", "-")
    return change if RELATIVE.fullmatch(change) else None


def is_wired(scenario: "MachineOptions") -> bool:
    return TOPOLOGIES[scenario.layout].wired


def has_grid(scenario: "MachineOptions") -> bool:
    return TOPOLOGIES[scenario.layout].boxed


def has_boxes(scenario: "MachineOptions") -> bool:
    return has_grid(scenario) and not scenario.scatters


class MachineOptions(TraceOptions):
    machine: Annotated[
        str | None,
        Option(
            "Machine",
            "A size in the log's unit, such as 128, or the sides of a torus, such as 32x32. "
            "+25% is that much more than the log's. blue-waters is 24x24x24 with 336 I/O nodes.",
            "Machine",
            examples=("+25%", "32x32", "2x4x8x16", "2x2x2x8x16", "24x24x24", *PRESETS),
            placeholder="as in the log",
        ),
    ] = None
    topology: Annotated[
        str | None,
        Option(
            "Topology",
            "How nodes are wired. By default a number is flat and a shape is a torus.",
            "Machine",
            choices=TOPOLOGIES.choices,
            placeholder="by shape",
        ),
    ] = None
    placement: Annotated[
        str,
        Option(
            "Placement",
            "Which of the free boxes or nodes a job takes.",
            "Machine",
            choices=PLACEMENTS.choices,
            applies=lambda s: is_wired(s) and not TOPOLOGIES[s.layout].sliced,
        ),
    ] = "first-fit"
    cabinet: Annotated[
        int,
        Field(ge=1, le=MOST_FLAT),
        Option(
            "Cabinet size",
            "Group this many of the log's nodes or CPUs in each cabinet, which runs one job.",
            "Machine",
            advanced=True,
        ),
    ] = 1
    guest_dims: Annotated[
        int | None,
        Field(ge=1, le=MOST_DIMENSIONS),
        Option(
            "Guest dimensions",
            "Jobs take only boxes with as many dimensions as they can, up to this.",
            "Machine",
            applies=has_boxes,
            placeholder="any",
            advanced=True,
        ),
    ] = None

    taper: Annotated[
        float,
        Field(ge=1, le=1000),
        Option(
            "Taper",
            "At 2, uplinks or global links carry half of what their nodes can send.",
            "Machine",
            applies=lambda s: issubclass(TOPOLOGIES[s.layout], Switched),
            advanced=True,
        ),
    ] = 1.0

    @field_validator("machine")
    @classmethod
    def _spell_machine(cls, text: str | None) -> str | None:
        if text is None:
            return None
        if (name := re.sub(r"[\s_]+", "-", text.lower())) in PRESETS:
            return name
        if change := _as_change(text):
            return change
        shape = text.rstrip(string.ascii_letters + "-") if text[-3:].isalpha() else text
        word = text[len(shape) :]
        word = _WORDS.get(word.lower().removesuffix("s"), word)
        if not re.fullmatch(r"[\d\s,.'’xX×*]+", shape) or word not in ("", *_WORDS.values()):
            raise InputError(
                f"'{text[:80]}' is not a machine. Give a size, such as 128, or sides of 1 or more "
                f"joined by x, such as 32x32, a change such as +25%, or a name: "
                f"{', '.join(PRESETS)}."
            )
        name = "A machine's side" if re.search("[xX×*]", shape) else "Machine"
        sides = [read(side, "count", name, Range(1)) for side in re.split("[xX×*]", shape)]
        if len(sides) > MOST_DIMENSIONS:
            raise InputError(
                f"That machine has {len(sides)} dimensions. Use {MOST_DIMENSIONS} or fewer."
            )
        return f"{'x'.join(str(int(side)) for side in sides)} {word}".strip()

    @model_validator(mode="after")
    def _check_machine(self) -> Self:
        if self.machine_word in _LAYOUTS and self.machine_word != self.layout:
            raise InputError(
                f"The machine is called a {self.machine_word}, but the topology is {self.layout}. "
                "Clear one of them.",
                "machine",
            )
        TOPOLOGIES[self.layout].of(self)
        nodes, most = math.prod(self.sides), self.most_nodes
        if nodes > most:
            raise InputError(
                f"That machine has {nodes:,} nodes; a {self.layout} machine may have {most:,}. "
                "Use a smaller one, or group processors in cabinets.",
                "machine",
            )
        return self

    @property
    def sides(self) -> tuple[int, ...]:
        if self.machine in PRESETS:
            return PRESETS[self.machine].sides
        if not self.machine or RELATIVE.fullmatch(self.machine):
            return ()
        return tuple(map(int, self.machine.split()[0].split("x")))

    @property
    def machine_word(self) -> str:
        """What was typed after the size: what it counts, or how it is wired."""
        return (self.machine or "").partition(" ")[2]

    def size_noun(self, trace: Trace) -> str:
        """On a network each of a job's processors is a node, unless they are in cabinets."""
        if self.cabinet > 1:
            return trace.unit
        return TOPOLOGIES[self.layout].noun if is_wired(self) else super().size_noun(trace)

    def may_count(self, noun: str) -> bool:
        """`100 nodes` must not pass for 100 CPUs."""
        said = "" if self.machine_word in _LAYOUTS else self.machine_word.removesuffix("s")
        return said in ("", noun) or {said, noun} <= _ALIKE

    def require_counted_in(self, noun: str) -> None:
        if not self.may_count(noun):
            raise InputError(
                f"This machine is counted in {noun}s, not {self.machine_word}. "
                f"Give its size in {noun}s.",
                "machine",
            )

    def resized(self, change: str) -> str:
        """The machine after a change such as +25%. A shape grows along its last side."""
        factor = 1 + Fraction(change[:-1]) / 100
        if not self.sides:
            return f"{float((self.growth * factor - 1) * 100):+.3f}".rstrip("0").rstrip(".") + "%"
        if factor == 1:
            return str(self.machine)
        *rest, last = self.sides
        return (
            f"{'x'.join(map(str, (*rest, math.ceil(last * factor))))} {self.machine_word}".strip()
        )

    def varied(self, **changes: Any) -> Self:
        change = _as_change(str(changes.get("machine")))
        if change and self.machine:
            changes["machine"] = self.resized(change)
        return super().varied(**changes)

    @property
    def _rules(self) -> dict[str, tuple[str, str]]:
        kind = TOPOLOGIES[self.layout]
        return next((rules for base, rules in _RULES.items() if issubclass(kind, base)), {})

    def offered(self, name: str) -> Choices:
        choices = super().offered(name)
        if name != "placement" or not self._rules:
            return choices
        own = {choice: about for choice, (_, about) in self._rules.items()}
        others = (each for each in (self.placement, "scattered") if each not in own)
        return own | {each: choices[each] for each in others}

    def called(self, name: str, choice: str) -> str:
        return self._rules[choice][0] if name == "placement" and choice in self._rules else choice

    def readable(self, name: str, value: Value) -> str:
        if name == "machine" and len(self.sides) == 1:
            return f"{self.sides[0]:,} {self.machine_word}".strip()
        return super().readable(name, value)

    def magnitude(self, name: str) -> tuple[str, float] | None:
        if name != "machine":
            return super().magnitude(name)
        return ("count", math.prod(self.sides)) if self.sides else ("percent", float(self.growth))

    @property
    def growth(self) -> Fraction:
        """The machine's size as a multiple of the log's, where it has no sides of its own."""
        return 1 + Fraction(self.machine[:-1]) / 100 if self.machine else Fraction(1)

    @property
    def layout(self) -> str:
        """The topology, with its default filled in."""
        named = self.machine_word if self.machine_word in _LAYOUTS else None
        return self.topology or named or ("torus" if len(self.sides) > 1 else "flat")

    @property
    def network(self) -> Topology:
        """Its shape may depend on the log, so a run asks for it `sized`."""
        return TOPOLOGIES[self.layout].of(self)

    @property
    def most_nodes(self) -> int:
        return MOST_TORUS if is_wired(self) else MOST_FLAT

    @property
    def grid(self) -> Grid:
        """The geometry of a mesh or torus."""
        return grid_of(self.sides, self.layout == "torus")

    @property
    def scatters(self) -> bool:
        """Whether jobs take the lowest free nodes, whatever the wiring."""
        return not (PLACEMENTS[self.placement].convex or TOPOLOGIES[self.layout].sliced)

    @property
    def spreads(self) -> bool:
        """Whether a job that no leaf switch can hold is spread over many."""
        return not self.scatters and TOPOLOGIES[self.layout].packing not in (None, self.placement)

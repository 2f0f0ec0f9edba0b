"""Values to start from, so that the page never opens on an empty form."""

import math
from typing import NamedTuple, cast

from ...engine.batch.options.site import OVERRIDES, WHAT_IFS
from ...engine.batch.scenario import BatchScenario
from ...engine.core import library
from ...engine.core.errors import InputError
from ...engine.core.quantities import TIMES
from ...engine.core.scenario import Scenario, as_text
from ...engine.labs import get_lab
from ...engine.sharing import from_query
from ...engine.sites.changes import limits_of
from ...engine.sites.model import Site
from ...engine.studies.sweep.axes import DEFAULT
from ..components.hints import partition_sizes, site_in
from .question import Question


class Opening(NamedTuple):
    vary: tuple[str, ...] = ("seed=0..4",)
    windows: int = 1
    candidates: str = "seed=0..15"
    goal: str = "makespan<=1h"
    scenario: dict[str, str] | None = None  # in place of the lab's first sample


OPENINGS = {
    # The tour is too short to cut into windows.
    "batch": Opening(
        ("policy=fcfs,easy", "load=1..2:0.25"),
        6,
        "machine=32..4096:32",
        "p95_wait<=2h",
        {"source": "gaia-like"},
    ),
    "workflow": Opening(
        ("algorithm=heft,caeft,round-robin", "processors=2..16:x2"),
        6,
        "processors=1..16",
        "speedup>=3",
    ),
    "convex": Opening(
        ("algorithm=lp,greedy", "job_count=10..80:x2"),
        6,
        "node_count=12..96:4",
        "makespan<=1min",
        {"source": "random", "widest": "6"},
    ),
    "buffer": Opening(
        ("drain_ratio=0.96..1.08:0.04",), 6, "drain_ratio=1..1.3:0.02", "lost_share<=0%"
    ),
    "feedback": Opening(
        ("mode=single,batch,lookahead", "latency=0..3"),
        4,
        "processors=1..32",
        "makespan<=2min",
        {"source": "varied-tasks", "tasks": "200"},
    ),
}
_OF_A_PLAN = Opening(("islands=2..8",), 1, "islands=1..32", "overflow_risk<=1%")


def opening_question(lab: str) -> Question:
    opening = OPENINGS.get(lab, Opening())
    return Question(from_query(lab, opening.scenario or {}), opening.vary, opening.windows)


def opening_sweep(base: Scenario) -> Question:
    """A user's own scenario may be large or unrepeatable, so it starts with little."""
    if site_in(base):
        name = _first_on_site(base)
        return Question(base, (f"{name}={suggest(base, name)}",))
    return Question(base, _opening_for(base).vary[:1])


def opening_search(base: Scenario) -> Question:
    opening = _opening_for(base)
    on_grid = "fso" in base.options() and base.applies("fso")
    candidates = f"fso={suggest(base, 'fso')}" if on_grid else opening.candidates
    if site_in(base):
        name = _first_on_site(base)
        candidates = f"{name}={suggest(base, name)}"
    return Question(base, (candidates,), goal=opening.goal)


def _opening_for(base: Scenario) -> Opening:
    """An observing plan has no drain to vary."""
    return _OF_A_PLAN if getattr(base, "planned", False) else OPENINGS.get(base.lab, Opening())


def _first_on_site(base: Scenario) -> str:
    return "add_nodes" if suggest(base, "add_nodes") else "policy"


def suggest(base: Scenario, name: str) -> str:
    """Values around an option's own, leaving out any beyond its limits."""
    text = _candidates(base, name)
    if base.value_type(name) not in (int, float) or ".." in text:
        return text
    return ",".join(value for value in text.split(",") if _is_valid(base, name, value))


def _is_valid(base: Scenario, name: str, value: str) -> bool:
    try:
        base.replace(**{name: value})
    except InputError:
        return False
    return True


def _candidates(base: Scenario, name: str) -> str:
    option, value, kind = base.options()[name], getattr(base, name), base.value_type(name)
    if name in base.file_options:
        inputs = get_lab(base.lab).inputs(name)
        own = [entry.reference for entry in library.entries(inputs.lab)]
        return "|".join(list(dict.fromkeys([value or DEFAULT, *own, *inputs.samples]))[:3])
    if option.choices:
        return ",".join(choice for choice in base.offered(name) if choice != "recorded")
    if name in WHAT_IFS and (site := site_in(base)):
        return _on_site(cast(BatchScenario, base), name, site)
    if kind is bool:
        return "false,true"
    if option.slider:
        low, high, step = option.slider(base)
        step *= math.ceil((high - low) / step / 12) or 1
        return f"{low:g}..{high:g}" + f":{step:g}" * (step != 1)
    if name == "machine":
        if not cast(BatchScenario, base).sides:
            return "+0%,+10%,+25%,+50%,+100%"
        *rest, last = map(str, cast(BatchScenario, base).sides)  # a torus grows along its last side
        return ",".join("x".join([*rest, side]) for side in _around(int(last), True).split(","))
    if option.examples:
        return "|".join(option.examples)
    if kind is str:
        return f"{value}|" if value else ""
    return _around(value, kind is int) if value else "1,2,4"


def _on_site(base: BatchScenario, name: str, site: Site) -> str:
    """Around the site's own value, in the units that Slurm gives a bare number."""
    if name in OVERRIDES:
        part, setting = OVERRIDES[name]
        value = getattr(getattr(site, part), setting) / TIMES.get(base.unit_of(name), 1)
        if name.startswith("weight_"):
            return f"0,{_around(value, True)}" if value else "0,1000,10000"
        return _around(value, True) if value else "0,1440,10080"
    if base.pseudonyms:  # the rest would give real names
        return ""
    if name == "add_nodes":
        for partition, size in partition_sizes(site).items():
            step = math.ceil(size / 8)
            return f"{partition}:0..{4 * step}" + f":{step}" * (step > 1)
        return ""
    for kind, owner, limit, resource, amount in limits_of(site):
        stem = f"{kind}/{owner}.{limit}{resource and '/'}{resource}="
        amount = (amount or 0) / (60 if limit in ("max_wall", "max_time") else 1)
        return ",".join(stem + each for each in _around(amount, True).split(","))
    return ""


def _around(value: float, whole: bool) -> str:
    scaled = (value * factor for factor in (0.5, 0.75, 1, 1.25, 1.5))
    near = (math.ceil(each) if whole else float(f"{each:.6g}") for each in scaled)
    return ",".join(dict.fromkeys(map(as_text, near)))

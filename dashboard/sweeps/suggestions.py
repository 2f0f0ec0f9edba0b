"""Values to start from, so that the page never opens on an empty form."""

import math

from ...engine.core import library
from ...engine.core.errors import InputError
from ...engine.core.scenario import Scenario
from ...engine.labs import get_lab
from ...engine.sharing import as_text
from .question import Question

# What each lab opens with, as (varied, repeats, candidates, goal). Any other lab varies its seed.
OPENINGS = {
    "batch": (("policy=fcfs,easy", "load=0.6..1.4:0.2"), 8, "fso", "p95_wait<=2h"),
    "workflow": (
        ("algorithm=heft,caeft,round-robin", "processors=2..16:x2"),
        6,
        "processors=1..16",
        "speedup>=3",
    ),
    "buffer": (("drain_ratio=0.98..1.1:0.04",), 3, "drain_ratio=1..1.3:0.02", "lost_share<=0%"),
}


def opening_sweep(base: Scenario, is_sample: bool) -> Question:
    """A user's own scenario may be large or unrepeatable, so it starts with less."""
    vary, windows, _, _ = OPENINGS.get(base.lab, (("seed=0..4",), 1, "", ""))
    return Question(base, vary, windows) if is_sample else Question(base, vary[:1])


def opening_search(base: Scenario) -> Question:
    first_metric = next(iter(get_lab(base.lab).metrics))
    _, _, vary, goal = OPENINGS.get(base.lab, ((), 1, "seed", f"{first_metric}<=1000"))
    if vary == "fso" and not base.applies("fso"):
        vary = "machine"
    return Question(base, (vary if "=" in vary else f"{vary}={suggest(base, vary)}",), goal=goal)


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
    if option.is_source:
        own = [entry.reference for entry in library.entries(base.lab)]
        return "|".join(list(dict.fromkeys([base.source, *own, *get_lab(base.lab).samples]))[:3])
    if option.choices:
        return ",".join(option.allowed())
    if kind is bool:
        return "false,true"
    if option.slider:
        low, high, step = option.slider(base)
        step *= math.ceil((high - low) / step / 12) or 1
        return f"{low:g}..{high:g}" + f":{step:g}" * (step != 1)
    if name == "machine" and len(getattr(base, "sides", ())) < 2:
        return _around(int(value), True) if value else "16..4096:x2"
    if option.examples:
        return "|".join(option.examples)
    if kind is str:
        return f"{value}|" if value else ""
    return _around(value, kind is int) if value else "1,2,4"


def _around(value: float, whole: bool) -> str:
    scaled = (value * factor for factor in (0.5, 0.75, 1, 1.25, 1.5))
    near = (math.ceil(each) if whole else float(f"{each:.6g}") for each in scaled)
    return ",".join(dict.fromkeys(map(as_text, near)))

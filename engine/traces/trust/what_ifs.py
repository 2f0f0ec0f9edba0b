"""Which options make a scenario a what-if, rather than a model of what its log records."""

from ...core.scenario import Value
from ..options import Reading, TraceOptions
from ..recorded import on_site
from ..samples import SAMPLES
from ..selection import FILTERS

# Any option that is not named here is a change, so a new one cannot be forgotten.
_MODEL = (
    *("source", "seed", "first", "since", "until", "warm_up", "pseudonyms", "overrun", "site"),
    *FILTERS,
    *Reading._fields,
)
# Without a site nobody knows the real scheduler, so these are a guess at it.
_GUESSES = (
    *("policy", "order", "promote_after", "predictor", "backfill_order", "categories", "margin"),
)


def _undoing(scenario: TraceOptions) -> dict[str, Value]:
    """For each option that departs from the real system, the value that does not."""
    settings = scenario.settings()
    guesses = not on_site(scenario) and settings.get("policy") != "adaptive"
    kept = [*_MODEL, *_GUESSES * guesses]
    kept += [name for name, each in scenario.plugged().items() if each.chooser in kept]
    undone: dict[str, Value] = {name: None for name in settings if name not in kept}
    if (size := _stated_size(scenario)) and "machine" in undone:
        undone["machine"] = size
    if "site" in settings:
        undone["site"] = getattr(scenario, "real_site", None)
    return {name: value for name, value in undone.items() if value != settings[name]}


def _stated_size(scenario: TraceOptions) -> Value:
    """A sample opens on the machine that it was recorded on."""
    sample = SAMPLES.get(scenario.source)
    return sample.preset.get("machine") if sample and not on_site(scenario) else None


def changes_in(scenario: TraceOptions, same_size: bool) -> list[str]:
    """The options that make it a what-if. `same_size`: its machine is as large as the log's."""
    flat = not any(mark in str(getattr(scenario, "machine", "")) for mark in "x-")
    repeats_site = getattr(scenario, "repeats_site", None)
    edited = getattr(scenario, "on_edited_site", False)
    return ["site"] * edited + [
        name
        for name in _undoing(scenario)
        if name != "site"
        and scenario.applies(name)
        and not (name == "machine" and same_size and flat)
        and (name, getattr(scenario, name)) != ("topology", "flat")
        and not (repeats_site and repeats_site(name))
    ]


def unchanged(scenario: TraceOptions) -> TraceOptions:
    """The baseline of a what-if: the same jobs, on the real system as far as it is known."""
    return scenario.replace(**_undoing(scenario))

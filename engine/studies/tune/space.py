"""Which settings a tuning tries. A *block* is some axes, of which every combination is tried."""

from collections.abc import Sequence

from ...batch.options.site import OVERRIDES
from ...batch.scenario import BatchScenario
from ...core.errors import InputError
from ...core.scenario import Scenario
from ...sites.load import load_site
from ...traces.options import TraceOptions
from ..configuration import changed_site
from ..sweep.axes import Axis, axis_of
from ..sweep.plan import check_options, plan_sweep

Block = list[Axis]

ORDERS = ("fifo", "shortest", "saf", "wfp")
PREDICTORS = ("requested", "last-two", "habit")
THRESHOLDS = (1 / 8, 1 / 4, 1 / 2)  # of the limit on the longest wait
SCALES = (0, 0.1, 1, 10)  # of a site's largest weight
USUAL_WEIGHT = 1000  # where it has none
WEIGHTS = {option: name for option, (_, name) in OVERRIDES.items() if option.startswith("weight_")}


def check_axes(base: Scenario, axes: Sequence[Axis]) -> None:
    check_options(base, axes)
    for name in (axis.option for axis in axes):
        if name in TraceOptions.options() or name in (*base.file_options, "branch", "overrun"):
            raise InputError(
                f"Tuning compares settings on the same jobs and the same site, so it cannot vary "
                f"{name}. A sweep can.",
                "vary",
            )


def by_priority(scenario: BatchScenario) -> bool:
    """Whether its policy can go by a site's priorities."""
    return scenario.called("order", "fifo") != "fifo"


def rules(base: BatchScenario, limit: float, asked: Sequence[Axis]) -> Block:
    """Orders, thresholds and predictors. An axis that was `asked` for replaces the usual one."""
    usual: dict[str, Sequence[str | None]] = {
        "order": ORDERS,
        "promote_after": [None, *(_rounded(limit * share) for share in THRESHOLDS)],
    }
    if not base.on_site:
        usual |= {"predictor": PREDICTORS, "backfill_order": ("queue", "shortest")}
    axes = {n: axis_of(n, dict.fromkeys([getattr(base, n), *own])) for n, own in usual.items()}
    axes |= {each.option: each for each in asked if each.option in usual or not _alone(base, each)}
    return list(axes.values())


def weights(base: BatchScenario, asked: Sequence[Axis]) -> list[Block]:
    """A block for each weight that can tell the site's jobs apart, and for each other what-if."""
    if not by_priority(base):
        return []
    site = changed_site(base, complete=True)
    top = max(getattr(site.priority, name) for name in WEIGHTS.values()) or USUAL_WEIGHT
    values = dict.fromkeys(min(round(top * scale), 2**32 - 1) for scale in SCALES)
    factors = {
        "partition": {each.job_factor for each in site.partitions},
        "qos": {each.priority for each in site.qos},
    }
    axes = {
        option: axis_of(option, values)
        for option, name in WEIGHTS.items()
        if name not in factors or len(factors[name]) > 1
    }
    axes |= {each.option: each for each in asked if _alone(base, each)}
    return [[axis] for axis in axes.values()]


def variants(centre: BatchScenario, block: Block) -> tuple[list[BatchScenario], list[str]]:
    """The distinct settings of a block, and why any of its combinations is not one."""
    plan, found = plan_sweep(centre, block), []
    for each in plan.whole.values():
        assert isinstance(each, BatchScenario)
        if each.repeats:
            raise InputError("The recorded schedule is no setting. Vary other policies.", "vary")
        idle = [name for name in plan.values if not each.applies(name) or _is_own(each, name)]
        found.append(each.replace(**dict.fromkeys(idle)) if idle else each)
    return list(dict.fromkeys(found)), [cell.error for cell in plan.cells if cell.error]


def _alone(base: BatchScenario, axis: Axis) -> bool:
    """A site's runs are slow, so its own settings are tried one at a time."""
    of_order = axis.option in ("order", "promote_after", *base.plugged())
    return by_priority(base) and not of_order


def _is_own(scenario: BatchScenario, option: str) -> bool:
    """Whether a weight is the one that the site has anyway."""
    if option not in WEIGHTS:
        return False
    own = getattr(load_site(str(scenario.site)).priority, WEIGHTS[option])
    return bool(getattr(scenario, option) == own)


def _rounded(seconds: float) -> str:
    size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
    return f"{max(1, round(seconds / size))}{unit}"

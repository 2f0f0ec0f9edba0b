"""The controller's own settings: how it schedules, ranks and preempts."""

from typing import Any

from ...core.errors import unknown
from ...core.stored import located
from ..model import Preemption, Priority, Scheduling
from .record import Record, number, weights

# SchedulerParameters that the model has under the same name, with the seconds in each unit.
PARAMETERS = {
    **dict.fromkeys(("sched_interval", "default_queue_depth", "bf_interval", "bf_resolution"), 1),
    **dict.fromkeys(("bf_max_job_test", "bf_max_job_user", "bf_max_job_part"), 1),
    **{"bf_max_job_array_resv": 1, "bf_window": 60, "requeue_delay": 1},
}
WEIGHTS = {
    **{"age": "Age", "fairshare": "Fairshare", "job_size": "JobSize"},
    **{"partition": "Partition", "qos": "QOS", "association": "Assoc"},
}
PERIODS = {"max_age": "MaxAge", "half_life": "DecayHalfLife", "calc_period": "CalcPeriod"}
FLAGS = {
    "size_relative_to_time": "SMALL_RELATIVE_TO_TIME",
    "accrue_always": "ACCRUE_ALWAYS",
    "max_tres": "MAX_TRES",
}
UNNORMALIZED = {"association": "ASSOC", "partition": "PART", "qos": "QOS", "tres": "TRES"}
NEVER = 1e10  # the interval of a pass that is switched off


def scheduling(settings: Record) -> Scheduling:
    given = settings.parameters("schedulerparameters")
    values: dict[str, Any] = {}
    for name, unit in PARAMETERS.items():
        spellings = (name, "max_job_bf") if name == "bf_max_job_test" else (name,)
        if (value := given.count(*spellings)) is not None:
            values[name] = value * unit
    if "requeue_delay" not in values:  # a job waits for its old credential to expire
        values["requeue_delay"] = settings.parameters("authinfo").count("cred_expire")
    off = {name for name, each in given.settings.items() if each.value == "-1"}
    if "sched_interval" in off:
        values["sched_interval"] = NEVER
    for name, value in list(values.items()):
        if not value and "max_job" not in name and name != "requeue_delay":
            del values[name]  # Slurm refuses a zero, and takes its default
    linear = settings.lower("selecttype").endswith("linear")
    consumed = settings.lower("selecttypeparameters")
    enforced = settings.flags("accountingstorageenforce") & {"limits", "safe", "all", "2"}
    place = next(iter(given.settings.values())).place if given.settings else settings.place
    return Record(place).build(
        Scheduling,
        **values,
        backfill="builtin" not in settings.lower("schedulertype") and "bf_interval" not in off,
        shares_nodes=not linear,
        counts_memory="memory" in consumed if consumed or linear else True,
        requeue=settings.lower("jobrequeue") not in ("0", "no"),
        enforce_limits=bool(enforced) or not settings.settings,
    )


def priority(settings: Record) -> Priority:
    flags = settings.flags("priorityflags")
    values: dict[str, Any] = {
        **{name: settings.time(f"priority{key.lower()}") for name, key in PERIODS.items()},
        **{name: flag.lower() in flags for name, flag in FLAGS.items()},
    }
    values["max_age"] = None if values["max_age"] is None else max(1, values["max_age"])
    if not settings.lower("prioritytype").endswith("basic"):
        values |= {n: settings.count(f"priorityweight{key.lower()}") for n, key in WEIGHTS.items()}
        values["tres"] = settings.read(weights, "priorityweighttres")
    return settings.build(
        Priority,
        **values,
        fair_tree=not flags & {"no_fair_tree", "depth_oblivious"},
        dampening=settings.read(number, "fairsharedampeningfactor"),
        favor_small=settings.yes("priorityfavorsmall"),
        unnormalized=tuple(
            name
            for name, flag in UNNORMALIZED.items()
            if flags & {f"no_normal_{flag.lower()}", "no_normal_all"}
        ),
    )


def preemption(settings: Record) -> Preemption:
    kind = settings.lower("preempttype")
    by = "qos" if kind.endswith("qos") else "partition" if "partition" in kind else "none"
    if by == "none":
        return Preemption()
    return settings.build(Preemption, by=by, mode=preempt_mode(settings) or "off")


def preempt_mode(record: Record) -> str | None:
    """Suspending is not modelled, so a job that Slurm would suspend is left to run."""
    modes = record.flags("preemptmode") - {"cluster", "gang", "within", "priority"}
    for mode in sorted(modes - {"off", "requeue", "cancel", "suspend", "checkpoint"}):
        with located(record.settings["preemptmode"].place):
            raise unknown("PreemptMode", mode, ("off", "requeue", "cancel", "suspend", "cluster"))
    return next((mode for mode in ("requeue", "cancel") if mode in modes), "off") if modes else None

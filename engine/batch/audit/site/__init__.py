"""Checks a run on a site, by the rules of Slurm's manual."""

from ....core.audit import double_bookings, first_few
from ....core.run import Run, Verdict
from ....core.units import plural
from ...model.segments import by_segment
from ...scenario import BatchScenario
from ..accounts import uncounted
from ..cap import ignored_cap
from ..feedback import mistimed
from ..power import ignored_power
from .calendar import Calendar
from .holds import Holds
from .limits import Limits
from .nodes import misdrawn, overfull, unserved
from .outcomes import groundless_stops, miscounted, wrongly_rejected
from .reasons import Queue, Reasons
from .schedule import Schedule, malformed


def audit_site(run: Run, scenario: BatchScenario, queue: Queue) -> Verdict:
    """`queue` gives what the page would say of the queue at a step."""
    if found := first_few(uncounted(run)) or first_few(malformed(run)):
        return Verdict(tuple(found))  # the other checks assume that the tables fit together

    schedule = Schedule(run)
    calendar, limits, holds = Calendar(schedule, scenario), Limits(schedule), Holds(schedule)
    found = double_bookings(run)
    for violations in (
        *(check(schedule) for check in (overfull, unserved, misdrawn, miscounted)),
        *(limits.exceeded(), holds.ignored(), calendar.altered(), calendar.ignored()),
        groundless_stops(schedule, calendar, scenario),
        wrongly_rejected(schedule, limits),
        *(ignored_cap(run, scenario), mistimed(run)),
    ):
        found += first_few(violations)
    if not found and (saving := scenario.power_saving):
        found = first_few(ignored_power(by_segment(run), saving, len(schedule.capacity)))
    reasons = Reasons(schedule, calendar, limits, holds)
    found = found or first_few(reasons.false_ones(queue, scenario.seed))

    rules = (
        (len(limits.counted), "limit"),
        (len(run.tables["conditions"]), "hold"),
        (len(calendar.events), "calendar event"),
    )
    return Verdict(
        tuple(found),
        f"The audit checked the resources and times of {plural(len(run.jobs), 'job')} on "
        f"{plural(len(schedule.capacity), 'node')}, "
        + "".join(f"{plural(number, noun)}, " for number, noun in rules if number)
        + f"and a sample of {plural(reasons.checked, 'reason')}.",
    )

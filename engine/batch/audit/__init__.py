"""Checks a batch run from its output alone. It shares no logic with the scheduler."""

from ...core.audit import double_bookings, first_few
from ...core.run import Run, Verdict
from ...core.units import count, plural
from ..model.segments import by_segment
from ..scenario import BatchScenario
from .accounts import unaccounted, uncounted
from .cap import ignored_cap
from .commitments import Commitments
from .downtime import ignored_downtime
from .feedback import mistimed
from .io_nodes import unserved
from .power import ignored_power
from .reasons import Reasons, Waits
from .reservations import Reservations
from .slowing import misslowed
from .wiring import misplaced


def audit(run: Run, scenario: BatchScenario, waits: Waits) -> Verdict:
    """`waits` gives what the page would say of the queue at a step."""
    segments = by_segment(run)
    found = double_bookings(run) + (
        first_few(uncounted(run)) or first_few(unaccounted(segments, scenario))
    )
    if not found and (scenario.maintenance or scenario.mtbf):
        found = first_few(ignored_downtime(segments, scenario))
    if not found and (saving := scenario.power_saving):
        found = first_few(ignored_power(segments, saving, run.resources.count))
    if found:
        return Verdict(tuple(found))  # the other checks assume that jobs have their own, real nodes

    commitments = Commitments(segments, scenario.network.wired)
    reservations = Reservations(commitments, scenario)
    found += first_few(reservations.broken()) + first_few(reservations.trespasses())
    found += first_few(ignored_cap(run, scenario)) + first_few(mistimed(run))
    found += first_few(misplaced(commitments, scenario))
    if scenario.io_sites:
        found += first_few(unserved(segments, scenario))
    if scenario.communicates and not found:  # routes need places that are legal
        found = first_few(misslowed(segments, scenario))
    reasons = Reasons(commitments, scenario, waits)
    found = found or first_few(reasons.false_ones())

    checked = f"The audit checked the nodes and times of {plural(len(run.jobs), 'job')}"
    if made := len(segments.tables["promises"]):
        checked += f", {count(made - reservations.unchecked)} of {plural(made, 'reservation')}"
        if reservations.lapsed:
            checked += f" ({count(reservations.lapsed)} lapsed through a logged event)"
        if reservations.stride > 1:
            checked += f", one start in {count(reservations.stride)} against them"
        checked += ","
    return Verdict(tuple(found), f"{checked} and a sample of {plural(reasons.checked, 'reason')}.")

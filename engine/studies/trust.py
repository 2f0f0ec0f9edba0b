"""The trust in what-ifs and comparisons, which comes from the unchanged scenario."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core.errors import InputError
from ..core.run import Run
from ..core.scenario import Scenario
from ..core.units import listing
from ..labs import execute
from ..traces.load import options_of
from ..traces.trust.verdict import CLOSE, LABEL, WHAT_IF, Trust, trust_of
from ..traces.trust.what_ifs import unchanged
from .reporting import AUDIT

# The run of a scenario, or None if it is not worth making.
Obtain = Callable[[Scenario], Run | None]

QUICK_JOBS = 20_000  # up to this many, one more run delays nobody


def is_quick(run: Run) -> bool:
    return len(run.jobs) <= QUICK_JOBS


def trusts_of(runs: Sequence[Run], obtain: Obtain | None = execute) -> list[Trust | None]:
    """Each run's verdict. A what-if's baseline is one of the runs, or else is obtained."""
    trusts = list(map(trust_of, runs))
    known: dict[Scenario, Trust | None] = {
        unchanged(options_of(run)): trust
        for run, trust in zip(runs, trusts, strict=True)
        if trust and trust.verdict != WHAT_IF
    }
    for index, (run, trust) in enumerate(zip(runs, trusts, strict=True)):
        if trust and trust.verdict == WHAT_IF:
            with suppress(InputError):  # the log's own machine may be too large, say
                if (scenario := unchanged(options_of(run))) not in known:
                    baseline = obtain and obtain(scenario)
                    known[scenario] = trust_of(baseline) if baseline else None
                if (real := known[scenario]) and real.verdict != WHAT_IF:
                    trusts[index] = replace(trust, baseline=real)
    return trusts


def trust_in(run: Run, obtain: Obtain | None = execute) -> Trust | None:
    return trusts_of([run], obtain)[0]


def basis_of(baseline: Trust | None, other: Trust | None) -> Trust | None:
    """What a comparison goes by. The record has no verdict, so beside it the other run's counts."""
    trust = baseline or other
    return trust.basis if trust else None


def doubt_about(trust: Trust | None, column: str, name: str) -> str:
    """Why a change in a group's waits is uncertain. Empty if the record gives no cause."""
    if trust is None:
        return ""
    if trust.verdict == WHAT_IF:
        return "it was not checked against the record"
    own = (group.verdict for group in trust.groups if (trust.by, group.name) == (column, name))
    verdict = next(own, trust.verdict)
    return "" if verdict == CLOSE else f"its verdict against the record is “{verdict}”"


def in_words(trusts: Sequence[Trust | None], names: Sequence[str]) -> list[str]:
    """For a comparison. The first verdict is given in full, and no sentence comes twice."""
    whose: dict[str, list[str]] = {}
    told: list[Trust] = []
    for trust, name in zip(trusts, names, strict=True):
        if trust is None:
            continue
        if trust.baseline in told:
            lines = [replace(trust, baseline=None).summary]
        else:
            lines = [trust.summary] if told else trust.sentences()
            told.append(trust.basis)
        whose.setdefault(lines[0], []).append(name)
        whose |= {line: [] for line in lines[1:]}
    return [f"{listing(who)}: {line}" if any(who) else line for line, who in whose.items()]


def table_of(trusts: Iterable[Trust | None]) -> list[list[str]]:
    """The partitions of the verdict that is given in full."""
    return next((trust.table() for trust in trusts if trust), [])


def labels_of(trusts: Sequence[Trust | None]) -> list[str]:
    """For tiles and cells. A what-if gives its baseline's verdict, unless that stands beside it."""

    def label(trust: Trust) -> str:
        if trust.baseline and trust.baseline not in trusts:
            return f"{WHAT_IF} (unchanged: {trust.baseline.verdict})"
        return trust.verdict

    return [label(trust) if trust else "–" for trust in trusts]


def check_rows(runs: Sequence[Run], trusts: Sequence[Trust | None]) -> list[list[str]]:
    """The last rows of a comparison's table."""
    audit = [AUDIT, *("passed" if run.audit.passed else "FAILED" for run in runs)]
    return [[LABEL, *labels_of(trusts)], audit] if any(trusts) else [audit]

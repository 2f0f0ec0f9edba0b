"""The verdict on a simulation's waits, and its sentences."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from ...core.run import Run
from ...core.units import capitalised, count, duration, listing, number, plural
from ..groups import GROUPINGS

CLOSE, SHORT, LONG = "close", "too short", "too long"
PARTLY = "partly close"  # in the mean only
UNCLEAR = "unclear"  # the gap is no larger than chance would make it
FEW = "too few jobs"
QUIET = "little waiting"  # so little that a far larger machine would match as well
MISFIT = "does not fit"  # so many jobs never start that the waits of the rest mean little
UNTESTED = "untested"  # the site was fitted to these very jobs
WHAT_IF = "what-if"
OFF = (SHORT, LONG)

# What a simulation supports statements about.
SINGLE_JOBS, TOTALS, NEITHER = "single jobs", "totals", "neither"

LABEL = "Vs. the record"
_MOST_NAMED = 5
_NOT_JUDGED = {
    FEW: "too few to judge",
    QUIET: "too brief to judge",
    UNTESTED: "those that the site was fitted to",
}


@dataclass(frozen=True)
class Group:
    """The jobs of one partition or queue, and their mean waits."""

    name: str
    jobs: int
    recorded: float
    simulated: float
    verdict: str
    cause: str = ""  # of its gap, for the few groups that add most to the whole gap
    own_cause: bool = False  # it is of another kind than those of the whole


@dataclass(frozen=True)
class Trust:
    """Waits are means in seconds, over the jobs that have a recorded and a simulated start."""

    verdict: str
    jobs: int
    recorded: float
    simulated: float
    by: str = ""  # the column that `groups` are of
    groups: tuple[Group, ...] = ()  # the most jobs first
    flaw: str = ""  # why a close mean is only partly close, or the log does not fit
    causes: tuple[str, ...] = ()  # the likeliest first
    supports: str = NEITHER
    wait_error: float | None = None
    rank_correlation: float | None = None
    changes: tuple[str, ...] = ()  # what a what-if changes
    may_be_real: bool = False  # it changes only the site, or a size that the log does not state
    baseline: "Trust | None" = None  # of a what-if, where its unchanged scenario was run
    held_out: str = ""  # on a fitted site: which jobs were judged, and what the fit knew of them

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        tuples: dict[str, Any] = {name: tuple(plain[name]) for name in ("causes", "changes")}
        tuples["groups"] = tuple(Group(**group) for group in plain["groups"])
        return cls(**(plain | tuples))

    def plain(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def basis(self) -> "Trust":
        """What to go by: for a what-if, its baseline if that is known."""
        return self.baseline or self

    @property
    def means(self) -> str:
        return f"{duration(self.simulated)} simulated, {duration(self.recorded)} recorded"

    @property
    def summary(self) -> str:
        """The verdict and its likeliest cause."""
        return " ".join([self._opening(), *self._causes()[:1]])

    @property
    def brief(self) -> str:
        """The same, for one line beside the verdict."""
        if self.basis.verdict == WHAT_IF:
            return self.summary
        basis = self.basis
        waits = "held-out waits" if basis._on_held_out else "waits"
        lead = f"Without the change, {waits} are" if self.baseline else f"{capitalised(waits)} are"
        if basis.verdict == MISFIT:
            return f"The log does not fit the machine: {basis.flaw}."
        grade = _NOT_JUDGED.get(basis.verdict, basis.verdict)
        return " ".join([f"{lead} {grade}: {basis.means}.", *self._causes()[:1]])

    def sentences(self) -> list[str]:
        """All that there is to say."""
        said = [self._opening(), *self._causes(), *self.basis._groups(), *self.basis._reach()]
        said += filter(None, [self.basis.held_out])
        if self.may_be_real and self.changes == ("site",):
            said.append(
                f"The edited site has a mean wait of {self.means}. If it is the real one, save it "
                "as a correction, or take edited_from out of its file, and it is judged itself."
            )
        elif self.may_be_real:
            said.append(
                "The log does not state the machine's size. If this one is the real size, go by "
                f"its own mean wait: {self.means}."
            )
        return said

    def table(self) -> list[list[str]]:
        """A header and a row a group, or nothing."""
        basis = self.basis
        if not basis.groups:
            return []
        simulated = "Simulated, unchanged" if self.baseline else "Simulated"
        header = [GROUPINGS[basis.by].label, "Jobs", "Recorded mean wait", simulated, "Verdict"]
        rows = [
            [g.name, count(g.jobs), duration(g.recorded), duration(g.simulated), g.verdict]
            for g in basis.groups
        ]
        return [header, *rows]

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def _opening(self) -> str:
        if self.verdict != WHAT_IF:
            return capitalised(self._finding())
        changed = listing(self.changes, 3)
        said = f"This is a what-if (changed: {changed}), not meant to match the record."
        if self.baseline:
            return f"{said} Without the change, {self.baseline._finding()}"
        return f"{said} Trust it as far as the unchanged scenario matches."

    @property
    def _on_held_out(self) -> bool:
        return bool(self.held_out) and self.verdict != UNTESTED

    def _finding(self) -> str:
        finding = {
            CLOSE: f"simulated waits are close to the real ones on average ({self.means}).",
            PARTLY: f"the mean wait is close to the real one ({self.means}), but {self.flaw}.",
            MISFIT: f"the log does not fit the machine: {self.flaw}.",
            SHORT: f"simulated waits are shorter than the real ones on average ({self.means}).",
            LONG: f"simulated waits are longer than the real ones on average ({self.means}).",
            UNCLEAR: f"the mean waits differ ({self.means}), but chance could explain that.",
            QUIET: f"jobs hardly waited ({self.means}), so the log cannot show whether the "
            "simulation is right about waiting.",
            FEW: f"{plural(self.jobs, 'job')} cannot show whether simulated waits match the real "
            f"ones ({self.means}).",
            UNTESTED: f"the site was fitted to these very jobs, so their waits ({self.means}) "
            "cannot test it.",
        }[self.verdict]
        return "for the jobs held out from the fit, " * self._on_held_out + finding

    def _causes(self) -> list[str]:
        leads = ("Likely cause:", "It may also matter that")
        return [f"{lead} {why}." for lead, why in zip(leads, self.basis.causes, strict=False)]

    def _groups(self) -> list[str]:
        if not self.groups or self.verdict in _NOT_JUDGED:
            return []
        by, names = GROUPINGS[self.by], dict[str, list[str]]()
        for group in self.groups:
            names.setdefault(group.verdict, []).append(
                f"{by.noun} " * group.name.isdecimal() + group.name
            )
        parts = [f"{verdict} in {listing(each, _MOST_NAMED)}" for verdict, each in names.items()]
        own = [g for g in self.groups if g.own_cause]
        return [
            f"By {by.noun}: {'; '.join(parts)}.",
            *(f"In {by.called(g.name)}, the likely cause: {g.cause}." for g in own),
        ]

    def _reach(self) -> list[str]:
        if self.wait_error is None or self.verdict in _NOT_JUDGED:
            return []
        error = f"a job's wait is off by {duration(self.wait_error)} on average"
        if self.rank_correlation is not None:
            error += f", with a rank correlation of {number(round(self.rank_correlation, 2))}"
        if self.supports == SINGLE_JOBS:
            return [f"It supports statements about totals, and rough ones on single jobs: {error}."]
        if self.supports == TOTALS:
            which = " where they are close" * (self.verdict == PARTLY)
            return [f"It supports statements about totals{which}, not about single jobs: {error}."]
        return [
            "Read a what-if as a change from this simulation, not as a forecast of real waits, "
            f"in total or for single jobs: {error}."
        ]


def trust_of(run: Run) -> Trust | None:
    """None unless the run simulates a log that has recorded starts."""
    return Trust.from_plain(run.facts["trust"]) if "trust" in run.facts else None

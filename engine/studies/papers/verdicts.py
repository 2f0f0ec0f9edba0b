"""What a claim is judged on, and how cases become a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from statistics import fmean

Position = str | float
MOST_NAMED = 3
TIE = 0.01  # values within this share of each other count as equal


class Verdict(StrEnum):
    HOLDS = "holds"
    PARTLY = "partly holds"
    FAILS = "does not hold"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    evidence: str  # a sentence or two, with the measured figures


@dataclass(frozen=True)
class Results:
    """The measured values, by figure, series and position. A point has one for each repeat."""

    measured: Mapping[tuple[str, str, Position], tuple[float, ...]]

    def samples(self, figure: str, series: str, x: Position) -> tuple[float, ...]:
        return self.measured[figure, series, x]

    def value(self, figure: str, series: str, x: Position) -> float:
        return fmean(self.samples(figure, series, x))

    def curve(self, figure: str, series: str) -> dict[Position, float]:
        """A series' values, in the order in which its points were declared."""
        positions = [key[2] for key in self.measured if key[:2] == (figure, series)]
        if not positions:
            raise KeyError((figure, series))
        return {x: self.value(figure, series, x) for x in positions}


def spell_position(x: Position) -> str:
    return x if isinstance(x, str) else f"{x:,.10g}"


def tally(cases: Mapping[str, bool], what: str, detail: str = "") -> Judgement:
    """Holds if every case does, and partly if at least half do. `what` opens the evidence."""
    if not cases:
        raise ValueError("A verdict needs at least one case.")
    misses = [name for name, held in cases.items() if not held]
    text = f"{what} in {len(cases) - len(misses)} of {len(cases)} cases"
    most = 2 * len(misses) <= len(cases)
    if misses and most:
        more = f" and {len(misses) - MOST_NAMED} more" if len(misses) > MOST_NAMED else ""
        text += f" (not: {'; '.join(misses[:MOST_NAMED])}{more})"
    return judged(not misses, f"{text}. {detail}".strip(), most)


def judged(holds: bool, evidence: str, partly: bool = False) -> Judgement:
    """For a claim that is one comparison. `partly` is a weaker test, for when `holds` fails."""
    return Judgement(
        Verdict.HOLDS if holds else Verdict.PARTLY if partly else Verdict.FAILS, evidence
    )


def below(value: float, other: float) -> bool:
    """Lower by more than a tie, so that a claim cannot hold on a rounding error."""
    return value < other - TIE * abs(other)


def falling_steps(curve: Mapping[Position, float], prefix: str = "") -> dict[str, bool]:
    """Whether each point lies below the one before it."""
    return {
        f"{prefix}{before} to {after}": below(curve[after], curve[before])
        for before, after in pairwise(curve)
    }

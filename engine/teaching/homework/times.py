"""Drawing new times for a lesson, such that most of what its prose says of them stays true.

Equal times stay equal, and the longer of two stays the longer. Their sums change, and so does what
fits where.
"""

import math
from collections.abc import Iterable, Sequence

from ..lesson import Lesson
from .chance import Chance
from .inputs import Time, retimed
from .quotes import Quotes

STRETCH = (0.7, 2.2)  # of all the times together
COARSE, COARSE_STRETCH = 20, (1.0, 6.0)  # times of so few grains need more room to differ
SPREAD = (0.4, 1.8)  # of each gap between two of them
# Where other times are fixed, such as a maintenance's, few but gentle draws keep the story.
GENTLE = 0.35
TRIES = 60


def times_in(lesson: Lesson) -> list[Time]:
    found = []

    def note(time: Time) -> float:
        found.append(time)
        return time.seconds

    retimed(lesson, note)
    return found


def with_new_times(
    lesson: Lesson, times: Sequence[Time], quotes: Quotes, chance: Chance
) -> Lesson | None:
    """None if no times were found that keep what is quoted."""
    is_coarse = all(time.seconds < COARSE * time.grain for time in times) and not quotes.kept
    limits = COARSE_STRETCH if is_coarse else STRETCH
    strength = 1 if is_coarse else chance.pick([GENTLE, 1])
    for _ in range(TRIES):
        stretch = math.exp(chance.between(*map(math.log, limits)))
        new = [
            _redrawn((t for t in times if t.is_moment == kind), quotes, stretch, strength, chance)
            for kind in (False, True)
        ]
        if None not in new:
            break
    else:
        return None
    return retimed(lesson, lambda time: (new[time.is_moment] or {})[time.seconds])


def _redrawn(
    times: Iterable[Time], quotes: Quotes, stretch: float, strength: float, chance: Chance
) -> dict[float, float] | None:
    grains: dict[float, float] = {}
    for time in times:
        grains[time.seconds] = max(time.grain, grains.get(time.seconds, 0))
    new: dict[float, float] = {}
    last = before = 0.0
    for old, grain in sorted(grains.items()):
        gap = (old - last) * (stretch * chance.between(*SPREAD)) ** strength
        tied = {round(ratio * new[old / ratio], 9) for ratio in quotes.ratios if old / ratio in new}
        tied |= {old} & quotes.kept
        steps = max(round((before + gap) / grain), math.floor(before / grain + 1e-9) + 1)
        value = tied.pop() if tied else round(steps * grain, 9)
        if tied or value <= before:
            return None
        new[old], last, before = value, old, value
    return new

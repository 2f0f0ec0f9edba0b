"""A round of the game as homework: other times, and a bar that is known to be within reach."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...core.errors import InputError
from ...core.units import duration
from ..game import boxes_of, goal_met, moves_for, play, rival_run
from ..rounds import RIVALS, Round
from .chance import Chance
from .questions import Question, Unsound

TRIES = 150  # schedules, in search of one that reaches the bar
Start = tuple[float, int, list[int]]  # a time, a job, and its nodes


@dataclass(frozen=True)
class RoundPart:
    level: Round

    @property
    def question(self) -> str:
        level, bar = self.level, duration(self._bar())
        limit = f"under {bar}" if level.to_win else f"of {bar} or less"
        return f"Start every job, and {level.goal}: reach a mean wait {limit}."

    def _bar(self) -> float:
        return rival_run(self.level, self.level.rival).metrics["mean_wait"]

    def shown(self) -> dict[str, Any]:
        level, rival = self.level, rival_run(self.level, self.level.rival)
        names = rival.jobs["job_id"]
        jobs = [
            {"job_id": name, "submit": 60 * minute, "size": size, "runtime": 60 * length}
            for name, (minute, size, length) in zip(names, level.jobs, strict=True)
        ]
        rules = {
            "title": level.title,
            "brief": f"{level.brief} {self.question}",
            "goal": level.goal,
            "target": self._bar(),
            "sides": rival.facts["sides"],
            "jobs": jobs,
            "boxes": boxes_of(level),
        }
        return {"question": self.question, "round": rules}

    def answer(self) -> str:
        return self.level.solution

    def entry(self) -> str:
        return self.level.solution

    def is_right(self, entry: str) -> bool:
        game = play(self.level, entry)
        if game.refusal:
            raise InputError(f"Move {len(game.moves) + 1} is illegal. {game.refusal.text}")
        if not game.over:
            raise InputError("The round was not played to its end.")
        return goal_met(self.level, game.run)


class RoundVariants:
    kinds = 1

    def __init__(self, level: Round, seed: str) -> None:
        self._level, self._seed, self._boxes = level, seed, boxes_of(level)

    def draw(self, number: int) -> Question:
        chance = Chance(self._seed, self._level.title, number)
        arrivals, last = {0: 0}, 0
        for minute in sorted({job[0] for job in self._level.jobs} - {0}):
            gap = round((minute - last) * chance.between(0.5, 1.6))
            arrivals[minute], last = arrivals[last] + gap, minute
        jobs = [
            (arrivals[minute], size, round(length * chance.between(0.6, 1.5)))
            for minute, size, length in chance.shuffled(self._level.jobs)
        ]
        level = self._level._replace(jobs=tuple(sorted(jobs, key=lambda job: job[0])))
        if not rival_run(level, level.rival).metrics["mean_wait"]:
            raise Unsound(f"nobody waited under {RIVALS[level.rival]}")
        schedules = (_some_schedule(level, self._boxes, chance) for _ in range(TRIES))
        best = min(schedules, key=lambda starts: sum(start[0] for start in starts))
        level = level._replace(solution=moves_for(level, sorted(best)))
        if not (part := RoundPart(level)).is_right(level.solution):
            raise Unsound(f"no way was found to {level.goal}")
        return Question({}, [part], frozenset([repr(level.jobs)]))


def _some_schedule(
    level: Round, boxes: Mapping[int, list[list[int]]], chance: Chance
) -> list[Start]:
    """The jobs in a loose order of arrival, each in one of the boxes that come free first."""
    slack = chance.between(0, 40)
    order = sorted(enumerate(level.jobs), key=lambda job: job[1][0] + chance.between(0, slack))
    free = {node: 0 for each in boxes.values() for box in each for node in box}
    starts: list[Start] = []
    now = 0
    for job, (arrival, size, length) in order:
        ready = [max(now, arrival, *map(free.__getitem__, box)) for box in boxes[size]]
        now = min(ready)
        box = chance.pick([box for box, at in zip(boxes[size], ready, strict=True) if at == now])
        free |= dict.fromkeys(box, now + length)
        starts.append((60.0 * now, job, box))
    return starts

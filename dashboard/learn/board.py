"""A position in the game, as assets/player/learn/game.js draws it. It is sent no rules."""

from typing import Any

import numpy as np

from ...engine.core.run import Kind, Run
from ...engine.core.units import duration, listing
from ...engine.labs import get_lab
from ...engine.teaching.game import Game, goal_met, play, rival_run
from ...engine.teaching.rounds import RIVALS, Round
from ..report.carrying import carried

SCORES = ("mean_wait", "max_wait", "makespan", "utilization")
GOOD = "A good schedule"


def position(level: Round, moves: str) -> dict[str, Any]:
    game = play(level, moves)
    run = game.run
    owners = np.full(run.resources.count, -1)
    work = run.intervals[(run.intervals["kind"] == Kind.WORK) & (run.intervals["end"] > game.now)]
    for job, lo, hi in work[["job", "lo", "hi"]].to_numpy().tolist():
        owners[lo:hi] = job
    jobs = run.jobs[["job_id", "submit", "size", "runtime", "start", "end"]]
    return {
        "title": level.title,
        "brief": level.brief,
        "goal": level.goal,
        "target": rival_run(level, level.rival).metrics["mean_wait"],
        "horizon": max(rival_run(level, policy).metrics["makespan"] for policy in RIVALS),
        "sides": run.facts["sides"],
        "moves": game.moves,
        "refusal": game.refusal and game.refusal._asdict(),
        "now": game.now,
        "nextEvent": game.next_event,
        "owners": owners.tolist(),
        "jobs": jobs.to_dict("records"),
        "hints": game.hints,
        "news": _news(game),
        "over": game.over,
        "result": _result(level, run) if game.over else None,
    }


def _news(game: Game) -> list[str]:
    """What happened at this instant that was not the learner's doing."""
    run = game.run
    steps = np.flatnonzero(run.events["time"] == game.now).tolist()
    kinds = [run.reasons[reason].kind for reason in run.events["reason"].iloc[steps]]
    names = run.jobs["job_id"].iloc[run.events["job"].iloc[steps]]
    news = []
    for wanted, verb in (("finish", "end"), ("submit", "arrive")):
        if jobs := [job for job, kind in zip(names, kinds, strict=True) if kind == wanted]:
            news.append(f"{listing(jobs)} {verb}{'s' * (len(jobs) == 1)}")
    return news


def _result(level: Round, run: Run) -> dict[str, Any]:
    rival, good = RIVALS[level.rival], play(level, level.solution).run
    rivals = {label: rival_run(level, policy) for policy, label in RIVALS.items()}
    lead = _lead(run, rivals[rival])
    verdict = f"You match {rival}."
    if lead:
        verdict = f"You {'beat' if lead > 0 else 'trail'} {rival} by {duration(abs(lead))} a job."
    better = None
    if (saving := _lead(good, run)) > 0:
        about = f"This schedule waits {duration(saving)} a job less than yours. {level.moral}"
        better = {"about": about, **_side_by_side({"You": run, GOOD: good})}
    return {
        "met": goal_met(level, run),
        "verdict": verdict,
        "moral": level.moral,
        "violations": run.audit.violations,
        **_side_by_side({"You": run} | rivals),
        "better": better,
    }


def _lead(run: Run, other: Run) -> float:
    return other.metrics["mean_wait"] - run.metrics["mean_wait"]


def _side_by_side(runs: dict[str, Run]) -> dict[str, Any]:
    lab = get_lab("batch")
    scores = [
        [lab.metrics[name].label, *(lab.spell(each, name) for each in runs.values())]
        for name in SCORES
    ]
    return {
        "scores": [["", *runs], *scores],
        "runs": [{"label": label, **carried(each)} for label, each in runs.items()],
    }

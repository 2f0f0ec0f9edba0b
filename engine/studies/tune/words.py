"""A tuning in sentences and tables."""

import math
import shlex

import pandas as pd

from ...batch.scenario import BatchScenario
from ...core.units import capitalised, clock, duration, in_a_sentence, number, percent, plural, show
from ...sharing import arguments
from ..configuration import configuration as lines_for
from ..reporting import LONGEST_WAIT, SLOWDOWN, undone
from ..sweep.findings import failure_lines
from ..sweep.sweep import NOT_KEPT
from .space import WEIGHTS
from .tuning import CLEAR_GAIN, EARLIER, LATER, NOT_IN_SLURM, Tuning

PARTS = ("earlier", "later")
CURRENT = "the current setting"
# How the choice fared on the later part.
HELD, OVER_LIMIT, NO_GAIN = "held up", "over the limit", "no gain"
KEPT, NONE_FOUND, UNKNOWN = "current kept", "none found", "unknown"


def label(tuning: Tuning, setting: BatchScenario) -> str:
    """How it differs from the current setting."""
    parts = []
    for name, value in tuning.changes(setting).items():
        option = setting.options()[name]
        said = setting.called(name, setting.readable(name, value)) or option.placeholder
        parts.append(f"{in_a_sentence(option.label)} {said}")
    return ", ".join(parts) or CURRENT


def verdict(tuning: Tuning) -> str:
    if tuning.chosen is None:
        return NONE_FOUND if tuning.sweep else UNKNOWN
    if tuning.chosen == tuning.base:
        return KEPT
    ours, theirs = (tuning.result(each, LATER) for each in (tuning.chosen, tuning.base))
    if math.isnan(ours.slowdown + theirs.slowdown):
        return UNKNOWN
    if ours.longest > tuning.limit(LATER):
        return OVER_LIMIT
    # Where the current setting breaks the limit, keeping within it is the gain.
    gains = tuning.gains(tuning.chosen, tuning.base, LATER) or theirs.longest > tuning.limit(LATER)
    return HELD if gains and not tuning.obstacle(tuning.chosen, LATER) else NO_GAIN


def _change(tuning: Tuning, setting: BatchScenario, part: int) -> str:
    was, now = (tuning.result(each, part) for each in (tuning.base, setting))
    price = undone(*(tuning.outcome(each, part).metrics for each in (setting, tuning.base)))
    return (
        f"slowdown {_moves(number(was.slowdown), number(now.slowdown))} and the longest wait "
        f"{_moves(duration(was.longest), duration(now.longest))}" + (price and f", but it {price}")
    )


def _moves(was: str, now: str) -> str:
    return f"stays at {now}" if was == now else f"goes from {was} to {now}"


def answer(tuning: Tuning) -> str:
    chosen, found = tuning.chosen, verdict(tuning)
    if not tuning.sweep:
        runs = plural(len(tuning.outcomes), "run")
        return f"Nothing is chosen yet: the search was stopped after {runs}."
    if chosen is None:
        return (
            f"No setting that was tried keeps the longest wait within "
            f"{duration(tuning.limit(EARLIER))} on the earlier part, so none is chosen."
        )
    if found == KEPT and not tuning.result(chosen, EARLIER).longest:
        return "Keep the current setting: no job of the earlier part waits at all."
    if found == KEPT:
        return (
            f"Keep the current setting: on the earlier part, none that could be chosen lowers "
            f"slowdown by over {percent(CLEAR_GAIN)} within the limit on the longest wait."
        )
    name = label(tuning, chosen)
    if found == UNKNOWN:
        return f"The earlier part favours {name}, but the later part has given no result for it."
    later = f"on the later part, which had no say in the choice, {_change(tuning, chosen, LATER)}"
    if found == HELD:
        return " ".join([f"Use {name}: {later}.", *_doubts(tuning, chosen)])
    if found == OVER_LIMIT:
        over = f"over the limit of {duration(tuning.limit(LATER))}"
        return f"The earlier part favours {name}, but that did not hold up: {later}, {over}."
    return f"The earlier part favours {name}, but that did not hold up: {later}."


def _doubts(tuning: Tuning, chosen: BatchScenario) -> list[str]:
    """What the reader should know before acting on a choice that held up."""
    pair, found = (tuning.base, chosen), []
    was, now = (tuning.outcome(each, LATER).metrics.get("mean_wait", 0) for each in pair)
    if now > was and duration(now) != duration(was):
        found.append(f"The mean wait rises, from {duration(was)} to {duration(now)}.")
    earlier, later = (
        1 - tuning.result(chosen, part).slowdown / tuning.result(tuning.base, part).slowdown
        for part in (EARLIER, LATER)
    )
    if 0 < later < earlier / 2:
        found.append(f"The gain shrank from {percent(earlier)} to {percent(later)}.")
    return [*found, "That is one run, so confirm it with a sweep over several windows."]


def findings(tuning: Tuning) -> list[str]:
    """What follows the answer."""
    if not tuning.sweep:
        return []
    chosen, base, everything = tuning.chosen, tuning.base, list(tuning.tried)
    found = [
        f"The choice was made on the earlier part alone: {plural(tuning.jobs[EARLIER], 'job')} "
        f"submitted before {clock(tuning.cut, tuning.log.dates)}. Of "
        f"{plural(len(everything), 'setting')}, it looked for the lowest slowdown with no wait "
        f"over {duration(tuning.limit(EARLIER))}."
    ]
    if chosen is None:
        usable = (each for each in everything if not tuning.obstacle(each, EARLIER))
        nearest = min(usable, key=lambda each: tuning.result(each, EARLIER).longest)
        longest = duration(tuning.result(nearest, EARLIER).longest)
        found.append(f"The nearest is {label(tuning, nearest)}, with {longest}. Raise the limit.")
    elif chosen != base:
        found.append(f"With the choice, on that part, {_change(tuning, chosen, EARLIER)}.")
    if tuning.complete and math.isfinite(tuning.result(base, LATER).slowdown):
        found += _in_hindsight(tuning) + _beyond_slurm(tuning)
    if chosen and tuning.changes(chosen).keys() & WEIGHTS:
        found.append(
            "Weights also say whose jobs should go first. Compare the choice with the current "
            "setting to see who loses."
        )
    return found


def _in_hindsight(tuning: Tuning) -> list[str]:
    chosen, ranked = tuning.chosen, tuning.ranked(list(tuning.tried), LATER)
    if len(tuning.tried) == 1 or not ranked:
        return []
    jobs, best = plural(tuning.jobs[LATER], "job"), tuning.result(ranked[0], LATER)
    said = f"On the later part's {jobs}, {plural(len(ranked), 'setting')} qualified"
    if chosen not in ranked:
        said += "." if chosen is None else ", and the choice is not among them."
    else:
        own = tuning.result(chosen, LATER).slowdown
        ahead = sum(tuning.result(each, LATER).slowdown < own for each in ranked)
        said += f", and {ahead or 'none'} of them had a lower slowdown than the choice."
        if not ahead:
            return [said]
    return [
        f"{said} In hindsight the best was {label(tuning, ranked[0])} (slowdown "
        f"{number(best.slowdown)}, longest wait {duration(best.longest)}), but picking by the "
        "later part would leave nothing to test it on."
    ]


def _beyond_slurm(tuning: Tuning) -> list[str]:
    """The best of what could not be configured, if it beats the choice on the earlier part."""
    limit = tuning.limit(EARLIER)
    others = [
        each
        for each in tuning.tried
        if tuning.obstacle(each, EARLIER) == NOT_IN_SLURM
        and tuning.result(each, EARLIER).longest <= limit
        and tuning.gains(each, tuning.chosen or tuning.base, EARLIER)
        and math.isfinite(tuning.result(each, LATER).slowdown)
    ]
    if not others:
        return []
    best = min(others, key=lambda each: tuning.result(each, EARLIER))
    return [
        f"Slurm has no setting for {label(tuning, best)}, which did better on the earlier part. "
        f"With it, on the later part, {_change(tuning, best, LATER)}."
    ]


def configuration(tuning: Tuning) -> list[str]:
    """On a site, the lines that turn the real one into the choice."""
    chosen = tuning.chosen or tuning.base
    if chosen == tuning.base or not (lines := lines_for(chosen)):
        return []
    doubt = ["# This has not held up on the later part of the log."]
    return doubt * (verdict(tuning) != HELD) + lines


def trust(tuning: Tuning) -> list[str]:
    """How close the unchanged scenario comes to the log's record."""
    trusts = tuning.sweep.trusts.values() if tuning.sweep else ()
    return [sentence for each in trusts for sentence in each.sentences()]


def cautions(tuning: Tuning) -> list[str]:
    found = [f"Some combinations were left out. {why}" for why in tuning.skipped]
    found += [axis.doubt for axis in tuning.axes if axis.doubt]
    if sweep := tuning.sweep:
        if not sweep.complete:
            found.append(f"Only {sweep.done:,} of {len(sweep.outcomes):,} runs have finished.")
            found += [NOT_KEPT] * sweep.uses_plugin
        found += [
            f"{axis.option} applies to none of the settings, so varying it changes nothing."
            for axis in tuning.axes
            if not any(each.applies(axis.option) for each in tuning.tried)
        ]
        found += failure_lines(sweep)
    return found


def assumptions(tuning: Tuning) -> list[str]:
    later = tuning.tried[tuning.base][LATER]
    return [
        "Each setting ran once on each part. Schedules are chaotic, so small gaps are noise.",
        f"The later part starts after a warm-up of up to {duration(warm_up)}, whose jobs count in "
        "no figure. Predictors start again from it."
        if (warm_up := later.warm_up_for(0))
        else "The later part is a run of its own.",
        "Each part's queue drains once its last job has arrived, which can hide starving.",
        *tuning.outcome(tuning.base, EARLIER).notes,
    ]


def in_order(tuning: Tuning) -> list[BatchScenario]:
    """The choice, the current setting, and then as the earlier part ranks the rest."""
    ran = [each for each in tuning.tried if math.isfinite(tuning.result(each, EARLIER).slowdown)]
    rest = sorted(ran, key=lambda each: tuning.result(each, EARLIER))
    first = [tuning.chosen or tuning.base, tuning.base, *tuning.ranked(ran, EARLIER)]
    return list(dict.fromkeys([*first, *rest, *tuning.tried]))


def remark(tuning: Tuning, setting: BatchScenario) -> str:
    if setting == tuning.chosen:
        return "Chosen."
    over = tuning.result(setting, EARLIER).longest > tuning.limit(EARLIER)
    return tuning.obstacle(setting, EARLIER) or "Over the limit on the earlier part." * over


def rows(tuning: Tuning) -> tuple[list[str], list[list[str]]]:
    """A header and a row a setting, `in_order`."""
    header = [f"{what}, {part}" for part in PARTS for what in ("Slowdown", "Longest wait")]
    return ["Setting", *header, "Note"], [
        [
            capitalised(label(tuning, each)),
            *(
                show(figure, unit)
                for part in (EARLIER, LATER)
                for figure, unit in zip(
                    tuning.result(each, part), ("number", "duration"), strict=True
                )
            ),
            remark(tuning, each),
        ]
        for each in in_order(tuning)
    ]


def table(tuning: Tuning) -> pd.DataFrame:
    """The same for programs, with a column for each option that was varied."""
    names = tuning.sweep.plan.values if tuning.sweep else ()
    return pd.DataFrame(
        {name: getattr(each, name) for name in names}
        | {"current": each == tuning.base, "chosen": each == tuning.chosen}
        | {
            f"{part}_{metric}": figure
            for at, part in enumerate(PARTS)
            for metric, figure in zip(
                (SLOWDOWN, LONGEST_WAIT), tuning.result(each, at), strict=True
            )
        }
        | {"note": tuning.outcome(each, LATER).error or remark(tuning, each)}
        for each in in_order(tuning)
    )


def command(tuning: Tuning, split: str, longest_wait: str) -> str:
    flags = ["--split", split] * bool(split) + ["--longest-wait", longest_wait] * bool(longest_wait)
    flags += [word for axis in tuning.axes for word in ("--vary", str(axis))]
    return shlex.join(["schedscope", "tune", *arguments(tuning.base, *tuning.tried), *flags])

"""The variants of a lesson's step. The engine decides each one's answer, and whether it has one."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from ...core.errors import InputError
from ...core.lab import Metric
from ...core.run import Run
from ...core.units import in_a_sentence
from ...labs import execute
from ..figures import work_out
from ..formulas import Formulas, Results
from ..lesson import Also, Lesson, Step
from ..moments import Cue, find_cue
from ..rehearsal import checked_run, job_table, paragraphs, rehearse, scenarios_of
from .chance import Chance
from .inputs import options_of, shown
from .picture import on_one_scale, picture
from .questions import ChoicePart, NumberPart, Part, Question, Unsound
from .quotes import quotes_in
from .times import times_in, with_new_times

BY_HAND = 12  # jobs; nobody is asked to work out a figure of a larger run
_RULES = ("Policy", "Scheduler", "Planner", "Optical links")  # groups of options
_GIVEN = ("size", "submit", "runtime", "requested", "resources")


class Runs(ExitStack):
    """Each run is made once, whichever draws and steps share it. Its inputs last until the exit."""

    def __init__(self, lesson: Lesson) -> None:
        """Raises InputError unless the engine bears out the lesson as it is written."""
        super().__init__()
        own = self.enter_context(rehearse(lesson)).runs
        self._made = {self._key(lesson.filled(), name): Results(run) for name, run in own.items()}

    def results(self, lesson: Lesson, name: str) -> Results:
        if (key := self._key(lesson, name)) not in self._made:
            alone = lesson.model_copy(update={"runs": {name: options_of(lesson, name)}})
            scenario = self.enter_context(scenarios_of(alone))[name]
            self._made[key] = Results(checked_run(name, scenario, execute))
        return self._made[key]

    def _key(self, lesson: Lesson, name: str) -> str:
        return json.dumps([options_of(lesson, name), _inputs_of(lesson, [name])], default=str)


class _OnDemand(Formulas):
    """Most draws are thrown away before all their runs are needed."""

    def __init__(self, lesson: Lesson, runs: Runs) -> None:
        super().__init__({})
        self._lesson, self._source = lesson, runs

    def results(self, name: str) -> Results:
        if name in self._lesson.runs and name not in self._runs:
            self._runs[name] = self._source.results(self._lesson, name)
        return super().results(name)


class Variants:
    def __init__(self, lesson: Lesson, step: Step, seed: str, runs: Runs) -> None:
        self._lesson, self._step, self._seed, self._runs = lesson, step, seed, runs
        self.kinds = max(1, len(step.choices))
        self._names = self._runs_named()
        own = _OnDemand(lesson.filled(), runs)
        cue = self._cue(own)
        self._story = self._story_at(own, cue)
        self._own = {_outcome(own.results(name).run) for name in self._names}
        self._times = times_in(lesson) if lesson.homework.times else []
        self._reseeds = any(
            options_of(lesson, n)["source"] not in lesson.inputs for n in self._names
        )
        self._also = self._usual_also(own, cue) if step.also is True else step.also
        declared = lesson.values()
        self.quotes = quotes_in(self._prose(), self._times, declared, own, self._names)

    def _runs_named(self) -> list[str]:
        """If only the right choice has a condition, its runs alone would point to it."""
        step, names = self._step, list(self._lesson.runs)
        if not all(choice.when for choice in step.choices):
            return names
        said = step.model_dump_json(exclude={"show", "explanation", "checks"})
        asked = (step.ask.run or names[0], step.ask.beside)
        return [name for name in names if name in asked or re.search(rf"\b{name}\.\w", said)]

    def _prose(self) -> list[str]:
        """A choice whose condition has a figure of its own is true to its words in any draw."""
        step, own_figure = (
            self._step,
            re.compile(r"(?<![\w\[\"'])(?!0\b(?!\.))\d|\b(minute|hour|day)\b"),
        )
        choices = [c.text for c in step.choices if not own_figure.search(c.when or "")]
        labels = [str(self._lesson.runs[name].get("label", "")) for name in self._names]
        also = [step.also.question] if isinstance(step.also, Also) else []
        return [self._lesson.title, step.text, step.question, *choices, *labels, *also]

    def draw(self, number: int) -> Question:
        lesson: Lesson | None = self._lesson
        if self._times:
            chance = Chance(self._seed, "times", number)
            lesson = with_new_times(self._lesson, self._times, self.quotes, chance)
        if lesson is None:
            raise Unsound("the times that it quotes leave no room for others")
        chance = Chance(self._seed, "values", number)
        lesson = lesson.filled(chance.pick)
        if self._reseeds:
            seed = {"seed": int(chance.between(1, 10**6))}
            lesson = lesson.model_copy(update={"scenario": lesson.scenario | seed})
        try:
            return self._question(lesson, _OnDemand(lesson, self._runs))
        except InputError as error:
            raise Unsound(f"the engine refused it ({str(error).rstrip('.')})") from None

    def _question(self, lesson: Lesson, formulas: Formulas) -> Question:
        step, cue = self._step, self._cue(formulas)
        if self._story_at(formulas, cue) != self._story:
            raise Unsound("something else had happened by the moment that it asks about")
        for condition in (
            *(step.checks if step.given is None else step.given),
            *self.quotes.conditions,
        ):
            if not formulas.holds(condition):
                raise Unsound(
                    f"{condition} did not hold (a step's 'given' takes the place of its checks)"
                )
        outcomes = {name: _outcome(formulas.results(name).run) for name in self._names}
        for name, outcome in outcomes.items():
            if outcome in self._own:
                raise Unsound(f"the run '{name}' came out as in the lesson")
        parts: list[Part] = []
        right = 0
        if step.choices:
            right = _right_choice(step, formulas)
            choices = [formulas.fill(choice.text) for choice in step.choices]
            if len(set(choices)) < len(choices):
                raise Unsound("two choices read the same")
            parts.append(ChoicePart(formulas.fill(step.question), choices, right))
        for asked in (step, self._also):
            if isinstance(asked, Step | Also) and asked.number:
                figure = work_out(asked.number, asked.tolerance, formulas)
                parts.append(NumberPart(formulas.fill(asked.question), figure))
        return Question(
            self._setting(lesson, formulas, cue), parts, frozenset(outcomes.values()), right
        )

    def _cue(self, formulas: Formulas) -> Cue:
        return find_cue(self._step.ask, formulas, next(iter(self._lesson.runs)), None)

    def _story_at(self, formulas: Formulas, cue: Cue) -> list[set[tuple[str, str]]]:
        """What has happened to each job, which prose tells freely: `A is running, and B waits`."""
        if not (self._step.ask.job or self._lesson.lab == "batch"):
            return []
        story = []
        for name, step in zip(cue.runs, cue.steps, strict=True):
            run = formulas.results(name).run
            ids, past = run.jobs["job_id"].tolist(), run.events.iloc[: step + 1]
            events = zip(past["job"].tolist(), past["reason"].tolist(), strict=True)
            story.append({(ids[job], run.reasons[why].kind) for job, why in events if job >= 0})
        return story

    def _setting(self, lesson: Lesson, formulas: Formulas, cue: Cue) -> dict[str, Any]:
        labels = {name: formulas.fill(self._label(name, formulas)) for name in self._names}
        inputs = _inputs_of(lesson, self._names) if lesson.homework.inputs else {}
        ids = formulas.results(cue.runs[-1]).run.jobs["job_id"].tolist()
        return {
            "text": paragraphs(formulas.fill(self._step.text)),
            "table": job_table(self._step.jobs, lesson.columns, formulas, cue.runs[-1]),
            "rows": [ids.index(job) for job in self._step.jobs],
            "pictures": on_one_scale(
                {"label": labels[name], **picture(formulas.results(name).run, step)}
                for name, step in zip(cue.runs, cue.steps, strict=True)
            ),
            "runs": [
                {"label": label, "options": _options(lesson, name, formulas)}
                for name, label in labels.items()
            ],
            "inputs": {name: shown(text) for name, text in inputs.items()},
        }

    def _label(self, name: str, formulas: Formulas) -> str:
        """Unless it tells a result, which the lesson may show only with the answer."""
        label = str(self._lesson.runs[name].get("label", name))[:400]
        told = re.findall(r"\.([a-z]\w*)", " ".join(re.findall(r"\{[^{}]*\}", label)))
        given = {*_GIVEN, *formulas.results(name).run.scenario.options()}
        return label if given.issuperset(told) else name

    def _usual_also(self, formulas: Formulas, cue: Cue) -> Also | None:
        """A figure to work out beside a choice, since the right choice may be everyone's.

        Where the choices compare runs it names none of them, which would point to a choice.
        """
        step, names = self._step, self._names
        tested = " ".join(choice.when or "" for choice in step.choices)
        compared = [name for name in names if re.search(rf"\b{name}\.", tested)]
        if len(compared) == 1 and all(choice.when for choice in step.choices):
            names = compared
        runs = {name: formulas.results(name).run for name in names}
        if not step.choices or self._reseeds or any(len(r.jobs) > BY_HAND for r in runs.values()):
            return None
        moments = dict(zip(cue.runs, cue.steps, strict=True))
        said = " | ".join([step.text, step.question, *(choice.text for choice in step.choices)])
        stated = {formulas.fill(figure) for figure in re.findall(r"(?<!\{)\{[^{}]+\}", said)}
        metrics = formulas.results(names[0]).lab.metrics
        for asked, result in _figures(step, tested, runs, moments, metrics):
            formula = ", ".join(f"{name}.{result}" for name in names)
            if len(names) > 1:
                where, formula = f"Of the {len(names)} runs", f"min({formula})"
            else:
                where = f"In the run “{self._label(names[0], formulas)}”"
            if formulas.fill(f"{{{formula}:duration}}") not in {*stated, "0 s"}:
                # Not validated: a long label must not cut off what is asked.
                question, number = f"{where}, {asked}?", f"{formula}:duration"
                return Also.model_construct(question=question, number=number)
        return None


def _figures(
    step: Step,
    tested: str,
    runs: Mapping[str, Run],
    moments: Mapping[str, int],
    metrics: Mapping[str, Metric],
) -> Iterator[tuple[str, str]]:
    """Results that the pictures do not show, best first, each with words that define it."""
    several = len(runs) > 1
    words = re.findall(r"\w+", re.sub(r"\{[^{}]*\}", "", step.question))
    jobs = [word for word in words if f"[{word}]" in tested]
    for name, run in runs.items():
        blocks = picture(run, moments[name])["blocks"] if name in moments else []
        # Of several plans that are equally good, a student cannot know which a planner takes.
        ended = run.jobs.dropna(subset="end")["job_id"] if run.clock == "time" else ()
        jobs = [job for job in jobs if job in {*ended} - {block["job"] for block in blocks}]
    for job in jobs:
        # Any job might be requeued in some draw, and to say so only then would be a hint.
        column, verb = (
            ("end", "finish") if f".end[{job}]" in tested else ("start", "first begin to compute")
        )
        who = f"job {job}" if job.isdigit() else job
        when = "at what time, at the earliest," if several else "at what time"
        yield f"{when} does {who} {verb}", f"{column}[{job}]"
    if any(moments.get(name, -1) < len(run.events) - 1 for name, run in runs.items()):
        for name in ("mean_wait", "makespan"):
            if all(run.metrics.get(name, 0) > 0 for run in runs.values()):
                what, meaning = map(in_a_sentence, (metrics[name].label, metrics[name].help))
                yield f"what is the {'shortest ' * several}{what} ({meaning.rstrip('.')})", name


def _right_choice(step: Step, formulas: Formulas) -> int:
    true = [at for at, c in enumerate(step.choices) if c.when and formulas.holds(c.when)]
    if len(true) != 1:
        raise Unsound("several choices were true" if true else "no choice was true")
    # A choice with no condition is known to be false only beside the one that its author marked.
    if not step.choices[true[0]].right and not all(choice.when for choice in step.choices):
        raise Unsound("a choice with no 'when' might have been true")
    return true[0]


def _inputs_of(lesson: Lesson, runs: Iterable[str]) -> dict[str, str]:
    named = [value for run in runs for value in options_of(lesson, run).values()]
    return {name: text for name, text in lesson.inputs.items() if name in named}


def _options(lesson: Lesson, run: str, formulas: Formulas) -> dict[str, str]:
    """An input goes by the lesson's name for it, and never by its scratch path."""
    scenario = formulas.results(run).run.scenario
    stated, shown = options_of(lesson, run), {}
    for name, option in scenario.options().items():
        value = stated.get(name) if name in scenario.file_options else getattr(scenario, name)
        # The rules are told even where the lesson leaves them at their defaults.
        is_rule = option.group in _RULES and not option.advanced and scenario.applies(name)
        if name in stated or (is_rule and value):
            shown[option.label] = scenario.readable(name, value)
    return shown


def _outcome(run: Run) -> str:
    times = (run.events["time"], run.intervals["start"], run.intervals["end"], run.intervals["hi"])
    return hashlib.sha256(
        b"".join(each.to_numpy(float).tobytes() for each in (*times, run.series))
    ).hexdigest()

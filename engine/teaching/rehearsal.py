"""Running a lesson: its scenarios are simulated, its figures filled in and its answers checked."""

import keyword
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError, unknown
from ..core.home import write_file
from ..core.run import Run
from ..core.scenario import Scenario
from ..core.stored import located
from ..core.units import count
from ..labs import execute, files_of, get_lab
from .figures import Figure, work_out
from .formulas import CONSTANTS, Formulas, spell, split_unit
from .lesson import Also, Lesson, Step
from .moments import Cue, find_cue

MOST_EVENTS = 20_000  # in a run; the whole of it goes into the page

_FILE_NAME = re.compile(r"\w([\w .-]{0,58}[\w-])?")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\w|lpt\w) *(\.|$)")  # on Windows, in any folder

Simulate = Callable[[Scenario], Run]


@dataclass(frozen=True)
class ReadyStep:
    text: list[str]  # paragraphs
    table: list[list[str]]  # headings, then a row a job
    ask: Cue
    question: str
    choices: list[str]
    right: int
    number: Figure | None  # what is to be typed, if there are no choices
    show: Cue
    explanation: list[str]


@dataclass(frozen=True)
class Rehearsal:
    runs: dict[str, Run]
    labels: dict[str, str]
    steps: list[ReadyStep]
    takeaway: list[str]


@contextmanager
def scenarios_of(lesson: Lesson) -> Iterator[dict[str, Scenario]]:
    """A scenario for each run. The lesson's own inputs exist as files only within the block."""
    lab, lesson = get_lab(lesson.lab), lesson.filled()
    _check_file_names(lesson.inputs)
    with tempfile.TemporaryDirectory(prefix="schedscope-") as folder:
        files = {name: str(Path(folder, name)) for name in lesson.inputs}
        for name, content in lesson.inputs.items():
            write_file(Path(files[name]), content)
        scenarios = {}
        for name, own in lesson.runs.items():
            with located(f"run {name[:40]}"):
                if not name.isidentifier() or keyword.iskeyword(name) or name in CONSTANTS:
                    raise InputError("A formula could not use that name. Choose a plain word.")
                values = {"source": next(iter(files or lab.samples))} | lesson.scenario | own
                values.pop("label", None)
                scenario = lab.scenario_type.parse(values)
                scenarios[name] = _with_files(scenario, files)
        yield scenarios


def _check_file_names(names: Iterable[str]) -> None:
    """By the rules of every system, since a lesson is passed around."""
    taken = set()
    for name in names:
        if not _FILE_NAME.fullmatch(name) or _DEVICE.match(name):
            raise InputError(f"An input cannot be called '{name[:80]}'. Try \"jobs.csv\".")
        if name.casefold() in taken:
            raise InputError(f"Two inputs are called '{name}', but for capitals. Rename one.")
        taken.add(name.casefold())


def _with_files(scenario: Scenario, files: Mapping[str, str]) -> Scenario:
    """A lesson reads its own inputs and the samples, and nothing else."""
    for option, name, kind in files_of(scenario):
        known = {sample: sample for sample in kind.samples} | dict(files)
        if name not in known:
            raise unknown("input or sample", name, known)
        scenario = scenario.replace(**{option: known[name]})
    return scenario


@contextmanager
def rehearse(lesson: Lesson, simulate: Simulate = execute) -> Iterator[Rehearsal]:
    """Raises InputError unless the engine bears out all that the lesson states."""
    with scenarios_of(lesson) as scenarios:
        runs = {name: checked_run(name, scenario, simulate) for name, scenario in scenarios.items()}
        formulas, steps, labels = Formulas(runs), [], {}
        for name, options in lesson.filled().runs.items():
            with located(f"run {name}, label"):
                labels[name] = formulas.fill(str(options.get("label", name))[:400])
        for number, step in enumerate(lesson.steps, 1):
            with located(f"step {number}"):
                steps.append(_ready(step, lesson, formulas))
        with located("the takeaway"):
            takeaway = paragraphs(formulas.fill(lesson.takeaway))
        yield Rehearsal(runs, labels, steps, takeaway)


def checked_run(name: str, scenario: Scenario, simulate: Simulate) -> Run:
    with located(f"run {name}"):
        run = simulate(scenario)
        if not run.audit.passed:
            raise InputError(f"The audit failed, so change the run. {run.audit.violations[0]}")
        if not 0 < len(run.events) <= MOST_EVENTS:
            raise InputError(
                f"It has {count(len(run.events))} events, and a lesson's run may have 1 to "
                f"{count(MOST_EVENTS)}. Use another input, or less of it."
            )
    return run


def paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]


def _ready(step: Step, lesson: Lesson, formulas: Formulas) -> ReadyStep:
    def filled(place: str, text: str) -> str:
        with located(place):
            return formulas.fill(text)

    first_run = next(iter(lesson.runs))
    with located("ask"):
        ask = find_cue(step.ask, formulas, first_run, lesson.colour)
    right, figure = _right_choice(step, formulas) if step.choices else 0, None
    if step.number:
        with located("number"):
            figure = work_out(step.number, step.tolerance, formulas)
    if isinstance(step.also, Also):
        with located("also"):
            formulas.fill(step.also.question)
            work_out(step.also.number, step.also.tolerance, formulas)
    with located("show"):
        show = find_cue(step.show, formulas, ask.runs[-1], lesson.colour)
    for kind, claims in (("given", step.given or []), ("check", step.checks)):
        for number, claim in enumerate(claims, 1):
            with located(f"{kind} {number}"):
                _require(claim, True, formulas, "It does not hold")
    choices = [filled(f"choice {n}", choice.text) for n, choice in enumerate(step.choices, 1)]
    if len(set(choices)) < len(choices):
        raise InputError(f"Two choices read the same: {' / '.join(choices)}. Change one.")
    with located("jobs"):
        table = job_table(step.jobs, lesson.columns, formulas, ask.runs[-1])
    return ReadyStep(
        text=paragraphs(filled("text", step.text)),
        table=table,
        ask=ask,
        question=filled("question", step.question),
        choices=choices,
        right=right,
        number=figure,
        show=show,
        explanation=paragraphs(filled("explanation", step.explanation)),
    )


def _right_choice(step: Step, formulas: Formulas) -> int:
    marked = [index for index, choice in enumerate(step.choices) if choice.right]
    if len(marked) != 1:
        raise InputError(f"{len(marked)} choices have right = true. Mark exactly one.")
    for number, choice in enumerate(step.choices, 1):
        with located(f"choice {number}"):
            if choice.when:
                fault = (
                    "marked right, but is false" if choice.right else "true, but not marked right"
                )
                _require(choice.when, choice.right, formulas, f"'{choice.text}' is {fault}")
            elif choice.right:
                raise InputError("The right choice needs a condition to check. Give it a 'when'.")
    return marked[0]


def _require(condition: str, expected: bool, formulas: Formulas, fault: str) -> None:
    if formulas.holds(condition) != expected:
        raise InputError(
            f"{fault}. The condition is {condition}, and the engine gives "
            f"{formulas.evidence(condition)}. Change the lesson or its scenario."
        )


def job_table(
    jobs: list[str], columns: Mapping[str, str], formulas: Formulas, run: str
) -> list[list[str]]:
    if not jobs:
        return []
    if not columns:
        raise InputError('The lesson has no [columns] to list. Add one, as in Nodes = "size".')
    results, shown = formulas.results(run), [split_unit(text) for text in columns.values()]
    rows = [
        [job, *(spell(results.of_job(name, job), unit) for name, unit in shown)] for job in jobs
    ]
    return [["", *columns], *rows]

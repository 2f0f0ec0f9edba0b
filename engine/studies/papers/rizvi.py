"""Rizvi et al.'s two figures. Their values are lost, so only the claims are compared."""

from statistics import correlation

from ...core.units import duration, number, percent
from ...feedback.scenario import FeedbackScenario
from .study import Claim, Figure, Measure, Paper, Point, Study
from .verdicts import Judgement, Results, below, falling_steps, judged, tally

UNSORTED, AHEAD = "Not sorted", "Look-ahead"
SCHEDULERS = {
    UNSORTED: {"mode": "single", "sort": False},
    AHEAD: {"mode": "lookahead", "sort": True},
}
ORDERS = {"In order of arrival": False, "Fastest first": True}
PROCESSORS = (3, 6, 9, 12, 15, 18, 21)  # whole sets of the paper's three, so the mix stays the same
FEW, MANY = (2, 4, 8, 12, 16, 20), (100, 200, 400, 800)
SEEDS, SCHEDULER_TIME, STRAIGHT = 5, 0.5, 0.95

_NOTES = (
    "The paper gives neither its values nor its settings. Here processors take 2, 5 and 10 s, as "
    f"in its example, the latency is 1 s and a request takes the scheduler {SCHEDULER_TIME} s. "
    f"Sizes are random, and each point is the mean of {SEEDS} seeds.",
    f"We read its '{UNSORTED}' as one task for each request, answered in order of arrival.",
)


def _base(source: str) -> FeedbackScenario:
    return FeedbackScenario(source=source, tasks=400, scheduler_time=SCHEDULER_TIME)


def _both(base: FeedbackScenario, option: str, values: tuple[int, ...]) -> list[Point]:
    return [
        Point(label, value, base.replace(**rules, **{option: value}), repeats=SEEDS)
        for label, rules in SCHEDULERS.items()
        for value in values
    ]


def _efficiency_figures(source: str) -> list[Figure]:
    points = _both(_base(source), "processors", PROCESSORS)
    return [Figure("efficiency", "Efficiency", "Processors", "efficiency", points, "lines")]


def _efficiency_falls(results: Results) -> Judgement:
    cases: dict[str, bool] = {}
    details = []
    for label in SCHEDULERS:
        curve = results.curve("efficiency", label)
        cases |= falling_steps(curve, f"{label}, ")
        first, *_, last = curve.values()
        details.append(f"{label} goes from {percent(first)} to {percent(last)}.")
    return tally(cases, "It falls by over 1%", " ".join(details))


def _falls_in_a_line(results: Results) -> Judgement:
    cases, details = {}, []
    for label in SCHEDULERS:
        fit = correlation(PROCESSORS, list(results.curve("efficiency", label).values()))
        cases[label] = fit < 0 and fit**2 >= STRAIGHT
        details.append(f"{label}: {percent(fit**2)}.")
    what = f"A falling line explains {percent(STRAIGHT)} of the variance"
    return tally(cases, what, " ".join(details))


def _time_figures(source: str) -> list[Figure]:
    base = _base(source)
    few, many = (_both(base, "tasks", counts) for counts in (FEW, MANY))
    crowded = base.replace(mode="single", processors=PROCESSORS[-1])
    orders = [
        Point(label, mode, crowded.replace(mode=mode, sort=sort), repeats=SEEDS)
        for label, sort in ORDERS.items()
        for mode in ("single", "lookahead")
    ]
    short = Measure("Time", "duration", lambda run: run.metrics["makespan"])  # on its own scale
    title = f"The sorting alone: 400 tasks on {PROCESSORS[-1]} processors"
    return [
        Figure("few", "Up to 20 tasks, as in the paper", "Tasks", short, few, "lines"),
        Figure("many", "Up to 800 tasks", "Tasks", "makespan", many, "lines"),
        Figure("idle", "Idle time", "Tasks", "idle_time", many, "lines"),
        Figure("orders", title, "Mode", "makespan", orders),
    ]


def _look_ahead_is_quicker(results: Results) -> Judgement:
    cases: dict[str, bool] = {}
    for figure in ("few", "many"):
        ahead, plain = results.curve(figure, AHEAD), results.curve(figure, UNSORTED)
        cases |= {f"{tasks} tasks": below(ahead[tasks], plain[tasks]) for tasks in ahead}
    most = MANY[-1]
    detail = f"{most} tasks take {duration(ahead[most])} against {duration(plain[most])}."
    return tally(cases, "It is over 1% quicker", detail)


def _waiting_collapses(results: Results) -> Judgement:
    ahead, plain = (results.value("idle", label, MANY[-1]) for label in (AHEAD, UNSORTED))
    return judged(
        ahead <= plain / 2,
        f"Over {MANY[-1]} tasks, processors are idle for {duration(ahead)} against "
        f"{duration(plain)}, which is {number(plain / ahead)} times less.",
        partly=below(ahead, plain),
    )


def _sorting_helps(results: Results) -> Judgement:
    plain, ranked = (results.curve("orders", label) for label in ORDERS)
    cases = {str(mode): below(ranked[mode], plain[mode]) for mode in plain}
    detail = " ".join(
        f"In {mode} mode, {duration(ranked[mode])} against {duration(plain[mode])}."
        for mode in plain
    )
    return tally(cases, "Fastest first is over 1% quicker", detail)


PAPER = Paper(
    "rizvi",
    "A new technique of switch and feedback job scheduling mechanism in a distributed system",
    "Rizvi, Thomas, Elleithy and Riasat",
    (
        Study(
            "rizvi-efficiency",
            "Efficiency against the number of processors",
            "400 tasks of random size run on 3 to 21 processors, with and without look-ahead.",
            "varied-tasks",
            _efficiency_figures,
            (
                Claim("Efficiency falls as processors are added.", _efficiency_falls),
                Claim("It falls in a straight line.", _falls_in_a_line),
            ),
            takes_input=False,
            notes=(*_NOTES, "It does not define efficiency. Ours is work done over capacity."),
        ),
        Study(
            "rizvi-lookahead",
            "Time against the number of tasks, unsorted against look-ahead",
            "2 to 800 tasks of random size run on three processors. Then only the order of the "
            "processor queue changes, under a busy scheduler.",
            "varied-tasks",
            _time_figures,
            (
                Claim("Look-ahead shortens the total time.", _look_ahead_is_quicker),
                Claim("It cuts waiting drastically: we ask for half.", _waiting_collapses),
                Claim("Sorting the processor queue by feedback saves time.", _sorting_helps),
            ),
            takes_input=False,
            notes=_NOTES,
        ),
    ),
)

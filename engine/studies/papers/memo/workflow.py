"""The SKA SDP authors' three claims about planning workflows."""

from statistics import fmean

from ....core.run import Run
from ....core.units import duration, number, percent
from ....labs import execute
from ....workflow.scenario import WorkflowScenario
from ..study import Claim, Figure, Measure, Point, Study
from ..verdicts import Judgement, Results, below, judged, tally

GENETIC, ROUND_ROBIN, CAEFT, SANDWICH, HEFT = "Genetic", "Round robin", "CAEFT", "Sandwich", "HEFT"
FIRST_GENERATION = "Its first generation"
PUBLISHED = {ROUND_ROBIN: 1.15, FIRST_GENERATION: 1.07}
SPEEDS = {"unequal": "1,1.5,2,3", "equal": "1"}
SHAPES = {"Layered": "layered", "Independent": "independent"}
PROCESSORS, SEEDS = (4, 8, 12), 10


def _with(scenario: WorkflowScenario, label: str) -> WorkflowScenario:
    return scenario.replace(algorithm=label.lower().replace(" ", "-"))


def _over_round_robin(run: Run) -> float:
    rival = execute(run.scenario.replace(algorithm="round-robin"))
    return rival.metrics["makespan"] / run.metrics["makespan"]


def _over_first_generation(run: Run) -> float:
    return float(run.tables["convergence"]["best"].iloc[0]) / run.metrics["makespan"]


def _genetic_figures(source: str) -> list[Figure]:
    base = WorkflowScenario(source=source)
    bred = base.replace(algorithm="genetic", population=1000, generations=1000)
    planners = {label: _with(base, label) for label in (ROUND_ROBIN, HEFT)} | {GENETIC: bred}
    makespans = [Point("Makespan", label, scenario) for label, scenario in planners.items()]
    readers = {ROUND_ROBIN: _over_round_robin, FIRST_GENERATION: _over_first_generation}
    gains = [Point(GENETIC, x, bred, PUBLISHED[x], read=read) for x, read in readers.items()]
    speed_up = Measure("Speed-up", "number", _over_round_robin)
    return [
        Figure("gains", "The genetic algorithm's speed-up", "Compared with", speed_up, gains),
        Figure("makespans", "Makespan by algorithm", "Algorithm", "makespan", makespans),
    ]


def _beats_round_robin(results: Results) -> Judgement:
    gain = results.value("gains", GENETIC, ROUND_ROBIN)
    makespan = results.curve("makespans", "Makespan")
    return judged(
        gain >= PUBLISHED[ROUND_ROBIN],
        f"It is {number(gain)} times faster: {duration(makespan[GENETIC])} against "
        f"{duration(makespan[ROUND_ROBIN])}. HEFT takes {duration(makespan[HEFT])}.",
        partly=below(1, gain),
    )


def _breeding_helps(results: Results) -> Judgement:
    gain = results.value("gains", GENETIC, FIRST_GENERATION)
    return judged(
        gain >= PUBLISHED[FIRST_GENERATION],
        f"The last plan is {number(gain)} times faster than the fittest of 1,000 random ones.",
        partly=below(1, gain),
    )


def _caeft_figures(source: str) -> list[Figure]:
    figures = []
    for kind, speeds in SPEEDS.items():
        base = WorkflowScenario(source=source, speeds=speeds, processors=16)
        points = [
            Point(label, tasks, _with(base.replace(tasks=tasks), label))
            for label in (ROUND_ROBIN, CAEFT)
            for tasks in range(1000, 8001, 1000)
        ]
        figures.append(Figure(kind, f"16 {kind} processors", "Tasks", "makespan", points, "lines"))
    return figures


def _caeft_wins(results: Results) -> Judgement:
    cases: dict[str, bool] = {}
    savings = []
    for kind in SPEEDS:
        caeft, dealt = results.curve(kind, CAEFT), results.curve(kind, ROUND_ROBIN)
        cases |= {f"{x:,} tasks, {kind} processors": below(caeft[x], dealt[x]) for x in caeft}
        saving = 1 - sum(caeft.values()) / sum(dealt.values())
        savings.append(f"{percent(saving)} on {kind} processors")
    return tally(cases, "CAEFT is over 1% shorter", f"Overall it saves {' and '.join(savings)}.")


def _sandwich_figures(source: str) -> list[Figure]:
    figures = []
    for shape, sample in SHAPES.items():
        base = WorkflowScenario(source=sample, tasks=200, skew=True)
        points = [
            Point(label, count, _with(base.replace(processors=count), label), repeats=SEEDS)
            for label in (CAEFT, SANDWICH, HEFT)
            for count in PROCESSORS
        ]
        figures.append(Figure(sample, f"{shape} tasks", "Processors", "gap", points, "lines"))
    return figures


def _sandwich_wins(results: Results) -> Judgement:
    cases: dict[str, bool] = {}
    details = []
    for shape, figure in SHAPES.items():
        wins = {}
        for count in PROCESSORS:
            ours, theirs = (results.samples(figure, label, count) for label in (SANDWICH, CAEFT))
            for seed in range(SEEDS):
                wins[f"{figure} on {count}, seed {seed}"] = below(1 + ours[seed], 1 + theirs[seed])
        sandwich, caeft, heft = (
            percent(fmean(results.curve(figure, label).values()))
            for label in (SANDWICH, CAEFT, HEFT)
        )
        cases |= wins
        details.append(
            f"{shape}: {sum(wins.values())} of {len(wins)}; it averages {sandwich} over the lower "
            f"bound, CAEFT {caeft} and HEFT {heft}."
        )
    return tally(cases, "Sandwich is over 1% shorter", " ".join(details))


STUDIES = (
    Study(
        "memo-genetic",
        "The genetic algorithm against round robin",
        "1,000 chromosomes breed for 1,000 generations.",
        "topcuoglu",
        _genetic_figures,
        (
            Claim("It is 1.15 times faster than round robin, or more.", _beats_round_robin),
            Claim("Breeding makes the first plan 1.07 times faster, or more.", _breeding_helps),
        ),
        notes=(
            "The authors planned ten tasks on three processors, and that graph is lost. This "
            "study's own input is Topcuoglu et al.'s, of the same size.",
        ),
    ),
    Study(
        "memo-caeft",
        "CAEFT against round robin, from 1,000 to 8,000 tasks",
        "Both plan an imaging pipeline of growing size, on unequal and on equal processors.",
        "imaging",
        _caeft_figures,
        (Claim("CAEFT's makespan is the shorter at every size.", _caeft_wins),),
        takes_input=False,
        notes=(
            "The authors give neither their MUSER workflows, machines nor values. The "
            "pipeline here is synthetic, and CAEFT is our reading of their prose.",
        ),
    ),
    Study(
        "memo-sandwich",
        "Sandwich against CAEFT, when task sizes are skewed",
        "Half of 200 tasks are divided by a random 2 to 1,000 and planned on unequal "
        f"processors, for {SEEDS} seeds and two shapes of workflow.",
        "layered",
        _sandwich_figures,
        (Claim("Sandwich's makespan is always the shorter.", _sandwich_wins),),
        takes_input=False,
        notes=(
            "The authors do not say whether their tasks depend on each other, so we try both. "
            "Both algorithms are our reading of their prose.",
        ),
    ),
)

"""Figures 2 and 3, which are worked examples."""

from ....batch.scenario import BatchScenario
from ....core.run import Run
from ....core.units import percent, plural
from ..study import Claim, Figure, Measure, Point, Study
from ..verdicts import Judgement, Results, below, judged, tally

ALL_THREE = 3
# The sample's three jobs, resized, and a fourth: each of the policy's moves has one to act on.
FOUR_JOBS = (
    "1:submit=0,size=8,runtime=1h,requested=1h;2:submit=0,size=12,runtime=20min,requested=1h;"
    "3:submit=0,size=25,runtime=30min,requested=30min;4:submit=0,size=4,runtime=5min,requested=5min"
)
MOVES = {
    "Expanded": lambda run: (run.jobs["size"] > run.jobs["asked_size"]).sum(),
    "Shrunk": lambda run: (run.jobs["size"] < run.jobs["asked_size"]).sum(),
    "Backfilled": lambda run: run.metrics["backfilled"],
}


def most_at_once(run: Run) -> float:
    start, end = run.jobs["start"], run.jobs["end"]
    return float(max(((start <= time) & (time < end)).sum() for time in start))


def _mesh(source: str) -> list[Figure]:
    mesh = BatchScenario(source=source, machine="5x5", topology="mesh", policy="fcfs")
    published = {0: 2, 4: ALL_THREE}
    points = [Point("5×5 mesh", k, mesh.replace(fso=k), published.get(k)) for k in range(5)]
    measure = Measure("Jobs running together", "count", most_at_once)
    return [Figure("together", "Jobs of 4, 9 and 12 nodes", "Terminals a node", measure, points)]


def _wired_cannot(results: Results) -> Judgement:
    most = results.value("together", "5×5 mesh", 0)
    return judged(most < ALL_THREE, f"Wired, at most {plural(most, 'job')} ran at once.")


def _optical_can(results: Results) -> Judgement:
    enough = [k for k, most in results.curve("together", "5×5 mesh").items() if most == ALL_THREE]
    if not enough:
        return judged(False, "They never ran together, with any number of terminals.")
    return judged(True, f"All three ran together once each node had {enough[0]} terminals.")


def _moulding(source: str) -> list[Figure]:
    rigid = BatchScenario(source=source, machine="5x5", fso=4, policy="fcfs", edits=FOUR_JOBS)
    adaptive = rigid.replace(policy="adaptive")
    moves = [Point("Adaptive", move, adaptive, 1, read=read) for move, read in MOVES.items()]
    both = [Point("5×5 torus", "Rigid", rigid), Point("5×5 torus", "Adaptive", adaptive)]
    return [
        Figure("moves", "What the adaptive policy does", "Move", "jobs", moves),
        Figure("use", "Utilisation of the same four jobs", "Policy", "utilization", both),
    ]


def _every_move(results: Results) -> Judgement:
    moves = results.curve("moves", "Adaptive")
    return tally({str(move).lower(): jobs > 0 for move, jobs in moves.items()}, "The move is made")


def _fuller(results: Results) -> Judgement:
    rigid, adaptive = results.curve("use", "5×5 torus").values()
    return judged(
        below(rigid, adaptive), f"Utilisation goes from {percent(rigid)} to {percent(adaptive)}."
    )


STUDIES = (
    Study(
        "hu-fig2",
        "Figure 2: three jobs on a 5×5 mesh",
        "Jobs of 4, 9 and 12 nodes add up to the whole mesh, but their boxes do not tile it.",
        "three-jobs",
        _mesh,
        (
            Claim("On a wired mesh the three jobs cannot run together.", _wired_cannot),
            Claim("With optical links they can.", _optical_can),
        ),
        takes_input=False,
    ),
    Study(
        "hu-fig3",
        "Figure 3: expand, shrink and backfill",
        "Four jobs on a fully optical 5×5 torus, in order of arrival and then adaptively.",
        "three-jobs",
        _moulding,
        (
            Claim("One job expands, one shrinks and one is backfilled.", _every_move),
            Claim("Together these moves raise utilisation.", _fuller),
        ),
        takes_input=False,
        notes=(
            "The paper's figure is a sketch without numbers. We chose these jobs to show its "
            "three moves, so this illustrates the policy; Figures 6 to 8 test it.",
        ),
    ),
)

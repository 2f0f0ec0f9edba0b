"""Figures 4 and 5: the workload, and what optical terminals do for FCFS."""

from functools import partial

from ....core.run import Run
from ....core.units import duration, percent
from ..study import Claim, Figure, Measure, Point
from ..verdicts import Judgement, Results, below, falling_steps, judged, tally
from .setup import FULL, HOSTS, PLOTTED, SIZE_LIMIT, scenario, study

SIZES = (1, 2, 4, 8, 16, 20, 32, 64, 128, 256)
SHARES = {16: 0.821, 256: 1.0}
WAITS = {0: 116_400, 2: 91_600, 5: 76_600, 8: 68_000, 10: 44_400}
QUEUES = {0: 90, 10: 39}
LIMITED, LIFTED = "Size limit 2%", "No size limit"
DELAYS = (1, 5, 10)
SLIGHT = 0.05  # the change in mean wait that still counts as "hardly any"
ALL = FULL["5-D"]


def share_up_to(size: int, run: Run) -> float:
    return float((run.jobs["asked_size"] <= size).mean())


def _sizes(source: str) -> list[Figure]:
    run = scenario(source, HOSTS["5-D"])
    points = [Point("Jobs", n, run, SHARES.get(n), read=partial(share_up_to, n)) for n in SIZES]
    measure = Measure("Share of jobs", "percent", partial(share_up_to, SIZES[-1]))
    return [Figure("sizes", "Jobs of at most this size", "CPUs", measure, points, "lines", True)]


def _share(size: int, stated: float, results: Results) -> Judgement:
    """Holds within one percentage point, and partly within five."""
    share = results.value("sizes", "Jobs", size)
    gap = abs(share - stated)
    return judged(gap <= 0.01, f"{percent(share)} ask for {size} or fewer.", gap <= 0.05)


def _terminals(source: str) -> list[Figure]:
    host = scenario(source, HOSTS["5-D"])

    def points(published: dict[int, int]) -> list[Point]:
        # The limit does not touch the two ends, so both series share those runs.
        limited = [Point(LIMITED, k, host.replace(fso=k), published.get(k)) for k in WAITS]
        return limited + [
            Point(LIFTED, k, host.replace(fso=k, fso_max_size=1 if 0 < k < ALL else SIZE_LIMIT))
            for k in WAITS
        ]

    delays = [
        Point(f"{delay} s to aim", k, host.replace(fso=k, fso_delay=delay))
        for delay in DELAYS
        for k in WAITS
        if k
    ]
    axis = "Terminals a node"
    return [
        Figure("wait", "Queuing time", axis, "mean_wait", points(WAITS), "lines"),
        Figure("queue", "Queued jobs", axis, "mean_queue_length", points(QUEUES), "lines"),
        Figure("delay", "Queuing time by aiming delay", axis, "mean_wait", delays),
    ]


def _full_is_best(results: Results) -> Judgement:
    cases: dict[str, bool] = {}
    for figure in ("wait", "queue"):
        curve = results.curve(figure, LIMITED)
        cases |= {f"{figure} at {k}": below(curve[ALL], curve[k]) for k in curve if k != ALL}
    wait = results.curve("wait", LIMITED)
    detail = f"Mean wait is {duration(wait[0])} wired and {duration(wait[ALL])} fully optical."
    return tally(cases, "Full FSO is lower", detail)


def _partial_helps(series: str, results: Results) -> Judgement:
    """Only the steps short of full FSO count: that one is a claim of its own."""
    wait = results.curve("wait", series)
    gap, half = wait[0] - wait[ALL], ALL // 2
    detail = f"With {half} of {ALL} terminals it is {duration(wait[half])}"
    if gap > 0 and wait[half] < wait[0]:
        detail += f", which closes {percent((wait[0] - wait[half]) / gap)} of the gap to full FSO."
    else:
        detail += f", against {duration(wait[0])} wired."
    some = {k: value for k, value in wait.items() if k not in (0, ALL)}
    cases = {f"0 to {k}": below(value, wait[0]) for k, value in some.items()}
    return tally(cases | falling_steps(some), "More terminals cut the mean wait", detail)


def _delay_is_slight(results: Results) -> Judgement:
    shortest, usual, longest = (results.curve("delay", f"{delay} s to aim") for delay in DELAYS)
    cases = {
        f"{k} terminals": max(abs(shortest[k] - wait), abs(longest[k] - wait)) <= SLIGHT * wait
        for k, wait in usual.items()
    }
    return tally(cases, f"The mean wait moves by at most {percent(SLIGHT)}")


STUDIES = (
    study(
        "hu-fig4",
        "Figure 4: the sizes of the jobs",
        "The distribution of CPUs a job, over the log's first 1,000 jobs.",
        _sizes,
        (
            Claim("82.1% of the jobs ask for at most 16 CPUs.", partial(_share, 16, SHARES[16])),
            Claim("Nearly 90% are within the size limit of 20 CPUs.", partial(_share, 20, 0.9)),
            Claim("No job asks for more than 256.", partial(_share, 256, SHARES[256])),
        ),
        "A share holds within one percentage point, and partly holds within five.",
    ),
    study(
        "hu-fig5",
        "Figure 5: optical terminals on a 5-D torus",
        "FCFS on 2×2×2×8×16, from wired (0 terminals a node) to fully optical (10).",
        _terminals,
        (
            Claim("Full FSO gives the shortest wait and the shortest queue.", _full_is_best),
            Claim(
                "Partial FSO shortens the wait, the more terminals the more, with links only for "
                "jobs of up to 2% of the machine.",
                partial(_partial_helps, LIMITED),
            ),
            Claim(
                "The same with that size limit lifted (our variant).",
                partial(_partial_helps, LIFTED),
            ),
            Claim("An aiming delay of 1 to 10 s hardly changes the result.", _delay_is_slight),
        ),
        "Under FCFS the jobs that block the queue are large, and the size limit denies them links.",
        "The authors' simulator tries one shape a job and runs in real time; ours tries every "
        "shape and is deterministic.",
        PLOTTED,
    ),
)

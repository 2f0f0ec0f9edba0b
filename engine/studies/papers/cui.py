"""Cui et al.: predicting runtimes by category, so that more jobs can be backfilled."""

from ...batch.scenario import BatchScenario
from ...core.units import count, percent
from .study import Claim, Figure, Paper, Point, Study
from .verdicts import Judgement, Results, below, judged, tally

CLUSTER, LAST_TWO, REQUESTS = "Cluster + 2σ", "Last two", "Requests"
PREDICTORS = {REQUESTS: "requested", LAST_TWO: "last-two", CLUSTER: "cluster", "Oracle": "oracle"}


def _figures(source: str) -> list[Figure]:
    points = [
        Point("EASY", label, BatchScenario(source=source, predictor=predictor))
        for label, predictor in PREDICTORS.items()
    ]
    return [
        Figure("backfilled", "Jobs backfilled", "Predictor", "backfilled", points),
        Figure("under", "Jobs that outlive their estimate", "Predictor", "underestimated", points),
        Figure("wait", "What that does to the wait", "Predictor", "mean_wait", points),
        Figure("longest", "And to the longest wait", "Predictor", "max_wait", points),
    ]


def _more_backfilled(results: Results) -> Judgement:
    jobs = results.curve("backfilled", "EASY")
    cases = {
        f"against {other.lower()}": below(jobs[other], jobs[CLUSTER])
        for other in (REQUESTS, LAST_TWO)
    }
    detail = (
        f"It backfills {count(jobs[CLUSTER])} jobs, requests {count(jobs[REQUESTS])} and the "
        f"last two {count(jobs[LAST_TWO])}."
    )
    return tally(cases, "Clustering backfills more", detail)


def _fewer_underestimates(results: Results) -> Judgement:
    share = results.curve("under", "EASY")
    return judged(
        below(share[CLUSTER], share[LAST_TWO]),
        f"It underestimates {percent(share[CLUSTER])} of the jobs, and the mean of a user's last "
        f"two jobs {percent(share[LAST_TWO])}.",
    )


PAPER = Paper(
    "cui",
    "Clustering based job runtime prediction for backfilling using classification",
    "Cui et al.",
    (
        Study(
            "cui-backfill",
            "Figure 3: jobs backfilled, by predictor",
            "EASY backfilling over the whole log on a flat machine, with four kinds of estimate.",
            "gaia-like",
            _figures,
            (
                Claim("More jobs are backfilled than with other estimates.", _more_backfilled),
                Claim(
                    "Two standard deviations above a category's mean underestimate less often "
                    "than a prediction of the runtime itself.",
                    _fewer_underestimates,
                ),
            ),
            ("sdsc-sp2", "sdsc-blue", "intrepid"),
            notes=(
                "The paper names its logs only as ANL and SDSC, and its text gives neither counts "
                "nor the rival predictors. We compare with requests and with the last two jobs.",
                "Our predictor learns only from jobs that have already finished in the run.",
            ),
        ),
    ),
)

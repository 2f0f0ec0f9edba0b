"""Figures 6 to 8: rigid against adaptive scheduling, on three hosts."""

from dataclasses import replace
from functools import partial

from ...reporting import LONGEST_WAIT, SLOWDOWNS
from ..study import Claim, Figure, Point, Study
from ..verdicts import Judgement, Results, below, tally
from .setup import FULL, HOSTS, PLOTTED, scenario, study

POLICIES = {"Rigid": "fcfs", "Adaptive": "adaptive"}
LINKS = ("wired", "full FSO")

# For each host in turn: (wired, full FSO).
PUBLISHED: dict[str, dict[str, tuple[tuple[float, float], ...]]] = {
    "utilization": {
        "Rigid": ((0.475, 0.492), (0.426, 0.445), (0.447, 0.459)),
        "Adaptive": ((0.512, 0.563), (0.506, 0.547), (0.459, 0.522)),
    },
    "weighted_response": {
        "Rigid": ((322e3, 279e3), (335e3, 276e3), (375e3, 276e3)),
        "Adaptive": ((219e3, 183e3), (220e3, 158e3), (301e3, 233e3)),
    },
    "weighted_slowdown": {
        "Rigid": ((0.26, 0.09), (0.31, 0.06), (0.47, 0.08)),
        "Adaptive": ((0.26, 0.06), (0.31, 0.08), (0.54, 0.06)),
    },
}


def _figures(metric: str, source: str) -> list[Figure]:
    figures = [
        Figure(
            links,
            "Wired" if links == "wired" else "Fully optical",
            "Host torus",
            metric,
            [
                Point(
                    name,
                    host,
                    scenario(source, HOSTS[host], policy=policy, fso=optical * FULL[host]),
                    pair[optical],
                )
                for name, policy in POLICIES.items()
                for host, pair in zip(HOSTS, PUBLISHED[metric][name], strict=True)
            ],
        )
        for optical, links in enumerate(LINKS)
    ]
    return figures + [_longest_wait(each) for each in figures if metric in SLOWDOWNS]


def _longest_wait(figure: Figure) -> Figure:
    """Of the same runs. The paper gives none."""
    points = [replace(point, published=None) for point in figure.points]
    name, title = f"{figure.name}, longest wait", f"{figure.title}: the longest wait"
    return Figure(name, title, figure.x_label, LONGEST_WAIT, points)


def _moves(before: float, after: float, direction: str) -> bool:
    return below(after, before) if direction == "lower" else below(before, after)


def _adaptive(direction: str, hosts: tuple[str, ...], results: Results) -> Judgement:
    cases = {
        f"{host} {links}": _moves(
            results.value(links, "Rigid", host), results.value(links, "Adaptive", host), direction
        )
        for host in hosts
        for links in LINKS
    }
    return tally(cases, f"It is {direction} with the adaptive policy")


def _optical(direction: str, results: Results) -> Judgement:
    cases = {
        f"{host} {name.lower()}": _moves(
            results.value("wired", name, host), results.value("full FSO", name, host), direction
        )
        for host in HOSTS
        for name in POLICIES
    }
    return tally(cases, f"It is {direction} with full FSO")


def _study(number: int, title: str, metric: str, *claims: Claim) -> Study:
    return study(
        f"hu-fig{number}",
        f"Figure {number}: {title}",
        "FCFS with rigid jobs against the adaptive policy (E = 2, σ = 1), on 1,024 nodes.",
        partial(_figures, metric),
        claims,
        "The hosts are 32×32, 2×4×8×16 and 2×2×2×8×16. With full FSO any free nodes serve, so "
        "our three hosts nearly agree.",
        PLOTTED,
    )


STUDIES = (
    _study(
        6,
        "overall utilisation",
        "utilization",
        Claim("Adaptive scheduling raises utilisation.", partial(_adaptive, "higher", (*HOSTS,))),
        Claim("Optical links raise it too.", partial(_optical, "higher")),
    ),
    _study(
        7,
        "average response time",
        "weighted_response",
        Claim("Adaptive scheduling cuts response time.", partial(_adaptive, "lower", (*HOSTS,))),
        Claim("Optical links cut it too.", partial(_optical, "lower")),
    ),
    _study(
        8,
        "average slowdown",
        "weighted_slowdown",
        Claim("Adaptive scheduling lowers slowdown in 2-D.", partial(_adaptive, "lower", ("2-D",))),
        Claim("It raises slowdown in 4-D and 5-D.", partial(_adaptive, "higher", ("4-D", "5-D"))),
        Claim("Optical links lower slowdown.", partial(_optical, "lower")),
    ),
)

"""Figures 9 and 10: 2,048 processors in cabinets, and guests of fewer dimensions."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from ..study import Claim, Figure, Point
from ..verdicts import Judgement, Position, Results, below, falling_steps, tally
from .setup import PLOTTED, scenario, study

SHAPES = {
    16: {"2-D": "8x16", "4-D": "2x4x4x4", "5-D": "2x2x2x4x4"},
    32: {"2-D": "8x8", "4-D": "2x2x4x4", "5-D": "2x2x2x2x4"},
}
LEVELS = ("None", "Minor", "Half", "All")
TERMINALS = {"2-D": (0, 1, 2, 4), "4-D": (0, 2, 4, 8), "5-D": (0, 2, 5, 10)}
LIFTED = ", no size limit"
GUEST_HOSTS = {"4-D": 4, "5-D": 5}

# Mean wait in seconds, by cabinet size and host: (no optical links, all).
ANY_GUEST = {
    16: {"2-D": (2570, 2260), "4-D": (2640, 2260), "5-D": (2880, 2370)},
    32: {"2-D": (4400, 4170), "4-D": (4490, 4150), "5-D": (4620, 4400)},
}
SMALL_GUEST = {
    16: {"4-D": (2490, 2260), "5-D": (2730, 2370)},
    32: {"4-D": (4420, 4150), "5-D": (4540, 4400)},
}


def _series(
    name: str, source: str, cabinet: int, host: str, ends: tuple[int, ...] = (), **options: int
) -> Iterator[Point]:
    published = dict(zip((LEVELS[0], LEVELS[-1]), ends, strict=False))
    base = scenario(source, SHAPES[cabinet][host], policy="adaptive", cabinet=cabinet, **options)
    for level, terminals in zip(LEVELS, TERMINALS[host], strict=True):
        yield Point(name, level, base.replace(fso=terminals), published.get(level))


def _figure(cabinet: int, points: list[Point], variant: str = "") -> Figure:
    title = f"{cabinet} processors a cabinet{variant}"
    return Figure(f"{cabinet}{variant}", title, "Optical links", "mean_wait", points, "lines")


def _capacities(source: str) -> list[Figure]:
    limited, lifted = [], []
    for size, hosts in ANY_GUEST.items():
        points = [
            p for host, ends in hosts.items() for p in _series(host, source, size, host, ends)
        ]
        limited.append(_figure(size, points))
        points = [p for host in hosts for p in _series(host, source, size, host, fso_max_size=1)]
        lifted.append(_figure(size, points, LIFTED))
    return limited + lifted


def _packings(source: str) -> list[Figure]:
    figures = []
    for size, hosts in SMALL_GUEST.items():
        points: list[Point] = []
        for host, ends in hosts.items():
            points += _series(f"3-D in {host}", source, size, host, ends, guest_dims=3)
            points += _series(f"{host} in {host}", source, size, host, guest_dims=GUEST_HOSTS[host])
        figures.append(_figure(size, points))
    return figures


def _curves(results: Results, variant: str = "") -> dict[str, dict[Position, float]]:
    return {
        f"{series}, {size} a cabinet": results.curve(f"{size}{variant}", series)
        for size, series in product(SHAPES, dict.fromkeys(key[1] for key in results.measured))
    }


def _each_step_helps(results: Results, variant: str = "") -> Judgement:
    cases: dict[str, bool] = {}
    for name, curve in _curves(results, variant).items():
        cases |= falling_steps(curve, f"{name}, ")
    return tally(cases, "The next level cuts the mean wait")


def _full_beats_wired(results: Results) -> Judgement:
    cases = {name: below(curve["All"], curve["None"]) for name, curve in _curves(results).items()}
    return tally(cases, "Full FSO has the shorter mean wait")


def _dimensions_cost(results: Results) -> Judgement:
    """With all links optical the host's shape has no say, so that level is left out."""
    cases = {
        f"{low} to {high}, {size} a cabinet, {level}": below(
            results.value(str(size), low, level), results.value(str(size), high, level)
        )
        for size, level in product(SHAPES, LEVELS[:-1])
        for low, high in (("2-D", "4-D"), ("4-D", "5-D"))
    }
    return tally(cases, "The host of more dimensions has the longer mean wait")


def _larger_cabinets_cost(results: Results) -> Judgement:
    cases = {
        f"{host}, {level}": below(
            results.value("16", host, level), results.value("32", host, level)
        )
        for host, level in product(TERMINALS, LEVELS)
    }
    return tally(cases, "Cabinets of 32 have the longer mean wait")


def _small_guests_gain(results: Results) -> Judgement:
    cases = {
        f"{host}, {size} a cabinet, {level}": below(
            results.value(str(size), f"3-D in {host}", level),
            results.value(str(size), f"{host} in {host}", level),
        )
        for size, host, level in product(SHAPES, GUEST_HOSTS, LEVELS[:-1])
    }
    return tally(cases, "3-D guests have the shorter mean wait")


_NOTES = (
    "The paper gives no shapes for these hosts. We use 8×16, 2×4×4×4 and 2×2×2×4×4 for cabinets "
    "of 16, and 8×8, 2×2×4×4 and 2×2×2×2×4 for cabinets of 32.",
    "Minor, half and all are 1, 2 and 4 terminals in 2-D; 2, 4 and 8 in 4-D; 2, 5 and 10 in 5-D. "
    "Hosts and guests are not compared at 'All', where any free cabinets serve.",
    "The synthetic sample leaves 2,048 processors nearly idle, so this study needs a real log.",
    PLOTTED,
)
_LINK_CLAIMS = (
    Claim("A fully optical network has a shorter wait than a wired one.", _full_beats_wired),
    Claim("The more optical links, the shorter the wait.", _each_step_helps),
)

STUDIES = (
    study(
        "hu-fig9",
        "Figure 9: cabinet capacities",
        "The adaptive policy on 2,048 processors, in cabinets that each run one job.",
        _capacities,
        (
            *_LINK_CLAIMS,
            Claim(
                "The same with the size limit lifted (our variant).",
                partial(_each_step_helps, variant=LIFTED),
            ),
            Claim("Hosts of more dimensions have longer waits.", _dimensions_cost),
            Claim("Larger cabinets have longer waits.", _larger_cabinets_cost),
        ),
        *_NOTES,
    ),
    study(
        "hu-fig10",
        "Figure 10: the dimensions of the guests",
        "Jobs packed as 3-D boxes, or with as many dimensions as their 4-D or 5-D host.",
        _packings,
        (Claim("3-D guests wait less than 4-D or 5-D ones.", _small_guests_gain), *_LINK_CLAIMS),
        *_NOTES,
    ),
)

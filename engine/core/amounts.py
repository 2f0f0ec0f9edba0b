"""Units that differ by a factor, such as those of data and of its rates."""

from decimal import Decimal

_PREFIXES = ("", "k", "M", "G", "T", "P", "E")
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")

Ladder = dict[str, Decimal]  # each unit's size, ascending


def _ladder(stem: str, prefixes: tuple[str, ...], base: int, first: float = 1) -> Ladder:
    return {prefix + stem: Decimal(first) * base**power for power, prefix in enumerate(prefixes)}


# A unit converts to any other in its family, and is printed on its own ladder.
_FAMILIES = (
    (_ladder("B", _PREFIXES, 1000), _ladder("B", _BINARY, 1024)),
    (
        _ladder("B/s", _PREFIXES, 1000),
        _ladder("B/s", _BINARY, 1024),
        _ladder("b/s", _PREFIXES, 1000, 1 / 8),
    ),
    (_ladder("W", _PREFIXES, 1000),),
    (_ladder("FLOPS", _PREFIXES, 1000),),
    ({"units": Decimal(1)},),  # of a series that does not say what it counts
)
LADDERS = {unit: ladder for family in _FAMILIES for ladder in family[::-1] for unit in ladder}
SIZES: dict[str, Ladder] = {  # for each unit, those that convert to it
    unit: {name: size for ladder in family for name, size in ladder.items()}
    for family in _FAMILIES
    for ladder in family
    for unit in ladder
}


def converted(value: float, unit: str, wanted: str) -> float:
    """In decimals, so that 1.1 PB is 1,100 TB and not a hair more."""
    sizes = SIZES[unit]
    return float(Decimal(repr(float(value))) * sizes[unit] / sizes[wanted])


def handiest(value: float, unit: str) -> tuple[float, str]:
    """The same amount. It keeps its unit unless that would take too many digits."""
    if not value or 0.01 <= abs(value) < 10_000:
        return value, unit
    steps = [(converted(value, unit, name), name) for name in LADDERS[unit]]
    return next((step for step in reversed(steps) if abs(step[0]) >= 1), steps[0])

"""The units a series may be written in. A run counts all amounts in the unit of its capacity."""

import re
from dataclasses import dataclass

from ..core.units import show


@dataclass(frozen=True)
class Measure:
    """`name` is the unit of the series and of the drain; `amount` that of the capacity."""

    name: str
    amount: str
    per_second: float | None = None  # for a rate: the amount that 1 brings in a second

    def per_step(self, step: float) -> float:
        """The amount that a value of 1 brings in a step of this many seconds."""
        return 1.0 if self.per_second is None else self.per_second * step

    @property
    def flow(self) -> str:
        return self.name if self.per_second else f"{self.amount} a step"

    def show(self, amount: float) -> str:
        return show(amount, self.amount)

    def unit_of(self, option: str) -> str:
        """What a bare number counts in the capacity, the drain or the link."""
        return self.name if self.per_second and option != "capacity" else self.amount


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("plain", "units"),
        *(Measure(name, name) for name in ("B", "kB", "MB", "GB", "TB", "PB")),
        *(Measure(name, name) for name in ("KiB", "MiB", "GiB", "TiB")),
        Measure("B/s", "kB", 1e-3),
        Measure("kB/s", "MB", 1e-3),
        Measure("MB/s", "GB", 1e-3),
        Measure("GB/s", "TB", 1e-3),
        Measure("TB/s", "PB", 1e-3),
        Measure("Mb/s", "GB", 1e-3 / 8),
        Measure("Gb/s", "TB", 1e-3 / 8),
    )
}

_IN_HEADER = re.compile(
    r"(?<![a-z])(?P<prefix>[kmgtp]i?)?(?P<base>bytes?|bits?|b)"
    r"(?P<rate>ps|(?:/|[ _]per[ _]|_)s(?:ec(?:ond)?)?)?(?![a-z])",
    re.IGNORECASE,
)


def unit_choices() -> dict[str, str]:
    return {
        name: f"Values and drain in {measure.flow}; capacity in {measure.amount}."
        for name, measure in MEASURES.items()
    }


def measure_in(header: str) -> Measure:
    """The unit that a column's name states, as in `ingest_gb` or `Rate (Gb/s)`."""
    for match in _IN_HEADER.finditer(header):
        prefix, base, rate = match["prefix"] or "", match["base"], match["rate"] or ""
        if not prefix and len(base) == 1 and not rate:
            continue  # a lone b is a column's letter
        bits = base.lower().startswith("bit")
        if base == "b" and rate:
            bits = rate.lower() == "ps" or prefix[:1].isupper()
            if not bits:
                continue  # gb_s could be bits or bytes
        prefix = "k" if prefix.lower() == "k" else prefix.capitalize()
        name = prefix + ("b" if bits else "B") + ("/s" if rate else "")
        if name in MEASURES:
            return MEASURES[name]
    return MEASURES["plain"]

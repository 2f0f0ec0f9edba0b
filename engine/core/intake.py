"""The account of what happened to each row of an input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

LINES_KEPT = 10
Lines = Mapping[str, Sequence[int]]  # reason -> line numbers


@dataclass(frozen=True)
class Intake:
    """rows = jobs + skipped. Options such as `first` then choose `selected` of those jobs."""

    rows: int
    jobs: int
    skipped: dict[str, int] = field(default_factory=dict)  # reason -> rows
    adjusted: dict[str, int] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)  # reason -> its first line numbers
    notices: tuple[str, ...] = ()
    format: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # our field -> the file's column
    selected: int | None = None

    @classmethod
    def by_line(cls, jobs: int, skipped: Lines, adjusted: Lines, **more: Any) -> Self:
        """From every line that was skipped or adjusted."""
        return cls(
            rows=jobs + sum(map(len, skipped.values())),
            jobs=jobs,
            skipped={reason: len(lines) for reason, lines in skipped.items()},
            adjusted={reason: len(lines) for reason, lines in adjusted.items()},
            lines={why: sorted(at)[:LINES_KEPT] for why, at in {**skipped, **adjusted}.items()},
            **more,
        )

    def summary(self) -> dict[str, Any]:
        """The `input` object of `--json`."""
        return {
            "rows": self.rows,
            "jobs": self.jobs,
            "skipped": self.skipped,
            "adjusted": self.adjusted,
            "selected": self.jobs if self.selected is None else self.selected,
            "format": self.format,
            "columns": self.columns,
            "lines": self.lines,
            "notices": list(self.notices),
        }

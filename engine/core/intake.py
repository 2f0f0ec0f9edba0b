"""The account of what happened to each row of an input."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from .notices import Notice
from .units import count, plural

LINES_KEPT = 20
LINES_SHOWN = 5
# Such a row is no job of its own, but nothing in it is lost: it is part of another row's job.
EARLIER_ATTEMPT = "earlier attempt of a job"
RESIZED_PART = "earlier size of a resized job"
LATER_STRETCH = "later stretch of a job"
PARALLEL_TASK = "task of a parallel job"
JOINED = (EARLIER_ATTEMPT, RESIZED_PART, LATER_STRETCH, PARALLEL_TASK)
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

    @property
    def joined(self) -> dict[str, int]:
        """Those of `skipped` that are used, as part of a job."""
        return {reason: rows for reason, rows in self.skipped.items() if reason in JOINED}

    @property
    def left_out(self) -> dict[str, int]:
        """The rest of `skipped`. Only these are called skipped where people read it."""
        return {reason: rows for reason, rows in self.skipped.items() if reason not in JOINED}

    def reasons(self) -> Iterator[tuple[str, str, int, str]]:
        """What was done, why, how often, and the first lines at which."""
        done = {"skipped": self.left_out, "joined": self.joined, "adjusted": self.adjusted}
        for verb, reasons in done.items():
            for reason, rows in reasons.items():
                shown = self.lines.get(reason, [])[:LINES_SHOWN]
                more = ["..."] * (0 < len(shown) < rows)
                yield verb, reason, rows, ", ".join([*map(str, shown), *more])

    def account(self) -> Notice:
        """The counts, in the words that every page, report and command uses."""
        parts = [f"{count(self.jobs)} kept", f"{count(sum(self.left_out.values()))} skipped"]
        if joined := sum(self.joined.values()):
            parts.insert(1, f"{count(joined)} joined to those")
        text = f"{plural(self.rows, 'row')}: {', '.join(parts)}."
        if adjusted := sum(self.adjusted.values()):
            text += f" {plural(adjusted, 'adjustment')}."
        details = (
            Notice(
                f"{count(rows)} {verb}: {reason}" + (lines and f" (line{'s' * (rows > 1)} {lines})")
            )
            for verb, reason, rows, lines in self.reasons()
        )
        return Notice(text, tuple(details))

    def changes(self) -> list[Notice]:
        """The account, unless every row was taken as it stands."""
        return [self.account()] if self.skipped or self.adjusted else []

    def summary(self) -> dict[str, Any]:
        """The `input` object of `--json`."""
        return {
            "rows": self.rows,
            "jobs": self.jobs,
            "skipped": self.skipped,
            "joined": self.joined,
            "adjusted": self.adjusted,
            "selected": self.jobs if self.selected is None else self.selected,
            "format": self.format,
            "columns": self.columns,
            "lines": self.lines,
            "notices": list(self.notices),
        }

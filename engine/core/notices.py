"""How the user is told that something was adjusted, skipped, cleared or replaced.

Pages, reports and commands all show the same Notice, each in its own way.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from .units import listing


@dataclass(frozen=True)
class Notice:
    text: str
    details: tuple[Self, ...] = ()  # folded away on a page, and indented on a terminal
    undo: Mapping[str, Any] | None = None  # option -> the value that takes the change back
    warning: bool = False  # the figures mislead whoever misses it

    def lines(self) -> Iterator[str]:
        yield self.text
        yield from (f"  {line}" for detail in self.details for line in detail.lines())

    def in_a_line(self) -> str:
        """For a list of sentences."""
        details = "; ".join(detail.in_a_line().removesuffix(".") for detail in self.details)
        return f"{self.text} {details}." if details else self.text

    def plain(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {**vars(self), "details": [detail.plain() for detail in self.details]}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        return cls(**{**plain, "details": tuple(map(cls.from_plain, plain["details"]))})

    def without_undo(self) -> Self:
        """For where there is no form to take it back in."""
        return replace(self, undo=None, details=tuple(each.without_undo() for each in self.details))


def as_warnings(lines: Iterable[str]) -> list[Notice]:
    return [Notice(line, warning=True) for line in lines]


def attributed(each: Sequence[Iterable[Notice]], names: Sequence[str]) -> list[Notice]:
    """The notices of several runs, each said once, as in `A and C: ...`."""
    whose: dict[tuple[str, ...], tuple[Notice, list[str]]] = {}
    for notices, name in zip(each, names, strict=True):
        for notice in notices:
            whose.setdefault(tuple(notice.lines()), (notice, []))[1].append(name)
    found = []
    for notice, who in whose.values():
        # A page's form holds the last run, so only a change to that alone can be undone there.
        own = notice if who == [names[-1]] else notice.without_undo()
        found.append(replace(own, text=f"{listing(who)}: {own.text}") if any(who) else own)
    return found

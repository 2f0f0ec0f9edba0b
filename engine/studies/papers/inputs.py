"""Which input a study runs on, and what the reader is told about it."""

from dataclasses import dataclass

from ...core import library
from ...core.sources import display_name
from ...sharing import open_scenario
from ...traces.archive import LOGS, fetched
from .study import Study


@dataclass(frozen=True)
class Input:
    source: str
    original: bool  # it is what the paper used, so the published values are comparable
    note: str


def choose_input(study: Study, given: str | None = None) -> Input:
    """The given input, else the paper's log if the library has it, else the study's sample."""
    if not study.takes_input:
        return Input(
            study.sample, True, "This study has its own input, not yours." if given else ""
        )
    if given and given.lower().endswith(".toml"):
        given = open_scenario(given, None, {}).source  # a study sets every other option itself
    source = given or next(filter(None, map(_in_library, study.logs)), study.sample)
    name = display_name(source)
    if not study.logs:
        own = source == study.sample
        return Input(source, own, "" if own else f"Run on {name}, not on the study's own input.")
    if log := next((log for log in study.logs if _is_log(source, log)), None):
        return Input(source, True, f"Run on the real log: {LOGS[log].title}.")
    what = f"the synthetic sample '{name}'" if source == study.sample else name
    return Input(
        source,
        False,
        f"Run on {what}, not on the paper's log: compare patterns, not values. "
        f"To get the real one: schedscope fetch {study.logs[0]}",
    )


def _in_library(log: str) -> str | None:
    uploads = (entry for entry in library.entries("batch") if LOGS[log].stem in entry.name)
    entry = fetched(LOGS[log]) or next(uploads, None)
    return entry.reference if entry else None


def _is_log(source: str, log: str) -> bool:
    entry = fetched(LOGS[log])
    names = (entry.name, entry.reference) if entry else ()
    return source in names or LOGS[log].stem in display_name(source)

"""A presenter's sequence of captioned moments, as the browser sends it and as a saved file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tomli_w
from pydantic import Field, ValidationError

from ..engine.core.errors import InputError
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario
from ..engine.core.stored import read_toml
from ..engine.labs import files_of
from ..engine.sharing import to_query
from ..engine.studies.compare import labels
from ..engine.studies.pseudonyms import has_pseudonyms, set_pseudonyms, without_names
from ..engine.traces.trust.verdict import Trust
from .place import Place
from .services import scenario_for, services, trusts_at_hand

FORMAT_VERSION = 1
MOST_MOMENTS = 200  # as in assets/player/dash/bookmarks.js


class Moment(Place):
    """One run, or two on one clock, at a place."""

    caption: str = Field("", max_length=300)
    lab: str = "batch"
    runs: tuple[str, ...] = Field(min_length=1, max_length=2)  # the queries of their links

    def scenarios(self) -> list[Scenario]:
        return [scenario_for({"lab": self.lab, "query": query}) for query in self.runs]

    def plain(self) -> dict[str, Any]:
        return {"caption": self.caption, "lab": self.lab, "runs": self.runs} | super().plain()


@dataclass(frozen=True)
class Slide:
    """A moment whose runs have been made."""

    moment: Moment
    runs: Sequence[Run]
    trusts: Sequence[Trust | None]

    @property
    def labels(self) -> list[str]:
        return labels(self.runs) if len(self.runs) > 1 else [""]


def concealed(moments: Sequence[Moment], anyway: bool = False) -> list[Moment]:
    """For export: if one run has pseudonyms, so do all but those on a sample."""
    shown = [moment.scenarios() for moment in moments]
    if not (anyway or any(has_pseudonyms(each) for runs in shown for each in runs)):
        return list(moments)
    return [_concealed(moment, runs) for moment, runs in zip(moments, shown, strict=True)]


def _concealed(moment: Moment, scenarios: list[Scenario]) -> Moment:
    plain = [each for each in scenarios if not has_pseudonyms(each)]
    samples = all(name in kind.samples for each in plain for _, name, kind in files_of(each))
    if samples and len(plain) == len(scenarios):
        return moment
    caption = moment.caption  # it starts as the step's sentence, which may hold names
    for each in plain:
        caption = without_names(caption, each)
    runs = tuple(to_query(set_pseudonyms(each, True)) for each in scenarios)
    return moment.model_copy(update={"runs": runs, "caption": caption})


def slides(moments: Sequence[Moment]) -> list[Slide]:
    made = {
        scenario: services().cache.run(scenario)
        for scenario in dict.fromkeys(each for moment in moments for each in moment.scenarios())
    }
    shown = [(moment, [made[each] for each in moment.scenarios()]) for moment in moments]
    return [Slide(moment, runs, trusts_at_hand(runs)) for moment, runs in shown]


def from_json(text: str | bytes) -> list[Moment]:
    try:
        return _parse(json.loads(text))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise InputError("The browser's list of moments is damaged. Reload the page.") from None


def to_toml(moments: Sequence[Moment]) -> str:
    return tomli_w.dumps({"version": FORMAT_VERSION, "moment": [each.plain() for each in moments]})


def from_toml(content: bytes) -> list[Moment]:
    values = read_toml(content, "sequence", FORMAT_VERSION)
    if not values.get("moment"):
        raise InputError("This file has no [[moment]]. Choose one saved from the Moments page.")
    if strays := set(values) - {"moment"}:
        raise InputError(f"A sequence has no setting '{min(strays)[:40]}'. Remove that line.")
    return _parse(values["moment"])


def _parse(given: object) -> list[Moment]:
    if not isinstance(given, list) or len(given) > MOST_MOMENTS:
        raise InputError(f"A sequence is a list of at most {MOST_MOMENTS} moments. Split it.")
    moments = []
    for number, values in enumerate(given, 1):
        try:
            moments.append(Moment.model_validate(values))
            moments[-1].scenarios()
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f", '{str(name)[:40]}'" for name in first["loc"][:1])
            raise InputError(f"Moment {number}{where}: {first['msg']}. Correct it.") from None
        except InputError as error:
            raise InputError(f"Moment {number}: {error}") from None
    return moments

"""Figures that a question's prose spells out, and that a variant must not make false."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from ...core.durations import SECONDS
from ...core.errors import InputError
from ...core.units import duration, percent
from ..formulas import NOUNS, Formulas
from .inputs import Time

_COUNTING = "one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: float(value) for value, word in enumerate(_COUNTING.split(), 1)}
_WORDS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_NUMBER = rf"(?<![\w.])(?:\d+(?:,\d{{3}})*(?:\.\d+)?|(?:{'|'.join(_WORDS)})\b)"
_TERM = rf"({_NUMBER})[ -]?({'|'.join(sorted(SECONDS, key=len, reverse=True))})\b"
_TIME = re.compile(rf"(?i)(?:{_TERM} ?)+|\b(?:half an hour|an hour|a minute|a day)\b")
_NAMED = {"half an hour": 1800.0, "an hour": 3600.0, "a minute": 60.0, "a day": 86400.0}
_BARE = re.compile(rf"(?i)(?<!job )(?<!task )(?=\d)({_NUMBER})(?![\w%]| (?:{'|'.join(NOUNS)}))")
_RATIO = re.compile(rf"(?i)\b(?:twice|hal[fv]|doubl)|({_NUMBER}) times")


@dataclass
class Quotes:
    kept: set[float] = field(default_factory=set)  # the seconds of times that are not varied
    ratios: set[float] = field(default_factory=set)  # times in these ratios stay so
    conditions: list[str] = field(default_factory=list)  # results that must stay as they are
    notes: list[str] = field(default_factory=list)


def _value(number: str) -> float:
    return _WORDS.get(number.lower()) or float(number.replace(",", ""))


def _seconds(words: str) -> float:
    terms = re.findall(_TERM, words.lower())
    return _NAMED.get(words.lower()) or sum(_value(n) * SECONDS[unit] for n, unit in terms)


def quotes_in(
    texts: Iterable[str],
    times: Sequence[Time],
    declared: Mapping[str, str],
    formulas: Formulas,
    runs: Sequence[str],
) -> Quotes:
    """`times` are those that would be varied, and `formulas` has the lesson's own runs."""
    prose = " ".join(re.sub(r"\{[^{}]*\}", "_", " | ".join(texts)).split())
    quotes, results = Quotes(), dict(_timed_results(formulas, runs))
    for found in _TIME.finditer(prose):
        words, seconds = found[0].strip(), _seconds(found[0].strip())
        same = [name for name, value in results.items() if duration(value) == duration(seconds)]
        if any(time.seconds == seconds for time in times):
            quotes.kept.add(seconds)
            quotes.conditions += [f"{name} == {results[name]!r}" for name in same]
            quotes.notes.append(f"quotes '{words}', so that time is not varied")
        elif seconds and (formula := next(iter(same), None) or _difference(results, seconds)):
            raise _made_false(words, f"{formula}:duration", f"{seconds:g}:duration")
        else:
            quotes.notes.append(f"says '{words}' to every student, which nothing checks")
    for found in re.finditer(r"(\d+(?:\.\d+)?) ?%", prose):
        for run in runs:
            own = formulas.results(run)
            for name, value in own.run.metrics.items():
                metric = own.lab.metrics.get(name)
                is_share = metric and metric.unit == "percent" and 0 < value < 1
                if is_share and found[1] in (percent(value)[:-1], f"{100 * value:.0f}"):
                    raise _made_false(found[0], f"{run}.{name}", f"{found[1]} / 100:percent")
    rest = _TIME.sub("_", prose)
    for number in dict.fromkeys(_BARE.findall(rest)):
        if alike := {time.seconds for time in times if time.figure == _value(number)}:
            quotes.kept |= alike
            quotes.notes.append(f"quotes '{number}', so that time is not varied")
    for name, first in declared.items():
        if re.search(rf"(?<![\w.]){re.escape(first)}(?!\w|\.\d)", prose):
            quotes.notes.append(f"says '{first}'. If that is ${name}, write it as a formula")
    quotes.ratios = {_value(number) if number else 2 for number in _RATIO.findall(rest)} - {0, 1}
    return quotes


def _timed_results(formulas: Formulas, runs: Iterable[str]) -> Iterator[tuple[str, float]]:
    for run in runs:
        results = formulas.results(run)
        for name, value in results.run.metrics.items():
            metric = results.lab.metrics.get(name)
            if metric and metric.unit == "duration" and math.isfinite(value):
                yield f"{run}.{name}", float(value)
        jobs = results.jobs.head(20)
        for column in jobs.columns.intersection(["start", "end", "wait"]):
            for job, value in zip(jobs["job_id"], jobs[column], strict=True):
                if math.isfinite(value):
                    yield f"{run}.{column}[{job if job.isalnum() else repr(job)}]", float(value)


def _difference(results: Mapping[str, float], seconds: float) -> str | None:
    """Between two runs, in one result."""
    for (low, least), (high, most) in combinations(sorted(results.items(), key=lambda r: r[1]), 2):
        if low.partition(".")[2] == high.partition(".")[2] and math.isclose(most - least, seconds):
            return f"{high} - {low}"
    return None


def _made_false(words: str, formula: str, constant: str) -> InputError:
    return InputError(
        f"It quotes '{words}', which other numbers would make false. Write a formula in its "
        f"place, such as {{{formula}}}, or {{{constant}}} if it holds for every student."
    )

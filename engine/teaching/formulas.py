"""Formulas over a lesson's runs, such as `easy.start[B] < fcfs.start[B]`.

Python's parser reads them, but nothing is executed: `_value` knows a few kinds of node, and a name
is only ever a key into a run's results.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, unknown
from ..core.run import Kind, Run
from ..core.units import UNITS, show
from ..labs import get_lab
from ..sites.summary import memory
from ..traces.groups import waits_of
from .site import SiteResults

Result = float | str | bool

CONSTANTS = {"minute": 60.0, "hour": 3600.0, "day": 86400.0}
NOUNS = ("job", "link", "message", "node", "processor", "task", "time", "CPU", "GPU")
KNOWN_UNITS = (*UNITS, "memory", *NOUNS)

_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Each comparison, as the signs of the difference under which it holds.
_SIGNS = {
    ast.Eq: [0],
    ast.NotEq: [-1, 1],
    ast.Lt: [-1],
    ast.LtE: [-1, 0],
    ast.Gt: [1],
    ast.GtE: [0, 1],
}
_AS_RUN = ("submit", "start", "end", "size", "runtime", "requested")  # no lab's table alters them
_FIGURE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


class Results:
    """What formulas may ask of one run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.lab = get_lab(run.scenario.lab)
        self.site = SiteResults(run) if "site" in run.facts else None

    @cached_property
    def jobs(self) -> pd.DataFrame:
        """The columns of `--jobs`, the run's own, the start first promised, and the runtime."""
        run = self.run
        plans = run.intervals[run.intervals["kind"] == Kind.PLAN].sort_values("born")
        promised = plans.groupby("job")["start"].first().reindex(run.jobs.index)
        derived = {"promised": promised, "runtime": run.jobs["end"] - run.jobs["start"]}
        table = pd.DataFrame({**derived, **run.jobs, **self.lab.job_table(run)})
        return table.join(self.site.jobs) if self.site else table

    def figure(self, name: str) -> Any:
        known = self.run.scenario.model_dump() | {"resources": self.run.resources.count}
        for option in self.run.scenario.files():
            del known[option]  # for a lesson's own input, a scratch path
        if (downtime := self.run.tables.get("downtime")) is not None:
            known |= {"down_from": downtime["start"].min(), "down_until": downtime["end"].max()}
        known |= self.run.metrics
        if name not in known:
            raise unknown("metric or option", name, self.run.metrics | known)
        return known[name]

    def of(self, column: str, name: str) -> Any:
        """Of a job, or of a site's node or account."""
        if not self.site or column not in self.site.parts:
            return self.of_job(column, name)
        noun, values = self.site.parts[column]
        if name not in values:
            raise unknown(noun, name, list(values)[:30])
        return values[name]

    def of_job(self, column: str, job: str) -> Any:
        # The whole table takes about as long as a small run, and homework makes hundreds of those.
        if column in _AS_RUN and column in self.run.jobs:
            return self.run.jobs[column].iat[self.row(job)]
        if column == "wait" and "eligible" in self.run.jobs:
            return waits_of(self.run.jobs).iat[self.row(job)]
        if column not in self.jobs:
            raise unknown("column", column, self.jobs.columns)
        return self.jobs[column].iat[self.row(job)]

    def row(self, job: str) -> int:
        ids = self.run.jobs["job_id"].tolist()
        if job not in ids:
            raise unknown("job", job, ids[:30])
        return self.run.job_row(job)

    def at_time(self, curve: str, time: float) -> Any:
        series = self.run.series
        if curve not in series:
            raise unknown("curve", curve, series.columns.drop("time"))
        return series[curve].iat[max(0, np.searchsorted(series["time"], time, "right") - 1)]

    def of_at_time(self, curve: str, name: str, time: float) -> float:
        if not self.site or curve not in ("priority", "usage") or time < 0:
            raise InputError(
                "Only a run on a site has figures for one name at a time, which cannot be "
                "negative: run.priority[job](time) and run.usage[account](time)."
            )
        if curve == "usage":
            return self.site.usage(name, time)
        return self.site.priority(self.row(name), time)


class Formulas:
    def __init__(self, runs: Mapping[str, Run]) -> None:
        self._runs = {name: Results(run) for name, run in runs.items()}

    def results(self, name: str) -> Results:
        if name not in self._runs:
            raise unknown("run", name, self._runs)
        return self._runs[name]

    def number(self, formula: str) -> float:
        return self._number(_parse(formula))

    def holds(self, condition: str) -> bool:
        tree = _parse(condition)
        if not _questions(tree):
            raise InputError(f"'{condition}' asks nothing of a run. Make it test a result.")
        return self._truth(tree)

    def evidence(self, condition: str) -> str:
        """What the runs give for each result that a condition names."""
        found = {ast.unparse(node): self._value(node) for node in _questions(_parse(condition))}
        return ", ".join(
            f"{name} = {value:.10g}" if isinstance(value, float) else f"{name} = {value}"
            for name, value in found.items()
        )

    def fill(self, text: str) -> str:
        """Put figures in place of each `{formula}` or `{formula:unit}`."""

        def figure(match: re.Match[str]) -> str:
            if match[0] in ("{{", "}}"):
                return match[0][0]
            if match[1] is None:
                raise InputError(f"A '{match[0]}' has no partner. Add one, or write it twice.")
            formula, unit = split_unit(match[1])
            tree = _parse(formula)
            value = self._value(tree)
            if not unit and isinstance(tree, ast.Attribute):
                results = self._owner(tree)
                if tree.attr in results.run.metrics:
                    return results.lab.spell(results.run, tree.attr)
            return spell(value, unit)

        return _FIGURE.sub(figure, text)

    def _value(self, node: ast.expr) -> Result:
        match node:
            case ast.Constant(str() | int() | float() as constant):
                return _plain(constant, node)
            case ast.Name(id=name):
                if name not in CONSTANTS:
                    raise InputError(
                        f"'{name}' means nothing alone. Write run.metric or run.column[job], and "
                        "put text in quotes."
                    )
                return CONSTANTS[name]
            case ast.Attribute():
                return _plain(self._owner(node).figure(node.attr), node)
            case ast.Subscript(ast.Attribute() as column, ast.Name(key) | ast.Constant(key)):
                return _plain(self._owner(column).of(column.attr, str(key)), node)
            case ast.Call(
                ast.Subscript(ast.Attribute() as curve, ast.Name(key) | ast.Constant(key)),
                [time],
                [],
            ):
                value = self._owner(curve).of_at_time(curve.attr, str(key), self._number(time))
                return _plain(value, node)
            case ast.Call(ast.Attribute() as curve, [time], []):
                return _plain(self._owner(curve).at_time(curve.attr, self._number(time)), node)
            case ast.Call(ast.Name("abs"), [value], []):
                return abs(self._number(value))
            case ast.Call(ast.Name("min" | "max" as name), [_, *_] as values, []):
                return (min if name == "min" else max)(map(self._number, values))
            case ast.UnaryOp(ast.USub(), operand):
                return -self._number(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return not self._truth(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                a, b = self._number(left), self._number(right)
                undefined = isinstance(sign, ast.Div) and not b
                return _plain(math.nan if undefined else _ARITHMETIC[type(sign)](a, b), node)
            case ast.BoolOp(joint, parts):
                # Every part is worked out, so that a mistake in a later one cannot hide.
                truths = [self._truth(part) for part in parts]
                return all(truths) if isinstance(joint, ast.And) else any(truths)
            case ast.Compare(left, signs, others) if all(type(sign) in _SIGNS for sign in signs):
                terms = [self._value(term) for term in (left, *others)]
                orders = [_order(a, b, node) for a, b in pairwise(terms)]
                return all(o in _SIGNS[type(s)] for o, s in zip(orders, signs, strict=True))
        raise _not_allowed(node)

    def _owner(self, node: ast.Attribute) -> Results:
        if not isinstance(node.value, ast.Name):
            raise _not_allowed(node)
        return self.results(node.value.id)

    def _number(self, node: ast.expr) -> float:
        value = self._value(node)
        if isinstance(value, str):
            raise InputError(f"'{ast.unparse(node)}' is text. A number is needed there.")
        return float(value)

    def _truth(self, node: ast.expr) -> bool:
        value = self._value(node)
        if not isinstance(value, bool):
            raise InputError(f"'{ast.unparse(node)}' is not true or false. Compare it, as with ==.")
        return value


def split_unit(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*):\s*(\w+)\s*", text, re.DOTALL)
    if match and match[2] not in KNOWN_UNITS:
        raise unknown("unit", match[2], KNOWN_UNITS)
    return (match[1], match[2]) if match else (text, "")


def spell(value: Any, unit: str) -> str:
    if isinstance(value, str):
        return value
    if unit == "memory" and not pd.isna(value):
        return memory(value)
    return show(None if pd.isna(value) else float(value), unit or "number")


def _parse(formula: str) -> ast.expr:
    try:
        if len(formula) > 400:
            raise SyntaxError("it is longer than 400 characters")
        if "\\" in formula:  # an escape could spell text that cannot be written out
            raise SyntaxError("it holds a backslash")
        tree = ast.parse(" ".join(formula.split()), mode="eval").body
        if len(list(ast.walk(tree))) > 200:
            raise SyntaxError("it has too many parts")
        return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", "it is nested too deeply")
        raise InputError(
            f"Cannot read the formula '{formula[:80]}': {cause}. One that reads is "
            "easy.start[B] == 10 * minute."
        ) from None


def _questions(node: ast.AST) -> list[ast.expr]:
    """The parts of a formula that are put to a run."""
    match node:
        case ast.Attribute() | ast.Subscript() | ast.Call(func=ast.Attribute() | ast.Subscript()):
            return [node]
    return [found for child in ast.iter_child_nodes(node) for found in _questions(child)]


def _plain(value: Any, node: ast.expr) -> Result:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if pd.isna(value) or not abs(value) < 1e30:
        raise InputError(
            f"'{ast.unparse(node)[:80]}' has no value in this run. Use another result."
        )
    return float(value)


def _order(a: Result, b: Result, node: ast.expr) -> int:
    if isinstance(a, str) and isinstance(b, str):
        return (a > b) - (a < b)
    if isinstance(a, str) or isinstance(b, str):
        raise InputError(f"'{ast.unparse(node)}' compares text with a number. Use two of a kind.")
    return 0 if math.isclose(a, b, abs_tol=1e-9) else (a > b) - (a < b)


def _not_allowed(node: ast.expr) -> InputError:
    return InputError(
        f"A formula cannot hold '{ast.unparse(node)[:80]}'. It may have run.metric, "
        "run.column[job], run.curve(time), numbers, + - * /, min, max, abs, comparisons, "
        "and, or, not."
    )

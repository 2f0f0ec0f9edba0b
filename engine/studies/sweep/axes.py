"""An option to vary and its values, as in `policy=fcfs,easy` or `load=0.8..1.2:0.1`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from ...core.errors import InputError
from ...core.lists import doubt_in, split_list
from ...core.quantities import GROUPED
from ...core.scenario import Value, as_text

MOST_RUNS = 10_000
DEFAULT = "default"  # stands for an option left empty

_NUMBER = (
    rf"[-+−]?(?:(?:{GROUPED}|\d{{1,30}})(?:\.\d{{1,30}})?|\.\d{{1,30}})(?:[eE][-+]?\d{{1,2}})?"
)
_END = rf"({_NUMBER})( ?[a-zA-Z%/]+)?"
_RANGE = re.compile(rf"{_END} *\.\. *{_END}(?: *: *([xX×]?){_END})?", re.ASCII)
_BEGINS = rf"{_NUMBER}(?: ?[a-zA-Z%/]+)? *\.\."
_NAMED_RANGE = re.compile(rf"((?!{_BEGINS}).*?[:=]) *({_BEGINS}[^=]*?)(/\w+=.*)?", re.ASCII)


@dataclass(frozen=True)
class Axis:
    option: str
    values: tuple[str, ...]  # as typed; the scenario decides what they mean
    ranges: str = ""  # the text that they were expanded from

    def __str__(self) -> str:
        separator = "|" if any("," in value for value in self.values) else ","
        listed = separator.join(self.values) + "|" * (separator == "|" and len(self.values) == 1)
        return f"{self.option}={self.ranges or listed}"

    @property
    def doubt(self) -> str:
        """What to tell someone whose commas may have been meant otherwise."""
        parted = len(_items(self.ranges)) > 1 and "|" not in self.ranges
        return f"In {self.option}, {said}" if parted and (said := doubt_in(self.ranges)) else ""


def spell(value: Value) -> str:
    return DEFAULT if value is None else as_text(value)


def parse_axis(text: str) -> Axis:
    option, equals, values = text.partition("=")
    if not equals or not option.strip():
        raise InputError(
            f"Cannot tell what '{text[:80]}' varies. Write an option and its values, as in "
            "policy=fcfs,easy or load=0.8..1.2:0.1.",
            "vary",
        )
    return axis_of(option, values)


def axis_of(option: str, values: Value | Iterable[Value | Iterable[Value]]) -> Axis:
    """From text or from a list. In text, `|` separates values that hold commas themselves."""
    option = option.strip().removeprefix("--").replace("-", "_")
    if isinstance(values, str):
        listed = (value for item in _items(values) if item for value in _expand(item))
    else:
        listed = (_spell_item(v) for v in (values if isinstance(values, Iterable) else [values]))
    spelled = list(islice(listed, MOST_RUNS + 1))
    if len(spelled) > MOST_RUNS:
        raise _too_long(option)
    if not spelled:
        raise InputError(f"{option[:80]} has no values to try. List some, with commas.", "vary")
    return Axis(option, tuple(spelled), values.strip() if isinstance(values, str) else "")


def _items(text: str) -> list[str]:
    if "|" in text:
        return [item.strip() for item in text.split("|")]
    items = split_list(text)
    # `12,100..200` is a value and a range, but `1,152..2,304:128` makes sense only as one range.
    if _RANGE.fullmatch(text.strip()) and ("," in text.partition("..")[2]):
        try:
            ends = [_expand(item)[-1] for item in items]
        except InputError:
            return [text.strip()]
        if ":" in ends[-1] or re.search(r",0\d\d", text):
            return [text.strip()]
    return items


def _spell_item(value: Value | Iterable[Value]) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_spell_item, value))
    return spell(float(value) if isinstance(value, float) else value)  # NumPy's floats too


def _expand(item: str) -> list[str]:
    """`0..10` counts in ones, `0..1:0.25` in quarters, and `64..1024:x2` doubles.

    A range may follow a name, as in `cpu:0..8` or `gpu:0..2/gpus=8`, and have one unit, as in
    `1%..5%`.
    """
    if named := _NAMED_RANGE.fullmatch(item):
        return [named[1] + value + (named[3] or "") for value in _expand(named[2])]
    match = _RANGE.fullmatch(item)
    if not match:
        if re.match(_BEGINS, item):
            raise _bad_range(item, "cannot be read")
        return [item]
    first, unit, last, last_unit, multiplies, by, step_unit = match.groups("")
    if len({each.strip() for each in (unit, last_unit, step_unit) if each}) > 1:
        raise _bad_range(item, "mixes units")
    unit = unit or last_unit or step_unit
    sign = "+" if unit.strip() == "%" and first[0] in "+-−" else "-"  # a change keeps its plus
    # Decimals, so that 0.1 + 0.2 is spelled 0.3.
    low, high, step = (
        Decimal(text.replace(",", "").replace("−", "-")) for text in (first, last, by or "1")
    )
    if low > high:
        raise _bad_range(item, "runs backwards")
    if (step <= 1 or low <= 0) if multiplies else step <= 0:
        raise _bad_range(item, "never reaches its end")
    if not by and any(end != end.to_integral_value() for end in (low, high)):
        raise _bad_range(item, "needs a step")
    values = []
    while low <= high:
        values.append(f"{low.normalize():{sign}f}{unit}")
        low = low * step if multiplies else low + step
        if len(values) > MOST_RUNS:
            raise _too_long(item)
    return values


def _bad_range(item: str, fault: str) -> InputError:
    return InputError(
        f"The range '{item[:80]}' {fault}. Write one as 0..10, as 0.5..2:0.25 with a step, or "
        "as 64..1024:x2 with a factor.",
        "vary",
    )


def _too_long(what: str) -> InputError:
    return InputError(
        f"'{what[:80]}' has more than {MOST_RUNS:,} values, the limit for a sweep. "
        "Take larger steps.",
        "vary",
    )

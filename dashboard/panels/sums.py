"""Sums for transfer time and power, with inputs that can be changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dash import Dash, Input, Output, dcc, html

from ...engine.buffer.sums import SKA_FIGURES, power_megawatts, transfer_days
from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.quantities import Range, read
from ...engine.core.run import Run
from ...engine.core.units import amount, duration, number, rounded_up
from .base import Panel

_FIELDS = {
    "petabytes": ("Data", "PB"),
    "gigabits": ("Link", "Gb/s"),
    "petaflops": ("Computing", "PFLOPS"),
    "efficiency": ("GFLOPS per watt", "number"),
    "budget": ("Power budget", "MW"),
}
_RANGE = Range(1e-9, 1e9)


def _transfer(petabytes: float, gigabits: float) -> tuple[str, str]:
    days = transfer_days(petabytes, gigabits)
    return (
        f"{number(days)} days" if days >= 2 else duration(days * 86400),
        f"to move {number(petabytes)} PB at {number(gigabits)} Gb/s. Doing it in one day takes "
        f"{amount(rounded_up(gigabits * days, 'Gb/s'), 'Gb/s')}.",
    )


def _power(petaflops: float, efficiency: float, budget: float) -> tuple[str, str]:
    power = power_megawatts(petaflops, efficiency)
    rest = "of the budget is left for moving data" if power <= budget else "is over the budget"
    return f"{number(power)} MW", f"for computing alone. {number(abs(budget - power))} MW {rest}."


_SUMS: dict[str, tuple[str, tuple[str, ...], Callable[..., tuple[str, str]]]] = {
    "transfer": ("Emptying a central buffer", ("petabytes", "gigabits"), _transfer),
    "power": ("Power", ("petaflops", "efficiency", "budget"), _power),
}


def answer(name: str, *typed: Any) -> list[Any]:
    _, inputs, work_out = _SUMS[name]
    try:
        values = [
            read(text or "", _FIELDS[key][1], _FIELDS[key][0], _RANGE)
            for key, text in zip(inputs, typed, strict=True)
        ]
    except InputError as error:
        return [html.Span(str(error), className="error")]
    figure, rest = work_out(*values)
    return [html.Strong(figure), rest]


def _field(key: str) -> html.Div:
    name, unit = _FIELDS[key]
    label = name if unit == "number" else f"{name} ({unit})"
    box = dcc.Input(
        id=f"sum-{key}",
        type="text",
        value=f"{SKA_FIGURES[key]:g}",
        persistence=True,
        persistence_type="memory",
    )
    return html.Div([html.Label(label, htmlFor=f"sum-{key}"), box], className="field")


def _content(run: Run, progress: Progress) -> html.Div:
    cards = [
        html.Div(
            [
                html.H2(title),
                html.Div([_field(key) for key in inputs], className="row"),
                html.Output(id=f"sum-{name}"),
            ],
            className="card prose sums",
        )
        for name, (title, inputs, _) in _SUMS.items()
    ]
    return html.Div(cards, className="figures")


def _register(app: Dash) -> None:
    for name, (_, inputs, _) in _SUMS.items():
        boxes = [Input(f"sum-{key}", "value") for key in inputs]
        app.callback(Output(f"sum-{name}", "children"), *boxes)(partial(answer, name))


SUMS = Panel("sums", "Transfer and power", content=_content, register=_register)

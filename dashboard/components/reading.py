"""The questions about how to read a log, with a preview of its rows.

Each control's id is `{"reading": NAME}`, where NAME is an option, `columns:FIELD` or `units:FIELD`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ...engine.core.errors import InputError
from ...engine.core.scenario import Value
from ...engine.tables.dates import YEARLESS
from ...engine.traces.fields import FIELDS, TIMED, assignments
from ...engine.traces.options import TraceOptions
from ...engine.traces.preview import Preview, preview
from ...engine.traces.readers.columns import missing_fields
from .cards import plain_table
from .controls import aria

_UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
_MAIN = ("submit", "runtime", "size", "requested", "start", "end", "user", "job_id")
_COMMON = ("nodes", "cpus", "gpus", "wait", "eligible", "account", "partition", "queue", "state")


def answers(values: Sequence[Any], ids: Sequence[Mapping[str, str]]) -> dict[str, Value]:
    """The controls' values, as reading options."""
    options: dict[str, Value] = {}
    for id, value in zip(ids, values, strict=True):
        option, _, field = id["reading"].partition(":")
        if value and field:
            earlier = f"{options[option]}," if option in options else ""
            options[option] = f"{earlier}{field}={value}"
        elif value:
            options[option] = value
    return options


def reading_form(options: TraceOptions) -> html.Details:
    try:
        rows = preview(options.replace(columns=None))
    except InputError:
        rows = None  # the report says why
    general = ("size_by", "date_order", "decimal", "format") if rows else ("format",)
    controls = [
        *(_option(options, name) for name in general),
        _typed(options, "timezone", "such as Europe/Berlin"),
    ]
    parts: list[Component] = [
        html.Summary("Preview, and choose how it is read"),
        html.P(
            "On a file of yours, answers that work are kept as you give them.", className="hint"
        ),
    ]
    if rows:
        if options.year or any(YEARLESS.fullmatch(cell) for row in rows.rows for cell in row):
            controls.insert(0, _typed(options, "year", "of the earliest date"))
        parts += [
            html.Div(plain_table(rows.header[:40], (row[:40] for row in rows.rows)), id="preview"),
            html.Div(
                [*(_column(options, rows, name) for name in _MAIN), *controls], className="answers"
            ),
            _other_columns(options, rows),
        ]
    else:
        unused = html.Details(id="other-columns", hidden=True)
        parts += [html.Div(controls, className="answers"), unused]
    return html.Details(parts, id="reading", className="card prose")


def _other_columns(options: TraceOptions, rows: Preview) -> html.Details:
    units = assignments(options.units, TIMED, "units")

    def unit(name: str) -> html.Div:
        return _choice(f"units:{name}", f"{FIELDS[name].label}, in", _UNITS, units.get(name))

    timed = [name for name in TIMED if name in (*_MAIN, "wait", *rows.columns)]
    common = [*(_column(options, rows, name) for name in _COMMON), *map(unit, timed)]
    rare = [_column(options, rows, name) for name in FIELDS if name not in (*_MAIN, *_COMMON)]
    rare += [unit(name) for name in TIMED if name not in timed]
    return html.Details(
        [
            html.Summary("Other columns, and units"),
            html.Div(common, className="answers"),
            html.Details([html.Summary("Rarer columns"), html.Div(rare, className="answers")]),
        ],
        id="other-columns",
    )


def _typed(options: TraceOptions, name: str, hint: str) -> html.Div:
    value = str(getattr(options, name) or "")
    box = dcc.Input(id={"reading": name}, type="text", value=value, placeholder=hint, debounce=True)
    return _field(name, TraceOptions.options()[name].label, box)


def _option(options: TraceOptions, name: str) -> html.Div:
    option = TraceOptions.options()[name]
    choices = {
        value: f"{value}: {about}" if name in ("date_order", "decimal") else about
        for value, about in option.allowed().items()
    }
    return _choice(name, option.label, choices, getattr(options, name))


def _column(options: TraceOptions, rows: Preview, name: str) -> html.Div:
    chosen = assignments(options.columns, FIELDS, "columns").get(name)
    choices = {column: column for column in rows.header}
    found = rows.columns.get(name)
    hint = found or ("nodes or CPUs" if name == "size" else "none")
    needed = name in missing_fields(rows.columns)
    field = _choice(
        f"columns:{name}",
        FIELDS[name].label,
        choices,
        chosen,
        "choose a column" if needed else hint,
    )
    return html.Div(field, className="needed" if needed else "")


def _choice(
    name: str, label: str, choices: Mapping[str, str], value: Any, hint: str = "from the file"
) -> html.Div:
    listed: Any = [{"label": words, "value": choice} for choice, words in choices.items()]
    control = dcc.Dropdown(
        id={"reading": name}, options=listed, value=value, placeholder=hint, searchable=False
    )
    return _field(name, label, control)


def _field(name: str, label: str, control: Component) -> html.Div:
    return html.Div(
        [html.Label(label), control],
        id=f"answer-{name.replace(':', '-')}",
        className="field",
        role="group",
        **aria(label=label),
    )

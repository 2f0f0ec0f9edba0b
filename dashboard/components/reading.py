"""The questions about how to read a log, with a preview of its rows.

Each control's id is `{"reading": NAME}`, where NAME is an option, `columns:FIELD` or `units:FIELD`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ...engine.core.errors import InputError
from ...engine.core.scenario import Value
from ...engine.traces.fields import FIELDS, TIMED, assignments
from ...engine.traces.options import TraceOptions
from ...engine.traces.preview import Preview, preview
from ...engine.traces.readers.columns import missing_fields
from .cards import plain_table
from .controls import aria

_UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
_MAIN = ("submit", "runtime", "size", "requested", "start", "end", "user", "job_id")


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
    zone = dcc.Input(
        id={"reading": "timezone"},
        type="text",
        value=options.timezone or "",
        placeholder="such as Europe/Berlin",
        debounce=True,
    )
    controls = [
        *(_option(options, name) for name in general),
        _field("timezone", "Time zone", zone),
    ]
    parts: list[Component] = [html.Summary("Preview, and choose how it is read")]
    if rows:
        order = [*_MAIN, *(name for name in FIELDS if name not in _MAIN)]
        columns = [_column(options, rows, name) for name in order]
        units = assignments(options.units, TIMED, "units")
        timed = [
            _choice(f"units:{name}", f"{FIELDS[name].label}, in", _UNITS, units.get(name))
            for name in TIMED
        ]
        others = html.Div([*columns[len(_MAIN) :], *timed], className="answers")
        parts += [
            html.Div(plain_table(rows.header[:40], (row[:40] for row in rows.rows)), id="preview"),
            html.Div([*columns[: len(_MAIN)], *controls], className="answers"),
            html.Details([html.Summary("Other columns, and units"), others], id="other-columns"),
        ]
    else:
        unused = html.Details(id="other-columns", hidden=True)
        parts += [html.Div(controls, className="answers"), unused]
    return html.Details(parts, id="reading", className="card prose")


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

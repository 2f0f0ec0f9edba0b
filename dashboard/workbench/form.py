"""The controls of a scenario, made from its declaration. A page has at most one form."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from ...engine.core.errors import InputError
from ...engine.core.scenario import Scenario
from ..components.controls import (
    changing_props,
    chips,
    control_id,
    data,
    field,
    is_shown,
    reading,
    shortcuts,
    slider_id,
    slider_props,
    to_control,
)
from ..components.form_values import FORM, FORM_STATE, read_form
from ..components.hints import Hint, hints_for
from ..services import Ticket, scenario_for
from . import pickers, pseudonyms

Shape = dict[str, list[Any]]  # option -> the parts of its field that change


def form(
    scenario: Scenario, only: Collection[str] | None = None, folded: Collection[str] = ()
) -> html.Div:
    """With `only`, the other options keep their values but have no visible control, and just the
    `folded` ones are under More settings."""
    options, hints = scenario.options(), hints_for(scenario)
    fields = {name: field(scenario, name, hints.get(name, Hint())) for name in options}
    shown = [name for name in options if only is None or name in only]
    groups: dict[tuple[bool, str], list[Component]] = {}
    if "source" in shown:
        groups[False, options["source"].group] = [pickers.pickers(scenario, "site" in shown)]
    for name in shown:
        key = (options[name].advanced if only is None else name in folded, options[name].group)
        groups.setdefault(key, []).append(fields[name])

    def sections(advanced: bool) -> list[Component]:
        return [
            html.Section([html.H2(title), *members], className="group")
            for (is_advanced, title), members in groups.items()
            if is_advanced == advanced
        ]

    settings = scenario.settings()
    more = html.Details(
        [html.Summary("More settings"), *sections(True)],
        open=any(options[name].advanced and not options[name].hidden for name in settings),
        hidden=not sections(True),
        className="more",
    )
    return html.Div(
        [
            *sections(False),
            more,
            html.Div([fields[name] for name in options if name not in shown], hidden=True),
            dcc.Store(id="form-lab", data=scenario.lab),
            dcc.Store(id="form-open"),
            dcc.Store(id="form-change"),
            dcc.Store(id="form-shape", data=_shape(scenario)),
        ],
        className="form",
    )


def register(app: Dash) -> None:
    pickers.register(app)
    pseudonyms.register(app)

    @app.callback(
        Output({"option": ALL}, "value"),
        Input("form-open", "data"),
        *FORM_STATE[:2],
        State("form-shape", "data"),
        pickers.SITE_STATE,
        prevent_initial_call=True,
    )
    def fill(
        ticket: Ticket, held: list[Any], ids: list[dict[str, str]], before: Shape, site: str | None
    ) -> list[Any]:
        scenario = scenario_for(ticket)
        pickers.show_chosen(scenario, ticket.get("notice"), site is not None)
        _reshape(scenario, before)
        # Dash queues the form's callbacks once for each value that it is sent, and takes seconds
        # to merge so many. The source is always sent, so that they run even if nothing differs.
        values = [to_control(scenario, id["option"]) for id in ids]
        return [
            value if value != old or id["option"] == "source" else no_update
            for id, value, old in zip(ids, values, held, strict=True)
        ]

    @app.callback(
        *FORM,
        State("form-shape", "data"),
        State("form-open", "data"),
        State("form-note", "children", allow_optional=True),
        prevent_initial_call=True,
    )
    def show_what_applies(
        values: list[Any],
        ids: list[dict[str, str]],
        lab: str,
        before: Shape,
        opened: Ticket | None,
        said: list[Any] | None,
    ) -> None:
        with suppress(InputError):
            typed = {id["option"]: value for id, value in zip(ids, values, strict=True)}
            _reshape(scenario := read_form(values, ids, lab), before, typed)
            if said and opened and scenario != scenario_for(opened):
                set_props("form-note", {"children": []})  # it no longer describes the form


def _shape(scenario: Scenario, typed: Mapping[str, Any] | None = None) -> Shape:
    """`typed` is what the controls hold, if a person has been at them."""
    hints, shape = hints_for(scenario), {}
    for name in scenario.options():
        hint = hints.get(name, Hint())
        text = to_control(scenario, name) if typed is None else typed.get(name)
        shape[name] = [
            {"hidden": not is_shown(scenario, name)},
            data(reading=reading(scenario, name, text, hint)),
            changing_props(scenario, name, hint),
            slider_props(scenario, name),
            shortcuts(scenario, name, hint),
            hint.echo,
        ]
    return shape


def _reshape(scenario: Scenario, before: Shape, typed: Mapping[str, Any] | None = None) -> None:
    """Write only what differs, since whatever is written to is drawn again."""
    shape = _shape(scenario, typed)
    for name, parts in shape.items():
        if parts == before[name]:
            continue
        *props, examples, echo = parts
        props += [{"children": chips(name, examples)}, {"children": echo}]
        own = f"control-{name}"
        ids: tuple[Any, ...] = (
            own,
            own,
            control_id(name),
            slider_id(name),
            f"chips-{name}",
            f"echo-{name}",
        )
        for id, written, now, was in zip(ids, props, parts, before[name], strict=True):
            if now != was:
                set_props(id, written)
    if shape != before:
        set_props("form-shape", {"data": shape})

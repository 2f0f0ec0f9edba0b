"""One control for one of a scenario's options."""

import re
from collections.abc import Sequence
from typing import Any, cast

from dash import dcc, html, stringify_id
from dash.development.base_component import Component

from ...engine.core.quantities import figure_and_word, is_whole, read_if_able, spell
from ...engine.core.scenario import Scenario, Value
from .hints import Hint

HALF_LINE = 12  # the characters that fit a box of half the form's width


def control_id(name: str) -> dict[str, str]:
    return {"option": name}


def slider_id(name: str) -> dict[str, str]:
    return {"slider": name}


def to_control(scenario: Scenario, name: str) -> Any:
    """An option's value as its control holds it."""
    value = getattr(scenario, name)
    if scenario.value_type(name) is bool:
        return ["on"] if value else []
    return value if scenario.options()[name].choices else scenario.readable(name, value)


def from_control(value: Any) -> Value:
    return bool(value) if isinstance(value, list) else cast(Value, value)


def slider_props(scenario: Scenario, name: str) -> dict[str, Any] | None:
    """The box beside a slider holds the value, so the slider stretches to whatever is typed."""
    if not (slider := scenario.options()[name].slider):
        return None
    (low, high, step), value = slider(scenario), getattr(scenario, name)
    return {"min": min(low, value), "max": max(high, value), "step": step, "value": value}


def reading(scenario: Scenario, name: str, typed: Any, hint: Hint) -> str:
    """What stands after a box: the unit that its text leaves out, or how that was understood."""
    unit, value = hint.unit or scenario.unit_of(name), getattr(scenario, name)
    text = str(typed or "").strip()
    if not text:
        has_default = value is not None and not scenario.options()[name].choices
        return "default" if has_default and scenario.value_type(name) is not bool else hint.after
    amount = read_if_able(value, unit) if unit and isinstance(value, str) else value
    if not unit or amount is None or is_whole(unit):
        return hint.after
    spelled = spell(amount, unit)
    bare, own = (re.sub(r"[\s,]", "", each) for each in (text, spelled))
    if bare == own or (unit == "number" and "%" not in text) or (unit == "clock" and ":" in text):
        return ""
    figure, word = figure_and_word(spelled)
    return word if bare == figure.replace(",", "") else f"= {spelled}"


def changing_props(scenario: Scenario, name: str, hint: Hint) -> dict[str, Any]:
    """Those of a control's properties that depend on the other options."""
    option, default = scenario.options()[name], scenario.default_of(name)
    if scenario.value_type(name) is bool:
        return {}
    if option.choices:
        choices = scenario.offered(name).items()
        return {
            "options": [
                {"label": scenario.called(name, choice), "value": choice, "title": about}
                for choice, about in choices
            ]
        }
    usual = (
        option.placeholder
        if default is None or name == "source"
        else scenario.readable(name, default)
    )
    return {"placeholder": hint.placeholder or usual}


def shortcuts(scenario: Scenario, name: str, hint: Hint) -> list[list[str]]:
    """Each one's label, and what it puts in the box."""
    examples = scenario.options()[name].examples or hint.examples or ()
    return [[each, (hint.meanings or {}).get(each, each)] for each in examples]


def chips(name: str, shortcuts: Sequence[Sequence[str]]) -> list[html.Button]:
    return [
        html.Button(label, className="chip", **data(option=name, value=value))
        for label, value in shortcuts
    ]


def field(scenario: Scenario, name: str, hint: Hint) -> html.Div:
    """The label, the control and the place for its error."""
    option = scenario.options()[name]
    examples = option.examples or hint.examples
    wide = bool(option.slider) or examples is not None or scenario.value_type(name) is bool
    props = changing_props(scenario, name, hint)
    wide = wide or len(props.get("placeholder") or "") > HALF_LINE
    parts: list[Component] = [_control(scenario, name, props)]
    if scenario.value_type(name) is not bool:
        target = stringify_id(control_id(name))
        parts.insert(0, html.Label(option.label, htmlFor=target, title=option.help))
    if slider := slider_props(scenario, name):
        track = dcc.Input(id=slider_id(name), type="range", **slider)
        parts.insert(1, html.Label(track, className="slider", **aria(label=option.label)))
    if hint.echo is not None:
        parts.append(html.Div(hint.echo, id=f"echo-{name}", className="echo"))
    if examples is not None:
        buttons = chips(name, shortcuts(scenario, name, hint))
        parts.append(html.Div(buttons, id=f"chips-{name}", className="chips"))
    return html.Div(
        [*parts, error_slot(f"error-{name}")],
        id=f"control-{name}",
        className="field wide" if wide else "field",
        title=option.help,
        role="group",
        hidden=not is_shown(scenario, name),
        **aria(label=option.label),
        **data(reading=reading(scenario, name, to_control(scenario, name), hint)),
    )


def is_shown(scenario: Scenario, name: str) -> bool:
    """An option that names a file has a menu of its own."""
    return (
        name not in scenario.file_options
        and not scenario.options()[name].hidden
        and scenario.applies(name)
    )


def aria(**values: str) -> dict[str, Any]:
    """Attributes with dashes in their names, to pass with `**`."""
    return {f"aria-{key}": value for key, value in values.items()}


def data(**values: str) -> dict[str, Any]:
    return {f"data-{key}": value for key, value in values.items()}


def _control(scenario: Scenario, name: str, props: dict[str, Any]) -> Component:
    option, value, id = scenario.options()[name], to_control(scenario, name), control_id(name)
    default = scenario.default_of(name)
    if scenario.value_type(name) is bool:
        return dcc.Checklist(id=id, options={"on": option.label}, value=value)
    if option.choices:
        more = {"placeholder": option.placeholder, "clearable": default is None, "maxHeight": 320}
        return choice(id, props["options"], value, **more)
    return text_box(id, value=value, **props)


def text_box(id: Any, value: str = "", placeholder: str = "", **props: Any) -> dcc.Input:
    """It also takes effect after a pause in typing: see assets/player/dash/typing.js."""
    props |= {"value": value, "placeholder": placeholder, "autoComplete": "off"}
    return dcc.Input(id=id, type="text", debounce=True, className="pausing", **props)


def choice(id: Any, options: Any, value: str | None, **more: Any) -> dcc.Dropdown:
    settings: dict[str, Any] = {"clearable": False, "searchable": False, "maxHeight": 380} | more
    return dcc.Dropdown(id=id, options=options, value=value, **settings)


def labelled(label: str, control: Component, help: str = "") -> html.Label:
    return html.Label([html.Span(label), control], title=help, className="labelled")


def error_slot(id: str) -> html.Div:
    return html.Div(id=id, className="error", role="alert")

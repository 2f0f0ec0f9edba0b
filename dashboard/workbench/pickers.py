"""A form's menus of inputs and sites, and the note on what a choice there changed."""

from typing import Any

from dash import Dash, Input, State, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from ...engine.core import library
from ...engine.core.naming import identity
from ...engine.core.notices import Notice
from ...engine.core.scenario import Scenario
from ...engine.core.sources import Inputs, display_name
from ...engine.labs import get_lab
from ...engine.sites.load import SITES
from ...engine.studies.pseudonyms import has_pseudonyms
from ...engine.traces.samples import SAMPLES
from ..components.controls import choice, control_id, data
from ..components.form_values import FORM_STATE, OPEN, read_despite_mistakes, told_ticket
from ..components.notices import notice_list, notice_slot
from ..services import Ticket
from ..views import get_view
from .choosing import site_of_sample, with_site, with_source, with_source_and_site

NO_SITE = "-"  # None means that the form has no menu of sites
SITE_STATE = State("site", "value", allow_optional=True)
DEMO = next(filter(site_of_sample, SAMPLES))


def _choices(inputs: Inputs, current: str | None, pseudonyms: bool = False) -> list[Any]:
    choices = library.titles(library.entries(inputs.lab))
    if pseudonyms:
        choices = {value: display_name(inputs.quoted(value, True)) for value in choices}
    if inputs is SITES:  # its menu has no label in sight
        choices = {value: f"Site: {label}" for value, label in choices.items()}
    choices |= {name: sample.title for name, sample in inputs.samples.items()}
    if current and current not in choices:
        # A link may hold the name that a file had before it was renamed.
        same = next((each for each in choices if identity(each) == identity(current)), None)
        choices = {current if each == same else each: label for each, label in choices.items()}
        choices.setdefault(current, display_name(inputs.quoted(current, pseudonyms)))
    return [{"label": label, "value": value, "title": label} for value, label in choices.items()]


def source_choices(lab: str, current: str) -> list[Any]:
    """A lab's files in the library and its samples, for a dropdown."""
    return _choices(get_lab(lab).inputs("source"), current)


def site_choices(scenario: Scenario) -> list[Any]:
    sites = _choices(SITES, getattr(scenario, "site", None), has_pseudonyms(scenario))
    return [{"label": "No site", "value": NO_SITE}, *sites]


def _menus(scenario: Scenario) -> dict[str, dict[str, Any]]:
    source, site = scenario.source, getattr(scenario, "site", None)
    return {
        "source": {"options": source_choices(scenario.lab, source), "value": source},
        "site": {"options": site_choices(scenario), "value": site or NO_SITE},
    }


def pickers(scenario: Scenario, with_sites: bool) -> html.Div:
    def menu(name: str) -> list[Component]:
        option = scenario.options()[name]
        return [
            html.Label(option.label, htmlFor=name, title=option.help, className="unseen"),
            choice(name, **_menus(scenario)[name]),
        ]

    parts = [*menu("source"), *get_view(scenario.lab).under_source(scenario)]
    if with_sites:
        upload = html.Button(
            "Add",
            id="upload-site",
            title="Upload a site: slurm.conf, or a zip of Slurm's files, or several of them",
            **data(upload="site"),
        )
        demo = html.Button(
            "Demo site",
            id="demo-site",
            title="A day on a Slurm cluster, with its own nodes, partitions and rules",
            hidden=bool(getattr(scenario, "site", None)),
        )
        parts.append(html.Div([*menu("site"), upload, demo], className="log-tools site-tools"))
    parts += [notice_slot("form-note"), notice_slot("input-notices")]
    return html.Div(parts, className="field wide")


def show_chosen(scenario: Scenario, notice: dict[str, Any] | None, with_sites: bool) -> None:
    """Within a callback."""
    menus = _menus(scenario)
    set_props("source", menus["source"])
    if with_sites:
        set_props("site", menus["site"])
        set_props("demo-site", {"hidden": menus["site"]["value"] != NO_SITE})
    set_props("form-note", {"children": notice_list([Notice.from_plain(notice)] if notice else [])})


def opened(
    form: tuple[Any, ...], source: str | None, site: str | None = None, more: str = ""
) -> Ticket:
    """The ticket for a choice of source, of site, or of both. `form` ends with SITE_STATE."""
    values, ids, lab, menu = form
    before, reset = read_despite_mistakes(values, ids, lab)
    if menu is None:
        chosen = with_source(before, source or before.source)
    else:
        chosen = with_source_and_site(before, source, site) if source else with_site(before, site)
    return told_ticket(before, chosen.scenario, reset, *chosen.said, more)


def register(app: Dash) -> None:
    form = (*FORM_STATE, SITE_STATE)

    @app.callback(OPEN, Input("source", "value"), *form, prevent_initial_call=True)
    def choose_source(source: str, *form: Any) -> Ticket:
        if source == form[0][form[1].index(control_id("source"))]:
            raise PreventUpdate
        return opened(form, source)

    @app.callback(OPEN, Input("site", "value"), *FORM_STATE, prevent_initial_call=True)
    def choose_site(site: str, *form: Any) -> Ticket:
        if site == (form[0][form[1].index(control_id("site"))] or NO_SITE):
            raise PreventUpdate
        return opened((*form, site), None, None if site == NO_SITE else site)

    @app.callback(OPEN, Input("demo-site", "n_clicks"), *form, prevent_initial_call=True)
    def open_demo(clicks: int, *form: Any) -> Ticket:
        return opened(form, DEMO)

    @app.callback(OPEN, Input("form-change", "data"), *FORM_STATE, prevent_initial_call=True)
    def change_some(
        changes: dict[str, Any], values: list[Any], ids: list[dict[str, str]], lab: str
    ) -> Ticket:
        """The other options stay as they are in the form, which may be ahead of the run."""
        changed = [changes.get(id["option"], value) for id, value in zip(ids, values, strict=True)]
        scenario, reset = read_despite_mistakes(changed, ids, lab)
        return told_ticket(scenario, scenario, reset)

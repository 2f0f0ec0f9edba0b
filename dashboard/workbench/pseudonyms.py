"""What the box for pseudonyms does to the rest of a form, on any page."""

from contextlib import suppress
from typing import Any, cast

from dash import Dash, Input, set_props

from ...engine.core.errors import InputError
from ...engine.traces.load import quotable
from ...engine.traces.options import TraceOptions
from ..components.controls import control_id
from ..components.form_values import FORM_STATE, read_form, rewritten
from .pickers import SITE_STATE, site_choices


def register(app: Dash) -> None:
    @app.callback(Input(control_id("pseudonyms"), "value"), *FORM_STATE, SITE_STATE)
    def conceal(_: Any, values: list[Any], ids: list[dict[str, str]], lab: str, site: str) -> None:
        """Only as the box changes. Later it would rewrite what is being typed."""
        with suppress(InputError):  # the run says what is wrong
            scenario = cast(TraceOptions, read_form(values, ids, lab))
            if (hidden := quotable(scenario)) != scenario:
                set_props("form-open", {"data": rewritten(scenario, hidden)})
            elif site:
                set_props("site", {"options": site_choices(scenario)})

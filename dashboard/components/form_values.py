"""How a callback reads the scenario in the page's form, and puts another there."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from dash import ALL, Input, Output, State

from ...engine import sharing
from ...engine.core.errors import InputError
from ...engine.core.notices import Notice
from ...engine.core.scenario import Scenario, Value, as_text
from ...engine.core.sources import display_name
from ...engine.core.units import listing
from ...engine.labs import get_lab
from ..services import Ticket, ticket_for
from .controls import from_control

# Give these to a callback, and their values to `read_form`.
FORM: tuple[Input | State, ...] = (
    Input({"option": ALL}, "value"),
    State({"option": ALL}, "id"),
    State("form-lab", "data"),
)
# The same, for a callback that a change in the form should not start.
FORM_STATE = (State({"option": ALL}, "value"), *FORM[1:])
# Write a ticket here to fill the form with that scenario.
OPEN = Output("form-open", "data", allow_duplicate=True)


def read_form(values: Sequence[Any], ids: Sequence[dict[str, str]], lab: str) -> Scenario:
    given = {id["option"]: from_control(value) for id, value in zip(ids, values, strict=True)}
    try:
        return sharing.from_page(lab, given)
    except InputError as error:
        # A control that the other choices make irrelevant should not stand in their way.
        if error.option in given and error.option != "source":
            with suppress(InputError):
                without = sharing.from_page(lab, given | {error.option: None})
                if not without.applies(error.option):
                    return without
        raise


def read_despite_mistakes(
    values: Sequence[Any], ids: Sequence[dict[str, str]], lab: str
) -> tuple[Scenario, str]:
    """A mistake in the form should not stand in the way of opening another input.

    The text says what was given up, if anything.
    """
    kind, cleared = get_lab(lab).scenario_type, list[str]()
    given = {id["option"]: from_control(value) for id, value in zip(ids, values, strict=True)}
    while True:
        try:
            scenario = sharing.from_page(lab, given)
        except InputError as error:
            if error.option not in given or error.option in kind.file_options:
                files = {name: given[name] for name in kind.file_options}
                return sharing.from_page(lab, files), "A setting was not valid, so all were reset."
            cleared.append(setting_in_words(kind, error.option, given.pop(error.option)))
        else:
            return scenario, f"Cleared, as not valid: {listing(cleared)}." * bool(cleared)


def setting_in_words(kind: type[Scenario], name: str, value: Value) -> str:
    text = unquote(as_text(value)) if name == "edits" else as_text(value)
    text = display_name(text) if name in kind.file_options else text
    return f"{kind.options()[name].label} ({text[:40]}{'…' * (len(text) > 40)})"


def told_ticket(before: Scenario, after: Scenario, *said: str) -> Ticket:
    """For OPEN. What is said stands under the choice of input, and Undo leads back."""
    ticket = ticket_for(after)
    if text := " ".join(filter(None, said)):
        ticket["notice"] = Notice(text, undo=before.differences(after)).plain()
    return ticket


def rewritten(asked: Scenario, ran: Scenario) -> Ticket:
    """For the form. Undo is not offered: it would start the search again, or bring back names."""
    changed = [setting_in_words(type(ran), *each) for each in ran.differences(asked).items()]
    return told_ticket(ran, ran, f"Set to match the run: {listing(changed)}." * bool(changed))

"""The errors a user is meant to see."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

OUT_OF_MEMORY = "This needs more memory than there is. Take a smaller input, or a part of it."


class InputError(ValueError):
    """Bad input. The message names the cause and the cure; `option` names the control to blame."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class Cancelled(Exception):
    """The user cancelled the work."""


def unknown(what: str, name: str, known: Iterable[str], option: str | None = None) -> InputError:
    """The error for a name that is not one of `known`, with a guess at what was meant."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    guess = f" Did you mean '{close[0]}'?" if close else ""
    return InputError(
        f"There is no {what} '{name[:80]}'.{guess} Choose from: {', '.join(names)}.", option
    )


@contextmanager
def blaming(option: str | None, lead: str = "") -> Iterator[None]:
    """An InputError from the block names this control instead, and opens with `lead`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{lead}{error}", option) from None

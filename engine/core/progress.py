"""How long work reports on itself, and learns that it should end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .errors import Cancelled


@dataclass
class Progress:
    """Shared between the work, which calls `report`, and whoever watches it.

    `cancelled` abandons the work. `stopping` asks a search to return its best so far, and
    `curve` is where such a search appends its best score as it goes. `subject` names the input.
    `so_far` is a provisional result, until the watcher takes it.
    """

    listener: Callable[[float, str], None] | None = None
    fraction: float = 0.0
    text: str = "Starting"
    subject: str = ""
    cancelled: bool = False
    stopping: bool = False
    curve: list[float] = field(default_factory=list)
    so_far: Any = None

    def report(self, fraction: float, text: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction, self.text = fraction, text
        if self.listener:
            self.listener(fraction, text)

    def steady(self) -> "Progress":
        """For one step of this work, which can be cancelled but does not move the bar."""
        return Progress(lambda *_: self.report(self.fraction, self.text))

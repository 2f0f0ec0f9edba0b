"""The manual's example lesson, and changed copies of it."""

import re

from support import ROOT

_MANUAL = (ROOT / "docs" / "lessons.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml \S+\n(.*?)```", _MANUAL, re.S)[1]


def changed(*pairs):
    text = EXAMPLE
    for old, new in pairs:
        assert old in text, old
        text = text.replace(old, new, 1)
    return text.encode()


def numbered(number, tolerance=None):
    """With a number to type in place of the choices."""
    keys = f'number = "{number}"\n' + f'tolerance = "{tolerance}"\n' * bool(tolerance)
    return changed((re.search(r"choices = .*?\n\]\n", EXAMPLE, re.S)[0], keys))


WRONG = changed((", right = true", ""), ('== fifo.mean_wait"', '== fifo.mean_wait", right = true'))

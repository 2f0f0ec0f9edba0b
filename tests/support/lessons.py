"""The manual's example lesson, and changed copies of it."""

import re

from support import ROOT

MANUAL = (ROOT / "docs" / "lessons.md").read_text("utf-8")
EXAMPLE = re.search(r"```toml \S+\n(.*?)```", MANUAL, re.S)[1]


def changed(*pairs):
    text = EXAMPLE
    for old, new in pairs:
        assert old in text, old
        text = text.replace(old, new, 1)
    return text.encode()


WRONG = changed((", right = true", ""), ('== fifo.mean_wait"', '== fifo.mean_wait", right = true'))

"""The batched sweep finds a double booking exactly when comparing every pair does."""

import random
import re
from itertools import combinations
from types import SimpleNamespace

import pandas as pd

from schedscope.engine.core import audit
from schedscope.engine.core.run import Kind, Resources

NODES = 12


def clash(one, other):
    (lo, hi, start, end), (low, high, begins, ends) = one, other
    return lo < high and low < hi and start < ends and begins < end


def test_against_every_pair(monkeypatch):
    rng, verdicts = random.Random(0), []
    for _ in range(120):
        monkeypatch.setattr(audit, "BATCH", rng.choice([1, 3, 7, 1000]))
        blocks, clashes_left = [], rng.randrange(2)
        for _ in range(40):
            lo, start = rng.randrange(NODES), rng.randrange(30)
            block = (lo, rng.randint(lo + 1, NODES), start, start + rng.choice([0, 1, 2, 9]))
            clashes = any(clash(block, other) for other in blocks)
            if not clashes or (clashes_left and len(blocks) > 8):
                blocks.append(block)
                clashes_left -= clashes
        table = pd.DataFrame(blocks, columns=["lo", "hi", "start", "end"])
        run = SimpleNamespace(
            clock="time",
            resources=Resources(NODES),
            jobs=pd.DataFrame({"job_id": table.index}),
            intervals=table.assign(job=table.index, kind=Kind.WORK),
        )
        found = audit.double_bookings(run)
        verdicts.append(bool(found))
        assert bool(found) == any(clash(*pair) for pair in combinations(blocks, 2))
        for sentence in found:
            node, time, job = map(int, re.findall(r"\d+", sentence))
            lo, hi, start, end = blocks.pop(job)
            assert lo <= node < hi and time == start
            assert any(clash((node, node + 1, start, end), other) for other in blocks)
            blocks.insert(job, (lo, hi, start, end))
    assert 20 < sum(verdicts) < 100

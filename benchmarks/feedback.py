"""The feedback lab

80,000 tasks against 8,000, with the audit.
"""

import sys
from functools import partial

from yardstick import at_most, best_times

import schedscope as ss

TARGET = 12
TASKS = 8000
CASES = {
    "`single`": {"mode": "single"},
    "`lookahead`": {},
    "64 processors with jitter, a busy scheduler and a failure": {
        "processors": 64,
        "spread": 0.4,
        "jitter": 0.3,
        "scheduler_time": 0.1,
        "events": "50:fail:P1;200:revive:P1",
    },
}


def run(tasks: int, options: dict[str, object]) -> None:
    assert ss.simulate("equal-tasks", tasks=tasks, **options).audit.passed


def main() -> bool:
    met = []
    for name, options in CASES.items():
        few, many = best_times(*(partial(run, n, options) for n in (TASKS, 10 * TASKS)), rounds=3)
        met.append(at_most(name, many / few, TARGET, detail=f"{many:.1f} s"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

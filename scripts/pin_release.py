"""Record this version's interface and the files it stores, in tests/releases/VERSION.

Run it once, at a release. tests/test_releases.py then holds every later version to the record.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import schedscope as ss
from schedscope.dashboard import moments
from schedscope.dashboard.lessons.shelf import Shelf
from schedscope.dashboard.services import link_to
from schedscope.engine import sharing
from schedscope.engine.core import library
from schedscope.engine.labs import execute, get_lab

TESTS = Path(__file__).resolve().parents[1] / "tests"
LOG = "job_id,submit,runtime,size,user\n1,0,100,3,ana\n2,10,20,4,bo\n3,30,500,1,ana\n4,31,9,1,bo\n"

# Between them these use each kind of option: numbers, switches, lists, edits and branches.
SCENARIOS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "optical": ("batch", "teaching", {"machine": "4x4", "fso": 2, "order": "smallest"}),
    "branched": ("batch", "tour", {"machine": "8x16", "branch": "3600:policy=fcfs;7200:fso=4"}),
    "uploaded": ("batch", "", {"machine": "4", "edits": "3:size=2;4:drop", "pseudonyms": True}),
    "workflow": ("workflow", "imaging", {"algorithm": "caeft", "speeds": "1,2", "noise": 0.1}),
    "buffer": ("buffer", "ska-low", {"steps": 96, "capacity": 3, "when_full": "block"}),
    "larger": ("batch", "teaching", {"machine": "+25%"}),
    "io": (
        "batch",
        "teaching",
        {"machine": "4x4", "io_at": "5,10", "io_share": 0.5, "traffic": True},
    ),
    "convex": ("convex", "classroom", {"algorithm": "greedy", "edits": "@4:io;a:time=9"}),
    "feedback": ("feedback", "equal-tasks", {"tasks": 64, "events": "26:fail:P1;70:revive:P1"}),
}


def main() -> None:
    sys.path.append(str(TESTS))
    from support.interface import interface

    folder = TESTS / "releases" / ss.__version__
    folder.mkdir(parents=True)
    os.environ["SCHEDSCOPE_HOME"] = str(folder)
    with tempfile.TemporaryDirectory() as scratch:
        (log := Path(scratch) / "log").write_text(LOG)
        entry = library.add(log, "June é.csv", "batch", "Synthetic", {"size_by": "cpus"})

    runs = {}
    for name, (lab, source, options) in SCENARIOS.items():
        run = ss.simulate(source or entry.reference, lab=lab, **options)
        run.save(folder / f"{name}.toml")
        scenario = get_lab(lab).scenario_type.parse({"source": source or entry.reference} | options)
        runs[name] = {
            "lab": lab,
            "link": link_to(scenario),
            "command": sharing.to_command(scenario),
            "metrics": run.metrics,
            "columns": list(get_lab(lab).job_table(execute(scenario))),
        }
    marked = moments.Moment(
        caption="Ünï", runs=("v=1&source=teaching",), step=4, job="2", zoom=(0, 9)
    )
    (folder / "moments.toml").write_text(moments.to_toml([marked]), "utf-8")
    Shelf().add(Shelf().content("fcfs-blocking"))
    shelf = [{key: getattr(entry, key) for key in ("reference", "lab", "credit", "preset")}]
    for name, content in {
        "interface": interface(),
        "runs": runs,
        "library": shelf,
        "moments": [marked.plain()],
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")
    shutil.rmtree(folder / "cache", ignore_errors=True)
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()

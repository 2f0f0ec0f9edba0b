"""Record this version's interface and the files it stores, in tests/releases/VERSION.

Run it once, at a release. tests/test_releases.py then holds every later version to the record.
"""

import json
import math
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
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute, get_lab
from schedscope.engine.studies.plans import stored as plans
from schedscope.engine.teaching.homework import answers
from schedscope.engine.teaching.homework.assignment import read_assignment
from schedscope.engine.teaching.homework.papers import make_papers

TESTS = Path(__file__).resolve().parents[1] / "tests"
LOG = "job_id,submit,runtime,size,user\n1,0,100,3,ana\n2,10,20,4,bo\n3,30,500,1,ana\n4,31,9,1,bo\n"
OBSERVATIONS = "name,start,duration,rate,work\nDeep,0,8h,480 GB/s,40h\nWide,9h,2h,1 TB/s,9h\n"
PLAN = {
    "question": "Two nodes, or a limit?",
    "baseline": {"source": "busy-site", "site": "busy-site"},
    "node": [{"name": "CPU node", "partition": "cpu", "price": 12_000}],
    "option": [{"name": "Nodes", "buy": {"CPU node": 2}}, {"name": "Limit", "max_time": "1h"}],
}

# Between them these use each kind of option: numbers, switches, lists, edits and branches.
# LOG, SITE and OBSERVATIONS stand for files in the library.
SCENARIOS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "optical": ("batch", "teaching", {"machine": "4x4", "fso": 2, "order": "smallest"}),
    "branched": ("batch", "tour", {"machine": "8x16", "branch": "3600:policy=fcfs;7200:fso=4"}),
    "uploaded": ("batch", "LOG", {"machine": "4", "edits": "3:size=2;4:drop", "pseudonyms": True}),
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
    "on-site": ("batch", "busy-site", {"site": "SITE", "first": 60, "add_nodes": "cpu:2"}),
    "downtime": (
        "batch",
        "tour",
        {"machine": 128, "maintenance": "2h+1h/64", "mtbf": "30d", "max_time": "1h"},
    ),
    "network": (
        "batch",
        "teaching",
        {"topology": "fat-tree", "machine": "4x4", "comm_share": 0.3, "order": "saf"},
    ),
    "observing": (
        "buffer",
        "OBSERVATIONS",
        {"islands": 2, "speeds": "4x1", "rate_error": 0.1, "storage_price": "$90/TB"},
    ),
}


def stock_library(folder: Path) -> dict[str, str]:
    """Returns what to call each file."""
    ss.site("busy-site").save(site := folder / "site.toml")
    with tempfile.TemporaryDirectory() as scratch:
        (log := Path(scratch) / "log").write_text(LOG)
        entry = library.add(log, "June é.csv", "batch", "Synthetic", {"size_by": "cpus"})
    return {
        "LOG": entry.reference,
        "SITE": library.add(site, site.name, "site").reference,
        "OBSERVATIONS": library.add_content(OBSERVATIONS.encode(), "plan.csv", "buffer").reference,
    }


def set_homework(folder: Path) -> None:
    """With a file of the right answers. The students' own pages are not read again."""
    ss.homework("backfilling", ["Student A"], folder, seed="pinned", rounds=[1])
    shutil.rmtree(folder / "students")
    assignment = read_assignment(folder)
    (paper,) = make_papers(assignment, Progress()).papers
    saved = {
        "format": answers.FORMAT,
        "version": answers.FORMAT_VERSION,
        "assignment": assignment.id,
        "paper": assignment.paper_id(paper.student),
        "student": paper.student.name,
        "saved": "2026-01-01T00:00:00Z",
        "answers": {label: part.entry() for label, part in paper.parts.items()},
    }
    (folder / "answers" / "student-a.json").write_text(json.dumps(saved, indent=1) + "\n")


def main() -> None:
    sys.path.append(str(TESTS))
    from support.interface import interface

    folder = TESTS / "releases" / ss.__version__
    folder.mkdir(parents=True)
    os.environ["SCHEDSCOPE_HOME"] = str(folder)
    files, runs = stock_library(folder), {}
    for name, (lab, source, options) in SCENARIOS.items():
        given = {key: files.get(each, each) for key, each in {"source": source, **options}.items()}
        scenario = get_lab(lab).scenario_type.parse(given)
        run = ss.simulate(given.pop("source"), lab=lab, **given)
        run.save(folder / f"{name}.toml")
        runs[name] = {
            "lab": lab,
            "link": link_to(scenario),
            "command": sharing.to_command(scenario),
            "metrics": {key: each for key, each in run.metrics.items() if math.isfinite(each)},
            "columns": list(get_lab(lab).job_table(execute(scenario))),
        }
    marked = moments.Moment(
        caption="Ünï", runs=("v=1&source=teaching",), step=4, job="2", zoom=(0, 9)
    )
    (folder / "moments.toml").write_text(moments.to_toml([marked]), "utf-8")
    Shelf().add(Shelf().content("fair-share"))
    set_homework(folder / "homework")
    plan = plans.from_values(PLAN)
    (folder / "plan.toml").write_text(plans.to_toml(plan), "utf-8")
    labels = ("reference", "lab", "credit", "preset")
    shelf = [{key: getattr(entry, key) for key in labels} for entry in library.entries()]
    for name, content in {
        "interface": interface(),
        "runs": runs,
        "library": shelf,
        "moments": [marked.plain()],
        "site": ss.site(folder / "site.toml").settings,
        "plan": plan.model_dump(mode="json"),
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=1, default=str) + "\n")
    shutil.rmtree(folder / "cache", ignore_errors=True)
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()

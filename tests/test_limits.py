"""What is too large is refused, with the limit named, before it can use up time or memory."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from urllib.parse import urlencode

import pytest

from schedscope.engine.core import library
from schedscope.engine.labs import get_lab
from support import ROOT

# The lab, its options, and what the refusal must say.
OPTIONS = [
    ("batch", {"source": "teaching", "machine": "2000001"}, "2,000,000"),
    ("batch", {"source": "teaching", "machine": "65537", "topology": "torus"}, "65,536"),
    ("batch", {"source": "teaching", "machine": "256x257"}, "65,536"),
    ("batch", {"source": "teaching", "machine": "x".join(["99999"] * 6)}, "65,536"),
    ("workflow", {"source": "layered", "tasks": 100_001}, "100,000"),
    ("workflow", {"source": "layered", "speeds": "999999999x1"}, "1,024"),
    ("workflow", {"source": "layered", "tasks": 9000, "processors": 1024}, "too many"),
    (
        "workflow",
        {"source": "layered", "algorithm": "genetic", "population": 100_000},
        "at most",
    ),
    ("buffer", {"source": "ska-low", "steps": 10**12}, "200,000"),
    ("convex", {"source": "random", "job_count": 10**9}, "5,000"),
    ("convex", {"source": "random", "job_count": 101, "algorithm": "exact"}, "at most 100 jobs"),
    ("feedback", {"source": "equal-tasks", "tasks": 10**9}, "500,000"),
    ("feedback", {"source": "equal-tasks", "times": "999999999x1"}, "1,024"),
    ("feedback", {"source": "equal-tasks", "keep_alive": 1e-6}, "keep-alives"),
]
SWEEPS = [
    ["seed=0..10000"],
    ["seed=0..99999999999999"],
    ["seed=" + ",".join(["0..9999"] * 5000)],
    ["seed=0..100", "first=1..100"],
]


def too_large(folder):
    """Each file with its lab, and what the refusal must say."""

    def written(name, text):
        (folder / name).write_text(text)
        return folder / name

    bomb = folder / "bomb.swf.gz"
    bomb.write_bytes(gzip.compress(b"1 2 3\n" * 200_000) * 1000)
    with zipfile.ZipFile(claim := folder / "claim.zip", "w") as archive:
        archive.writestr("log.swf", "1 2 3\n")
        archive.infolist()[0].file_size = 10**9 + 1
    return [
        (
            "batch",
            written("jobs.csv", "submit,runtime,size\n" + "1,2,3\n" * 5_000_001),
            "5,000,000",
        ),
        ("batch", written("jobs.json", '{"submit":1}\n' * 5_000_001), "5,000,000"),
        ("batch", bomb, "decompression bomb"),
        ("buffer", claim, "1 GB"),
        ("workflow", written("tasks.csv", "task,cost\n" + "a,1\n" * 4_000_000), "100,000"),
    ]


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return str(path)


def by_options(lab, options):
    flags = [f"--{name.replace('_', '-')}={v}" for name, v in options.items() if name != "source"]
    yield "command", get_lab(lab).command, options["source"], *flags
    yield "link", f"/api/{lab}/replay", {"scenario": urlencode(options)}


def cases(folder):
    for lab, options, words in OPTIONS:
        yield from ((case, words) for case in by_options(lab, options))
    for vary in SWEEPS:
        flags = [f"--vary={axis}" for axis in vary]
        yield ("command", "sweep", "teaching", *flags, "--out", "never.csv"), "10,000"
        yield ("link", "/api/sweep/runs.csv", {"vary": vary}), "10,000"
    for lab, path, words in too_large(folder):
        yield ("command", get_lab(lab).command, str(path)), words
        yield ("upload", lab, str(path)), words
    yield ("command", "run", sparse(folder / "gigabyte.swf", 10**9 + 1)), "1 GB"
    yield ("upload", "batch", sparse(folder / "upload.swf", 200_000_001)), "200 MB"
    for flag in ("--jobs=5000001", "--users=99999999999"):
        yield ("command", "generate", "never.swf", flag), "5,000,000"

    # A log can ask for a machine too.
    log = folder / "wide.swf"
    log.write_text("; MaxProcs: 2000001\n1 0 0 5 1 -1 -1 1 5 -1 1 1 1 1 1 1 -1 -1\n")
    wide = {"source": library.add(log, "wide", "batch").reference}
    yield from ((case, "2,000,000") for case in by_options("batch", wide))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_each_limit_is_refused_under_a_cap_on_memory(tmp_path, home):
    asked, expected = zip(*cases(tmp_path), strict=True)
    (tmp_path / "cases.json").write_text(json.dumps(asked))
    # Each thread would otherwise reserve addresses that it never uses.
    lean = {"PYTHONPATH": str(ROOT / "tests"), "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
    lean["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # as would the allocator that Arrow prefers
    done = subprocess.run(
        [sys.executable, "-m", "support.capped", "cases.json"],
        cwd=tmp_path,
        env=os.environ | lean,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    answers = map(json.loads, done.stdout.splitlines())
    wrong = [
        (str(case)[:200], answer)
        for case, words, answer in zip(asked, expected, answers, strict=True)
        if words not in answer
    ]
    assert wrong == []
    assert len(list(home.glob("library/*"))) == 2  # the wide log and its label

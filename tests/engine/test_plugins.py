import json
import os
import subprocess
import sys

import pytest

import schedscope as ss
from schedscope.engine.batch.model.job import Allocation
from schedscope.engine.plugins import load_plugin
from schedscope.engine.studies.networks import network_caveats
from support import ROOT
from support.batch import J, run_jobs, starts


@pytest.fixture
def example():
    load_plugin(str(ROOT / "examples" / "my_plugins.py"))


def test_the_example_policy(example):
    assert starts([J(0, 100, 3), J(1, 10, 4), J(2, 500, 1)], machine=4, policy="greedy") == [
        0,
        502,
        2,
    ]


def test_the_example_order(example):
    jobs = [J(0, 10, 4), J(1, 50, 4), J(2, 60, 3)]
    assert starts(jobs, machine=4, order="least-work") == [0, 70, 10]


def test_the_example_placement(example):
    run = run_jobs([J(0, 10, 4)], machine="4x4", topology="mesh", placement="last-fit")
    assert run.audit.passed
    assert run.jobs.loc[0, ["shape", "origin"]].tolist() == ["4x1", 12]


def test_a_dragonfly_that_a_plugged_in_placement_spreads_is_pointed_out(example):
    wiring = {"machine": "2x2x2", "topology": "dragonfly", "comm_share": 0.5}
    runs = [run_jobs([J(0, 600, 4)], **wiring, placement=each) for each in ("last-fit", "best-fit")]
    said = network_caveats([*runs, run_jobs([J(0, 600, 4)], machine=8)], "ABC")
    assert [line[:9] for line in said if "spreads" in line] == ["A spreads"]


def test_the_example_predictor(example):
    run = run_jobs([J(0, 10, 1, 99), J(20, 5, 1, 99)], machine=1, predictor="last-run")
    assert run.jobs["estimate"].tolist() == [99, 10]


@pytest.mark.parametrize(("machine", "complaint"), [("2", "does not exist"), ("1x2", "held twice")])
def test_a_policy_that_overfills_the_machine_fails_the_audit(machine, complaint):
    @ss.register
    class Careless(ss.Policy):
        def schedule(self, cluster):
            for job in list(cluster.queue):
                cluster.start(job, cluster.fit(job, cluster.machine.empty))

    run = run_jobs([J(0, 10, 2), J(1, 10, 2)], machine=machine, policy="careless")
    assert complaint in run.audit.violations[0]


def test_a_policy_that_breaks_its_promise_fails_the_audit():
    @ss.register
    class Boastful(ss.Policy):
        def schedule(self, cluster):
            head = cluster.queue[0]
            if spot := cluster.fit(head):
                cluster.start(head, spot)
            else:
                cluster.reserve(head, cluster.now + 1, Allocation(head.nodes))

    run = run_jobs([J(0, 10, 2), J(1, 10, 2)], machine=2, policy="boastful")
    assert "promised a start at 2 s but started at 10 s" in run.audit.violations[0]


def test_a_learner_never_sees_a_request_that_was_taken_from_the_runtime():
    seen = []

    @ss.register
    class Nosy(ss.Predictor):
        def predict(self, job):
            seen.append(repr(job))

    run_jobs([J(0, 4321, 1), J(0, 8765, 1, requested=60)], machine=2, predictor="nosy")
    assert len(seen) == 2
    assert "4321" not in seen[0]
    assert "8765" not in seen[1]


def test_a_plug_in_cannot_take_a_built_in_name_or_be_anything_else():
    with pytest.raises(ss.InputError, match="built-in"):
        ss.register(type("Easy", (ss.Policy,), {}))
    with pytest.raises(ss.InputError, match="Subclass Policy"):
        ss.register(len)


def test_an_installed_entry_point_is_found_and_a_broken_one_is_only_reported(tmp_path):
    (tmp_path / "theirs.py").write_text(
        "import schedscope as ss\nclass Big(ss.Order):\n"
        "    def key(self, job, now): return -job.size\n"
    )
    (info := tmp_path / "theirs-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[schedscope.plugins]\nbig = theirs:Big\nbad = absent:X\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "schedscope", "run", "teaching", "--order", "big", "--json"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout)["metrics"] == ss.simulate("teaching", order="biggest").metrics
    assert "'bad' was left out" in done.stderr

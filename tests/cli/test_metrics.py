"""`schedscope metrics` defines whatever a run reports."""

import json
import re

import pytest

from schedscope.engine.labs import all_labs

DEFINITION = re.compile(r"^(\w+): (.*)\n((?:    .*\n)+)", re.M)
RUNS = {
    "batch": ("teaching", "--machine", "4x4", "--traffic", "--comm-share", "20%"),
    "workflow": ("topcuoglu",),
    "buffer": ("ska-low", "--steps", "96"),
    "convex": ("classroom", "--algorithm", "lp"),
    "feedback": ("--tasks", "8"),
}


def definitions(cli, *lab):
    code, text, _ = cli("metrics", *lab)
    assert code == 0
    return [(name, about, " ".join(said.split())) for name, about, said in DEFINITION.findall(text)]


def test_every_metric_is_defined_in_a_sentence(cli):
    listed = definitions(cli)
    assert [name for name, *_ in listed] == [name for lab in all_labs() for name in lab.metrics]
    assert [name for name, _, said in listed if len(said.split()) < 3 or said[-1] != "."] == []


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_the_names_are_those_that_a_run_reports(cli, lab):
    reported = json.loads(cli(lab.command, *RUNS[lab.name], "--json")[1])["metrics"]
    assert reported and set(reported) <= {name for name, *_ in definitions(cli, lab.name)}


def test_a_metric_comes_with_its_label_unit_direction_and_option(cli):
    about = {name: about for name, about, _ in definitions(cli, "batch")}
    assert about["mean_wait"] == "Mean wait; seconds; lower is better"
    assert about["mean_slowing"] == "Mean slowing; 0 to 1; lower is better; needs --comm-share"
    assert "gap" not in about


def test_an_unknown_lab_is_refused_with_the_nearest(cli):
    code, text, error = cli("metrics", "bach")
    assert (code, text) == (2, "") and "batch" in error

import json

import pytest

import schedscope as ss
from schedscope.engine.convex.edits import apply_edits, edit_notices
from schedscope.engine.convex.generator import generate
from schedscope.engine.convex.instance import Instance, Job
from schedscope.engine.convex.prepare import load
from schedscope.engine.convex.scenario import ConvexScenario
from support.convex import random_instance, saved

A, B = (
    {"id": "a", "time": 5, "compute": 3, "io": [2]},
    {"id": "b", "time": 2, "compute": 2, "io": 1},
)
PLAIN = {"topology": "line", "nodes": "CCICCCIC", "jobs": [A, B]}
INSTANCE = Instance("CCICCCIC", False, (Job("a", 5, 3, (2,)), Job("b", 2, 2, 1)))


def read(folder, document):
    return load(ConvexScenario(source=saved(folder, document)))


@pytest.mark.parametrize(
    "document",
    [
        PLAIN,
        [PLAIN],
        {"Nodes": "cci ccc ic", "Tasks": [A, B]},
        PLAIN | {"nodes": ["C", "compute", "I/O", "c", "c", "c", "io", "C"], "topology": " Mesh"},
        PLAIN
        | {"jobs": {"a": {"p": "5s", "q": "3", "pin": 2}, "b": {"p": 2, "q": 2.0, "io": "1"}}},
        PLAIN | {"jobs": [A | {"io": "[2]"}, B]},
    ],
)
def test_other_spellings_give_the_same_instance(tmp_path, document):
    instance, intake = read(tmp_path, document)
    assert instance == INSTANCE
    assert (intake.rows, intake.jobs, intake.notices) == (2, 2, ())


def test_an_instance_survives_its_own_file(tmp_path):
    for seed in range(5):
        (folder := tmp_path / str(seed)).mkdir()
        assert read(folder, random_instance(seed))[0] == random_instance(seed)


def test_what_is_guessed_or_not_read_is_reported(tmp_path):
    jobs = [{"time": 1, "compute": 1, "io": [2, 2]}, {"id": 7.0, "time": 1, "compute": 1, "oi": 1}]
    instance, intake = read(tmp_path, PLAIN | {"jobs": jobs, "topolgy": "ring"})
    assert instance.jobs == (Job("#1", 1, 1, (2,)), Job("7", 1, 1, 0))
    assert list(intake.adjusted.values()) == [1, 1]
    assert "'topolgy'" in intake.notices[0] and "'oi'" in intake.notices[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"io": [3]}, "pinned to node 3, which is a compute node.*I/O nodes are: 2, 6"),
        ({"io": [8]}, "node 8, which is not on the machine"),
        ({"io": [-2]}, "not on the machine"),
        ({"compute": 7}, "can never run: it needs 7 compute nodes, and the machine has 6"),
        ({"io": 3}, "can never run: it needs 3 I/O nodes"),
        ({"compute": 0, "io": []}, "asks for no nodes"),
        ({"time": 0}, "time cannot be '0'"),
        ({"time": float("nan")}, "time cannot be 'nan'"),
        ({"time": None}, "has no time"),
        ({"compute": 1.5}, "whole number"),
        ({"io": True}, "has io 'True'"),
        ({"io": [[2]]}, "positions to pin"),
        ({"pins": [2]}, "both 'io' and 'pins'"),
        ({"id": "b"}, "Two jobs have the id 'b'"),
    ],
)
def test_a_bad_job_is_named_with_the_cure(tmp_path, change, words):
    with pytest.raises(ss.InputError, match=f"In 'instance.json'.*{words}") as caught:
        read(tmp_path, PLAIN | {"jobs": [A | change, B]})
    assert caught.value.option == "source"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"nodes": "CCXC"}, "Node 2 is 'X'"),
        ({"nodes": 8}, "does not list them"),
        ({"nodes": None}, "has no 'nodes'"),
        ({"nodes": "CI" * 513}, "1,026 nodes, and the limit is 1,024"),
        ({"jobs": []}, "has no jobs"),
        ({"jobs": [3]}, "Job number 1 is '3'"),
        ({"jobs": [A] * 5001}, "limit is 5,000"),
        ({"topology": "rign"}, "Did you mean 'ring'"),
    ],
)
def test_a_bad_document_is_refused(tmp_path, change, words):
    with pytest.raises(ss.InputError, match=words):
        read(tmp_path, PLAIN | change)


@pytest.mark.parametrize(
    ("options", "blamed"),
    [
        ({"io_count": 24}, "io_count"),
        ({"widest": 19}, "widest"),
        ({"job_count": 5000, "node_count": 1024, "counted": 1}, None),
        ({"edits": "j1:io=@0"}, "edits"),
    ],
)
def test_impossible_options_blame_their_control(options, blamed):
    with pytest.raises(ss.InputError) as caught:
        ss.simulate("random", **options)
    assert caught.value.option == blamed


def test_the_generator_follows_its_seed_and_settings():
    instance = generate(200, 32, 1, io_nodes=4, widest=5, counted=0.25)
    assert instance == generate(200, 32, 1, 4, 5, 0.25) != generate(200, 32, 2, 4, 5, 0.25)
    assert instance.io_nodes == [4, 12, 20, 28] != generate(1, 32, 1, 4, scattered=True).io_nodes
    assert {job.compute for job in instance.jobs} == {1, 2, 3, 4, 5}
    assert 30 < sum(job.io == 1 for job in instance.jobs) < 70
    assert (instance.times == generate(200, 32, 1, 8).times).all()
    instance.check()


@pytest.mark.parametrize(
    ("edits", "nodes", "pins"),
    [
        ("@0:io", "ICICCCIC", (2,)),
        ("@2:add", "CCCICCCIC", (3,)),
        ("@8:add", "CCICCCICC", (2,)),
        ("@0:drop", "CICCCIC", (1,)),
        ("@2:compute", "CCCCCCIC", (6,)),
        ("@2:compute; @2:io", "CCICCCIC", (2,)),
        ("@2:compute; @6:compute; @0:add; a:compute=1; @3:io", "CCCICCCCC", (3,)),
        ("@2:compute; a:io=@6; @2:io", "CCICCCIC", (6,)),
        ("@2:drop; @2:io", "CCICCIC", (5,)),
        ("@2:drop", "CCCCCIC", (5,)),
        ("@2:drop; @5:compute", "CCCCCCC", ()),
    ],
)
def test_pins_follow_their_node_or_move_to_the_nearest(edits, nodes, pins):
    edited = apply_edits(INSTANCE, edits)
    assert (edited.nodes, edited.jobs[0].pins, edited.jobs[1]) == (nodes, pins, INSTANCE.jobs[1])


def test_a_pin_is_told_of_for_as_long_as_it_is_away():
    def moves(edits):
        return [notice.text for notice in edit_notices(INSTANCE, edits)[1:]]

    assert moves("@2:compute") == ["Job a's pin to node 2 moved to node 6."]
    assert moves("@2:drop") == ["Job a's pin to a removed node moved to node 5."]
    assert moves("@2:compute;@2:io") == moves("@0:add") == []


def test_jobs_are_changed_added_and_dropped_in_order():
    edited = apply_edits(
        INSTANCE, "a:time=2min,io=@6@2;b:drop;%40x%3B:time=1,compute=1;a:compute=1"
    )
    assert edited.jobs == (Job("a", 120, 1, (2, 6)), Job("@x;", 1, 1, 0))
    assert json.loads(edited.to_json())["jobs"][0] == A | {"time": 120, "compute": 1, "io": [2, 6]}


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ("a", "Cannot read the edit"),
        ("@8:io", "no node @8"),
        ("@1:oi", "no edit of a node 'oi'"),
        ("z:drop", "no job 'z'"),
        ("a:size=1", "no field of a job 'size'"),
        ("a:time=soon", "time cannot be 'soon'"),
    ],
)
def test_a_bad_edit_is_explained(edits, words):
    with pytest.raises(ss.InputError, match=words):
        apply_edits(INSTANCE, edits)

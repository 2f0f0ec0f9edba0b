import json
import math
import shlex
from urllib.parse import parse_qsl

import networkx as nx
import pytest

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard.comparing import Comparing
from schedscope.dashboard.workbench.form import form
from schedscope.engine import sharing
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.scheduling.orders import ORDERS
from schedscope.engine.plugins import load_plugin, uses_plugin
from support.batch import J, run_jobs, starts

PLUGIN = """
import schedscope as ss

@ss.register
class BySize(ss.Order):
    sign = ss.Parameter(1, "1 for the smallest first.", least=-1, most=1)
    grace = ss.Parameter(0, "Newer jobs go last.", unit="duration", least=0)
    of = ss.Parameter("size", "What counts.", choices=["size", "estimate"])
    blind = ss.Parameter(False, "Ignore all that.")

    def key(self, job, now):
        if now - job.submit < self.grace:
            return 1e9
        return 0 if self.blind else self.sign * getattr(job, self.of)
"""
EVERYTHING = {"by_size_sign": -1, "by_size_grace": 90.0, "by_size_of": "estimate"}
EVERYTHING |= {"by_size_blind": True}


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PLUGIN)
    load_plugin("mine.py")


def scenario(**options):
    return BatchScenario.parse({"source": "teaching", "order": "by-size", **options})


def command(capsys, *words):
    """As in a new process, which has no plug-in yet."""
    ORDERS.plugged.clear()
    with pytest.raises(SystemExit) as stopped:
        main(list(words))
    return stopped.value.code, *capsys.readouterr()


def wait(**options):
    return ss.simulate("tour", machine=128, first=80, **options).metrics["mean_wait"]


def test_each_type_of_parameter_reaches_the_plug_in():
    same = {
        "smallest": {},
        "biggest": {"by_size_sign": "-1"},
        "shortest": {"by_size_of": "Estimate"},
        "fifo": {"by_size_blind": "true"},
    }
    expected = [wait(order=order) for order in same]
    assert [wait(order="by-size", **options) for options in same.values()] == expected
    assert len(set(expected)) == 4
    assert wait(order="by-size", by_size_grace="30 d") == expected[-1]


def test_policies_placements_and_predictors_have_theirs_from_the_constructor_on():
    @ss.register
    class Deep(ss.Easy):
        depth = ss.Parameter(1, "Reservations.", least=0)

    @ss.register
    class Nth(ss.Placement):
        place = ss.Parameter(0, "Which box.")

        def choose(self, openings):
            return list(openings)[self.place]

    @ss.register
    class Part(ss.Predictor):
        share = ss.Parameter(0.5, "Of the request.", unit="percent")

        def __init__(self, scenario):
            self.factor = self.share

        def predict(self, job):
            return job.requested * self.factor

    jobs = [J(0, 100, 3), J(1, 100, 3), J(2, 100, 4), J(3, 500, 1)]
    assert [starts(jobs, machine=4, policy="deep", deep_depth=n)[3] for n in (1, 2)] == [3, 300]
    options = {"placement": "nth", "nth_place": 5, "predictor": "part", "part_share": "20%"}
    run = run_jobs([J(0, 10, 1, 100)], machine="4x4", **options)
    assert run.jobs.loc[0, ["origin", "estimate"]].tolist() == [5, 20]


def test_a_network_has_parameters_too():
    @ss.register
    class Circle(ss.Network):
        reach = ss.Parameter(1, "To how many on each side a node is linked.", least=1)

        def build(self, nodes):
            return nx.circulant_graph(nodes, range(1, self.reach + 1))

    wired = scenario(machine=8, topology="circle", circle_reach=2)
    assert wired.applies("circle_reach")
    assert wired.network.sized(8).graph(8).number_of_edges() == 16


def test_links_files_and_python_hold_what_is_not_the_default():
    full = scenario(**EVERYTHING)
    assert full.settings() == {"source": "teaching", "order": "by-size", **EVERYTHING}
    assert sharing.from_query("batch", dict(parse_qsl(sharing.to_query(full)))) == full
    assert sharing.from_toml(sharing.to_toml(full).encode()) == full
    exec(sharing.to_python(full), names := {})
    assert names["run"].scenario == full.model_dump()

    assert scenario(by_size_sign=1) == scenario() != full
    assert "by_size" not in sharing.to_query(scenario(by_size_sign=1))
    assert scenario().model_dump()["by_size_sign"] == 1
    assert scenario().replace(order="fifo") == BatchScenario(source="teaching")
    assert BatchScenario(source="teaching").differences(full)["by_size_sign"] == 1


def test_the_shown_command_loads_the_plug_in_and_sets_its_flags(capsys):
    full = scenario(**EVERYTHING)
    words = shlex.split(sharing.to_command(full))[1:]
    assert words[-2:] == ["--plugin", "mine.py"]
    status, out, _ = command(capsys, *words, "--json")
    assert (status, json.loads(out)["scenario"]) == (0, {"lab": "batch", **full.model_dump()})
    helped = " ".join(command(capsys, "run", "--help", "--plugin=mine.py")[1].split())
    assert "--by-size-of NAME What counts. One of: size, estimate. Default: size." in helped


@pytest.mark.slow
def test_a_parameter_is_a_sweeps_axis_in_worker_processes():
    vary = {"order": ["fifo", "by-size"], "by_size_sign": [-1, 1]}
    table = ss.sweep("tour", vary, machine=128, first=80, workers=2).table
    expected = [wait(order=order) for order in ("fifo", "fifo", "biggest", "smallest")]
    assert table["mean_wait"].tolist() == expected


def test_a_parameter_has_a_control_while_its_plug_in_is_chosen():
    def controls(shown):
        return {str(getattr(part, "id", "")): part for part in form(shown)._traverse()}

    chosen = controls(scenario(by_size_grace=5400))
    assert chosen[str({"option": "by_size_grace"})].value == "1 h 30 min"
    assert [each["value"] for each in chosen[str({"option": "by_size_of"})].options] == [
        "size",
        "estimate",
    ]
    assert not chosen["control-by_size_blind"].hidden
    assert controls(scenario(order="fifo"))["control-by_size_blind"].hidden


def test_a_branch_changes_a_parameter():
    run = ss.simulate("tour", machine=128, first=80, order="by-size")
    plain = run.vary(order="smallest")
    expected = plain.branch("1h", order="biggest").metrics
    assert run.branch("1h", by_size_sign=-1).metrics == expected != plain.metrics
    edited = Comparing((scenario(), scenario()), branch=60.0).edited(scenario(by_size_sign=0))
    assert edited.scenarios[1].branch == "60:by_size_sign=0"
    assert uses_plugin(scenario(order="fifo", branch="60:by-size-sign=0"))


def test_a_parameter_of_a_plug_in_that_is_not_chosen_is_said_to_have_no_effect(capsys):
    said = command(capsys, "run", "teaching", "--plugin", "mine.py", "--by-size-sign", "0")[2]
    assert "without effect beside the other settings: By-size sign" in said


@pytest.mark.parametrize(
    ("option", "value", "cure"),
    [
        ("by_size_sign", 2, "By-size sign cannot be '2'. Give a whole number from [-−]1 to 1"),
        ("by_size_sign", "2", "Give a whole number from"),
        ("by_size_sign", 0.5, "Give a whole number"),
        ("by_size_grace", "soon", "Give a time from 0 s up"),
        ("by_size_grace", math.inf, "Give a time"),
        ("by_size_grace", {}, "Give a time"),
        ("by_size_of", "/etc/passwd", "Choose from: size, estimate"),
        ("by_size_blind", "maybe", "Give true or false"),
    ],
)
def test_a_bad_value_is_refused_beside_its_control(option, value, cure):
    with pytest.raises(ss.InputError, match=cure) as refused:
        scenario(**{option: value})
    assert refused.value.option == option


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("by_size_sign=0&order=by-size", "no queue order 'by-size'"),
        ("order=by-size", "no queue order 'by-size'"),
        ("by_size_sign=0", "no batch option 'by_size_sign'"),
    ],
)
def test_a_link_whose_plug_in_is_not_loaded_says_so(query, cause):
    ORDERS.plugged.clear()
    with pytest.raises(ss.InputError, match=f"{cause}.*load that first, as with --plugin"):
        sharing.from_query("batch", dict(parse_qsl(query)))


@pytest.mark.parametrize(
    ("default", "more", "cause"),
    [
        ("a path", {}, "needs its choices"),
        (None, {}, "bool, int, float or str"),
        (1, {"choices": [1, 2]}, "takes least and most"),
        (5, {"most": 3}, "default cannot be '5'"),
        ("c", {"choices": ["a", "b"]}, "Choose from: a, b"),
        (1, {"unit": "hours"}, "Choose from: duration, percent"),
        (True, {"least": 0}, "only a number has a range"),
    ],
)
def test_a_bad_declaration_is_refused(default, more, cause):
    with pytest.raises(ss.InputError, match=cause):
        ss.Parameter(default, "Help.", **more)


@pytest.mark.parametrize("option", ["fso_delay", "max_wait", "on_site", "by-size_sign"])
def test_a_parameter_cannot_take_a_name_that_is_in_use(option):
    plugin, attribute = option.split("_")
    with pytest.raises(ss.InputError, match="that name is taken"):
        ss.register(type("Mine", (ss.Policy,), {attribute: ss.Parameter(1, "Help.")}), plugin)


def test_a_plug_in_can_be_registered_again_with_other_parameters():
    ss.register(type("BySize", (ORDERS["by-size"],), {"sign": -1}))
    assert wait(order="by-size") == wait(order="biggest")
    assert scenario(by_size_of="estimate").by_size_of == "estimate"
    with pytest.raises(ss.InputError, match="no batch option 'by_size_sign'"):
        scenario(by_size_sign=1)

import json

import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine.core.errors import InputError
from schedscope.engine.studies.plans.stored import from_toml, open_plan, to_toml
from schedscope.engine.studies.plans.study import Study
from support import ROOT
from support.plans import steady_log

HEAD = "version = 1\nworkloads = 3\n"
BASELINE = '[baseline]\nsource = "steady.csv"\nmachine = 4\n'
MORE = '[[option]]\nname = "More"\nmachine = "+100%"\n'


@pytest.fixture
def plan(tmp_path):
    """It is run from another folder than its own."""
    (folder := tmp_path / "plans").mkdir()
    steady_log(folder)

    def write(text):
        (folder / "plan.toml").write_text(HEAD + text, "utf-8")
        return folder / "plan.toml"

    return write


def test_the_command_and_python_agree(cli, plan, tmp_path):
    file = plan(BASELINE + MORE)
    found = json.loads(cli("plan", file, "--json", "--workers", 1, "--out", tmp_path / "a.csv")[1])
    made = ss.plan(file, workers=1)
    assert found["recommended"] == made.recommended == "More"
    assert [each["mean"] for each in found["options"]] == made.options["mean"].tolist()
    runs = pd.read_csv(tmp_path / "a.csv")
    means = runs.groupby("option", sort=False)["mean_wait"].mean()
    assert means.tolist() == pytest.approx(made.options["mean"].tolist())
    code, out, err = cli("plan", file, "--workers", 1)
    assert code == 0
    assert "Choose “More”." in out
    assert "schedscope run steady.csv --machine 8" in out
    assert "Reused" in err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASELINE, "nothing to compare"),
        (MORE, "'baseline' is missing"),
        ("[baseline]\nmachine = 4\n" + MORE, "The job log is missing"),
        (BASELINE + MORE + MORE, "More than one option is called 'More'"),
        (BASELINE + MORE + "polcy = 'fcfs'", "option 'More': There is no batch option 'polcy'"),
        (BASELINE + MORE + "since = '1h'", "since belongs in the baseline"),
        (BASELINE + MORE + "buy = {big = 1}", "no node type 'big'"),
        (BASELINE + MORE + "budget = 5", "budget belongs at the top of the file"),
        ("budgit = 5\n" + BASELINE + MORE, "Did you mean 'budget'?"),
        ("budget = 'lots'\n" + BASELINE + MORE, "budget cannot be 'lots'"),
        ("budget = '15.000'\n" + BASELINE + MORE, "could be 15,000 or about 15"),
        ("budget = 5\n" + BASELINE, "No node type has a price within the budget"),
        ("growth = '+20%'\n" + BASELINE, "Growth needs a goal"),
        ("growth = 'fast'\ngoal = 'p95_wait<=1h'\n" + BASELINE, "Cannot read the demand 'fast'"),
        ("measure = 'wait'\n" + BASELINE + MORE, "There is no measure 'wait'"),
        (BASELINE + MORE + "[costs]\npue = 0.5", "In costs, pue"),
        (BASELINE + MORE + "[[node]]\nname = 'a'\npartition = 'gpu'", "all nodes are alike"),
        (BASELINE.replace("steady", "absent") + MORE, "absent.csv"),
    ],
)
def test_a_mistake_is_named(cli, plan, text, message):
    code, _, err = cli("plan", plan(text))
    assert code == 2
    assert message in err
    assert "(--" not in err


@pytest.mark.parametrize("typed", ["$40,000", "40k", "0.04M", "40 000 €", "40000.00"])
def test_a_sum_of_money_as_people_write_it(plan, typed):
    assert open_plan(plan(f"budget = '{typed}'\n{BASELINE}{MORE}")).budget == 40_000


def test_no_output_overwrites_the_plan_or_its_log(cli, plan):
    file = plan(BASELINE + MORE)
    for path in (file, file.with_name("steady.csv")):
        before = path.read_bytes()
        assert cli("plan", file, "--out", path)[0] == 2
        assert path.read_bytes() == before


def test_a_strangers_plan_names_no_path(plan):
    with pytest.raises(InputError, match="needs the file 'steady"):
        from_toml(plan(BASELINE + MORE).read_bytes())
    with pytest.raises(InputError, match="needs the file 'etc'"):
        from_toml(f"{HEAD}[baseline]\nsource = 'tour'\n{MORE}site = '/etc'".encode())


def test_the_example_saves_as_it_was_read_and_options_add_to_the_baseline():
    example = open_plan(ROOT / "examples" / "cpu-or-gpu.toml")
    assert from_toml(to_toml(example).encode()) == example
    grown = to_toml(example).replace("[baseline]", "[baseline]\nadd-nodes = 'bigmem:1'")
    candidates = Study(from_toml(grown.encode())).candidates
    assert [(each.scenario.add_nodes, each.price) for each in candidates] == [
        ("bigmem:1", 0),
        ("bigmem:1 cpu:2", 24000),
        ("bigmem:1 cpu:5", 60000),
        ("bigmem:1 cpu:2 gpu:1", 60000),
    ]

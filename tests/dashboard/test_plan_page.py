"""The Plan page without a browser: its drafts, starting points, faults and files."""

import pytest

from schedscope.dashboard.app import create_app
from schedscope.dashboard.plans.answers import query_of
from schedscope.dashboard.plans.draft import draft_of, plan_of
from schedscope.dashboard.plans.starts import STARTS, starts_for
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.studies.plans.candidates import candidates_of
from schedscope.engine.studies.plans.stored import from_values
from support.clients import LocalTab, form_of

SITE = {"source": "busy-site", "site": "busy-site"}


@pytest.fixture(scope="module")
def tab():
    return LocalTab(create_app().server)


def draft(own=(), costs=(), node=(), option=({"policy": "fcfs"},)):
    types = [{"id": "7", "name": "Big", "partition": "gpu", "price": "9"} | dict(node)]
    return {"own": dict(own), "costs": dict(costs), "node": types, "option": list(option)}


def checked(tab, draft, propose=False, **baseline):
    asked = {"revision": 1, "draft": draft, "start": None, "propose": propose}
    return (
        tab.begin("draft", asked, *form_of("batch", SITE | baseline))
        .finish()
        .shown["plan-checked"]["data"]
    )


@pytest.mark.parametrize(
    ("baseline", "moot"),
    [
        (SITE, ()),
        ({"source": "busy-site", "machine": "416"}, ()),
        ({"source": "tour", "machine": "8x16"}, ("buy", "power")),
    ],
)
def test_each_starting_point_changes_something_and_survives_the_editor(baseline, moot):
    starts = starts_for(base := BatchScenario.parse(baseline))
    assert STARTS.keys() - starts.keys() == {*moot}
    for plan in starts.values():
        candidates = candidates_of(plan)
        assert len({each.scenario for each in candidates}) == len(candidates)
        assert all(each.price <= (plan.budget or 0) for each in candidates)
        assert candidates_of(plan_of(draft_of(plan), base)) == candidates


def test_fields_take_what_the_page_prints_and_options_are_called_after_their_changes():
    typed = draft(
        {"budget": "120,000 CHF", "goal_metric": "p95_wait", "goal_relation": "<=", "goal": "2 h"},
        {"currency": "CHF", "upkeep": "5%", "pue": " "},
        {"price": "$40,000", "busy_watts": "1,560 W"},
        [{"buy:7": "2", "max_time": "2 h"}, {"retire:7": "1"}, {"retire:7": "1"}],
    )
    plan = plan_of(typed, BatchScenario.parse(SITE))
    assert (plan.budget, plan.goal, plan.costs.upkeep) == (120_000, "p95_wait<=2 h", 0.05)
    assert (plan.node[0].price, plan.node[0].busy_watts) == (40_000, 1560)
    assert "pue" not in plan.costs.model_fields_set  # so the brief calls it an assumption
    names = ["2 × Big, Walltime cap 2 h", "Retire 1 × Big", "Retire 1 × Big (3)"]
    assert [each.name for each in plan.option] == names


@pytest.mark.parametrize(
    ("typed", "baseline", "path"),
    [
        (draft({"budget": "lots"}), {}, "budget"),
        (draft({"workloads": "2"}), {}, "workloads"),
        (draft({"growth": "+5%"}), {}, "goal"),
        (draft({"budget": "10"}, option=[]), {}, "option"),
        (draft(costs={"pue": "0.5"}), {}, "costs.pue"),
        (draft(node={"partition": "gone"}), {}, "node.0.partition"),
        (draft(node={"cpus": "8", "memory": "big"}), {}, "node.0.memory"),
        (draft(), {"site": None}, "node.0.partition"),
        (draft(option=[{}, {"buy:7": "1.5"}]), {}, "option.1.buy:7"),
        (draft(option=[{}, {"max_time": "soon"}]), {}, "option.1.max_time"),
        (draft(option=[{"limits": "account/x.shares=1"}]), {"pseudonyms": True}, "option.0.limits"),
        (draft(option=[{"site": __file__}]), {}, "option.0.site"),
        (draft(), {"policy": "recorded"}, "baseline.policy"),
        (draft(), {"first": "few"}, "baseline.first"),
    ],
)
def test_a_fault_names_its_field(tab, typed, baseline, path):
    found = checked(tab, typed, **baseline)
    assert ".".join(found["fault"]["path"]) == path
    assert "query" not in found


def test_mixes_replace_only_the_purchases_that_have_no_name(tab):
    kept = [{"buy:7": "1", "name": "Mine"}, {"buy:7": "1", "policy": "fcfs"}]
    found = checked(tab, draft({"budget": "30"}, option=[{"buy:7": "2"}, *kept]), propose=True)
    assert found["proposed"]["option"] == [
        {"buy:0": "1", "name": "Mine"},
        {"buy:0": "1", "policy": "fcfs"},
        {"buy:0": "3"},
    ]
    assert found["said"] == "Proposed 1 option, in place of 1."


def test_a_file_is_refused_until_the_plan_has_run_and_a_link_names_no_path(tab):
    query = query_of(from_values({"baseline": SITE, "option": [{"name": "A", "policy": "fcfs"}]}))
    assert "Run it first" in tab.client.get(f"/api/plan/brief.html?{query}").text
    named = tab.client.get(f"/api/plan/plan.toml?{query.replace('busy-site', __file__, 1)}")
    assert named.status_code == 400
    assert "only samples and files in the library" in named.text

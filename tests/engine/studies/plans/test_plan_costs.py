import pytest

import schedscope as ss
from schedscope.engine.batch.results.node_time import NodeTime, node_time
from schedscope.engine.studies.plans.briefing import brief_of
from schedscope.engine.studies.plans.mixes import proposed
from schedscope.engine.studies.plans.stored import from_values
from schedscope.engine.studies.plans.study import Study
from support.plans import fill, study_of
from support.sweeps import write_log

COSTS = {"electricity": 0.2, "pue": 1.5, "carbon": 0.5, "lifetime": 4, "upkeep": "10%"}
NODE = {"name": "node", "price": "$8,000", "idle_watts": 100, "busy_watts": 400}
HOURS = 365.25 * 24


def test_energy_and_cost_worked_by_hand(tmp_path):
    """Two jobs of one node and one hour. One node takes two hours over them, and two take one."""
    log = write_log(tmp_path / "two.csv", [(0, 3600, 1), (0, 3600, 1)])
    options = [
        {"name": "Buy", "buy": {"node": 1}, "cost": 400},
        {"name": "Buy and switch off", "buy": {"node": 1}, "power_down": "1s"},
    ]
    baseline = {"source": log, "machine": 1}
    study = study_of(tmp_path, *options, baseline=baseline, node=[NODE], costs=COSTS)
    today, bought, off = (
        study.meter.yearly(each, node_time(ss.simulate(**each.scenario.settings())._run), 7200)
        for each in study.candidates
    )
    # Over two hours: 0.8 kWh busy, and for the second node 0.2 kWh idle. Cooling adds half.
    assert today == pytest.approx((0.6 * HOURS, 0.3 * HOURS, 0.12 * HOURS, 0.12 * HOURS))
    running = 0.15 * HOURS + 800
    assert bought == pytest.approx((0.75 * HOURS, 0.375 * HOURS, running, running + 8400 / 4))
    assert off.kwh == pytest.approx(today.kwh)


def test_a_sites_nodes_draw_the_power_of_their_own_type():
    gpu = {"name": "GPU", "partition": "gpu", "idle_watts": 300, "busy_watts": 2000}
    baseline = {"source": "busy-site", "site": "busy-site"}
    option = [{"name": "One", "buy": {"GPU": 1}}]
    study = Study(from_values({"baseline": baseline, "node": [gpu], "option": option}))
    kinds = node_time(ss.simulate("busy-site", site="busy-site", first=5)._run)
    assert {(kind.gpus, study.meter.watts(kind)) for kind in kinds} == {
        (4, (300, 2000, False)),
        (0, (128, 384, True)),
    }


def test_a_machine_draws_the_same_with_a_site_as_without(tmp_path):
    meter = study_of(tmp_path, {"name": "More", "machine": 6}).meter
    flat, pooled = (meter.watts(NodeTime(5, cpus, 0, 0, 0, 0, 0)) for cpus in (0, 1))
    assert flat == pooled == (150, 500, True)
    meter.noun = "processor"
    flat, pooled = (meter.watts(NodeTime(5, cpus, 0, 0, 0, 0, 0)) for cpus in (0, 8))
    assert (8 * flat.idle, 8 * flat.busy) == pooled[:2]


def test_a_node_of_several_processors_on_a_flat_machine(tmp_path):
    options = [{"name": "Buy", "buy": {"node": 2}}, {"name": "Retire", "retire": {"node": 1}}]
    study = study_of(tmp_path, *options, node=[NODE | {"size": 4}])
    found = [(each.scenario.machine, each.price, each.kept_up) for each in study.candidates]
    assert found == [("5", 0, 0), ("13", 16000, 16000), ("1", 0, -8000)]
    assert study.meter.watts(NodeTime(5, 0, 0, 0, 0, 0, 0)) == (25, 100, False)


def test_defaults_are_called_assumptions_and_given_figures_are_not(tmp_path):
    plan = {"costs": {"pue": 1.4, "currency": "EUR"}, "node": [NODE], "workloads": 3}
    study = fill(study_of(tmp_path, {"name": "More", "machine": 6}, **plan), [[9] * 3, [1] * 3])
    assumed, given = brief_of(study).assumptions[:2]
    assert assumed.startswith("Assumed, not measured here: electricity at 0.15 EUR a kWh;")
    assert "PUE" not in assumed
    assert given.startswith("As given: 1.4 times")
    assert "100 W idle and 400 W busy" in given


def mixes(budget, prices, *options):
    types = [{"name": f"t{price}", "price": price} for price in prices]
    values = {"baseline": {"source": "tour"}, "budget": budget, "node": types, "option": options}
    return [[each.buy.get(f"t{n}", 0) for n in prices] for each in proposed(from_values(values))]


def test_mixes_worked_by_hand():
    assert mixes(120, [10, 40]) == [[12, 0], [0, 3], [8, 1], [4, 2]]
    assert mixes(60, [12, 36, 61]) == [[5, 0, 0], [2, 1, 0]]
    assert mixes(60, [12, 36], {"name": "Mine", "buy": {"t12": 5}}) == [[2, 1]]


@pytest.mark.parametrize("prices", [[7], [7, 30], [7, 30, 55], [7, 11, 13, 30, 55, 90]])
@pytest.mark.parametrize("budget", [95, 400, 1001])
def test_no_mix_overspends_or_leaves_enough_for_a_node(prices, budget):
    found = mixes(budget, prices)
    assert 0 < len({*map(tuple, found)}) == len(found) <= 8
    for counts in found:
        assert 0 <= budget - sum(n * p for n, p in zip(counts, prices, strict=True)) < min(prices)
    for at, price in enumerate(prices):
        assert max(counts[at] for counts in found) == budget // price

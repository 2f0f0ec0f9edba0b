import re

import numpy as np
import pytest

import schedscope as ss
from schedscope.engine.buffer.futures import peaks_of
from schedscope.engine.buffer.prices import read_prices
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.core.errors import Cancelled
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.telescope.briefing import brief_of
from schedscope.engine.studies.telescope.pairs import Pairs
from support.briefs import words_of
from support.buffers import BURST, plan_file, plan_run


def study(path, **options):
    pairs = Pairs(plan_run(path, **{"storage_price": "$100 per TB"} | options), Progress())
    return pairs, "\n".join(words_of(brief_of(pairs)))


def random_plan(folder, seed, count=8):
    rng = np.random.default_rng(seed)
    starts, lengths, rates, works = rng.integers(1, [9000, 1500, 900, 3000], (count, 4)).T
    starts[-1] = 20_000  # so that a small cluster keeps up, and a larger one saves storage
    rows = zip(range(count), starts, lengths, rates, works, strict=True)
    return plan_file(folder, [f"o{n},{a},{b},{rate} GB/s,{work}" for n, a, b, rate, work in rows])


def test_a_burst_worked_by_hand(tmp_path):
    """One island frees its third PB at 5,500 s, when 5.5 have come. Two never make one wait, so
    hold 2.5 PB. Distributed, one of two islands gets two in a row, and each of three gets one."""
    path = plan_file(tmp_path, BURST)
    pairs, said = study(path, island_price="40k", processor_price="20,000", capacity=3)
    needs = pairs.table().pivot(index="layout", columns="islands", values="capacity")
    assert needs.to_numpy().tolist() == [[3.5, 2.5, 2.5], [3.5, 4, 3]]
    assert pairs.at(1, "central").load.islands == 7 * 1500 / 12_000
    for sentence in (
        "Choose 2 islands and a central buffer of 2.5 PB, for $370,000.",
        "which costs $10,000 less. It overflows: that cluster needs 3.5 PB.",
        "more than $100,000 instead of $60,000, 1 island and a central buffer of 3.5 PB would be",
        "Central is $40,000 cheaper.",
    ):
        assert sentence in said
    pairs, said = study(path, island_price="€150k", storage_price="100k")
    assert "Choose 1 island and a central buffer of 3.5 PB, for €500,000." in said
    assert "the smallest cluster tried" in said and "current" not in said.lower()
    assert len(brief_of(pairs).sections[0].table.rows) == 3 and len(brief_of(pairs).replays) == 1
    pairs, said = study(path, island_price="€150k", storage_price="100k", capacity=3.5)
    assert "That is your current pair." in said and said.count("1 island, central") == 1


def test_a_cheaper_cluster_that_cannot_keep_up_is_named_but_not_chosen(tmp_path):
    pairs, said = study(plan_file(tmp_path, BURST[:6]), island_price="150k")
    assert (pairs.cheapest.islands, pairs.cost(pairs.cheapest)) == (2, 550_000)
    assert "It cannot keep up: the islands would need 150% of the plan's time" in said
    assert "If nothing follows this plan, 1 island and a central buffer of 3.5 PB" in said


def test_a_cluster_keeps_up_just_when_a_longer_plan_needs_no_more_room(tmp_path):
    def steady(count):
        rows = [f"o{n},{1000 * n},1000,1 TB/s,2100" for n in range(count)]
        return plan_file(tmp_path, rows, name=f"{count}.csv")

    for link in (None, 2, 0.8):
        pairs, _ = study(steady(24), link=link)
        for pair in pairs.tried[2:8]:
            longer = pairs.scenario(pair).replace(source=str(steady(96)))
            assert pair.keeps_up == (peaks_of(longer)[0] <= pair.capacity), (link, pair)


def test_surprises_add_to_the_load_but_one_pipeline_holds_only_one_island(tmp_path):
    surprises = {"surprises": 2, "surprise_work": 3000, "surprise_rate": 3, "link": 10}
    alone = study(plan_file(tmp_path, BURST), **surprises)[0].tried[0]
    assert alone.load.link == pytest.approx((7 * 100 + 2 * 300) / 12_000)
    assert alone.load.islands == pytest.approx((7 * 1600 + 2 * 3300) / 12_000)
    assert study(plan_file(tmp_path, ["a,0,1h,1 TB/s,10h"], name="one.csv"))[0].tried[0].keeps_up


def test_the_edge_of_the_search_is_told(tmp_path):
    def crowd(work):
        rows = [f"o{n},{10 * n},10,1 TB/s,{work}" for n in range(80)]
        return plan_file(tmp_path, [*rows, "late,3000,10,1 TB/s,1"], name=f"{work}.csv")

    pairs, said = study(crowd(350), island_price=1)
    assert pairs.cheapest.islands == 32 and "the largest cluster tried" in said
    pairs, said = study(crowd(1500), island_price=1)
    assert not pairs.cheapest and "No cluster of up to 32 islands keeps up" in said
    assert "at least 40 islands" in said


@pytest.mark.parametrize(("seed", "link"), [(0, None), (1, 0.6)])
def test_the_cheapest_pair_is_that_of_brute_force_with_full_simulations(tmp_path, seed, link):
    path, able = random_plan(tmp_path, seed), {}
    for pair in ((n, layout) for n in range(1, 9) for layout in ("central", "distributed")):
        run = plan_run(path, islands=pair[0], layout=pair[1], link=link, capacity=1e3)
        jobs, link_rate = run.jobs, link / 1000 if link and pair[1] == "central" else np.inf
        held = jobs["end"] - jobs["processing"] + jobs["amount"] / link_rate
        if held.sum() <= pair[0] * (jobs["observed"].max() - jobs["start"].min()):
            able[pair] = run.metrics["plan_peak"]
    chosen = set()
    for island in (100, 10_000, 1_000_000):
        pairs, _ = study(path, link=link, island_price=island)
        best, least = pairs.cheapest, min(1e5 * peak + island * n for (n, _), peak in able.items())
        assert 0 <= best.capacity - able[best.islands, best.layout] + 1e-9 < 0.01
        assert 0 <= pairs.cost(best) - least + 1e-3 < 1e5 * 0.01  # sizes are rounded up
        chosen.add(best.islands)
    assert len(chosen) > 1


def test_the_advice_meets_the_risk_when_typed_back_in_and_on_fresh_draws(tmp_path):
    uncertain = {"rate_error": "20%", "runtime_error": "30%", "surprises": 1, "risk": "2%"}
    path = random_plan(tmp_path, 2, 6)
    pairs, said = study(path, island_price="5k", **uncertain)
    advised = re.search(r"Choose (\d+) islands? and a (\w+) buffer of (.+?B),", said).groups()
    typed = dict(zip(("islands", "layout", "capacity"), advised, strict=True))
    run = plan_run(path, **uncertain, **typed)
    assert run.metrics["safe_capacity"] == run.metrics["capacity"] == pairs.cheapest.capacity
    assert 0 < run.metrics["overflow_risk"] == pairs.cheapest.risk < 0.02
    fresh = [peaks_of(run.scenario.replace(seed=seed)) for seed in range(1, 11)]
    assert 0.005 < np.mean(np.concatenate(fresh) > run.metrics["capacity"]) < 0.02


def test_without_prices_nothing_is_recommended_and_the_missing_one_is_asked_for(tmp_path):
    pairs, said = study(plan_file(tmp_path, BURST))
    assert not pairs.cheapest and "give the price of an island or a processor." in said
    assert "$" not in said and "down to 2 islands and a central buffer of 2.5 PB" in said


def test_a_changed_file_is_sized_again_and_the_search_can_be_cancelled(tmp_path):
    assert study(plan_file(tmp_path, BURST))[0].floor == 2.5
    run = plan_run(plan_file(tmp_path, BURST[:1]))
    assert Pairs(run, Progress()).floor == 1
    with pytest.raises(Cancelled):
        Pairs(run, Progress(cancelled=True))


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("90k", 90_000, "$"),
        ("$90/TB", 90_000, "$"),
        ("1.5M € per pb", 1_500_000, "€"),
        ("£0.02 a GB", 20_000, "£"),
        ("CHF 1,200 / TB", 1_200_000, "CHF"),
        ("20 AUD/TiB", 20e15 / 2**40, "AUD"),
    ],
)
def test_a_price_is_read_as_it_would_be_quoted(text, amount, currency):
    prices = read_prices(BufferScenario(source="ska-plan", storage_price=text).model_dump())
    assert (prices.storage, prices.currency) == (pytest.approx(amount), currency)


@pytest.mark.parametrize(
    ("option", "text", "said"),
    [
        ("storage_price", "$20/TB/month", "what it costs to buy"),
        ("storage_price", "-5", "from 0"),
        ("island_price", "120.000", "could be 120,000"),
        ("island_price", "5 per processor", "cannot be per"),
        ("island_price", "cheap", "Give a number"),
        ("processor_price", "€5", r"both \$ and €"),
    ],
)
def test_a_doubtful_price_is_refused(option, text, said):
    with pytest.raises(ss.InputError, match=said) as refused:
        BufferScenario.parse({"source": "ska-plan", "storage_price": "$1", option: text})
    assert refused.value.option == option


def test_a_mistyped_start_leads_the_brief(tmp_path):
    pairs, _ = study(plan_file(tmp_path, [*BURST[:6], "slip,900000,1000,1 TB/s,1500"]))
    assert "'o5' (line 7) and 'slip' (line 8)" in brief_of(pairs).reasons[0]


def test_the_risk_is_given_for_a_pass_and_for_a_year(tmp_path):
    path = plan_file(tmp_path, ["a,0,73d,1 GB/s,1h"])
    brief = brief_of(study(path, rate_error="10%", risk="10%", speeds="4x2")[0])
    (said,) = (each for each in brief.reasons if "one pass" in each)
    assert "73 days" in said and "10% a pass comes to 41% over a year" in said  # 1 - 0.9^5
    assert "An island is a group of 4 processors" in brief.basis

"""What is recommended, given outcomes that are made up."""

import numpy as np
import pytest
from scipy import stats

from schedscope.engine.studies.plans.briefing import brief_of
from schedscope.engine.studies.plans.decision import Answer
from schedscope.engine.studies.plans.export import options_table, recommended
from schedscope.engine.traces.trust import verdict as v
from support.plans import decided, fill, study_of, words

LUCK = np.array([0, 900, -600, 300, 1500])  # of each workload, which pairing takes out
WOBBLE = np.array([20, -20, 0, 40, -40])
TODAY, A, B = 3000 + LUCK, 2400 + LUCK + WOBBLE, 1800 + LUCK - WOBBLE
NODE = {"name": "node", "price": 1000}


def buying(folder, **plan):
    options = [{"name": "A", "buy": {"node": 1}}, {"name": "B", "buy": {"node": 3}}]
    return study_of(folder, *options, **{"node": [NODE], "workloads": 5} | plan)


def test_the_best_is_chosen_by_paired_intervals(tmp_path):
    study = fill(buying(tmp_path), [TODAY, A, B])
    assert stats.ttest_ind(A, B).pvalue > 0.05  # unpaired, they could not be told apart
    assert recommended(study) == "B"
    row = options_table(study).iloc[2]
    assert (row["low"], row["high"]) == pytest.approx(
        stats.ttest_rel(B, TODAY).confidence_interval()
    )
    said = words(study)
    assert "It shortens the average wait from 57 min to 37 min: by 20 min (likely 19 to 21" in said
    assert "If money is short, “A” brings 50% of the gain for $1,000." in said
    assert "could not be checked against real waits" in said


def test_an_option_over_the_budget_is_ruled_out_and_named(tmp_path):
    study = fill(buying(tmp_path, budget=2999), [TODAY, A, B])
    assert recommended(study) == "A"
    assert "With a budget of $3,000, “B” does better." in brief_of(study).would_change


@pytest.mark.parametrize("undone", ["killed", "rejected"])
def test_shorter_waits_that_come_from_dropping_jobs_do_not_win(tmp_path, undone):
    study = fill(buying(tmp_path), [TODAY, A, B], **{undone: [[0] * 5, [0] * 5, [4, 5, 4, 6, 6]]})
    assert recommended(study) == "A"
    assert "“B” (kills or turns away more jobs)" in words(study)
    assert {"killed": "With “B”, 5% of jobs are stopped", "rejected": "4.8% of jobs can never"}[
        undone
    ] in words(study)


def test_a_tie_withholds_the_recommendation_and_names_the_cheaper(tmp_path):
    study = fill(buying(tmp_path), [TODAY, A, A + 10 * WOBBLE - 100])
    brief = brief_of(study)
    assert (brief.recommends, recommended(study)) == (False, None)
    assert brief.headline == "No recommendation: “A” and “B” cannot be told apart."
    assert "If cost decides, “A” is the cheaper" in words(study)


def test_a_saving_is_named_beside_a_recommendation_to_change_nothing(tmp_path):
    """An idle node draws 150 W, which with cooling costs $276 a year. Its upkeep is $50."""
    retire = {"name": "Retire", "retire": {"node": 1}}
    brief = brief_of(fill(study_of(tmp_path, retire, node=[NODE], workloads=5), [A, TODAY]))
    assert brief.headline == "Keep things as they are."
    assert "If cost matters more, “Retire” saves about $330 a year." in brief.would_change


def test_a_certain_but_tiny_gain_is_a_tie(tmp_path):
    assert decided(fill(buying(tmp_path), [TODAY, TODAY - 5, TODAY - 10])).tied == [2, 1, 0]


def test_the_cheapest_that_meets_the_goal(tmp_path):
    def choice(goal):
        return fill(buying(tmp_path, choose="cheapest", goal=goal), [TODAY, A, B])

    # The longest waits are 4,500, 3,860 and 3,340 s.
    limits = ("4500s", "4499s", "3859s", "3339s")
    assert [recommended(choice(f"p95_wait<={n}")) for n in limits] == ["Today", "A", "B", None]
    assert "no option meets the goal" in words(choice("p95_wait<=30min"))


def test_a_measure_of_which_more_is_better(tmp_path):
    use = np.array([[0.8] * 5, [0.9] * 5, [0.7] * 5]) + LUCK / 1e5
    study = fill(buying(tmp_path, measure="utilization"), [TODAY, A, B], utilization=use)
    assert recommended(study) == "A"
    tones = [row[3].tone for row in brief_of(study).sections[0].table.rows]
    assert tones == ["", "better", "worse"]


@pytest.mark.parametrize(
    ("verdict", "supports", "choice"),
    [
        (v.CLOSE, v.TOTALS, "B"),
        (v.QUIET, v.NEITHER, "B"),
        *((each, v.NEITHER, None) for each in (v.SHORT, v.LONG, v.UNCLEAR, v.FEW, v.MISFIT)),
        (v.UNTESTED, v.NEITHER, None),
    ],
)
def test_a_poor_match_withholds_the_recommendation(tmp_path, verdict, supports, choice):
    trust = v.Trust(verdict, 100, 6000, 3000, supports=supports)
    study = fill(buying(tmp_path), [TODAY, A, B], trust)
    assert recommended(study) == choice
    assert brief_of(study).recommends == bool(choice)


@pytest.mark.parametrize(("wrong", "choice"), [("cpu", None), ("gpu", "B")])
def test_a_gain_in_a_partition_that_does_not_match_is_not_trusted(tmp_path, wrong, choice):
    groups = tuple(v.Group(n, 50, 1, 1, v.SHORT if n == wrong else v.CLOSE) for n in ("cpu", "gpu"))
    trust = v.Trust(v.PARTLY, 100, 3000, 3000, "partition", groups, "a flaw", supports=v.TOTALS)
    waits = {"cpu": [TODAY, A, B], "gpu": [TODAY] * 3}
    assert recommended(fill(buying(tmp_path), [TODAY, A, B], trust, waits)) == choice


def test_those_who_lose_are_named(tmp_path):
    waits = {"cpu": [TODAY, A, B], "gpu": [TODAY, TODAY, TODAY + 600 + WOBBLE]}
    said = words(fill(buying(tmp_path), [TODAY, A, B], groups=waits))
    assert "“B” helps partition cpu (20 min less), and hurts partition gpu (10 min longer)." in said
    assert "“A” helps partition cpu (10 min less), and no group clearly loses." in said
    assert "If the jobs of partition gpu matter most, “A” serves them better." in said


def test_maintenance_has_a_cost_and_only_its_day_is_chosen(tmp_path):
    days = [{"name": name, "maintenance": f"{at}h+1h"} for name, at in (("Early", 2), ("Late", 9))]
    one = fill(study_of(tmp_path, days[0], workloads=5), [B, A])
    assert decided(one).answer is Answer.NO_CHOICE
    assert brief_of(one).headline == "“Early” lengthens the average wait by about 10 min."
    slight = fill(study_of(tmp_path, days[0], workloads=5), [TODAY, TODAY + 36])
    assert "slightly, by 36 s. In all, jobs wait about 1 hour more" in words(slight)
    assert recommended(fill(study_of(tmp_path, *days, workloads=5), [B, TODAY, A])) == "Late"


@pytest.mark.parametrize("options", [1, 4])
def test_noise_alone_wins_no_more_often_than_the_level_allows(tmp_path, options):
    named = ({"name": f"Seed {n}", "seed": n} for n in range(1, options + 1))
    study, rng, plans = study_of(tmp_path, *named, workloads=6), np.random.default_rng(0), 600
    wins = sum(
        decided(
            fill(study, rng.lognormal(7, 1, 6) * rng.lognormal(0, 0.5, (options + 1, 6)))
        ).answer
        is Answer.CHOICE
        for _ in range(plans)
    )
    assert wins <= stats.binom.ppf(0.99, plans, 0.05)
    assert wins or options > 1  # the intervals are not simply endless

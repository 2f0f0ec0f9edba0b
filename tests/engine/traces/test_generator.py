import pandas as pd
import pytest

from schedscope.engine.traces.generator import Recipe, generate


@pytest.fixture(scope="module")
def jobs():
    return pd.DataFrame(generate(Recipe(jobs=20_000, load=0.7)))


def test_a_seed_fixes_the_log():
    assert generate(Recipe(seed=1)) == generate(Recipe(seed=1)) != generate(Recipe(seed=2))


def test_the_offered_load_is_the_one_asked_for(jobs):
    work = (jobs["size"] * jobs["runtime"]).sum()
    assert work / (1024 * jobs["submit"].max()) == pytest.approx(0.7, rel=0.01)


def test_sizes_are_log_uniform_and_mostly_powers_of_two(jobs):
    assert jobs["size"].median() == 16
    assert 0.7 < (jobs["size"] & (jobs["size"] - 1) == 0).mean() < 0.9


def test_runtimes_have_a_heavy_tail_and_users_ask_for_too_much(jobs):
    assert jobs["runtime"].mean() > 2.5 * jobs["runtime"].median()
    assert (jobs["runtime"] <= jobs["requested"]).all()
    assert (jobs["runtime"] / jobs["requested"]).median() < 0.5


def test_days_are_busier_than_nights(jobs):
    hours = ((jobs["submit"] // 3600 + 9) % 24).value_counts()
    assert hours[14] > 2.5 * hours[2]


def test_users_repeat_themselves(jobs):
    assert (jobs.groupby("user")["program"].diff() == 0).mean() > 0.4

import runpy
import sys
import warnings

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings

import schedscope as ss
from schedscope.gym import SchedulingEnv
from support import ROOT
from support.batch import SEEDS, J, downtimes, machines, nodes_in, random_jobs

ORACLES = ROOT / "tests" / "oracles"


def log_of(jobs):
    table = pd.DataFrame(jobs)[["submit", "runtime", "size", "requested", "user"]]
    return table.assign(job_id=range(len(jobs)))


def head(observation):
    return 0 if observation["action_mask"][0] else len(observation["queue"])


def erratic(observation):
    """Any allowed action, by all that it sees."""
    figures = np.concatenate([each.ravel() for each in observation.values()]).view(np.uint32)
    return np.random.default_rng(figures).choice(np.flatnonzero(observation["action_mask"]))


def play(env, act, seed=0):
    """The window's scenario, and each step's time, observation and reward."""
    observation, info = env.reset(seed=seed)
    scenario, steps, over = info["scenario"], [(info["time"], observation, 0.0)], False
    while not over:
        observation, reward, over, _, info = env.step(act(observation))
        assert not info["masked"]
        assert observation in env.observation_space
        steps.append((info["time"], observation, reward))
    return scenario, steps


def waits_under(act, source, **settings):
    waits = {}

    def note(job, wait, runtime):
        waits[job.index] = wait
        return 0.0

    play(SchedulingEnv(source, reward=note, **settings), act)
    return [waits[index] for index in sorted(waits)]


@pytest.mark.parametrize("backfill", [False, True])
def test_it_passes_gymnasiums_checker(backfill):
    env = gymnasium.make(
        "schedscope.gym:SchedScope-v0", source="tour", window=20, machine=128, backfill=backfill
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


@pytest.mark.parametrize(("policy", "backfill"), [("fcfs", False), ("easy", True)])
@pytest.mark.parametrize("name", ["apart-extend", "coinciding-extend", "overrunning-kill"])
def test_an_agent_that_plays_the_head_gives_the_oracles_schedule(name, policy, backfill):
    log, overrun = name.split("-")
    source, expected = ORACLES / f"{log}.swf", pd.read_csv(ORACLES / f"{name}.csv")[policy]
    submits = ss.simulate(source, overrun=overrun).jobs["submit"]
    waits = waits_under(head, source, backfill=backfill, overrun=overrun, hindsight=True)
    assert (submits + waits).tolist() == expected.tolist()


@settings(max_examples=5)
@given(rng=SEEDS, machine=machines())
def test_it_reproduces_fcfs_on_any_machine_and_through_failures(rng, machine):
    log = log_of(random_jobs(rng, nodes_in(machine)))
    options = machine | downtimes(rng, nodes_in(machine)) | {"order": rng.choice(["fifo", "wfp"])}
    expected = ss.simulate(log, policy="fcfs", **options).jobs["wait"].dropna()
    assert waits_under(head, log, slots=3, hindsight=True, **options) == expected.tolist()


def acts_alike(env):
    scenario, steps = play(env, erratic)
    seen = []
    env.register(lambda observation: seen.append(observation) or erratic(observation), "erratic")
    run = ss.simulate(**scenario, policy="erratic")
    assert run.audit.violations == ()
    assert data_equivalence(seen, [observation for _, observation, _ in steps[:-1]], exact=True)
    assert run.metrics["jobs"] + run.metrics["rejected"] == len(run.jobs)


@pytest.mark.parametrize("backfill", [False, True])
@settings(max_examples=4)
@given(rng=SEEDS, machine=machines())
def test_a_registered_agent_sees_what_it_saw_and_passes_the_audit(backfill, rng, machine):
    options = machine | downtimes(rng, nodes_in(machine))
    options |= {"order": rng.choice(["fifo", "wfp"]), "predictor": rng.choice([None, "last-two"])}
    log = log_of(random_jobs(rng, nodes_in(machine)))
    acts_alike(SchedulingEnv(log, slots=4, backfill=backfill, hindsight=True, **options))


def test_an_agent_can_run_a_site_but_not_backfill_there():
    options = {"site": "busy-site", "window": 40, "hindsight": True}
    acts_alike(SchedulingEnv("busy-site", **options))
    with pytest.raises(ss.InputError, match="turn backfill off"):
        SchedulingEnv("busy-site", backfill=True, **options).reset()


@pytest.mark.parametrize("backfill", [False, True])
@settings(max_examples=5)
@given(rng=SEEDS)
def test_nothing_depends_on_a_runtime_before_its_job_ends(backfill, rng):
    """One job is made to run longer, past its request. Without backfilling it may have none."""
    log, options = log_of(random_jobs(rng, 7)), {"machine": 8, "backfill": backfill}
    if backfill:
        log, options["overrun"] = log.fillna({"requested": 200}), "kill"
    job = rng.choice(log.index[:20][~(log["runtime"] >= log["requested"])[:20]])
    longer = log.assign(runtime=log["runtime"].mask(log.index == job, 5000))
    env = SchedulingEnv(log, **options)
    scenario, steps = play(env, erratic)
    env.register(erratic, "erratic")
    end = ss.simulate(**scenario, policy="erratic").jobs["end"][job]
    _, others = play(SchedulingEnv(longer, **options), erratic)
    before, same = ([step for step in each if step[0] < end] for each in (steps, others))
    assert data_equivalence(before, same, exact=True)
    assert not data_equivalence(steps, others)


@pytest.mark.parametrize(
    ("requested", "options", "cause"),
    [
        (None, {"backfill": True}, "no request for 1 job"),
        (5, {"backfill": True}, 'overrun="kill"'),
        (5, {"order": "shortest"}, "1 job ran past"),
        (5, {"maintenance": "100+10"}, "1 job ran past"),
        (5, {"max_time": "1h"}, "1 job ran past"),
        (50, {"backfill": True, "predictor": "oracle"}, "oracle reads runtimes"),
    ],
)
def test_settings_that_would_show_runtimes_must_be_asked_for(requested, options, cause):
    log = log_of([J(0, 10, 1, 20), J(1, 10, 1, requested)])
    with pytest.raises(ss.InputError, match=cause):
        SchedulingEnv(log, machine=1, **options)
    assert waits_under(head, log, machine=1, hindsight=True, **options) == [0, 9]


def test_observations_masks_and_rewards_worked_by_hand():
    log = log_of([J(0, 100, 3, 500), J(10, 20, 4, 30), J(15, 5, 1), J(15, 5, 1, 9)])
    env = SchedulingEnv(log, machine=4, slots=2)
    assert env.reset()[0]["action_mask"].tolist() == [1, 0, 0]  # an idle machine may not wait
    seen, reward, over, _, info = env.step(0)
    assert {name: each.tolist() for name, each in seen.items()} == {
        "queue": [[5, 30, 4, 0], [0, 0, 1, 1]],
        "running": [[485, 3], [0, 0]],
        "machine": [1, 4, 3],
        "action_mask": [0, 1, 1],
    }
    assert env.action_masks().tolist() == [False, True, True]
    assert (reward, over, info) == (0, False, {"time": 15, "masked": False})
    assert env.step(0)[1:] == (-1, False, False, {"time": 100, "masked": True})
    assert env.step(0)[1] == -110 / 20


@pytest.mark.parametrize(
    ("reward", "total"),
    [
        ("slowdown", lambda run, jobs: run.metrics["mean_bounded_slowdown"] * len(jobs)),
        ("wait", lambda run, jobs: run.metrics["mean_wait"] * len(jobs) / 3600),
        ("node-wait", lambda run, jobs: jobs["wait"] @ jobs["size"] / 3600),
    ],
)
def test_the_return_is_the_runs_metric_without_its_warm_up(reward, total):
    env = SchedulingEnv("tour", machine=128, window=40, since="6h", warm_up="2h", reward=reward)
    scenario, steps = play(env, head)
    run = ss.simulate(**scenario, policy="fcfs")
    counted = run.jobs[~run.jobs["warm_up"]]
    assert len(run.jobs) > len(counted) == 40
    assert -sum(step[2] for step in steps) == pytest.approx(total(run, counted))
    assert counted["wait"].any()


def test_windows_follow_the_seed_and_stay_within_the_selection():
    log = log_of([J(10 * n, 5, 1, 100 + n) for n in range(20)])
    env = SchedulingEnv(log, machine=1, window=5, since=50, until=120)

    def jobs_in(seed):
        return tuple(step[1]["queue"][0, 1] - 100 for step in play(env, head, seed)[1][:-1])

    drawn = [jobs_in(seed) for seed in range(15)]
    assert set(drawn) == {tuple(range(first, first + 5)) for first in (5, 6, 7)}
    assert [jobs_in(seed) for seed in range(15)] == drawn


def test_a_fork_goes_its_own_way_and_disturbs_nothing():
    env = SchedulingEnv("tour", machine="8x16", first=60, backfill=True)
    _, steps = play(env, erratic)
    env.reset()
    for _, observation, _ in steps[:20]:
        env.step(erratic(observation))
    twin, stray = env.fork(), env.fork()
    while not stray.step(0)[2]:
        pass
    for each in (twin, env):
        followed = [each.step(erratic(step[1]))[:2] for step in steps[20:-1]]
        assert data_equivalence(followed, [step[1:] for step in steps[21:]], exact=True)


def test_an_agent_can_have_parameters_and_take_over_at_a_branch():
    @ss.register
    class Picky(ss.Agent):
        slots = 3
        place = ss.Parameter(0, "Whom to start, if it can.")

        def act(self, observation):
            seen.append(observation["running"][0].tolist())
            return self.place

    seen, log = [], log_of([J(0, 10, 1, 90), J(0, 99, 1, 100), J(1, 10, 1), J(2, 10, 1)])
    run = ss.simulate(log, machine=2, policy="fcfs").branch(5, policy="picky", picky_place=1)
    assert run.jobs["start"].tolist() == [0, 0, 20, 10]
    assert seen == [[90, 1], [80, 1]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reward": "wiat"}, "Did you mean 'wait'"),
        ({"window": 13}, "cannot have 13 of 12 jobs"),
        ({"slots": 0}, "slots from 1"),
        ({"policy": "easy"}, "The agent is the policy"),
        ({"machine": 1, "edits": "1:size=2", "first": 1}, "No job of this window can run"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ss.InputError, match=cause):
        SchedulingEnv("teaching", **settings).reset()


def test_bad_steps_are_refused():
    env = SchedulingEnv("teaching")
    env.reset()
    for action in (-1, 33, 0.5, None):
        with pytest.raises(ss.InputError, match="whole number from 0 to 32"):
            env.step(action)
    play(env, head)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_without_gymnasium_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ImportError, match=r"pip install 'schedscope\[gym\]'"):
        runpy.run_path(str(ROOT / "schedscope" / "gym.py"))


def test_the_example_learns_to_beat_easy_on_later_jobs():
    main = runpy.run_path(str(ROOT / "examples" / "train_agent.py"))["main"]
    rng = np.random.default_rng(0)
    runtimes, sizes = np.exp(rng.uniform(2, 8, 400)).round(), rng.integers(1, 9, 400)
    log = log_of([J(200 * n, runtimes[n], sizes[n], 2 * runtimes[n]) for n in range(400)])
    slowdowns = main(log, generations=3, window=50, trials=4, population=8, windows=2)
    assert slowdowns["Learned"] < 0.7 * slowdowns["EASY"]

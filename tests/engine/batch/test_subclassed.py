import math
import random

import pytest
from hypothesis import given, settings

import schedscope as ss
from support.batch import SEEDS, J, downtimes, machines, nodes_in, random_jobs, run_jobs, starts

BUILT_IN = {"fcfs": ss.Fcfs, "easy": ss.Easy, "conservative": ss.Conservative}


def subclass(base, **members):
    ss.register(type("Mine", (base,), members))
    return "mine"


def rules(rng, machine):
    return machine | {
        "order": rng.choice(["fifo", "fifo", "shortest", "wfp"]),
        "predictor": rng.choice(["requested", "last-two"]),
        "backfill_order": rng.choice(["queue", "shortest"]),
        **downtimes(rng, nodes_in(machine)),
    }


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=4)
@given(rng=SEEDS, machine=machines())
def test_hooks_that_change_nothing_give_the_built_in_schedule(name, rng, machine):
    base, jobs, options = BUILT_IN[name], random_jobs(rng, nodes_in(machine)), rules(rng, machine)
    same = subclass(
        base,
        schedule=lambda self, cluster: base.schedule(self, cluster),
        may_backfill=lambda self, job, cluster: base.may_backfill(self, job, cluster),
    )
    expected = starts(jobs, policy=name, **options)
    assert starts(jobs, policy=same, **options) == pytest.approx(expected, nan_ok=True)


@settings(max_examples=8)
@given(rng=SEEDS, machine=machines())
def test_any_depth_and_any_hooks_pass_the_audit(rng, machine):
    policy = subclass(
        ss.Easy,
        depth=rng.choice([0, 1, 2, 5, math.inf]),
        may_backfill=lambda self, job, cluster: rng.random() < 0.7,
        backfill_key=lambda self, job, cluster: rng.random(),
    )
    run = run_jobs(random_jobs(rng, nodes_in(machine)), policy=policy, **rules(rng, machine))
    assert run.audit.violations == ()
    assert run.metrics["jobs"] + run.metrics["rejected"] == 30


@pytest.mark.parametrize(
    ("seed", "depth", "options"),
    [
        (4, 3, {"machine": "12", "order": "wfp"}),
        (5, math.inf, {"machine": "4x4", "fso": 2, "fso_delay": 40}),
    ],
)
def test_reservations_that_are_made_afresh_after_an_expiry_pass_the_audit(seed, depth, options):
    jobs = random_jobs(random.Random(seed), nodes_in(options))
    run = run_jobs(jobs, policy=subclass(ss.Easy, depth=depth), predictor="last-two", **options)
    assert len(run.steps_of("expire"))
    assert run.audit.violations == ()


@pytest.mark.parametrize(("depth", "last"), [(0, 3), (1, 3), (2, 300)])
def test_depth_says_how_many_jobs_are_protected(depth, last):
    """The last job leaves the second its 3 nodes at 100, but not the third its 4 at 200."""
    jobs = [J(0, 100, 3), J(1, 100, 3), J(2, 100, 4), J(3, 500, 1)]
    assert starts(jobs, machine=4, policy=subclass(ss.Easy, depth=depth))[3] == last


def test_a_job_that_was_not_allowed_to_backfill_is_asked_about_again():
    jobs = [J(0, 100, 3), J(1, 10, 4), J(2, 10, 1), J(50, 10, 4)]
    patient = subclass(ss.Easy, may_backfill=lambda self, job, cluster: cluster.now >= 50)
    assert starts(jobs, machine=4, policy=patient) == [0, 100, 50, 110]


def test_fcfs_can_let_some_jobs_overtake_at_any_cost():
    jobs = [J(0, 100, 2), J(1, 10, 4), J(2, 500, 1, user="boss"), J(3, 1, 1)]
    policy = subclass(ss.Fcfs, may_backfill=lambda self, job, cluster: job.user == "boss")
    assert starts(jobs, machine=4, policy=policy) == [0, 502, 2, 512]


def test_the_key_says_who_gets_a_gap():
    jobs = [J(0, 100, 2), J(1, 10, 4), J(2, 60, 1), J(2, 60, 2)]
    widest = subclass(ss.Easy, backfill_key=lambda self, job, cluster: -job.size)
    assert starts(jobs, machine=4, policy="easy")[2:] == [2, 110]
    assert starts(jobs, machine=4, policy=widest)[2:] == [110, 2]


def test_under_conservative_the_key_says_who_moves_up_first():
    jobs = [J(0, 10, 1, requested=100), J(1, 50, 1), J(2, 20, 1)]
    shortest = subclass(ss.Conservative, backfill_key=lambda self, job, cluster: job.estimate)
    assert starts(jobs, machine=1, policy="conservative") == [0, 10, 60]
    assert starts(jobs, machine=1, policy=shortest) == [0, 30, 10]


@pytest.mark.parametrize("base", BUILT_IN.values())
def test_a_subclass_may_start_jobs_itself(base):
    def schedule(self, cluster):
        for job in list(cluster.queue):
            if job.user == "boss" and (spot := cluster.fit(job)):
                cluster.start(job, spot)
        base.schedule(self, cluster)

    jobs = [J(0, 10, 1), J(0, 50, 2, user="boss"), J(0, 10, 2), J(1, 5, 1, user="boss")]
    assert starts(jobs, machine=3, policy=subclass(base, schedule=schedule)) == [0, 0, 50, 10]


@pytest.mark.parametrize("base", BUILT_IN.values())
def test_a_subclass_may_leave_passes_out(base):
    def schedule(self, cluster):
        if cluster.now % 10:
            cluster.wake_at(cluster.now // 10 * 10 + 10)
        else:
            base.schedule(self, cluster)

    jobs = [J(0, 5, 2, 100), J(0, 5, 2, 100), J(3, 5, 1, 100), J(4, 5, 1, 100)]
    assert starts(jobs, machine=2, policy=subclass(base, schedule=schedule)) == [0, 10, 20, 20]


@pytest.mark.parametrize("depth", [-1, 1.5, "2", math.nan])
def test_a_depth_that_is_no_count_is_refused(depth):
    with pytest.raises(ss.InputError, match="whole number from 0"):
        starts([J(0, 1, 1)], machine=1, policy=subclass(ss.Easy, depth=depth))


def test_a_site_refuses_a_subclass():
    with pytest.raises(ss.InputError, match="a site shares them"):
        ss.simulate("busy-site", site="busy-site", first=5, policy=subclass(ss.Easy))


@pytest.mark.parametrize("base", [ss.Fifo, ss.Shortest, ss.Saf, ss.Wfp, ss.FairShare])
def test_an_order_goes_by_its_own_key_however_long_the_queue(base):
    """The built-in orders take short cuts that hold only for their own keys."""
    rng = random.Random(0)
    jobs = [J(n, rng.randint(50, 99), 1, user=rng.choice("ab")) for n in range(90)]

    def key(self, job, now):
        return math.sin(job.index * now)

    expected = starts(jobs, machine=1, order=subclass(ss.Order, key=key))
    assert starts(jobs, machine=1, order=subclass(base, key=key)) == expected


def test_the_constants_of_an_order_can_be_changed():
    """At 100, job 2 has waited 9.9 times its estimate, and job 3 five times at thrice the size."""
    jobs = [J(0, 100, 3), J(1, 10, 1), J(50, 10, 3)]
    assert starts(jobs, machine=3, order="wfp") == [0, 100, 110]
    assert starts(jobs, machine=3, order=subclass(ss.Wfp, exponent=1)) == [0, 110, 100]

    jobs = [J(0, 1000, 1, user="a"), J(0, 100, 1, user="b"), *(J(1001, 5, 1, user=u) for u in "ba")]
    assert starts(jobs, machine=1, order="fair-share")[2:] == [1100, 1105]
    assert starts(jobs, machine=1, order=subclass(ss.FairShare, half_life=10))[2:] == [1105, 1100]

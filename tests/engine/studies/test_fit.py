import json
from types import SimpleNamespace

import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.sites.fitting.draft import Choice
from schedscope.engine.sites.load import store_site
from schedscope.engine.sites.stored import from_toml, to_toml
from schedscope.engine.studies.fit import sample
from schedscope.engine.studies.fit.fit import fit_site, run_on
from schedscope.engine.studies.fit.search import search
from support.fitting import EIGHT_NODES, HOUR, as_run, draft_of, fitted, jobs_at, log_in
from support.recordings import real_waits, recording, waits


def test_from_sacct_alone_each_partitions_mean_wait_is_within_a_factor_of_one_and_a_half(tmp_path):
    (path := tmp_path / "sacct.txt").write_bytes(
        (recording("shared-nodes-1") / path.name).read_bytes()
    )
    site = fit_site(log := BatchScenario(source=str(path)), None, Progress())
    simulated = waits(execute(log.replace(site=store_site(site).reference)))
    real = real_waits("shared-nodes-1")
    assert simulated.notna().all()
    means = real.assign(simulated=simulated).groupby("Partition")[["wait", "simulated"]].mean()
    assert len(means) == 4
    assert (means["simulated"] / means["wait"]).between(1 / 1.5, 1.5).all(), means
    assert from_toml(to_toml(site)) == site
    assert not any(name in to_toml(site) for name in real["JobName"])


@pytest.mark.parametrize("factor", [None, "fairshare", "job_size", "qos"])
def test_the_weight_that_orders_the_queue_is_recovered(tmp_path, factor):
    real = EIGHT_NODES | {"qos": [{"name": "high", "priority": 10}, {"name": "low"}]}
    real |= {"priority": {factor: 100_000, "age": 100}} if factor else {}
    log = as_run(tmp_path, jobs_at(1.1, 120, qos=["high", "low"]), real)
    site = fitted(tmp_path, log, "100h")
    weights = {name: getattr(site.priority, name) for name in ("fairshare", "job_size", "qos")}
    assert (max(weights, key=weights.get) if any(weights.values()) else None) == factor
    assert not site.priority.favor_small
    if factor == "qos":
        assert max(site.qos, key=lambda each: each.priority).name == "high"


def test_nothing_after_the_cut_shapes_the_rules_or_the_nodes(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "JOBS", 25)
    errors, error = [], sample.Sample.match
    monkeypatch.setattr(
        sample.Sample, "match", lambda *a, **k: errors.append(error(*a, **k)) or errors[-1]
    )
    real = EIGHT_NODES | {"qos": [{"name": "normal", "max_jobs_per_user": 1}]}
    log = as_run(tmp_path, jobs_at(0.5, 160, partition=["main"]), real, listed=True)
    cut = int(log["submit"][110])
    later, waiting = log["submit"] >= cut, log["start"] >= cut
    running = ~waiting & (log["start"] + log["runtime"] > cut)
    assert running.any() and (waiting & ~later).any()
    other = log.copy()
    other.loc[waiting, "start"] += 5 * HOUR
    other.loc[waiting | running, "runtime"] *= 3
    other.loc[waiting, ["node_list", "cpus"]] = "big1", 64
    other.loc[later, ["partition", "user", "requested"]] = "new", "eve", 9 * HOUR

    site, tried = fitted(tmp_path, log, f"{cut}s"), errors.copy()
    errors.clear()
    assert site.qos[0].max_jobs_per_user == 1
    assert fitted(tmp_path, other, f"{cut}s").but(outages=()) == site.but(outages=())
    assert errors == tried
    _, trust = run_on(site, log_in(tmp_path, other), Progress())
    assert trust.verdict == "does not fit"
    assert f"It cannot run {later.sum()} held-out jobs" in trust.held_out


def test_a_rule_that_matches_short_stretches_but_lets_the_queue_run_away_is_taken_back(tmp_path):
    def short(choice, _):
        return sample.Match(1 - max(choice.job_size, 0) / 60_000, 1)

    def long(choice, _):
        return sample.Match(5, 8) if choice.job_size > 3000 else short(choice, _)

    def found(over_a_long_stretch):
        longer = SimpleNamespace(match=over_a_long_stretch)
        own = {"large": False, "whole": False, "size": 10_000, "longer": lambda: longer}
        return search(draft, SimpleNamespace(match=short, **own), Progress())

    draft = draft_of(tmp_path, never_waiting().assign(cpus=[1, 2] * 12))
    assert found(short) == Choice(job_size=30_000)
    assert found(long) == Choice(job_size=3000)


def never_waiting(count=24):
    submit = pd.Series(range(count)) * HOUR
    return pd.DataFrame({"submit": submit, "start": submit, "runtime": 600, "cpus": 4})


def test_with_no_cut_given_later_partitions_and_larger_jobs_can_run(tmp_path):
    log = never_waiting().assign(partition="old")
    log.loc[20:, ["partition", "cpus"]] = "new", 64
    site = fitted(tmp_path, log)
    run = ss.simulate(log, site=store_site(site).reference)
    assert run.jobs["start"].notna().all()
    assert "nodes, partitions and outages were inferred from the whole log" in str(run.trust)


def test_a_run_takes_no_credit_for_the_jobs_that_its_site_was_fitted_to(tmp_path):
    log = never_waiting(40)
    log.loc[20:, "start"] += 1800
    site = ss.fit(log, until="20h")
    assert (site.trust.verdict, site.trust.jobs, site.trust.recorded) == ("too short", 20, 1800)
    assert ss.simulate(log, site=site).trust == site.trust
    assert site.trust.brief.startswith("Held-out waits are too short")
    assert ss.simulate(log, site=site, add_nodes="all:1").trust.baseline == site.trust
    assert ss.simulate(log, site=site, since="25h").trust.jobs == 15
    earlier = ss.simulate(log, site=site, until="20h").trust
    assert (earlier.verdict, earlier.supports) == ("untested", "neither")


def test_a_later_export_of_a_dated_log_is_judged_whole(tmp_path):
    log = never_waiting(40)
    for name in ("submit", "start"):
        log[name] = pd.Timestamp("2025-03-01") + pd.to_timedelta(log[name], "s")
    site = ss.fit(log[:20], until="2025-03-01 15:00")
    assert [ss.simulate(log[at:], site=site).trust.jobs for at in (0, 20)] == [25, 20]


def test_queues_become_qos_whose_limits_hold_and_pseudonyms_hide_them(tmp_path):
    real = EIGHT_NODES | {"qos": [{"name": "privq", "grp_jobs": 1}]}
    log = as_run(tmp_path, jobs_at(0.5, 100, qos=["privq", "other"]), real)
    log = log.rename(columns={"qos": "queue"}).drop(columns="user")
    site = ss.fit(log)
    assert {q["name"]: q["grp_jobs"] for q in site.settings["qos"]} == {"other": None, "privq": 1}
    assert site.trust.verdict == "close"
    hidden = execute(log_in(tmp_path, log).replace(site=site.__fspath__(), pseudonyms=True))
    assert hidden.audit.passed and "privq" not in json.dumps(hidden.facts)
    assert hidden.facts["trust"]["simulated"] == site.trust.simulated


@pytest.mark.parametrize(
    ("log", "options", "words"),
    [
        (never_waiting().drop(columns="start"), {}, "records no start times"),
        (never_waiting(6), {}, "3 jobs had started by halfway"),
        (never_waiting(), {"until": "2h"}, "2 jobs had started by 2h.*Choose a later time"),
        (never_waiting(), {"until": "soon"}, "Cannot tell when 'soon' is"),
        (never_waiting(), {"load": 2}, "fit option"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(log, options, words):
    with pytest.raises(InputError, match=words):
        ss.fit(log, **options)


def test_a_fit_can_be_cancelled_in_its_search(tmp_path):
    def cancel(fraction, text):
        progress.cancelled = text.startswith("Trying")

    with pytest.raises(Cancelled):
        fit_site(log_in(tmp_path, never_waiting()), None, progress := Progress(cancel))

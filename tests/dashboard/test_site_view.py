"""What the dashboard makes of a run on a site."""

import base64
import io

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from schedscope.dashboard import replay
from schedscope.dashboard.figures.site import node_groups, site_timeline
from schedscope.dashboard.packing import to_json
from schedscope.dashboard.panels.fair_share import FAIR_SHARE, members_of
from schedscope.dashboard.panels.job_rows import job_rows
from schedscope.dashboard.views import batch_why, figures_of
from schedscope.engine.batch.results.attempts import attempt_table
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.labs import execute
from schedscope.engine.sites.model import Site
from schedscope.engine.traces import export
from support.drawn_sites import BUSY, small_site


@pytest.fixture(scope="module")
def busy():
    return execute(BUSY)


def groups(nodes, **partitions):
    listed = [{"name": name, "nodes": hosts} for name, hosts in partitions.items()]
    return node_groups(Site(nodes=[{"names": nodes, "cpus": 1}], partitions=listed))


def test_each_node_stands_once_with_those_in_the_same_partitions():
    assert groups("n[0-6]", debug="n[1,5]", gpu="n[3-4]", cpu="n[1-2,5-6]") == [
        ("cpu only", [2, 6]),
        ("cpu + debug", [1, 5]),
        ("gpu", [3, 4]),
        ("No partition", [0]),
    ]
    assert groups("n[0-2]", all="n[0-2]", gpu="n2") == [("all only", [0, 1]), ("gpu", [2])]


def test_the_smallest_of_many_groups_are_merged():
    found = groups("n[0-29]", big="n[20-29]", **{f"p{n}": f"n{n}" for n in range(20)})
    assert found[-2:] == [("big", list(range(20, 30))), ("Other nodes", list(range(10, 20)))]
    assert sorted(node for _, nodes in found for node in nodes) == list(range(30))


def test_the_gantt_names_partitions_beside_their_cpus(busy):
    axis = Figure(site_timeline(busy)).layout.yaxis
    ticks = dict(zip(axis.ticktext, axis.tickvals, strict=True))
    assert ticks["<b>gpu</b> gpu[01-03]"] == (8 + 1.5) * 32 - 0.5
    assert list(axis.minor.tickvals) == [nodes * 32 - 0.5 for nodes in (6, 8, 11)]
    assert "Down, drained or reserved" in [each.name for each in figures_of(busy)["timeline"].data]


def test_each_curve_gives_its_scale_as_a_range(busy):
    notes = [note["text"] for note in site_timeline(busy)["layout"]["annotations"]]
    scales = dict(zip(notes[::2], notes[1::2], strict=True))
    assert scales["GPUs in use"] == "0–100%"
    assert scales["Queue"] == f"0–{busy.series['queue_length'].max():.0f}"


def test_the_player_is_not_sent_the_site_s_users_and_rules(busy):
    extra = to_json(replay.pack_replay(busy)["extra"])
    assert "cpu07" in extra
    assert "user07" not in extra


def test_each_window_has_the_shares_held_during_it(monkeypatch):
    monkeypatch.setattr(replay, "WINDOW_WEIGHT", 300)
    run = execute(BUSY)
    starts, segments = replay.window_starts(run), run.tables["segments"]
    assert len(starts) > 4
    for first, end in zip(starts, [*starts[1:], len(run.events)], strict=True):
        sent = replay.pack_replay(run, first)["extra"]["site"]["shares"]["segment"]
        sent = np.frombuffer(base64.b64decode(sent["base64"]), sent["packed"])
        held = segments["taken_step"].between(0, end - 1) & (segments["end_step"] > first)
        assert set(segments.index[held]) <= set(sent) < set(segments.index)


def test_fair_share_is_set_against_the_cpu_time_of_each_account(busy, tmp_path):
    accounts, users = members_of(busy)
    # The user root has one share of its own.
    shares = {"physics": 60 / 101, "chemistry": 30 / 101, "biology": 10 / 101}
    assert accounts.shares.to_dict() == pytest.approx(shares)
    held = busy.intervals[busy.intervals["job"] >= 0]
    area = (held["hi"] - held["lo"]) * (held["end"] - held["start"])
    for members in (accounts, users):
        used = area.groupby(busy.jobs[members.noun].to_numpy()[held["job"]]).sum() / area.sum()
        assert members.used.to_dict() == pytest.approx(used.to_dict())
        assert members.usage.iloc[1:].sum(axis=1).to_numpy() == pytest.approx(1)
    biologists = users.factors[["user07", "user08"]].mean(axis=1)
    assert accounts.factors["biology"].to_numpy() == pytest.approx(biologists.to_numpy())

    history, checked = history_of(busy), 0
    for time, factors in users.factors.iloc[::8].iterrows():
        moment = moment_of(history, busy.step_at(time), time)
        for job, _ in moment.queue(1):
            if points := moment.factors(job):
                user, checked = busy.jobs["user"].iat[job], checked + 1
                assert points["fair share"] == pytest.approx(10_000 * factors[user])
    assert checked > 5
    assert FAIR_SHARE.applies(busy)
    assert not FAIR_SHARE.applies(execute(small_site(tmp_path)))


def test_a_report_explains_the_steps_round_its_opening_and_says_so(busy, monkeypatch):
    monkeypatch.setattr(batch_why, "SITE_STEPS", 40)
    table = batch_why.table(busy, [300])
    assert list(table["queues"]) == list(range(280, 320))
    assert "step by step from 2025-03-03 09:" in table["notice"]


def test_the_job_table_and_the_exports_follow_preempted_jobs(busy):
    segments = busy.tables["segments"]
    job = busy.jobs.iloc[segments["job"][segments["outcome"] == "preempted"].iat[0]]
    row = next(row for row in job_rows(busy, "") if row["job_id"] == job["job_id"])
    assert f"requeued ×{job['attempts'] - 1}" in row["waited"]

    last = segments.drop_duplicates("job", keep="last").sort_values("job")
    evalys = pd.read_csv(io.StringIO(export.run_evalys(busy)))
    assert evalys["starting_time"].tolist() == last["start"].tolist()
    swf = np.loadtxt(io.StringIO(export.run_swf(busy)), comments=";")
    assert sorted(swf[:, 1] + swf[:, 2]) == sorted(last["start"])
    assert swf[:, 4].sum() == last["size"].sum()
    outages = attempt_table(busy).query("job_id == ''").set_index("outcome")["nodes"]
    assert (outages["drain"], outages["reservation"]) == ("cpu05", "cpu[01-04],gpu01")

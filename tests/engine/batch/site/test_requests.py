"""Requests as real logs hold them, with much of each in a script that Slurm does not record."""

import pytest

from schedscope.engine.batch.lab import LAB
from support import random_sites
from support.random_sites import sacct_row as job

GPUS = [{"names": "n[1-2]", "cpus": 8, "memory": 8000, "gpus": 4}]
DAY = 86400


def given(cpus, nodes=1, more=""):
    return {"NCPUS": cpus, "NNodes": nodes, "AllocTRES": f"cpu={cpus},node={nodes}{more}"}


def shares(run, columns=("cpus", "memory")):
    return run.tables["shares"][list(columns)].to_numpy().tolist()


def notice(run, words):
    return any(words in each for each in run.input.notices)


@pytest.mark.parametrize(
    ("row", "held"),
    [
        # -n 6 --mem-per-cpu=2000, and -n 16 --mem=5000
        (job(1, 0, 9, cpus=6, memory=12000, **given(6, 2, ",mem=12000M")), [[4, 8000], [2, 4000]]),
        (job(1, 0, 9, cpus=16, memory=5000, **given(16, 2, ",mem=10000M")), [[8, 5000]] * 2),
        (job(1, 0, 9, cpus=16, options="-N1-4 -n16", **given(16, 2)), [[8, 0]] * 2),
        (job(1, 0, 9, cpus=2, nodes=2, options="-N2 -w n1"), [[1, 0]] * 2),
        (job(1, 0, 9, cpus=6, options="--ntasks-per-node=1"), [[6, 0]]),  # -c 6
        (job(1, 0, 9, cpus=12, options="-n 2", **given(12, 2)), [[6, 0]] * 2),
        (job(1, 0, 9, cpus=6, **given(8)), [[8, 0]]),  # --exclusive
        (job(1, 0, 9, memory=500, **given(4, 1, ",mem=2000M")), [[4, 2000]]),  # DefCpuPerGPU
        (job(1, 0, 9, memory=500, options="--mem=0", **given(1, 1, ",mem=8000M")), [[1, 8000]]),
    ],
)
def test_a_job_gets_what_its_allocation_shows_that_it_asked_for(simulate, row, held):
    assert shares(simulate([row])) == held


def test_tasks_that_were_spread_may_be_spread_again_or_not(simulate):
    spread = job(3, 10, 9, cpus=6, **given(6, 2))
    assert (
        shares(simulate([job(1, 0, 99, cpus=5), job(2, 0, 99, cpus=5), spread]))[2:] == [[3, 0]] * 2
    )
    assert shares(simulate([spread])) == [[6, 0]]


def test_a_range_of_nodes_has_a_top(simulate):
    nodes = [{"names": "n[1-3]", "cpus": 8}]
    busy = [job(n, 0, 99, cpus=6) for n in (1, 2, 3)]
    for top, start in ((2, 100), (3, 10)):
        run = simulate([*busy, job(4, 10, 9, cpus=6, options=f"-N1-{top} -n6")], nodes=nodes)
        assert run.jobs["start"][3] == start


def test_idle_threads_count_only_where_cores_do_not_explain_them(simulate):
    nodes = [{"names": "n1", "cpus": 16, "threads": 2}]
    rows = [job(1, 0, 9, cpus=4, options="-n4 --hint=nomultithread", **given(8))]
    run = simulate([*rows, job(2, 0, 9, cpus=3, **given(4))], nodes=nodes)
    assert run.tables["requests"]["cpus"].tolist() == [8, 3]
    assert shares(run, ["cpus"]) == [[8], [4]]


def test_gpus_are_spread_over_the_nodes_that_they_need(simulate):
    each = job(
        1, 0, 9, cpus=16, gpus="4", options="-n16 --gres=gpu:4", **given(16, 2, ",gres/gpu=8")
    )
    assert shares(simulate([each], nodes=GPUS), ["cpus", "gpus"]) == [[8, 4]] * 2
    typed = [GPUS[0] | {"gpus": {"a100": 4}}, {"names": "t", "cpus": 8, "gpus": {"t4": 8}}]
    assert shares(simulate([job(1, 0, 9, gpus="a100=8")], nodes=typed), ["gpus"]) == [[4]] * 2


def test_gpus_that_do_not_divide_break_no_limit(simulate):
    qos = [{"name": "normal", "max_tres_per_user": {"gpu": 5}}]
    run = simulate([job(1, 0, 9, cpus=2, nodes=2, gpus="5", QOS="normal")], nodes=GPUS, qos=qos)
    assert shares(run, ["gpus"]) == [[2], [2]]
    assert notice(run, "The GPUs of 1 job do not divide evenly")


def test_each_part_of_a_heterogeneous_job_has_its_own_options(simulate):
    line = "-n1 -w n1 : -n8 -w n2"
    run = simulate([job("1+0", 0, 9, options=line), job("1+1", 0, 9, cpus=8, options=line)])
    assert LAB.job_table(run)["nodes"].tolist() == ["n1", "n2"]
    assert notice(run, "Later parts of heterogeneous jobs (1 job)")


def test_parts_are_known_when_jobs_go_by_their_raw_ids(simulate, monkeypatch):
    monkeypatch.setattr(random_sites, "_COLUMNS", ("JobIDRaw", *random_sites._COLUMNS))
    line = "-n1 -w n1 : -n8 -w n2"
    rows = [job("1+0", 0, 9, options=line), job("1+1", 0, 9, cpus=8, options=line)]
    run = simulate([row | {"JobIDRaw": raw} for raw, row in enumerate(rows, 1)])
    assert LAB.job_table(run)["nodes"].tolist() == ["n1", "n2"]


def test_a_partition_that_was_down_only_when_exported_runs_its_jobs(simulate, tmp_path):
    (conf := tmp_path / "slurm.conf").write_text(
        "NodeName=n[1-2] CPUs=8 RealMemory=8000\n"
        "PartitionName=main Nodes=n1 State=DOWN\nPartitionName=old Nodes=n2 State=DOWN\n"
    )
    rows = [job(1, 0, 9, Partition="main"), job(2, 0, 9, Partition="main", options="-p old,main")]
    run = simulate(rows, {"site": str(conf)})
    assert LAB.job_table(run)["nodes"].tolist() == ["n1", "n1"]
    assert notice(run, "show 1 partition as down, in which 2 jobs of the log ran")
    closed = simulate(rows, partitions=[{"name": "main", "nodes": "n1", "up": False}])
    assert closed.metrics["rejected"] == 2


def test_a_script_s_own_arguments_are_no_options(simulate):
    rows = [
        job(1, 0, 9, SubmitLine="sbatch a.sh --no-requeue"),
        job(2, 0, 9, options="--no-requeue"),
    ]
    assert simulate(rows).tables["requests"]["requeue"].tolist() == [True, False]


@pytest.mark.parametrize("runtime", [50, 5000])
@pytest.mark.parametrize(
    ("minutes", "times", "limit"),
    [("UNLIMITED", {}, 365 * DAY), ("Partition_Limit", {"default_time": 60, "max_time": DAY}, DAY)],
)
def test_a_job_with_no_time_limit_is_not_backfilled_however_short(
    simulate, runtime, minutes, times, limit
):
    rows = [job(1, 0, 590, cpus=8), job(2, 1, 60, cpus=16, nodes=2)]
    partitions = [{"name": "p", "nodes": "n[1-2]", **times}]
    run = simulate([*rows, job(3, 2, runtime, minutes=minutes)], partitions=partitions)
    assert run.jobs.loc[2, ["start", "limit"]].tolist() == [652, limit]


def test_a_log_without_time_limits_takes_the_partition_s_default(simulate):
    partitions = [{"name": "p", "nodes": "n[1-2]", "default_time": 60, "max_time": DAY}]
    run = simulate([job(1, 0, 9)], without=["TimelimitRaw"], partitions=partitions)
    assert run.jobs["limit"].tolist() == [60]


@pytest.mark.parametrize(
    "site",
    [
        {"partitions": [{"name": "p", "nodes": "n[1-2]", "max_time": 3600}]},
        {
            "partitions": [{"name": "p", "nodes": "n[1-2]"}],
            "qos": [{"name": "q", "max_wall": 3600}],
        },
    ],
)
def test_a_job_that_ran_past_the_site_s_time_limit_is_let_in(simulate, site):
    rows = [job(1, 0, 7000, minutes=120, QOS="q"), job(2, 0, 9, minutes=60, QOS="q")]
    run = simulate(rows, **site)
    assert run.jobs["end"].tolist() == [7000, 9] and run.jobs["limit"][0] == 7200
    assert notice(run, "1 job that ran with a longer time limit than the site allows")
    lowered = simulate(rows, {"limits": "partition/p.max_time=30"}, **site)
    assert lowered.jobs["end"].notna().tolist() == [True, False]


def test_a_reservation_may_be_named_only_on_the_command_line(simulate):
    course = [{"name": "course", "nodes": "n[1-2]", "start": 0.0, "end": 9000.0}]
    rows = [job(1, 0, 9, options="--reservation=course"), job(2, 0, 9)]
    run = simulate(rows, without=["Reservation"], reservations=course)
    assert run.jobs["start"].tolist() == [0, 9000]
    assert notice(run, "no column of reservations")


@pytest.mark.parametrize(("eligible", "start"), [({}, 591), ({"Eligible": "Unknown"}, 10)])
def test_a_job_that_still_waited_at_the_export_holds_others_up_unless_held(
    simulate, eligible, start
):
    unstarted = {"Start": "Unknown", "End": "Unknown", "State": "PENDING", "AllocTRES": ""}
    waiting = job(2, 1, 0, cpus=16, nodes=2, **unstarted | eligible)
    rows = [job(1, 0, 590, cpus=8), waiting, job(3, 10, 900, minutes=20)]
    assert simulate(rows).jobs["start"].tolist() == [0, start]


def test_an_export_without_command_lines_says_what_that_costs(simulate):
    for without in ([], ["SubmitLine"]):
        assert notice(simulate([job(1, 0, 9)], without=without), "no SubmitLine") == bool(without)

"""What real Slurm recorded, against the workloads that it was given."""

import gzip

import numpy as np
import pandas as pd
import pytest

from schedscope.engine.traces.profile import facts
from schedscope.engine.traces.readers import details
from schedscope.engine.traces.readers.hosts import count_hosts
from schedscope.engine.traces.readers.slurm import SACCT_COMMAND
from support import ROOT, shared
from support.logs import read

BUSY = ROOT / "sample_traces" / "busy-site.txt.gz"
RECOMMENDED = SACCT_COMMAND.partition(" -o ")[2].split()[0].split(",")


def recommended(path):
    rows = pd.read_csv(path, sep="|", dtype=str, keep_default_na=False)
    return rows.assign(Group="staff")[RECOMMENDED].to_csv(sep="|", index=False)


@pytest.mark.parametrize("site", ["whole-nodes", "shared-nodes", "fair-share", "busy-site"])
def test_the_recommended_columns_give_back_what_was_submitted(tmp_path, site):
    truth = pd.read_csv(shared(f"slurm/{site}-1/workload.csv"), dtype={"array_task": str})
    truth = truth.fillna({"array_task": ""}).set_index(["name", "array_task"])
    trace = read(tmp_path, recommended(shared(f"slurm/{site}-1/sacct.txt")))
    assert len(trace.intake.notices) == 1 and not trace.intake.adjusted
    jobs = pd.concat([trace.jobs, trace.unstarted])
    jobs = jobs.reindex(
        columns=[*{*jobs, "array_task", "dependencies", "throttle", "exclusive", "requested_gpus"}]
    )
    jobs = jobs.assign(array_task=jobs["array_task"].astype(object).fillna("")).set_index(
        ["name", "array_task"]
    )
    assert truth.drop(jobs.index)["afterok"].notna().all()  # sacct omits the never eligible
    ids, truth = truth["job_id"].droplevel(1), truth.loc[jobs.index]

    def same(ours, theirs, blank=0):
        assert ours.fillna(blank).tolist() == theirs.fillna(blank).tolist()

    for name in ("user", "account", "partition"):
        same(jobs[name], truth[name], "")
    assert (jobs["qos"] == truth["qos"])[truth["qos"].notna()].all()
    assert (jobs["submit"] + trace.origin - truth["submit"]).between(-1, 15).all()
    same(jobs["requested"], truth["limit_min"] * 60)
    same(jobs["exclusive"].fillna(False).astype(int), truth["exclusive"])
    same(jobs["requested_gpus"], truth["gpus_per_node"] * truth["nodes"])
    same(jobs["throttle"], truth["array"].map(lambda a: int(a.split("%")[1]), na_action="ignore"))
    after = truth["afterok"].map(lambda name: f"afterok:{ids[name]}", na_action="ignore")
    same(jobs["dependencies"].astype(object), after.astype(object), "")

    tasks = truth["ntasks"].fillna(truth["nodes"] * truth["ntasks_per_node"])
    cpus = tasks * truth["cpus_per_task"].fillna(1)
    memory = (truth["mem_mb"] * truth["nodes"]).fillna(truth["mem_per_cpu_mb"] * cpus)
    for name, asked in (("cpus", cpus), ("memory", memory), ("nodes", truth["nodes"])):
        assert np.allclose(jobs[f"requested_{name}"][asked.notna()], asked.dropna(), 1e-3), name
    ran, done = jobs[jobs["runtime"].notna()], jobs["state"] == "completed"
    assert (jobs["runtime"] - truth["runtime_s"])[done].between(0, 25).all()
    assert done.mean() > 0.8 and (truth["exit_code"][done] == 0).all()
    same(ran["node_list"].map(count_hosts), ran["nodes"])
    assert not (ran["eligible"] + trace.origin < truth["begin"][ran.index] - 15).any()


def test_a_busy_site_keeps_every_attempt(tmp_path):
    rows, trace = (
        pd.read_csv(BUSY, sep="|"),
        read(tmp_path, gzip.decompress(BUSY.read_bytes()).decode()),
    )
    assert trace.intake.skipped == {"never started": 3, "earlier attempt of a job": 51}
    ran = trace.segments
    assert ((ran["end"] - ran["start"]) * ran["size"]).sum() == rows["ElapsedRaw"] @ rows["NCPUS"]
    job = trace.jobs.set_index("job_id").loc["2"]
    assert (job["submit"], job["runtime"], job["state"]) == (41, 4790, "completed")
    assert ran["state"][ran["job"] == 1].tolist() == ["preempted"] * 6 + ["completed"]
    assert "node_list" not in trace.unstarted
    assert "job.sh" not in trace.jobs.to_csv()
    shown = facts(trace)
    assert (
        shown["Interrupted"]
        == f"{rows['JobIDRaw'][rows['JobIDRaw'].duplicated()].nunique()} jobs requeued"
    )
    assert shown["Never started"] == "3 jobs; 3 left the queue, after a median of 5 min 47 s"


@pytest.mark.parametrize("drop", [[], ["JobID"]])
def test_an_export_without_duplicates_is_noticed_but_arrays_are_not(tmp_path, drop):
    rows = pd.read_csv(BUSY, sep="|", dtype=str, keep_default_na=False).drop(columns=drop)
    exports = {
        True: rows.drop_duplicates("JobIDRaw", keep="last"),
        False: rows.drop_duplicates("JobIDRaw"),
    }
    for hidden, export in exports.items():
        notices = read(tmp_path, export.to_csv(sep="|", index=False)).intake.notices
        assert any("sacct -D" in notice for notice in notices) == hidden


def test_the_manual_gives_the_recommended_command():
    manual = (ROOT / "docs/logs.md").read_text()
    assert SACCT_COMMAND in manual.replace(" \\\n  ", " ").replace(",\\\n", ",")


def test_a_long_export_gives_the_same_jobs_although_arrow_keeps_its_names(tmp_path, monkeypatch):
    header, *rows = recommended(BUSY).splitlines()
    # Five copies, told apart by a leading digit in their ids and a last one in their names.
    copies = (f"{n}{row.replace('|', f'|{n}00', 1)}{n}" for n in range(1, 6) for row in rows)
    text = "\n".join([header, *copies])
    short = read(tmp_path, text)
    monkeypatch.setattr(details, "LONG", 0)
    long = read(tmp_path, text + "\n")
    assert long.jobs["name"].dtype.storage == "pyarrow" != short.jobs["name"].dtype.storage
    assert (long.intake, len(long.jobs)) == (short.intake, 5 * 249)
    for table in ("jobs", "parts", "unstarted"):
        assert getattr(long, table).to_csv() == getattr(short, table).to_csv()

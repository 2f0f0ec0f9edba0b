import base64
import gzip
import re

import pandas as pd
import pytest

import schedscope as ss
from schedscope.dashboard.packing import to_json
from schedscope.dashboard.panels.job_rows import job_rows
from schedscope.dashboard.replay import pack_replay
from schedscope.dashboard.report.comparisons import comparison_report
from schedscope.dashboard.report.runs import run_report
from schedscope.engine import sharing
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import get_lab
from schedscope.engine.traces import export
from schedscope.engine.traces.load import trace_of
from support import shared
from support.grouped import SITE, recordings
from support.logs import read


def everything_written(log, **options):
    run, other = (ss.simulate(log, policy=policy, **options)._run for policy in ("fcfs", "easy"))
    trace = trace_of(run)
    texts = [
        *(
            spell(each)
            for each in (trace, trace.whole)
            for spell in (export.jobs_csv, export.full_csv)
        ),
        export.to_swf(trace.jobs, trace),
        export.run_swf(run),
        export.run_evalys(run),
        get_lab("batch").job_table(run).to_csv(),
        to_json([pack_replay(run), job_rows(run, ""), run.input.summary()]),
        sharing.to_query(run.scenario),
    ]
    reports = [run_report(run), comparison_report([run, other])]
    return "\n".join([*texts, *map(own_text, reports)])


def own_text(report):
    """Its words, data and attached tables, without the scripts and styles that all reports have."""
    data = gzip.decompress(base64.b64decode(re.search(r"H4sI[\w+/=]+", report)[0]))
    tables = re.findall(r"data:text/csv[^,]*,([\w+/=]+)", report)
    assert tables
    words = re.sub(r"(?s)<(script|style).*?</\1>|data:[^\"]+", "", report)
    return words + b"".join([data, *map(base64.b64decode, tables)]).decode()


def test_no_name_is_left_in_anything_that_is_written(tmp_path):
    (log := tmp_path / "log").write_text(SITE)
    filters = {"partitions": "!privdebug", "accounts": "privbio,privchem", "queues": "!PRIVLOW"}
    plain = everything_written(log, **filters)
    assert set(re.findall(r"priv[a-z]+", SITE)) <= set(re.findall(r"priv[a-z]+", plain))
    assert not re.findall(r"(?i)priv[a-z]+", everything_written(log, pseudonyms=True, **filters))


@recordings
def test_no_name_of_a_recording_is_left(tmp_path, recording):
    table = pd.read_csv(shared(f"slurm/{recording}/sacct.txt"), sep="|", dtype=str)
    # Names such as `cpu` and `normal` are also our own words, so each is marked.
    for column in ("User", "Account", "Partition", "QOS", "Reservation", "JobName", "Constraints"):
        table[column] = table[column].str.replace(r"([a-z]\w*)", r"priv\1", regex=True)
    table["NodeList"] = table["NodeList"].str.replace(r"([a-z]+)(?=[\d\[])", r"priv\1", regex=True)
    table.to_csv(log := tmp_path / "log", sep="|", index=False)
    assert not re.findall(r"priv[a-z]+", everything_written(log, pseudonyms=True))


def test_no_name_is_left_in_a_history(tmp_path):
    (log := tmp_path / "log").write_text(SITE)
    ss.history(log, pseudonyms=True, partitions="!privdebug").report(page := tmp_path / "page")
    text = own_text(page.read_text("utf-8"))
    assert "!partition-3" in text and not re.findall(r"priv[a-z]+", text)


def test_lists_keep_their_form(tmp_path):
    trace = read(tmp_path, SITE, pseudonyms=True)
    columns = ["account", "qos", "queue", "features", "gpu_types", "node_list", "dependencies"]
    assert trace.jobs.loc[3, columns].tolist() == [
        *("account-2", "qos-1", "qos-1", "feature-1&feature-2*2", "gpu-1:2", "nodea[1-4]"),
        "afterok:1,other-1",
    ]
    assert trace.jobs["state"].tolist()[2:] == ["failed", "completed", "state-1"]
    assert trace.unstarted[["user", "partition"]].to_numpy().tolist() == [["user-4", "partition-3"]]


@pytest.mark.parametrize("filter", [{"partitions": "privgpu"}, {"queues": "!privlow"}])
def test_a_filter_with_a_real_name_still_opens_and_is_quoted_by_pseudonym(tmp_path, filter):
    (log := tmp_path / "log").write_text(SITE)
    plain, run = (ss.simulate(log, pseudonyms=on, **filter)._run for on in (False, True))
    assert getattr(run.scenario, *filter) in ("partition-2", "!qos-2")
    again = trace_of(run).jobs
    assert again["job_id"].tolist() == run.jobs["job_id"].tolist() == plain.jobs["job_id"].tolist()


def test_a_real_name_that_looks_like_a_pseudonym_has_one_meaning(tmp_path):
    log = "id,submit,runtime,size,queue\n1,0,5,1,queue-2\n2,1,5,1,fast\n3,2,5,1,queue-77\n"
    assert read(tmp_path, log, pseudonyms=True).jobs["queue"].tolist() == [
        "queue-2",
        "queue-1",
        "queue-3",
    ]
    assert read(tmp_path, log, pseudonyms=True, queues="queue-2").jobs["job_id"].tolist() == ["1"]


def test_a_refusal_offers_no_real_name(tmp_path):
    with pytest.raises(InputError, match=r"Choose from: account-1, account-2\."):
        read(tmp_path, SITE, pseudonyms=True, accounts="x")


def test_a_sweep_quotes_its_filters_by_pseudonym(tmp_path):
    (log := tmp_path / "log").write_text(SITE)
    sweep = ss.sweep(log, vary={"policy": ["fcfs", "easy"]}, accounts="privbio", pseudonyms=True)
    sweep.report(report := tmp_path / "report.html")
    words = re.sub(r"(?s)<(script|style).*?</\1>", "", report.read_text())
    assert "account-1" in words and "privbio" not in words


def test_a_sweep_quotes_the_demand_that_it_varies_by_pseudonym(tmp_path):
    (log := tmp_path / "log").write_text(SITE)
    sweep = ss.sweep(log, vary={"demand": ["+0%", "account/privbio:+50%"]}, pseudonyms=True)
    assert sweep.table["demand"].tolist()[1] == "account/account-1:+50%"


def test_a_filter_means_the_same_in_another_log(tmp_path):
    logs = [tmp_path / "a.csv", tmp_path / "b.csv"]
    rows = ["0,100,1,short\n", "0,900,1,long\n"]
    for log, order in zip(logs, (rows, rows[::-1]), strict=True):
        log.write_text("submit,runtime,size,queue\n" + "".join(order))
    options = {"queues": "short", "pseudonyms": True}
    assert ss.simulate(logs[0], **options).vary(source=str(logs[1])).metrics["makespan"] == 100
    sweep = ss.sweep(logs[0], vary={"source": list(map(str, logs))}, **options)
    assert sweep.table["makespan"].tolist() == [100, 100]

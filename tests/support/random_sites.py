"""Small random sites, with logs and options that use every rule. A seed gives one of each."""

from datetime import UTC, datetime
from pathlib import Path
from random import Random

import tomli_w

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.sites.hosts import expand
from schedscope.engine.sites.load import load_site
from schedscope.engine.sites.model import Site
from schedscope.engine.sites.stored import to_toml

ORIGIN = 1_740_988_800
USERS = {"ann": "optics", "bob": "optics", "cy": "physics", "di": "biology"}
QOS = ("normal", "high", "low")
_COLUMNS = (
    *("JobID", "User", "Account", "Partition", "QOS", "Submit", "Eligible", "Start", "End"),
    *("TimelimitRaw", "NNodes", "NCPUS", "ReqNodes", "ReqCPUS", "ReqTRES", "AllocTRES", "State"),
    *("Constraints", "Reservation", "SubmitLine", "JobName"),
)


def write_site(path, site):
    Site(**site)
    path.write_text(tomli_w.dumps({"version": 1, **site}))
    return str(path)


def sacct_row(job, submit, runtime, *, cpus=1, nodes=1, minutes=10, memory=0, gpus="", **more):
    """`gpus` is as in `2` or `a100=2`. `more` has `options`, `held`, and any column by its name."""
    tres = f"cpu={cpus},node={nodes}" + f",mem={memory}M" * bool(memory)
    if gpus:
        tres += f",gres/gpu={gpus.rpartition('=')[2]}" + f",gres/gpu:{gpus}" * ("=" in gpus)
    eligible = ORIGIN + submit + more.pop("held", 0)
    return {
        **dict.fromkeys(_COLUMNS, ""),
        **{"JobID": job, "User": "ann", "State": "COMPLETED", "TimelimitRaw": minutes},
        **{"Submit": ORIGIN + submit, "Eligible": eligible, "Start": eligible},
        **{"End": eligible + runtime, "ReqTRES": tres, "AllocTRES": tres},
        **{"NNodes": nodes, "NCPUS": cpus, "ReqNodes": nodes, "ReqCPUS": cpus},
        "SubmitLine": f"sbatch {more.pop('options', '')} job.sh",
        **more,
    }


def write_sacct(path, rows, without=()):
    names = [name for name in _COLUMNS if name not in without]
    lines = [names, *([str(row[name]) for name in names] for row in rows)]
    path.write_text("".join("|".join(line) + "\n" for line in lines))
    return str(path)


def register_greedy():
    @ss.register
    class Greedy(ss.Policy):
        def schedule(self, cluster):
            for job in list(cluster.queue):
                if spot := cluster.fit(job):
                    cluster.start(job, spot)


# A longer list would give each seed another scenario.
DRAWN_ORDERS = ("fifo", "lifo", "biggest", "smallest", "shortest", "wfp", "fair-share")


def random_scenario(seed, folder):
    """Its policy may be that of `register_greedy`."""
    rng = Random(seed)
    site = _site(rng)
    rows, log = _rows(rng, site), folder / "log.txt"
    if (form := rng.random()) < 0.06:
        source = _write_swf(folder / "log.swf", rows)
    elif form < 0.12:
        source = write_sacct(log, rows, ("NCPUS", "ReqCPUS", "ReqTRES", "AllocTRES", "SubmitLine"))
    else:
        source = write_sacct(log, rows, _some(rng, ["Partition", "SubmitLine", "Account"], 0.08))
    ran = [row["JobID"] for row in rows if row["State"] == "COMPLETED" and form >= 0.06]
    options = _options(rng, site, ran)
    site = write_site(folder / "site.toml", site)
    return BatchScenario.parse({"source": source, "site": site, "seed": seed, **options})


def with_switches(scenario, seed):
    """Its site under leaves in no order, some of which may be joined by nothing."""
    rng, site = Random(seed), load_site(scenario.site)
    names = rng.sample(list(site.node_index), len(site.node_index))[rng.random() < 0.2 :]
    switches = [{"name": f"s{n}", "nodes": ",".join(names[n::4])} for n in range(4)]
    above = {"a": "s[0-1]", "b": rng.choice(["s[2-3]", "s[1-3]"]), "top": "s[0-3]"}
    switches += [{"name": n, "switches": below} for n, below in _some(rng, above, 0.7).items()]
    site = site.but(switches=switches, dragonfly=rng.random() < 0.4)
    (path := Path(scenario.site).with_name("switched.toml")).write_text(to_toml(site))
    return scenario.replace(site=str(path))


def _some(rng, choices, chance):
    """Of a list or a dict."""
    kept = [each for each in choices if rng.random() < chance]
    return {key: choices[key] for key in kept} if isinstance(choices, dict) else kept


def _names(site):
    return [name for kind in site["nodes"] for name in expand(kind["names"])]


def _hosts(rng, names, most):
    return ",".join(rng.sample(names, rng.randint(1, min(most, len(names)))))


def _site(rng):
    kinds = [
        {
            "names": f"{letter}[1-{rng.randint(2, 4)}]",
            "cpus": rng.choice([4, 8, 8, 12]),
            "memory": rng.choice([0, 8000, 16000, 32000]),
            "gpus": rng.choice(
                [{}, {"": 2}, {"a100": 4}, {"a100": 1, "v100": 2}, {"": 1, "v100": 1}]
            ),
            "features": _some(rng, ["ib", "amd"], 0.6),
            "weight": rng.choice([1, 1, 5]),
            "threads": rng.choice([1, 1, 2]),
        }
        for letter in "abc"[: rng.randint(1, 3)]
    ]
    names, strict = _names({"nodes": kinds}), rng.choice([0, 0.05, 0.15, 0.3])
    scheduling = {
        **{"backfill": False, "shares_nodes": False, "counts_memory": False, "requeue": False},
        **{"default_queue_depth": 2, "bf_interval": 200, "bf_window": 600, "bf_resolution": 1},
        **{"bf_max_job_test": 3, "bf_max_job_user": 1, "bf_max_job_part": 2, "requeue_delay": 0},
        **{"bf_max_job_array_resv": 1, "enforce_limits": False, "sched_interval": 7},
    }
    priority = dict.fromkeys(["age", "fairshare", "job_size", "partition", "qos"], 1000)
    priority |= {"half_life": 600, "max_age": 900, "fair_tree": False, "max_tres": True}
    return {
        "nodes": kinds,
        "partitions": [_partition(rng, f"p{n}", names) for n in range(rng.choice([0, 1, 2, 3, 3]))],
        "scheduling": _some(rng, scheduling, 0.12),
        "priority": _some(rng, priority, rng.choice([0, 0.5])),
        "preemption": {
            "by": rng.choice(["none", "qos", "partition"]),
            "mode": rng.choice(["requeue", "requeue", "cancel"]),
        },
        "qos": [_qos(rng, name, strict) for name in QOS],
        "associations": _associations(rng, strict),
        "reservations": [
            {"name": name, "nodes": _hosts(rng, names, 5), **_span(rng)}
            for name in _some(rng, ["course", "course", "repair"], 0.3)
        ],
        "outages": [
            {"nodes": _hosts(rng, names, 3), "state": state, **_span(rng, endless=True)}
            for state in _some(rng, ["down", "down", "drain"], 0.3)
        ],
    }


def _partition(rng, name, names):
    settings = {
        **{"max_time": 1200, "default_time": 600, "max_nodes": 2, "min_nodes": 2},
        **{"exclusive": True, "least_loaded": True, "memory_per_cpu": 1000, "qos": rng.choice(QOS)},
        **{"billing": {"cpu": 0.5, "mem": 0.0003, "gres/gpu": 2}, "allow_qos": ["normal"]},
        "preempt_mode": rng.choice(["off", "cancel"]),
    }
    return {
        "name": name,
        "nodes": ",".join(names) if rng.random() < 0.5 else _hosts(rng, names, 8),
        "tier": rng.randint(1, 3),
        "up": rng.random() > 0.02,
        **_some(rng, settings, 0.15),
    }


def _tres(rng):
    most = {"cpu": rng.randint(6, 24), "mem": 20000, "node": rng.randint(1, 4), "billing": 14}
    return _some(rng, most | {"gres/gpu": 3, "gres/gpu:a100": 2}, 0.35)


def _limits(rng, strict, **more):
    common = {"grp_jobs": rng.randint(1, 5), "grp_tres": _tres(rng), "max_tres": _tres(rng)}
    return _some(rng, common | {"max_wall": 1500} | more, strict)


def _qos(rng, name, strict):
    more = {f"max_jobs_per_{scope}": rng.randint(1, 3) for scope in ("user", "account")}
    more |= {f"max_tres_per_{scope}": _tres(rng) for scope in ("user", "account")}
    return {
        "name": name,
        "priority": {"low": 1, "normal": 5, "high": 9}[name],
        "preempts": {"low": [], "normal": ["low"], "high": ["low", "normal"]}[name],
        **_some(rng, {"over_partition": True, "preempt_mode": "cancel", "usage_factor": 0}, 0.2),
        **_limits(rng, strict, **more),
    }


def _associations(rng, strict):
    rows = [{"account": name} for name in ("root", "physics", "biology")]
    rows += [{"account": "optics", "parent": "physics"}]
    rows += [{"account": USERS[user], "user": user} for user in _some(rng, list(USERS), 0.8)]
    rows += _some(rng, [{"account": "optics", "user": "ann", "partition": "p1"}], 0.2)
    return [
        row | {"shares": rng.choice([1, 5, 0, "parent"])} | _limits(rng, strict, max_jobs=2)
        for row in rows
    ]


def _span(rng, endless=False):
    start = rng.randrange(-300, 3000, 60)
    span = {"start": float(start), "end": float(start + rng.choice([60, 600, 2400]))}
    if rng.random() < 0.3:
        span = {key: datetime.fromtimestamp(ORIGIN + at, UTC) for key, at in span.items()}
    return {"start": span["start"]} if endless and rng.random() < 0.2 else span


def _request(rng, site):
    """The arguments of `sacct_row`, but for the times."""
    nodes, each = rng.choice([1, 1, 1, 1, 1, 2, 2, 3]), rng.choice([1, 2, 3, 4, 4, 4, 8])
    cpus, per_cpu, memory = nodes * each, rng.choice([500, 2000]), rng.choice([1000, 6000])
    options = [
        rng.choice(
            [
                *("", f"-N {nodes}", f"--ntasks={cpus}", f"-N {nodes} --ntasks={cpus}"),
                *(f"-N {nodes} --ntasks-per-node={each}", f"-n {nodes} -c {each}"),
            ]
        )
    ]
    typed, total = rng.choice(
        [("", 0), (f"--mem={memory}", memory * nodes), (f"--mem-per-cpu={per_cpu}", per_cpu * cpus)]
    )
    names, known = _names(site), [each["name"] for each in site["partitions"]] or ["any"]
    partitions = _hosts(rng, known, rng.choice([1, 1, 3])) if rng.random() > 0.02 else "gone"
    extras = ["--exclusive", "--no-requeue", "--nice=50", f"-x {rng.choice(names)}"]
    options += [typed, f"-p {partitions}", *_some(rng, extras, 0.08)]
    options += _some(rng, [f"-w {_hosts(rng, names, 3)}"], 0.03)
    gpus = rng.choice(["", "", "a100=", "v100="]) + str(nodes * rng.choice([1, 1, 2]))
    has_gpus = any(kind["gpus"] for kind in site["nodes"])
    user = rng.choice(list(USERS))
    return {
        **{"cpus": cpus, "nodes": nodes, "memory": total, "options": " ".join(options)},
        "gpus": gpus if rng.random() < (0.2 if has_gpus else 0.02) else "",
        **{"User": user, "Account": USERS[user], "QOS": rng.choice([*QOS, ""])},
        "Partition": rng.choice(partitions.split(",")),
        "Constraints": rng.choice(["ib", "ib&amd"]) if rng.random() < 0.08 else "",
        "Reservation": "course" if rng.random() < 0.08 else "",
        "JobName": rng.choice("xy"),
    }


def _dependency(rng, job):
    kinds = ["after", "afterok", "afterany", "afternotok", "aftercorr"]
    clauses = [f"{rng.choice(kinds)}:{rng.randint(1, job)}" for _ in range(rng.randint(1, 2))]
    clauses += _some(rng, ["singleton", f"after:{rng.randint(1, job)}+5"], 0.25)
    return f" --dependency={rng.choice(',,?').join(clauses)}"


def _rows(rng, site):
    rows, submit, gaps = [], 0, [0, 0, 1, 30, 60, 240][: rng.choice([4, 6])]
    for job in range(1, rng.randint(12, 40)):
        asked, tasks = _request(rng, site), [""]
        if rng.random() < 0.2:
            asked["options"] += _dependency(rng, job)
        if rng.random() < 0.1:
            asked["held"] = rng.choice([60, 500])
            asked["options"] += rng.choice(["", " --begin=later"])
        if rng.random() < 0.1:
            tasks = [f"_{task}" for task in range(4)]
            asked["options"] += " --array=0-3" + rng.choice(["", "%1", "%2"])
        for task in tasks:
            runtime = rng.choice([0, 60, 60, 300, 600, rng.randint(1, 1400)])
            minutes = rng.choice([runtime // 60 + 1, runtime // 20 + 1, 10, "UNLIMITED"])
            row = sacct_row(f"{job}{task}", submit, runtime, minutes=minutes, **asked)
            if (fate := rng.random()) < 0.05 and job > 1:
                row |= {"Start": "None", "State": "CANCELLED by 0", "AllocTRES": ""}
            elif fate < 0.1:
                rows.append(row | {"State": rng.choice(["REQUEUED", "PREEMPTED", "NODE_FAIL"])})
                again = row["End"] + 120
                row |= {"Submit": row["End"], "Eligible": again, "Start": again, "End": again + 90}
            rows.append(row)
        submit += rng.choice(gaps)
    return rows


def _write_swf(path, rows):
    lines = (
        f"{at} {row['Submit'] - ORIGIN} 0 {row['End'] - row['Eligible']} {row['NCPUS']} -1 -1 "
        f"{row['NCPUS']} 900 -1 1 {at % 3} 1 1 1 -1 -1 -1\n"
        for at, row in enumerate(rows, 1)
    )
    path.write_text("; Version: 2.2\n" + "".join(lines))
    return str(path)


def _what_ifs(rng, site, chance):
    limits = [
        *("qos/normal.max_jobs_per_user=1", "qos/high.grp_tres/node=2", "qos/low.grp_jobs=none"),
        *("account/physics.grp_tres/cpu=8", "account/root.max_wall=10"),
    ]
    changes = {
        "policy": rng.choice(["slurm", "fcfs", "easy", "conservative", "greedy"]),
        "order": rng.choice(DRAWN_ORDERS),
        **{"weight_fairshare": rng.choice([0, 5000]), "bf_interval": "45s", "half_life": "5min"},
    }
    if site["partitions"]:
        changes["add_nodes"] = "p0:2"
        limits += [f"partition/p0.{each}" for each in ("max_time=8", "tier=9")]
        limits += [f"partition/p0.max_nodes={rng.choice([1, 9])}"]
    return _some(rng, changes | {"limits": " ".join(rng.sample(limits, 2))}, chance)


def _options(rng, site, jobs):
    options = {
        **{"load": rng.choice([0.7, 3]), "overrun": "kill", "mtbf": "3h"},
        **_some(rng, {"first": 12, "since": "1", "pseudonyms": True}, 0.4),
        "maintenance": f"{rng.randrange(0, 2000, 60)}+300{rng.choice(['', '/2', '@1'])}",
    }
    options = _some(rng, options, 0.2) | _what_ifs(rng, site, 0.25)
    if "mtbf" in options:
        options |= {"repair": rng.choice(["1", "5min"]), "requeues": rng.choice([0, 1, 5])}
    if jobs and rng.random() < 0.15:
        job, change = rng.choice(jobs), rng.choice(["drop", "size=5", "submit=0", "requested=9"])
        options["edits"] = f"new:submit=100,runtime=200,size=6;{job}:{change}"
    branches = [
        f"{rng.randrange(0, 1500, 30)}:" + ",".join(f"{key}={to}" for key, to in changes.items())
        for _ in range(rng.choice([0, 0, 0, 1, 2]))
        if (changes := _what_ifs(rng, site, 0.4))
    ]
    return options | {"branch": ";".join(branches)}

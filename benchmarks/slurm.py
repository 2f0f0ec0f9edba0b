"""A month on a large site

200,000 generated jobs at a load of 0.9, on 1,000 shared nodes of four kinds, under Slurm's default
settings. Times are of the whole command, with reading and the audit.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from replay import whole_log
from yardstick import at_least, at_most, bare_loop, best_times, browser_support, holds, note, report

from schedscope.engine import sharing
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.home import data_path
from schedscope.engine.traces.load import load_trace

JOBS, MONTH, LOAD = 200_000, 30 * 86400, 0.9
CONF = """\
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
NodeName=cpu[001-600] CPUs=64 RealMemory=256000
NodeName=old[001-200] CPUs=32 RealMemory=128000
NodeName=mem[001-080] CPUs=64 RealMemory=1024000
NodeName=gpu[001-120] CPUs=64 RealMemory=512000 Gres=gpu:a100:4
PartitionName=cpu Nodes=cpu[001-600],old[001-200] Default=YES MaxTime=2-00:00:00
PartitionName=bigmem Nodes=mem[001-080] MaxTime=2-00:00:00
PartitionName=gpu Nodes=gpu[001-120] MaxTime=2-00:00:00
"""
# Each partition's share of the jobs, and its CPUs.
PARTITIONS = {"cpu": (0.8, 44_800), "bigmem": (0.08, 5_120), "gpu": (0.12, 7_680)}
LIMITS = 60 * np.array([15, 30, 60, 120, 240, 480, 720, 1440, 2880])


def jobs_of(partition: str, count: int, random: np.random.Generator) -> pd.DataFrame:
    def pick(weights: dict[int, float]) -> np.ndarray:
        shares = np.array(list(weights.values()))
        return random.choice(list(weights), count, p=shares / shares.sum())

    nodes, gpus = np.ones(count, int), np.zeros(count, int)
    if partition == "cpu":
        nodes = pick({1: 88, 2: 5, 4: 3.5, 8: 2, 16: 1, 32: 0.4, 64: 0.1})
        cpus = np.where(nodes > 1, 32, pick({1: 20, 2: 8, 4: 15, 8: 20, 16: 17, 32: 14, 64: 6}))
        memory = cpus * pick({1000: 2, 2000: 4, 4000: 4})
    elif partition == "bigmem":
        cpus = pick({8: 2, 16: 3, 32: 3, 64: 1})
        memory = cpus * pick({8000: 1, 16000: 2})
    else:
        nodes = pick({1: 94, 2: 4, 4: 1.5, 8: 0.5})
        gpus = np.where(nodes > 1, 4, pick({1: 6, 2: 2, 4: 2}))
        cpus, memory = gpus * 16, gpus * pick({32000: 1, 64000: 2, 128000: 1})
    runtime = random.lognormal(0, 1.3, count).clip(0.01, 15)
    columns = {"nodes": nodes, "cpus": nodes * cpus, "memory": nodes * memory, "gpus": nodes * gpus}
    return pd.DataFrame(columns).assign(partition=partition, runtime=runtime)


def month(folder: Path, jobs: int = JOBS) -> BatchScenario:
    """A log and its site. Fewer jobs take a shorter time, at the same load."""
    span = MONTH * jobs / JOBS
    # The days before give the jobs that are running when the log begins.
    random, whole, parts = np.random.default_rng(1), span + LIMITS[-1], []
    for partition, (share, cpus) in PARTITIONS.items():
        part = jobs_of(partition, round(jobs * share * whole / span), random)
        for _ in range(5):  # cutting the longest takes some work away
            part["runtime"] *= LOAD * cpus * whole / (part["runtime"] * part["cpus"]).sum()
            part["runtime"] = part["runtime"].clip(10, LIMITS[-1])
        parts.append(part)
    log = pd.concat(parts, ignore_index=True).round()
    # More arrive by day than by night, so a queue builds up and then shrinks.
    minutes = np.arange(-LIMITS[-1], span, 60)
    busy = 1 + 0.95 * np.sin(2 * np.pi * minutes / 86400)
    log["submit"] = random.choice(minutes, len(log), p=busy / busy.sum())
    log["submit"] += random.integers(60, size=len(log))
    log["runtime"] += log["submit"].clip(upper=0)
    log = log[log["runtime"] > 0].assign(submit=log["submit"].clip(lower=0)).sort_values("submit")
    asked = log["runtime"] * random.uniform(1, 4, len(log))
    log["requested"] = LIMITS[np.searchsorted(LIMITS, asked).clip(max=len(LIMITS) - 1)]
    log["user"] = [f"user{number}" for number in random.zipf(1.3, len(log)) % 300]
    folder.mkdir(exist_ok=True)
    log.to_csv(folder / "jobs.csv", index=False)
    (folder / "slurm.conf").write_text(CONF)
    return BatchScenario(source=str(folder / "jobs.csv"), site=str(folder / "slurm.conf"))


def command(scenario: BatchScenario) -> tuple[dict[str, Any], float, float]:
    """What it prints, its processor seconds, and its peak of memory in gigabytes."""
    words = [sys.executable, "-m", "schedscope", "run", scenario.source, "--site", scenario.site]
    with subprocess.Popen([*words, "--json"], stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout)
        _, _, used = os.wait4(process.pid, 0)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return result, used.ru_utime + used.ru_stime, peak / 1e9


def in_a_browser(scenario: BatchScenario) -> list[bool]:
    support, query = browser_support(), sharing.to_query(sharing.shareable(scenario))
    with (
        sync_playwright() as playwright,
        support.launch(playwright) as browser,
        support.serving(data_path("")) as server,
        support.watched_page(browser) as page,
    ):
        page.set_default_timeout(900_000)
        support.open_replay(page, f"{server}/?{query}")
        return list(whole_log(page, "The month"))


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SCHEDSCOPE_HOME"] = folder
        tenth, whole = month(Path(folder) / "tenth", JOBS // 10), month(Path(folder) / "whole")
        first, again = (command(tenth)[1] for _ in range(2))
        note("Compiling the kernels, once", f"{first - again:.0f} s")
        result, seconds, peak = command(whole)
        (bare,) = best_times(bare_loop(load_trace(whole).jobs), rounds=3)
        met = [
            at_least("The mean queue", result["metrics"]["mean_queue_length"], 200, "jobs"),
            holds("It passes the audit", result["audit"]["passed"]),
            report("The month", seconds, bare, 50),
            at_most("Peak memory", peak, 2, "GB"),
            at_most("Against a tenth of it", seconds / again, 12),
        ]
        return all(met + in_a_browser(whole))


if __name__ == "__main__":
    sys.exit(not main())

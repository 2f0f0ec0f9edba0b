"""Logs that our own engine made on a known site, for a fit to recover."""

import numpy as np
import pandas as pd

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.sites.fitting.draft import Draft
from schedscope.engine.studies.fit.fit import fit_site
from schedscope.engine.traces.load import load_trace

from .random_sites import write_site

HOUR = 3600
EIGHT_NODES = {"nodes": [{"names": "n[1-8]", "cpus": 4}]}


def jobs_at(load, count=240, seed=1, cpus=32, **labels):
    """On so many CPUs. Each label is drawn from its list. Ann submits half of the jobs."""
    random = np.random.default_rng(seed)
    size, runtime = random.choice([4, 4, 4, 8, 16], count), random.integers(600, 3000, count)
    gaps = random.exponential((size * runtime).mean() / cpus / load, count)
    labels = {"user": ["ann"] * 3 + ["bob", "cy", "di"]} | labels
    return pd.DataFrame(
        {"job_id": range(count), "submit": (gaps.cumsum() - gaps[0]).round(), "runtime": runtime}
        | {"cpus": size, "requested": np.ceil(runtime / 900) * 900}
        | {name: random.choice(values, count) for name, values in labels.items()}
    )


def as_run(folder, jobs, site, listed=False):
    """The jobs with the starts that they get on a site, and if `listed`, with their nodes."""
    ran = ss.simulate(jobs, site=write_site(folder / "real.toml", site)).jobs
    return jobs.assign(start=ran["start"], **{"node_list": ran["nodes"]} if listed else {})


def log_in(folder, jobs, name="jobs.csv"):
    jobs.to_csv(folder / name, index=False)
    return BatchScenario(source=str(folder / name))


def fitted(folder, jobs, until=None):
    return fit_site(log_in(folder, jobs), until, Progress())


def draft_of(folder, jobs, cut=1e7):
    return Draft(load_trace(log_in(folder, jobs)), cut, strict=True, size=None)

"""A log that names only queues, on a site that has partitions and QOS."""

import pandas as pd

from ..traces.groups import GROUPINGS, Titles
from .model import QueueAs


def by_queue(queue_as: QueueAs, jobs: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """A job that has no partition, or no QOS, takes its queue's name for that."""
    if queue_as == "none":
        return jobs
    lacking = (jobs[queue_as] == "") & (jobs["queue"] != "")
    names = GROUPINGS["queue"].names(jobs, titles)
    return jobs.assign(**{queue_as: jobs[queue_as].mask(lacking, names)})

"""What each job asks of a site, in each partition that it may use."""

import numpy as np
import pandas as pd

from ...core.arrays import Ints
from ...core.errors import InputError
from ...core.frames import distinct_rows
from ...core.units import listing, plural
from ...sites.features import is_simplified, meets
from ...sites.hosts import expand, expand_if_able
from ...sites.model import Site
from ..model.requests import GPU, Requests, count_jobs
from .members import ALL_NODES, associations_of, qos_of
from .shapes import shapes_of
from .time_limits import asked_times, excused


def requests_of(
    stated: Site,
    versions: list[tuple[float, Site]],
    jobs: pd.DataFrame,
    asked: pd.DataFrame,
    has_limits: bool,
) -> tuple[Requests, list[str]]:
    """`jobs` has `job`, `submit`, `cancelled`, `requested`, `reservation` and the log's labels.

    `stated` is the site before any what-if.
    """
    site = versions[-1][1]
    rows, partitions = _partitions(site, jobs, asked)
    jobs, asked = (table.iloc[rows].reset_index(drop=True) for table in (jobs, asked))
    associations = associations_of(site, jobs, partitions)
    shape = shapes_of(stated, asked, partitions, site.gpu_types)
    uneven = shape.pop("spare_gpus") != 0
    least = np.fmax(shape["min_nodes"], asked["had_nodes"].to_numpy())
    allowed, choices, notices = _allowed(site, asked, jobs["reservation"].to_numpy(), least)
    entries = jobs[["job", "submit", "cancelled", "reservation"]].assign(
        partition=partitions,
        allowed=allowed,
        **shape,
        qos=qos_of(site, jobs, associations),
        association=associations,
        user=pd.factorize(jobs["user"])[0],
        array=pd.factorize(asked["array"].where(asked["array"] != ""))[0],
        nice=asked["--nice"].fillna(0),
        requeue=~asked["--no-requeue"].astype(bool) & site.scheduling.requeue,
    )
    entries["limit"], unlimited = asked_times(versions, entries, jobs["requested"], has_limits)
    names = np.array([each.name for each in site.partitions])[partitions]
    there = (jobs["partition"] == names) | (jobs["partition"] == "") | (names == ALL_NODES)
    ran = there & asked["ran"] & (partitions >= 0)
    entries["asked_time"] = entries["limit"]
    entries["limit"], let_in = excused(stated, versions, entries, ran)
    untyped = (asked["gpu_type"] != "") & (shape["gpu_column"] == GPU)
    for among, words in (
        (untyped, "No node has the type of GPU that {} asked for, so any serves."),
        (
            ~untyped & _shut_out(stated, site, partitions, asked["gpu_type"]),
            "Added nodes lack the type of GPU that {} asked for, so those cannot use them.",
        ),
        (uneven, "The GPUs of {} do not divide evenly among the nodes. Here each has as many."),
        (asked["--component"] > 0, "Later parts of heterogeneous jobs ({}) start on their own."),
    ):
        if number := count_jobs(entries, among):
            notices.append(words.format(plural(number, "job")))
    return Requests(site, entries, choices), notices + unlimited + let_in


def _shut_out(stated: Site, site: Site, partitions: Ints, types: pd.Series) -> np.ndarray:
    """Whether each entry asks for a type of GPU that some new node of its partition lacks."""
    found = np.zeros(len(types), bool)
    for at, partition in enumerate(site.partitions):
        new = (name for name in expand(partition.nodes) if name not in stated.node_index)
        for gpus in {tuple(site.each_node[site.node_index[name]].kind.gpus) for name in new}:
            found |= (partitions == at) & ~types.isin(["", *gpus]).to_numpy()
    return found


def _partitions(site: Site, jobs: pd.DataFrame, asked: pd.DataFrame) -> tuple[Ints, Ints]:
    """A row of `jobs` and a partition for each entry. A job's highest tier comes first."""
    places = {each.name: at for at, each in enumerate(site.partitions)}
    if list(places) == [ALL_NODES]:
        return np.arange(len(jobs)), np.zeros(len(jobs), np.int64)

    def usable(logged: str, typed: str, account: str, qos: str) -> list[int]:
        # The log names the one that it ran in. If that was not typed, something moved the job.
        names = typed.split(",") if logged in typed.split(",") else logged.split(",")
        known = [places[name] for name in dict.fromkeys(names) if name in places]
        open_to_it = [
            at
            for at in known
            if site.partitions[at].name == logged
            or (
                account in (site.partitions[at].allow_accounts or [account])
                and qos in (site.partitions[at].allow_qos or [qos])
            )
        ]
        ordered = sorted(open_to_it or known, key=lambda at: -site.partitions[at].tier)
        return ordered or [-1 if logged else site.default_partition]

    keys = pd.concat([jobs["partition"], asked["--partition"], jobs[["account", "qos"]]], axis=1)
    kinds, distinct = distinct_rows(keys)
    lists = pd.Series([usable(*key) for key in distinct])
    entries = lists.iloc[kinds].reset_index(drop=True).explode()
    if (entries < 0).all():
        raise InputError(
            f"None of the log's partitions is among the site's: {listing(list(places), 8)}. Choose "
            "the site that the log came from, or rename its partitions.",
            "site",
        )
    return entries.index.to_numpy(np.int64), entries.to_numpy(np.int64)


def _allowed(
    site: Site, asked: pd.DataFrame, reservations: Ints, nodes: np.ndarray
) -> tuple[Ints, list[Ints], list[str]]:
    keys = asked[["features", "--nodelist", "--exclude"]].assign(reservation=reservations)
    # A list of too few nodes names only some of those that the job needs.
    lengths = {text: len(expand_if_able(text)) for text in keys["--nodelist"].unique()}
    keys.loc[keys["--nodelist"].map(lengths) < nodes, "--nodelist"] = ""
    kinds, distinct = distinct_rows(keys)
    names, numbers, choices = pd.Index(list(site.node_index)), [], list[Ints]()
    sizes = [len(expand(kind.names)) for kind in site.nodes]
    has_features = any(kind.features for kind in site.nodes)
    for features, only, without, reservation in distinct:
        usable = np.repeat(
            [not has_features or meets(kind.features, features) for kind in site.nodes], sizes
        )
        if (listed := names.isin(expand_if_able(only))).any():
            usable &= listed
        usable &= ~names.isin(expand_if_able(without))
        if reservation >= 0:
            usable &= names.isin(expand(site.reservations[reservation].nodes))
        numbers.append(-1 if usable.all() else len(choices))
        if not usable.all():
            choices.append(np.flatnonzero(usable))
    constraints, notices = asked["features"][asked["features"] != ""], []
    if len(constraints) and not has_features:
        notices.append(
            f"The site's nodes have no features, so the constraints of "
            f"{plural(len(constraints), 'job')} are ignored."
        )
    elif simplified := sum(map(is_simplified, constraints)):
        notices.append(
            f"The constraints of {plural(simplified, 'job')} count nodes or want them to match. "
            "Here any node with one of those features serves."
        )
    return np.array(numbers, np.int64)[kinds], choices, notices

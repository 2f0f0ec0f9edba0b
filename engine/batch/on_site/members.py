"""A site with every partition, QOS and association that a run needs, and each job's among them."""

import numpy as np
import pandas as pd

from ...core.arrays import Ints
from ...core.units import plural
from ...sites.hosts import fold
from ...sites.model import NO_QOS, ROOT, Association, Partition, Qos, Site
from ...traces.groups import UNSTATED
from ...traces.trace import really_ran

ALL_NODES = "(all)"


def completed(site: Site, jobs: pd.DataFrame, *earlier: pd.DataFrame) -> tuple[Site, list[str]]:
    """Whatever the log names and the site lacks is added, with Slurm's defaults.

    The users of `earlier` jobs are among them, since their usage counts against their accounts.
    """
    notices, stated = [], {qos.name for qos in site.qos}
    partitions = site.partitions or (Partition(name=ALL_NODES, nodes=fold(site.node_index)),)
    if down := {each.name for each in partitions if each.up_if_used and not each.up}:
        ran = jobs["partition"][really_ran(jobs) & jobs["partition"].isin(down)]
        opened = set(ran)
        partitions = tuple(
            each.model_copy(update={"up": True}) if each.name in opened else each
            for each in partitions
        )
        if opened:
            notices.append(
                f"The site's files show {plural(len(opened), 'partition')} as down, in which "
                f"{plural(len(ran), 'job')} of the log ran. Here each is up throughout."
            )

    rows, pairs = (
        list(site.associations),
        {pair for each in (jobs, *earlier) for pair in _pairs(site, each)},
    )
    users = {(each.account, each.user) for each in rows}
    new = sorted(pairs - users)
    rows += (Association(account=account, user=user) for account, user in new)
    accounts = {each.account for each in rows if not each.user}
    named = {ROOT, *(each.account if each.user else each.parent for each in rows)}
    rows += (Association(account=name) for name in sorted(named - accounts))
    if new and site.priority.fairshare:
        notices.append(
            f"The site gives no shares for {plural(len(new), 'user')} of the log, so each has 1, "
            "as has any account that it lacks."
        )

    wanted = {*jobs["qos"], *(each.default_qos for each in rows)} - {""}
    missing = sorted((wanted | ({NO_QOS} if (jobs["qos"] == "").any() else set())) - stated)
    if (used := jobs["qos"].isin(missing).sum()) and (stated or site.priority.qos):
        notices.append(
            f"The site does not define the QOS of {plural(used, 'job')}, which therefore gives "
            "them no priority and no limits."
        )
    qos = (*site.qos, *(Qos(name=name) for name in missing))
    return site.but(partitions=partitions, qos=qos, associations=tuple(rows)), notices


def _pairs(site: Site, jobs: pd.DataFrame) -> list[tuple[str, str]]:
    """A job with no account is in the first that its user has."""
    usual = {each.user: each.account for each in reversed(site.associations) if each.user}
    return [
        (account or usual.get(user, UNSTATED), user or UNSTATED)
        for account, user in zip(jobs["account"].tolist(), jobs["user"].tolist(), strict=True)
    ]


def associations_of(site: Site, jobs: pd.DataFrame, partitions: Ints) -> Ints:
    """That for the job's partition if its user has one, or else the general one."""
    rows: dict[tuple[str, ...], int] = {}
    for row, each in enumerate(site.associations):
        rows[each.account, each.user, each.partition] = row
        rows.setdefault((each.account, each.user, ""), row)
    names = [each.name for each in site.partitions]
    found = (
        rows.get((*pair, names[partition]), rows[*pair, ""])
        for pair, partition in zip(_pairs(site, jobs), partitions.tolist(), strict=True)
    )
    return np.fromiter(found, np.int64, len(jobs))


def qos_of(site: Site, jobs: pd.DataFrame, associations: Ints) -> Ints:
    usual = np.array([each.default_qos or NO_QOS for each in site.associations], object)
    names = np.where(jobs["qos"] == "", usual[associations], jobs["qos"])
    rows: Ints = pd.Index([each.name for each in site.qos]).get_indexer(names).astype(np.int64)
    return rows

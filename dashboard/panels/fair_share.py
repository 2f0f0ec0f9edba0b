"""How fair share ranked a site's accounts and users."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ...engine.batch.results.site.history import SiteHistory, site_of
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import duration, percent
from ..figures.fair_share import (
    factors_in_rows,
    factors_over_time,
    shares_against_use,
    usage_over_time,
)
from ..figures.timeline import time_span
from ..figures.times import TimeAxis
from .base import Panel

MOST_LINES, MOST_ROWS = 7, 16
TIMES = 160


class Members(NamedTuple):
    """The accounts, or the users, that used most. The tables have a row for each time."""

    noun: str
    ran: int  # how many ran a job
    shares: pd.Series  # of the whole site
    used: pd.Series  # of the CPU time that jobs held
    usage: pd.DataFrame  # of all decayed usage
    factors: pd.DataFrame

    def first(self, most: int) -> "Members":
        tables = (table.iloc[:, :most] for table in (self.usage, self.factors))
        return Members(self.noun, self.ran, self.shares[:most], self.used[:most], *tables)

    def title(self, what: str) -> str:
        some = f" (the {len(self.used)} of {self.ran:,} that used most)"
        return f"{what}, by {self.noun}" + some * (self.ran > len(self.used))


@lru_cache(maxsize=1)  # the figures and the sentences ask in turn
def members_of(run: Run) -> list[Members]:
    """The accounts, if jobs ran in several, and then the users."""
    history, times = SiteHistory(run), np.linspace(*time_span(run), TIMES)
    tree, rows = history.version(times[-1])[1].tree, history.site.associations
    ran = run.tables["segments"].query("entry >= 0")
    association = history.requests.column("association")[ran["entry"]]
    cpu_time = ran["size"] * (ran["end"] - ran["start"])
    used = tree.totals(np.bincount(association, cpu_time, len(rows)).astype(float))
    usage = pd.DataFrame([tree.totals(history.usage_at(time)) for time in times], times)
    usage = usage.div(usage[tree.root], axis=0)
    factors = pd.DataFrame([history.fair_share_at(time) for time in times], times)

    # One that has its parent's shares has no part of its own, and goes by the whole of them.
    parts = np.where([each.shares == "parent" for each in rows], 1.0, tree.shares)
    parts[tree.root] = 1
    shares, above = parts.copy(), tree.parent
    while (above != tree.root).any():
        shares, above = shares * parts[above], tree.parent[above]

    users = np.unique(association)
    repeated = pd.Index([rows[each].user for each in users]).has_duplicates

    def name(row: int) -> str:
        each = rows[row]
        where = "/".join(filter(None, (each.account, each.partition)))
        return (f"{each.user} ({where})" if repeated else each.user) if each.user else where

    def members(noun: str, own: pd.DataFrame) -> Members:
        chosen = sorted(own.columns, key=lambda row: -used[row])[:MOST_ROWS]
        names = list(map(name, chosen))
        return Members(
            noun,
            len(own.columns),
            pd.Series(shares[chosen], names),
            pd.Series(used[chosen] / (used[tree.root] or 1), names),
            *(table[chosen].set_axis(names, axis=1) for table in (usage, own)),
        )

    accounts = factors[users].T.groupby(tree.parent[users]).mean().T
    accounts = accounts.drop(columns=tree.root, errors="ignore")
    found = [members("account", accounts)] if len(accounts.columns) > 1 else []
    return [*found, members("user", factors[users])]


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    members, figures = members_of(run), {}
    top, users = members[0].first(MOST_LINES), members[-1]
    x = TimeAxis(run.dates, time_span(run)[1])
    if top.noun == "account":
        figures["account-factors"] = factors_over_time(
            top.title("Fair-share factor"), x, top.factors
        )
    return figures | {
        "user-factors": factors_in_rows(users.title("Fair-share factor"), x, users.factors),
        "share-and-use": shares_against_use(
            top.title("Share against use"), top.noun, top.shares, top.used
        ),
        "recent-usage": usage_over_time(top.title("Recent usage"), x, top.usage, top.shares),
    }


def _sentences(run: Run, progress: Progress) -> list[str]:
    top, half_life = members_of(run)[0], site_of(run).priority.half_life
    name = (top.used - top.shares).abs().idxmax()
    decay = f"counts half after {duration(half_life)}" if half_life else "never decays"
    return [
        f"{top.noun.capitalize()} {name} has {percent(top.shares[name])} of the "
        f"shares, and used {percent(top.used[name])} of the CPU time. A share is no quota, and "
        "only orders the jobs that wait.",
        f"The factor falls as recent usage passes the share, which a thin line marks in Recent "
        f"usage. Usage {decay}."
        + " An account's factor is the mean of those of its users who ran jobs."
        * (top.noun == "account"),
    ]


def _applies(run: Run) -> bool:
    if "site" not in run.facts or not run.metrics["jobs"]:
        return False
    sites = [run.facts["site"], *(site for _, site in run.facts["earlier_sites"])]
    return any(site.get("priority", {}).get("fairshare") for site in sites)


FAIR_SHARE = Panel("fair-share", "Fair share", _figures, _sentences, applies=_applies)

"""What was understood from the files, and what had to be assumed where they are silent."""

from collections.abc import Collection, Mapping

from ...core.units import listing, plural
from ..model import Site
from .notes import Notebook, some
from .record import Record

Rows = Mapping[str, list[Record]]


def understood(site: Site, files: Collection[str], controller: Record, notebook: Notebook) -> None:
    accounts = sum(not each.user for each in site.associations)
    users = len({each.user for each in site.associations} - {""})
    counts = {
        **{"node": len(site.each_node), "partition": len(site.partitions), "QOS": len(site.qos)},
        **{"account": accounts, "user": users},
        **{"reservation": len(site.reservations), "outage": len(site.outages)},
    }
    found = [f"{n:,} QOS" if noun == "QOS" else plural(n, noun) for noun, n in counts.items() if n]
    if switches := len(site.switches):
        found.append(f"{switches:,} switch" + "es" * (switches > 1))
    notebook.understood += [f"Read {some(sorted(files), 20)}.", f"Found {listing(found)}."]
    plugins = ("selecttype", "selecttypeparameters", "schedulertype", "prioritytype", "preempttype")
    if settings := [
        str(each) for each in map(controller.find, ("slurm_version", *plugins)) if each
    ]:
        notebook.understood.append(f"The controller has {listing(settings)}.")


def assumed(site: Site, rows: Rows, kinds: Collection[str], controller: Record) -> list[str]:
    """`kinds` are those of the outputs that were given, even if they have no rows."""
    rules, priority = site.scheduling, site.priority
    used = priority.fairshare and any(each.usage for each in site.associations)
    down = [each.name for each in site.partitions if not each.up]
    limited = any(
        key.startswith(("grp_", "max_"))
        for each in (*site.qos, *site.associations)
        for key in each.model_dump(exclude_defaults=True)
    )
    conditions = {
        "No file has the controller's settings, so Slurm's defaults hold: backfill, and jobs in "
        "order of submission. Add slurm.conf or the output of `scontrol show config`.": (
            not controller.settings
        ),
        "SelectType is not set, so jobs share nodes by cores and memory, as they do by default "
        "since Slurm 23.11.": not controller.find("selecttype"),
        "SelectTypeParameters is not set, so jobs use up memory as well as cores.": (
            controller.find("selecttype")
            and rules.shares_nodes
            and not controller.find("selecttypeparameters")
        ),
        "PriorityType is not set, so the weights apply, as under priority/multifactor.": (
            priority.weighted and not controller.find("prioritytype")
        ),
        "No file defines partitions, so every job may use every node.": not site.partitions,
        "A partition that is down counts as always down, unless jobs of the log ran in it: "
        f"{some(down)}.": down,
        "No file lists QOS, so none has a limit or a priority. Add the output of `sacctmgr -P "
        "show qos`.": "qos" not in kinds and (priority.qos or rules.enforce_limits),
        "No file lists associations, so accounts and users have equal shares and no limits. Add "
        "the output of `sacctmgr -P show assoc`.": (
            not site.associations and (priority.fairshare or rules.enforce_limits)
        ),
        "Associations come from sshare alone, so they have no limits.": (
            rows["sshare"] and not rows["associations"] and rules.enforce_limits
        ),
        "The limits of QOS and associations are not enforced, since AccountingStorageEnforce "
        "lacks `limits`.": limited and not rules.enforce_limits,
        "Fair-share usage starts at zero. To start from real usage, add the output of `date +%s; "
        "sshare -a` from before the log begins.": priority.fairshare and not rows["sshare"],
        "Fair-share usage starts at zero, since sshare's output has no date. If it is from before "
        "the log begins, put its date on a line above it, or set usage_at in the site's TOML.": (
            used and site.usage_at is None
        ),
        "Fair-share usage starts from sshare's if the log begins after sshare was run, and "
        "otherwise at zero.": used and site.usage_at is not None,
        "No file lists past events, so nodes that are up now always were. Add the output of "
        "`sacctmgr -P show event Start=DATE`.": "events" not in kinds,
        "No file lists past reservations. Add the output of `sacctmgr -P show reservation "
        "Start=DATE format=Name,Start,End,NodeNames,Flags,TRES`.": "reservations" not in kinds,
        "Reservations are known from the start of the log, since Slurm does not record when they "
        "were made.": site.reservations,
        "These settings held for the whole log, and every scheduling pass takes no time.": True,
    }
    return [sentence for sentence, holds in conditions.items() if holds]

"""A site's requests and limits in words, and in Slurm's names for them."""

from ....core.arrays import Ints
from ....core.units import count, listing, plural
from ....sites.model import Qos
from ....sites.summary import memory, resource_in_words
from ...allocators.shared import arrays as a
from ...allocators.shared.limits import Limit
from ...model import reasons
from ...model.requests import GPU, TYPED

HOLDS = {reasons.DEPENDS: "Dependency", reasons.THROTTLED: "JobArrayTaskLimit"}
# A resource in a reason's name: for a group's limit, a user's and an account's.
_IN_REASONS = {
    "": ("JobsLimit", "JobsPerUserLimit", "JobsPerAccount"),
    "cpu": ("CpuLimit", "CpuPerUserLimit", "CpuPerAccount"),
    "mem": ("MemLimit", "MemoryPerUser", "MemoryPerAccount"),
    "node": ("NodeLimit", "NodePerUserLimit", "NodePerAccount"),
    "billing": ("Billing", "BillingPerUser", "BillingPerAccount"),
    "gres": ("GRES", "GRESPerUser", "GRESPerAccount"),
}


def reason_for(limit: Limit) -> str:
    group, user, account = _IN_REASONS[limit.resource.partition("/")[0]]
    if limit.for_each_job:
        resource = account.removesuffix("PerAccount")
        if isinstance(limit.owner, Qos):
            return f"QOSMax{resource}PerJob" + "Limit" * (resource in ("Cpu", "Node"))
        name = resource.replace("Memory", "Mem")
        return f"AssocMax{name}PerJob" + "Limit" * (resource in ("Cpu", "Node"))
    if not isinstance(limit.owner, Qos):
        return "AssocMaxJobsLimit" if limit.setting == "max_jobs" else f"AssocGrp{group}"
    scope = limit.setting.rpartition("_")[2]
    return {"user": f"QOSMax{user}", "account": f"Max{account}"}.get(scope, f"QOSGrp{group}")


def limit_in_words(limit: Limit, used: float) -> str:
    most, held = resource_in_words(limit.resource, limit.most), count(used)
    if limit.resource == "mem":
        most, held = f"{most} of memory", memory(used)
    if limit.for_each_job:
        return f"A job may have {most}, and on the nodes that are free it would have more."
    if not isinstance(owner := limit.owner, Qos):
        who = f"User {owner.user} in {owner.account}" if owner.user else f"Account {owner.account}"
        return f"{who} may have {most}, and has {held}."
    if limit.scope:
        scope = limit.setting.rpartition("_")[2]
        return f"QOS {owner.name} allows each {scope} {most}, and {limit.scope} has {held}."
    return f"QOS {owner.name} allows {most} in all, and its jobs have {held}."


def request_in_words(shape: Ints, gpu_types: list[str]) -> str:
    nodes, kind = int(shape[a.MIN_NODES]), int(shape[a.GPU_COLUMN])
    fixed = nodes == shape[a.MAX_NODES]
    if shape[a.EXCLUSIVE] and fixed:
        parts = [plural(nodes, "whole node")]
    else:
        parts = [plural(shape[a.TOTAL], "CPU")]
    if megabytes := shape[a.PER_NODE] * nodes + shape[a.PER_CPU] * shape[a.TOTAL]:
        parts += [memory(megabytes)] * bool(shape[a.PER_NODE] or not shape[a.EXCLUSIVE])
    if shape[a.GPUS]:
        noun = "GPU" if kind == GPU else f"{gpu_types[kind - TYPED]} GPU"
        parts.append(plural(shape[a.GPUS] * nodes, noun))
    if shape[a.EXCLUSIVE]:
        return listing(parts) + ("" if fixed else ", on whole nodes")
    return f"{listing(parts)} on {plural(nodes, 'node') if fixed else 'any nodes'}"

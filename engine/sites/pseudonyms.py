"""A site under the pseudonyms of its log, with every list in the same order."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ..core.units import plural
from ..traces.pseudonyms import pseudonyms_of
from ..traces.trace import Trace
from .edits import EDITED, edits_of
from .hosts import expand, fold
from .model import ROOT, Notes, Part, Site

Names = Mapping[str, Mapping[str, str]]  # by kind: user, account, partition, qos or gpu
P = TypeVar("P", bound=Part)


def names_for(site: Site, whole: Trace) -> Names:
    """The log's pseudonyms, and after those, others for what only the site names."""
    rows = site.associations
    own = {
        "user": [each.user for each in rows],
        "account": [name for each in rows for name in (each.account, each.parent)],
        "partition": [each.name for each in site.partitions] + [each.partition for each in rows],
        "qos": [each.name for each in site.qos] + [each.default_qos for each in rows],
    }
    names = {kind: _extended(pseudonyms_of(whole, kind), own[kind], kind) for kind in own}
    names["account"][ROOT] = ROOT
    return names | {"gpu": {name: f"gpu-type-{n:03}" for n, name in enumerate(site.gpu_types, 1)}}


def with_gpus(names: Names, types: Iterable[str]) -> Names:
    """Also for types that a what-if adds. Runs number the types by name, so these sort alike."""
    known = names["gpu"]
    new = {
        name: f"gpu-type-{sum(other < name for other in known):03}-new-{at:03}"
        for at, name in enumerate(sorted({*types} - {*known, *known.values()}), 1)
    }
    return {**names, "gpu": {**known, **new}}


def _extended(known: dict[str, str], more: Iterable[str], prefix: str) -> dict[str, str]:
    new = [name for name in dict.fromkeys(more) if name not in known]
    return known | {name: f"{prefix}-{len(known) + at}" for at, name in enumerate(new)}


def concealed(site: Site, names: Names) -> Site:
    """Names that are not among these are our own, such as that of a QOS for jobs with none."""
    nodes = {name: f"node{at + 1:05}" for name, at in site.node_index.items()}
    features = _extended(
        {"": ""}, (name for kind in site.nodes for name in kind.features), "feature"
    )

    switches = {each.name: f"switch{at + 1:04}" for at, each in enumerate(site.switches)}

    def renamed(part: P, **kinds: str) -> P:
        changes: dict[str, Any] = {}
        for field, kind in kinds.items():
            value = getattr(part, field)
            if kind == "nodes":
                changes[field] = fold(nodes[name] for name in expand(value))
            elif isinstance(value, str):
                changes[field] = names[kind].get(value, value)
            else:
                changes[field] = tuple(names[kind][name] for name in value if name in names[kind])
        for field, value in part:
            if isinstance(value, dict) and field != "gpus":
                changes[field] = _resources(value, names["gpu"])
        return part.model_copy(update=changes)

    hidden = len(site.notes.not_modelled)
    # The periods of one reservation are known by their common name.
    reserved = dict.fromkeys(each.name for each in site.reservations)
    periods = {name: f"reservation-{at}" for at, name in enumerate(reserved, 1)}
    return site.but(
        name="",
        nodes=[
            renamed(kind, names="nodes").model_copy(
                update={
                    "gpus": {names["gpu"].get(name, ""): n for name, n in kind.gpus.items()},
                    "features": tuple(map(features.get, kind.features)),
                }
            )
            for kind in site.nodes
        ],
        partitions=[
            renamed(
                each,
                name="partition",
                nodes="nodes",
                qos="qos",
                allow_accounts="account",
                allow_qos="qos",
            )
            for each in site.partitions
        ],
        switches=[
            renamed(each, nodes="nodes").model_copy(
                update={
                    "name": switches[each.name],
                    "switches": fold(switches[name] for name in expand(each.switches)),
                }
            )
            for each in site.switches
        ],
        priority=renamed(site.priority),
        qos=[renamed(each, name="qos", preempts="qos") for each in site.qos],
        associations=[
            renamed(
                each,
                account="account",
                user="user",
                parent="account",
                partition="partition",
                default_qos="qos",
            )
            for each in site.associations
        ],
        reservations=[
            renamed(each, nodes="nodes").model_copy(update={"name": periods[each.name]})
            for each in site.reservations
        ],
        outages=[
            renamed(each, nodes="nodes").model_copy(update={"reason": ""}) for each in site.outages
        ],
        notes=Notes(
            understood=(f"{EDITED}. Pseudonyms hide how.",) * bool(edits_of(site)),
            inferred=("Its nodes and rules. Pseudonyms hide the notes on how.",)
            * bool(site.fitted),
            not_modelled=(f"{plural(hidden, 'setting')}, hidden by pseudonyms",) * bool(hidden),
        ),
    )


def _resources(amounts: Mapping[str, float], types: Mapping[str, str]) -> dict[str, float]:
    """A type of GPU that no node has counts for nothing, and is left out."""
    parts = ((*name.partition(":"), amount) for name, amount in amounts.items())
    return {
        f"{resource}{colon}{types.get(kind, '')}": amount
        for resource, colon, kind, amount in parts
        if not kind or kind in types
    }

"""Switches, from topology.conf or `scontrol show topology`."""

from collections.abc import Mapping
from typing import Any

from ...core.errors import InputError
from ..hosts import fold
from ..model import Switch
from .notes import Notebook, some
from .record import Record

_ANYWHERE = "nodes are chosen without regard to the network"


def topology(
    records: list[Record], controller: Record, nodes: Mapping[str, object], notebook: Notebook
) -> dict[str, Any]:
    """The site's `switches` and `dragonfly`, if its Slurm chooses nodes by them."""
    plugin, flags = controller.find("topologyplugin"), controller.flags("topologyparam")
    kind = plugin.value.lower().rpartition("/")[2] if plugin else "none"
    lines = [record for record in records if "switchname" in record.settings]
    if kind in ("none", "flat", "default") and (controller.settings or not lines):
        if records:
            notebook.assumed.append(
                "The topology is not used, as in Slurm, since no TopologyPlugin selects it."
            )
    elif plugin and kind != "tree":
        notebook.not_modelled(plugin, _ANYWHERE)
    elif not lines:
        cure = "Add topology.conf, or the output of `scontrol show topology`"
        notebook.not_modelled(plugin, f"{_ANYWHERE}. {cure}")
    elif "topooptional" in flags:
        notebook.not_modelled("TopologyParam=TopoOptional", f"{_ANYWHERE}, even with --switches")
    else:
        if "switchasnoderank" in flags:
            notebook.not_modelled("TopologyParam=SwitchAsNodeRank", "nodes keep their order")
        notebook.assumed.append("No job waits for fewer switches, even if it gave --switches.")
        return {"switches": _switches(lines, nodes, notebook), "dragonfly": "dragonfly" in flags}
    return {}


def _switches(lines: list[Record], nodes: Mapping[str, object], notebook: Notebook) -> list[Switch]:
    left = {name: None for name, kind in nodes.items() if kind}
    switches, twice, strangers = [], [], []
    for line in lines:
        if not (line.text("switchname") and line.settings.keys() & {"nodes", "switches"}):
            raise InputError(
                f"In {line.place}: a switch needs a name, and Nodes or Switches. Write it like "
                "SwitchName=s0 Nodes=cpu[01-16]."
            )
        # scontrol lists the nodes under every switch, not only under leaves.
        below = line.hosts("switches")
        own = () if below else line.hosts("nodes")
        twice += [name for name in own if nodes.get(name) and name not in left]
        strangers += [name for name in own if name not in nodes]
        kept = [name for name in own if name in left]
        for name in kept:
            del left[name]
        name = line.text("switchname")
        switches.append(line.build(Switch, name=name, nodes=fold(kept), switches=fold(below)))
    remarks = {
        "These nodes are on several leaf switches, and count under the first": twice,
        "The topology lists nodes that no file defines, which are left out": strangers,
        "These nodes are on no switch, so they share jobs only with each other": list(left),
    }
    notebook.assumed += [f"{what}: {some(names)}." for what, names in remarks.items() if names]
    return switches

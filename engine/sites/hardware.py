"""The description of a node to buy or retire, as in `/cpus=64/memory=512G/gpus=a100:8`."""

import math
import re
from collections.abc import Mapping
from typing import Any

from ..core.errors import InputError, unknown
from ..core.quantities import Range, read
from .model import Nodes

_KEYS = {"cpus": "cpus", "cpu": "cpus", "gpus": "gpus", "gpu": "gpus"}
_KEYS |= dict.fromkeys(("memory", "mem", "realmemory"), "memory")


def apart(text: str) -> tuple[str, str]:
    """What stands before a description, and the description."""
    head = re.split(r"/[^:=]*=", text, maxsplit=1)[0]
    return head, text[len(head) :]


def megabytes(text: str, name: str, within: Range) -> int:
    # Slurm's units are powers of 1,024, however they are written.
    return math.floor(read(re.sub(r"(?i)([kmgtp])i?b?$", r"\1iB", text), "MiB", name, within))


def parse_hardware(description: str) -> dict[str, Any]:
    """Fields of `Nodes`."""
    given: dict[str, Any] = {}
    for part in description.split("/")[1:]:
        typed, _, value = part.partition("=")
        if not value:
            raise InputError(
                f"'{description[:80]}' does not describe a node. Give any of cpus, memory and "
                "gpus, as in gpu:2/cpus=64/memory=512G/gpus=a100:8."
            )
        if not (key := _KEYS.get(typed.lower())):
            raise unknown("part of a node", typed, ("cpus", "memory", "gpus"))
        if key in given:
            raise InputError(f"'{description[:80]}' gives {key} twice. Keep one.")
        if key == "cpus":
            given[key] = int(read(value, "count", "A node's CPUs", Range(1, 4096)))
        elif key == "memory":
            given[key] = megabytes(value, "A node's memory", Range(1, 2**33))
        else:
            given[key] = _gpus(value)
    return given


def _gpus(text: str) -> dict[str, int]:
    gpus: dict[str, int] = {}
    for name, _, number in (each.rpartition(":") for each in text.split("+")):
        if name in gpus or not re.fullmatch(r"[\w.-]{0,60}", name):
            raise InputError(
                f"'{text[:80]}' is not a node's GPUs. Write 8, a100:8 or a100:2+v100:2."
            )
        gpus[name] = int(read(number, "count", "A node's GPUs", Range(0, 4096)))
    return {name: number for name, number in gpus.items() if number}


def spelled(kind: Nodes) -> str:
    gpus = "+".join(f"{name}:{number}".removeprefix(":") for name, number in kind.gpus.items())
    given = {"cpus": kind.cpus, "memory": kind.memory, "gpus": gpus}
    return "".join(f"/{key}={value}" for key, value in given.items() if value)


def with_types(description: str, names: Mapping[str, str]) -> str:
    """With other names for its types of GPU."""
    return re.sub(r"(?<=[=+])[\w.-]+(?=:)", lambda name: names.get(name[0], name[0]), description)


def described(kind: Nodes, given: Mapping[str, Any]) -> Nodes:
    """What is not given stays, even the type of its GPUs."""
    changes = dict(given)
    if kind.gpus and list(given.get("gpus", ())) == [""]:
        changes["gpus"] = {max(kind.gpus, key=kind.gpus.__getitem__): given["gpus"][""]}
    if given.get("cpus", 0) % kind.threads:
        changes["threads"] = 1
    return kind.model_copy(update=changes)

"""A plan as a TOML file, or as the values of a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from ...core.errors import InputError
from ...core.stored import located, read_file, read_toml, validated
from ...labs import get_lab
from .model import Named, Plan

FORMAT_VERSION = 1
_LAB = get_lab("batch")
_FILES = _LAB.scenario_type.file_options


def open_plan(path: Path) -> Plan:
    return from_toml(read_file(path), path.parent)


def from_toml(content: bytes, folder: Path | None = None) -> Plan:
    """A path is taken from `folder`. Without one the file is a stranger's, and may name none."""
    values = read_toml(content, "plan", FORMAT_VERSION)
    if "source" in values and "baseline" not in values:
        raise InputError("This is a scenario, not a plan. Put its options under [baseline].")
    return from_values(values, folder)


def from_values(values: Mapping[str, Any], folder: Path | None = None) -> Plan:
    plan = validated(Plan, values, "the plan")

    def found(option: str, name: str) -> str:
        kind = _LAB.inputs(option)
        if folder is None:
            kind.require_shared(name)
            return name
        return kind.beside(name, folder)

    def with_files(named: Named, *path: str | int) -> Named:
        given = {key: str(name) for key in _FILES if (name := named.settings.get(key))}
        with located(f"'{named.name}'", *path):
            files = {option: found(option, name) for option, name in given.items()}
        return named.model_copy(update={"settings": named.settings | files})

    baseline = with_files(plan.baseline, "baseline")
    options = tuple(with_files(each, "option", at) for at, each in enumerate(plan.option))
    return plan.model_copy(update={"baseline": baseline, "option": options})


def to_values(plan: Plan) -> dict[str, Any]:
    """What was given, as it stands in a file."""
    values = plan.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    for named in (values["baseline"], *values.get("option", ())):
        named |= {k: v for k, v in named.pop("settings", {}).items() if v is not None}
    return values


def to_toml(plan: Plan) -> str:
    return tomli_w.dumps({"version": FORMAT_VERSION, **to_values(plan)})

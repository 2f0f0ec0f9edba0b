"""Users' own policies, queue orders, placements, predictors and networks.

They come from the Python API, from entry points, or from a command-line flag. Nothing that a link
or a page sends ever reaches this module.
"""

import importlib
import importlib.util
import inspect
import re
import sys
import warnings
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from .batch.allocators.boxes.placement import PLACEMENTS
from .batch.allocators.boxes.placement.base import Placement
from .batch.plugin_view import Policy
from .batch.predictors import PREDICTORS
from .batch.predictors.base import Predictor
from .batch.scheduling import POLICIES
from .batch.scheduling.orders import ORDERS, Order
from .batch.topology.graph import Network
from .batch.topology.kinds import TOPOLOGIES
from .core.errors import InputError
from .core.parameters import parameters_of
from .core.registry import Registry
from .core.scenario import Scenario

ENTRY_POINT_GROUP = "schedscope.plugins"
_FILE_MODULE = "schedscope_plugin_"
_REGISTRIES: dict[type, Registry[Any]] = {
    Policy: POLICIES,
    Order: ORDERS,
    Placement: PLACEMENTS,
    Predictor: PREDICTORS,
    Network: TOPOLOGIES,
}

Part = TypeVar("Part", bound=type)


def register(part: Part, name: str | None = None) -> Part:
    """Offer a subclass of Policy, Order, Placement, Predictor or Network with the built-in ones.

    Use it as a decorator. The name defaults to the class's: `SmallFirst` becomes `small-first`.
    """
    bases = [base for base in _REGISTRIES if isinstance(part, type) and issubclass(part, base)]
    if not bases:
        raise InputError(
            f"{part!r} is not a plug-in. Subclass Policy, Order, Placement, Predictor or Network."
        )
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", part.__name__).lower()
    _check_parameters(_REGISTRIES[bases[0]], name, part)
    _REGISTRIES[bases[0]].add(name, part)
    return part


def _check_parameters(registry: Registry[Any], name: str, part: type) -> None:
    if not (parameters := parameters_of(name, part)):
        return
    from .batch.lab import LAB  # the other labs need none of it

    kind = LAB.scenario_type
    replaced = parameters_of(name, registry.plugged.get(name, object))
    for option in parameters.keys() - replaced.keys():
        if option in kind.options() or option in LAB.metrics or hasattr(kind, option):
            raise InputError(
                f"The plug-in '{name}' would add the option {option}, but that name is taken. "
                "Rename the plug-in or its parameter."
            )


def registered() -> list[tuple[str, type]]:
    """Each plug-in, after its name."""
    return [pair for registry in _REGISTRIES.values() for pair in registry.plugged.items()]


def _named_in(text: str) -> list[type]:
    words = set(re.findall(r"[\w-]+", text.lower()))
    keys = {word.replace("-", "_") for word in words}
    return [
        part
        for name, part in registered()
        if name.lower() in words or keys & parameters_of(name, part).keys()
    ]


def names_plugin(text: str) -> bool:
    return bool(_named_in(text))


def _used_by(scenario: Scenario) -> list[type]:
    files, settings = scenario.files(), scenario.settings()
    options = [str(value) for name, value in settings.items() if name not in files]
    options += settings.keys() & scenario.plugged().keys()
    return _named_in(" ".join(options)) if scenario.lab == "batch" else []


def origins(scenarios: Iterable[Scenario]) -> list[str]:
    """What `--plugin` must load for these. Commands are shared, so a file has no path."""
    modules = dict.fromkeys(part.__module__ for each in scenarios for part in _used_by(each))
    return [
        f"{name.removeprefix(_FILE_MODULE)}.py" if name.startswith(_FILE_MODULE) else name
        for name in modules
        if name != "__main__"
    ]


def uses_plugin(scenario: Scenario) -> bool:
    """Whether an option or a branch names a plug-in, or sets a parameter of one.

    Such a run is never stored or shared. A plug-in can read any module, global or file, so no key
    could cover all that it depends on.
    """
    return bool(_used_by(scenario))


@cache
def load_entry_points() -> None:
    """An entry point names a class, or a module that registers its own."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            if inspect.isclass(loaded := entry.load()):
                register(loaded, entry.name)
        except Exception as error:
            warnings.warn(f"The plug-in '{entry.name}' was left out: {error!r}", stacklevel=1)


def load_plugin(where: str) -> None:
    """Run a Python file, or import a module, so that it registers its parts."""
    path = Path(where)
    try:
        if path.suffix != ".py":
            importlib.import_module(where)
            return
        spec = importlib.util.spec_from_file_location(_FILE_MODULE + path.stem, path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        cloudpickle.register_pickle_by_value(module)  # workers cannot import it
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(
            f"Cannot load the plug-in '{where}': {type(error).__name__}: {error}. "
            "Name a Python file or an installed module that runs without error."
        ) from error

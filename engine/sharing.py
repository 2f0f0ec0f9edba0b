"""A scenario as a link, a TOML file, a command and a line of Python.

Links and files leave out options that are at their defaults, so a change of default, like a
change of name, needs a new FORMAT_VERSION and a migration here.
"""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import tomli_w

from .core import library
from .core.errors import InputError
from .core.scenario import Scenario, Value, as_text
from .core.sources import FRAME, display_name, is_frame
from .core.stored import check_version, read_file, read_toml
from .labs import MODULES, files_of, get_lab

FORMAT_VERSION = 1


def shareable(scenario: Scenario) -> Scenario:
    """The same scenario with its files copied into the library, so that a link can hold it."""
    return scenario.replace(
        **{option: kind.shared(name) for option, name, kind in files_of(scenario)}
    )


def quoted(scenario: Scenario) -> Scenario:
    """The scenario as others are told it: its files by name, with nothing of where they are."""
    hidden = getattr(scenario, "pseudonyms", False)
    return scenario.replace(
        **{option: kind.quoted(name, hidden) for option, name, kind in files_of(scenario)}
    )


def paths_of(*scenarios: Scenario) -> list[str]:
    """What an output must not overwrite."""
    files = {name: kind for each in scenarios for _, name, kind in files_of(each)}
    return [path for name, kind in files.items() for path in kind.paths(name)]


def from_page(lab: str, values: Mapping[str, Any]) -> Scenario:
    """A scenario from values that a browser sent, which may not name a path."""

    def build(given: Mapping[str, Any]) -> Scenario:
        built: Scenario = get_lab(lab).scenario_type.parse(given)
        for _, name, kind in files_of(built):
            kind.require_shared(name)
        return built

    scenario: Scenario = get_lab(lab).read(values, build)
    return scenario


def to_query(scenario: Scenario) -> str:
    """The part of a link after the question mark."""
    pairs = {name: as_text(value) for name, value in scenario.settings().items()}
    return urlencode({"v": FORMAT_VERSION, **pairs}, safe="@:,")


def from_query(lab: str, query: Mapping[str, Any]) -> Scenario:
    """The scenario in a link's parameters. With no source, the lab's opening sample."""
    values = dict(query)
    for name, value in values.items():
        if isinstance(value, list):
            raise InputError(f"This link is damaged: it gives '{name[:40]}' more than once.")
    check_version(values.pop("v", FORMAT_VERSION), "link", FORMAT_VERSION)
    if "source" not in values:
        name, sample = next(iter(get_lab(lab).samples.items()))
        values = {"source": name, **sample.preset, **values}
    return from_page(lab, values)


def to_toml(scenario: Scenario, folder: Path | None = None) -> str:
    """With `folder`, a path is written so that it holds for a file saved there.

    Under pseudonyms it may name no folder and no cluster, so the library then keeps a copy of
    the site, and of a log that is not beside it.
    """
    settings, remark = (scenario if folder else quoted(scenario)).settings(), ""
    hidden = getattr(scenario, "pseudonyms", False)
    for option, name, kind in files_of(scenario):
        if folder and name not in kind.samples and kind.is_at(Path(name)):
            path, home = Path(name).resolve(), folder.resolve()
            inside = path.is_relative_to(home)
            settings[option] = f"./{path.relative_to(home).as_posix()}" if inside else str(path)
            if hidden and (option != "source" or path.parent != home):
                settings[option] = kind.quoted(kind.shared(name), pseudonyms=True)
                remark = "# Pseudonyms hide where its files are. The library has a copy.\n"
    if is_frame(scenario.source):
        settings["source"] = FRAME
        remark = f'# This ran on a DataFrame. To repeat it, first call its to_parquet("{FRAME}").\n'
    return remark + tomli_w.dumps({"version": FORMAT_VERSION, "lab": scenario.lab, **settings})


def from_toml(content: bytes, folder: Path | None = None) -> Scenario:
    """A path is taken from `folder`. Without one the file is a stranger's, and may name none."""
    values = read_toml(content, "scenario", FORMAT_VERSION)
    lab = get_lab(str(values.pop("lab", "batch")))
    if folder is None:
        return from_page(lab.name, values)
    scenario: Scenario = lab.scenario_type.parse(values)
    beside = {option: kind.beside(name, folder) for option, name, kind in files_of(scenario)}
    return scenario.replace(**beside)


def _exists(path: str | Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110  # unlike Path's, it bears a name that is too long


def _answers(source: str, lab: str) -> Mapping[str, Value]:
    """A file named by its name in the library is read as the library's page was told to."""
    if source in get_lab(lab).samples or _exists(source):
        return {}
    return next((entry.preset for entry in library.entries(lab) if entry.name == source), {})


def _lab_of(source: str) -> str:
    """A sample or a library entry belongs to one lab. Any other file is taken for a job log."""
    if _exists(source):
        return "batch"
    for lab in MODULES:
        if source in get_lab(lab).samples:
            return lab
    return next((e.lab for e in library.entries() if source in (e.name, e.reference)), "batch")


def _require_fetched(source: str) -> None:
    from .traces.archive import LOGS  # the other labs need none of it

    stored = (entry.name for entry in library.entries())
    if source in LOGS and not _exists(source) and source not in stored:
        raise InputError(f"The log '{source}' is not here yet. Run: schedscope fetch {source}")


def open_scenario(source: str | Path, lab: str | None, options: Mapping[str, Any]) -> Scenario:
    """The scenario that a user means by SOURCE, which may be a saved one, and some options."""
    path = Path(source)
    if path.suffix.lower() != ".toml":
        lab = lab or _lab_of(str(source))
        if lab == "batch":
            _require_fetched(str(source))
        values = {**_answers(str(source), lab), **options, "source": str(source)}
        scenario: Scenario = get_lab(lab).read(values, get_lab(lab).scenario_type.parse)
        return scenario
    saved = from_toml(read_file(path), path.parent)
    if lab and saved.lab != lab:
        raise InputError(
            f"'{source}' is a {saved.lab} scenario. "
            f"Run it with: schedscope {get_lab(saved.lab).command}"
        )
    changed: Scenario = get_lab(saved.lab).read(options, lambda given: saved.replace(**given))
    return changed


def _argument(source: str) -> str:
    """A word that begins with a dash would be taken for a flag."""
    if library.REFERENCE.fullmatch(source):
        return source.lstrip("-")  # the hash finds the file, whatever it is called
    return f"./{source}" if source.startswith("-") else source


def _plugin_flags(scenarios: tuple[Scenario, ...]) -> list[str]:
    if scenarios[0].lab != "batch":
        return []
    from .plugins import origins  # the other labs need none of it

    return [word for origin in origins(scenarios) for word in ("--plugin", origin)]


def to_command(scenario: Scenario, *variants: Scenario) -> str:
    return shlex.join(
        ["schedscope", get_lab(scenario.lab).command, *arguments(scenario, *variants)]
    )


def arguments(scenario: Scenario, *variants: Scenario) -> list[str]:
    """For any command. They load the plug-ins that the scenario or any of its `variants` use."""
    settings = quoted(scenario).settings()
    source = str(settings.pop("source"))
    words = [_argument(source)]
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", as_text(value)]
    return words + _plugin_flags((scenario, *variants))


def to_python(scenario: Scenario) -> str:
    settings = quoted(scenario).settings()
    arguments = [repr(settings.pop("source"))]
    if scenario.lab != "batch":
        arguments.append(f"lab={scenario.lab!r}")
    arguments += [f"{name}={value!r}" for name, value in settings.items()]
    return f"import schedscope as ss\n\nrun = ss.simulate({', '.join(arguments)})"


def title_of(scenario: Scenario) -> str:
    return f"{get_lab(scenario.lab).title}: {display_name(scenario.source)}"

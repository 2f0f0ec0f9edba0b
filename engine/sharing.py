"""A scenario as a link, a TOML file, a command and a line of Python.

Links and files leave out options that are at their defaults, so a change of default, like a
change of name, needs a new FORMAT_VERSION and a migration here.
"""

import os
import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import tomli_w

from .core import library
from .core.errors import InputError
from .core.scenario import Scenario, Value
from .core.sources import display_name, require_shared, shared
from .labs import MODULES, get_lab

FORMAT_VERSION = 1
MOST_BYTES = 1_000_000


def _check_version(version: object, what: str, newest: int = FORMAT_VERSION) -> None:
    text = str(version)
    if not (text.isascii() and text.isdigit() and len(text) < 9 and int(text)):
        raise InputError(
            f"This {what} is damaged: its format version is '{text[:40]}', not a number from 1 up."
        )
    if int(text) > newest:
        raise InputError(
            f"This {what} was made by a newer SchedScope (format {text}; this one reads up to "
            f"{newest}). Upgrade SchedScope to open it."
        )


def _sources(scenario: Scenario) -> dict[str, str]:
    settings, options = scenario.settings(), scenario.options()
    return {name: str(value) for name, value in settings.items() if options[name].is_source}


def shareable(scenario: Scenario) -> Scenario:
    """The same scenario with its files copied into the library, so that a link can hold it."""
    samples = get_lab(scenario.lab).samples
    names = {key: shared(value, samples, scenario.lab) for key, value in _sources(scenario).items()}
    return scenario.replace(**names)


def from_page(lab: str, values: Mapping[str, Any]) -> Scenario:
    """A scenario from values that a browser sent, which may not name a path."""
    return _checked(get_lab(lab).scenario_type.parse(values))


def _checked(scenario: Scenario) -> Scenario:
    for option, source in _sources(scenario).items():
        require_shared(source, get_lab(scenario.lab).samples, option)
    return scenario


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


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
    _check_version(values.pop("v", FORMAT_VERSION), "link")
    if "source" not in values:
        name, sample = next(iter(get_lab(lab).samples.items()))
        values = {"source": name, **sample.preset, **values}
    return from_page(lab, values)


def to_toml(scenario: Scenario, folder: Path | None = None) -> str:
    """With `folder`, paths are written so that they hold for a file saved there."""
    settings = scenario.settings()
    if folder:
        for option, source in _sources(scenario).items():
            if source not in get_lab(scenario.lab).samples and Path(source).is_file():
                path = Path(source).resolve()
                if path.is_relative_to(folder.resolve()):
                    settings[option] = f"./{path.relative_to(folder.resolve()).as_posix()}"
                else:
                    settings[option] = str(path)
    return tomli_w.dumps({"version": FORMAT_VERSION, "lab": scenario.lab, **settings})


def read_toml(content: bytes, what: str, newest: int = FORMAT_VERSION) -> dict[str, Any]:
    """The values of a stored file, once its format version has been checked and taken out."""
    if len(content) > MOST_BYTES:
        raise InputError(f"This file is far too large to be a {what}. Choose a saved .toml file.")
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"This {what} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This {what} is not valid TOML: {error}. Correct that line.") from None
    if "version" not in values:
        raise InputError(f"This {what} has no format version. Add: version = {newest}")
    _check_version(values.pop("version"), what, newest)
    return values


def from_toml(content: bytes, folder: Path | None = None) -> Scenario:
    """Paths are taken from `folder`. Without one the file is a stranger's, and may name none."""
    values = read_toml(content, "scenario")
    lab = get_lab(str(values.pop("lab", "batch")))
    scenario: Scenario = lab.scenario_type.parse(values)
    if folder is None:
        return _checked(scenario)
    beside = {
        option: str(folder / source)
        for option, source in _sources(scenario).items()
        if source not in lab.samples and (source.startswith(".") or (folder / source).is_file())
    }
    return scenario.replace(**beside)


def _answers(source: str, lab: str) -> Mapping[str, Value]:
    """A file named by its name in the library is read as the library's page was told to."""
    if source in get_lab(lab).samples or os.path.exists(source):  # noqa: PTH110  # never raises
        return {}
    return next((entry.preset for entry in library.entries(lab) if entry.name == source), {})


def _lab_of(source: str) -> str:
    """A sample or a library entry belongs to one lab. Any other file is taken for a job log."""
    if os.path.exists(source):  # noqa: PTH110
        return "batch"
    for lab in MODULES:
        if source in get_lab(lab).samples:
            return lab
    return next((e.lab for e in library.entries() if source in (e.name, e.reference)), "batch")


def _require_fetched(source: str) -> None:
    from .traces.archive import LOGS  # it imports pandas, which --help must not

    stored = (entry.name for entry in library.entries())
    if source in LOGS and not Path(source).exists() and source not in stored:
        raise InputError(f"The log '{source}' is not here yet. Run: schedscope fetch {source}")


def open_scenario(source: str | Path, lab: str | None, options: Mapping[str, Any]) -> Scenario:
    """The scenario that a user means by SOURCE, which may be a saved one, and some options."""
    path = Path(source)
    if path.suffix.lower() != ".toml":
        lab = lab or _lab_of(str(source))
        if lab == "batch":
            _require_fetched(str(source))
        values = {**_answers(str(source), lab), **options, "source": str(source)}
        scenario: Scenario = get_lab(lab).scenario_type.parse(values)
        return scenario
    try:
        with path.open("rb") as file:
            scenario = from_toml(file.read(MOST_BYTES + 1), path.parent)
    except OSError as error:
        raise InputError(f"Cannot read '{source}': {error.strerror}. Check the path.") from None
    if lab and scenario.lab != lab:
        raise InputError(
            f"'{source}' is a {scenario.lab} scenario. "
            f"Run it with: schedscope {get_lab(scenario.lab).command}"
        )
    return scenario.replace(**options)


def to_command(scenario: Scenario) -> str:
    settings = scenario.settings()
    words = ["schedscope", get_lab(scenario.lab).command, str(settings.pop("source"))]
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", as_text(value)]
    return shlex.join(words)


def to_python(scenario: Scenario) -> str:
    settings = scenario.settings()
    arguments = [repr(settings.pop("source"))]
    if scenario.lab != "batch":
        arguments.append(f"lab={scenario.lab!r}")
    arguments += [f"{name}={value!r}" for name, value in settings.items()]
    return f"import schedscope as ss\n\nrun = ss.simulate({', '.join(arguments)})"


def title_of(scenario: Scenario) -> str:
    return f"{get_lab(scenario.lab).title}: {display_name(scenario.source)}"

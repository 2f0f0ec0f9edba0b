"""Flags made from a scenario's options, and those that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.core.errors import InputError
from ..engine.core.quantities import ANY, TIMES, Range, is_whole, read, spell
from ..engine.core.scenario import Scenario


def flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def quantity(unit: str, help: str | None = None, within: Range = ANY) -> Any:
    """A flag that is no scenario's option, read as theirs are."""

    def parser(text: str) -> float:
        try:
            value = read(str(text), unit, "it", within)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None
        return int(value) if is_whole(unit) else value

    return typer.Option(metavar=_metavar(unit), help=help, parser=parser)


def _metavar(unit: str) -> str:
    if unit in TIMES:
        return "TIME"
    named = {"": "TEXT", "number": "X", "percent": "SHARE"}
    return named.get(unit, "N" if is_whole(unit) else "AMOUNT")


SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A file, a sample's name, a fetched trace's name or a .toml scenario.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


ReportFlag = Annotated[Path | None, flag("OUT.html", "Write a report that works offline.")]
# `main` has loaded them by the time that a command is built.
PluginFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--plugin",
        metavar="FILE.py|MODULE",
        help="Load your own policy, order, placement, predictor or network. May be repeated.",
    ),
]
# Plug-ins are for the batch lab, but the others have always taken the flag.
UnlistedPluginFlag = Annotated[list[str] | None, typer.Option("--plugin", hidden=True)]


def with_options(
    command: Callable[..., None],
    scenario_type: type[Scenario],
    only: Iterable[str] | None = None,
    hidden: bool = False,
) -> Callable[..., None]:
    """Give a command that takes `**options` one flag for each of a scenario's options.

    Values arrive as text, and only if given: the scenario validates them and words the errors.
    """
    own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    taken = {parameter.name for parameter in own} | {"source"}
    names = [name for name in only or scenario_type.options() if name not in taken]

    def run(**values: Any) -> None:
        command(**{k: v for k, v in values.items() if k not in names or v is not None})

    flags = [_parameter(scenario_type, name, hidden) for name in names]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *flags)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.__doc__
    return run


def _parameter(scenario_type: type[Scenario], name: str, hidden: bool) -> inspect.Parameter:
    option, kind = scenario_type.options()[name], scenario_type.value_type(name)
    default, dashed = scenario_type.default_of(name), name.replace("_", "-")
    words = [option.help]
    if option.choices:
        words.append(f"One of: {', '.join(option.allowed())}.")
    unit = scenario_type.unit_of(name)
    usual = spell(default, unit) if unit and isinstance(default, int | float) else default
    if shown := option.placeholder if default is None else usual:
        words.append(f"Default: {shown}.")
    annotation: Any
    if kind is bool:
        annotation = Annotated[
            bool | None, typer.Option(f"--{dashed}/--no-{dashed}", help=option.help, hidden=hidden)
        ]
    else:
        metavar = "NAME" if option.choices else _metavar(unit)
        declared = typer.Option(f"--{dashed}", metavar=metavar, help=" ".join(words), hidden=hidden)
        annotation = Annotated[str | None, declared]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )

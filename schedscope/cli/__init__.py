"""The command line. Bad input exits 2 with a message; a failed audit exits 1."""

import argparse
import io
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__
from ..engine.core.errors import OUT_OF_MEMORY, InputError

# Name -> its module here, and its line in the list. Only the command that is asked for is
# imported, which keeps `--help` instant. A lab's command comes from `simulate`.
COMMANDS = {
    "serve": ("serve", "Open the dashboard."),
    "run": ("simulate", "Replay a job log on a flat machine, a mesh or a torus."),
    "workflow": ("simulate", "Plan a graph of tasks onto processors."),
    "buffer": ("simulate", "Fill a telescope's buffer, and size it."),
    "convex": ("simulate", "Give jobs intervals that hold their I/O nodes."),
    "feedback": ("simulate", "Feed tasks to processors of unknown speed."),
    "inspect": ("logs", "Show how a job log is read."),
    "history": ("history", "Show what a job log says really happened."),
    "site": ("sites", "Show how a Slurm site's files are read."),
    "fit": ("fit", "Infer a site from a job log, and judge it."),
    "fetch": ("logs", "Download a log from the Parallel Workloads Archive."),
    "compare": ("compare", "Say how runs differ, and who gains and loses."),
    "plan": ("plans", "Compare options with ranges and costs, and write a brief."),
    "size": ("size", "Find the cheapest buffer and cluster for an observing plan."),
    "sweep": ("sweep", "Run every combination of some options' values."),
    "search": ("sweep", "Find the smallest value that meets a goal."),
    "tune": ("tune", "Choose settings on a log's start, and judge them on the rest."),
    "break-even": ("break_even", "Find how much jobs must communicate for placement to pay."),
    "reproduce": ("reproduce", "Rerun a paper's experiments."),
    "generate": ("generate", "Write a synthetic job log."),
    "metrics": ("metrics", "Define the figures that runs report."),
    "lesson": ("lesson", "Check a lesson against the engine."),
    "homework": ("homework", "Write each student a variant of a lesson."),
    "grade": ("homework", "Grade a folder of answer files."),
}


def _version(asked: bool) -> None:
    if asked:
        print(f"schedscope {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    """A scheduling laboratory. With no command, opens the dashboard: schedscope [SOURCE]."""


def _load(name: str) -> Callable[..., None]:
    home = COMMANDS[name][0]
    module = import_module(f".{home}", __name__)
    if home == "simulate":
        command: Callable[..., None] = module.lab_command(name)
    elif home == "sweep":
        command = module.for_every_lab(getattr(module, name))
    else:
        command = getattr(module, name.replace("-", "_"))
    return command


def build(wanted: Collection[str] = COMMANDS) -> typer.Typer:
    """Commands that are not wanted are only listed."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_root,
    )
    for name, (_, line) in COMMANDS.items():
        app.command(name, short_help=line)(_load(name) if name in wanted else lambda: None)
    return app


def _write_utf8() -> None:
    """Redirected output on Windows has a code page that lacks some signs, such as the minus."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _load_plugins(words: list[str]) -> None:
    """Before the other words are read, since their parameters are flags."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--plugin", action="append", default=[])
    with suppress(argparse.ArgumentError):  # the command says what is wrong
        for place in parser.parse_known_args(words)[0].plugin:
            from ..engine.plugins import load_plugin

            load_plugin(place)


def main(arguments: list[str] | None = None) -> None:
    _write_utf8()
    words = sys.argv[1:] if arguments is None else arguments
    if not words or words[0] not in (*COMMANDS, "-h", "--help", "--version"):
        words = ["serve", *words]
    try:
        _load_plugins(words)
        build(words[:1])(words, prog_name="schedscope")
    except InputError as error:
        from .output import printable

        option = (error.option or "source").replace("_", "-")
        flag = "" if option in ("source", words[0]) else f" (--{option})"
        print(f"Error{flag}: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except (MemoryError, OSError) as error:
        cause = f"{error}. Check that the disk has room and can be written."
        print(f"Error: {cause if isinstance(error, OSError) else OUT_OF_MEMORY}", file=sys.stderr)
        sys.exit(2)

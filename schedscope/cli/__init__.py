"""The command line. Bad input exits 2 with a message; a failed audit exits 1."""

import sys
from typing import Annotated

import typer

from .. import __version__
from ..engine.core.errors import OUT_OF_MEMORY, InputError
from ..engine.labs import all_labs
from . import generate, lesson, logs, reproduce, serve, sweep
from .output import printable
from .simulate import lab_command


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


def build() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_root,
    )
    app.command("serve")(serve.serve)
    for lab in all_labs():
        app.command(lab.command, help=lab.summary)(lab_command(lab))
    app.command("inspect")(logs.inspect)
    app.command("fetch")(logs.fetch)
    app.command("sweep")(sweep.for_every_lab(sweep.sweep))
    app.command("search")(sweep.for_every_lab(sweep.search))
    app.command("reproduce")(reproduce.reproduce)
    app.command("generate")(generate.generate)
    app.command("lesson")(lesson.lesson)
    return app


def main(arguments: list[str] | None = None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    app = build()
    known = {command.name for command in app.registered_commands} | {"-h", "--help", "--version"}
    if not words or words[0] not in known:
        words = ["serve", *words]
    try:
        app(words, prog_name="schedscope")
    except InputError as error:
        option = (error.option or "source").replace("_", "-")
        flag = "" if option == "source" else f" (--{option})"
        print(f"Error{flag}: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except (MemoryError, OSError) as error:
        cause = f"{error}. Check that the disk has room and can be written."
        print(f"Error: {cause if isinstance(error, OSError) else OUT_OF_MEMORY}", file=sys.stderr)
        sys.exit(2)

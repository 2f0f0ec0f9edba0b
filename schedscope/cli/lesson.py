"""`schedscope lesson`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..engine.core.errors import InputError
from ..engine.core.home import write_file
from ..engine.core.notices import Notice, attributed
from ..engine.core.stored import read_file
from ..engine.core.units import plural
from .files import check_outputs
from .flags import PluginFlag, flag
from .output import say, tell


def lesson(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[LESSON]", help="A lesson's name, or its .toml file."),
    ] = None,
    export: Annotated[Path | None, flag("OUT.html", "Write a file that plays offline.")] = None,
    save: Annotated[Path | None, flag("OUT.toml", "Write the lesson's file, to edit.")] = None,
    plugin: PluginFlag = None,
) -> None:
    """Check a lesson against the engine and print its answers. With no lesson, list them."""
    from ..dashboard.learn.bundles import bundle, contents, handout, lesson_file
    from ..dashboard.lessons.shelf import Shelf, name_of

    shelf = Shelf()
    if source is None:
        if export or save:
            raise InputError("Name the lesson to write. 'schedscope lesson' lists them.")
        for card in contents(shelf):
            say(f"{card['name']:<17}{card['title']}")
        return
    path = lesson_file(source)
    check_outputs([], export, save)
    check_outputs([source] if path else [], export)  # saving it over itself changes nothing
    content = read_file(path) if path else shelf.content(source)
    bundled = bundle(content)
    ready = json.loads(bundled)
    runs = ready["runs"].values()
    each = [[*map(Notice.from_plain, run["notices"])] for run in runs]
    tell(attributed(each, [run["label"] for run in runs]))
    say(ready["title"])
    for number, step in enumerate(ready["steps"], 1):
        answer = step["number"]["spelled"] if step["number"] else step["choices"][step["right"]]
        say(f"\n{number}. {step['question']}\n   Answer: {answer}")
        say(f"   {' '.join(step['explanation'])}")
    say(f"\nThe engine bears out {plural(len(ready['steps']), 'answer')}.")
    if save:
        write_file(save, content)
    if export:
        write_file(export, handout(name_of(Path(source)), content, bundled))

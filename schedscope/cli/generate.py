"""`schedscope generate`."""

import gzip
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..engine.core.home import write_file
from ..engine.traces import generator
from ..engine.traces.generator import Recipe
from .files import check_outputs
from .flags import quantity


def generate(
    out: Annotated[Path, typer.Argument(metavar="OUT.swf", help="Gzipped if it ends in .gz.")],
    jobs: Annotated[int, quantity("count")] = Recipe.jobs,
    processors: Annotated[int, quantity("count", "The machine's size.")] = Recipe.processors,
    smallest: Annotated[int, quantity("count", "The smallest job.")] = Recipe.smallest,
    largest: Annotated[
        int | None, quantity("count", "The largest job. Default: a quarter of the machine.")
    ] = None,
    load: Annotated[float, quantity("number", "Work offered over capacity.")] = Recipe.load,
    runtime: Annotated[float, quantity("duration", "The median runtime.")] = Recipe.runtime,
    spread: Annotated[float, quantity("number", "The deviation of log runtime.")] = Recipe.spread,
    users: Annotated[int, quantity("count")] = Recipe.users,
    seed: Annotated[int, quantity("id")] = Recipe.seed,
) -> None:
    """Write a synthetic job log."""
    check_outputs([], out)
    if largest is None:
        largest = max(smallest, processors // 4)
    recipe = Recipe(jobs, processors, smallest, largest, load, runtime, spread, users, seed)
    flags = " ".join(f"--{name} {value:.15g}" for name, value in asdict(recipe).items())
    note = f"Synthetic, not a real log. Made by: schedscope generate {out.name} {flags}"
    content = generator.to_swf(generator.generate(recipe), processors, note).encode()
    write_file(out, gzip.compress(content, mtime=0) if out.suffix == ".gz" else content)

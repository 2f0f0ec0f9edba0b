"""`schedscope size`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.buffer.scenario import BufferScenario
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.labs import execute
from ..engine.sharing import open_scenario, paths_of
from ..engine.studies.telescope.briefing import brief_of
from ..engine.studies.telescope.pairs import Pairs, require_plan
from .briefs import Report, Slides, print_brief, write_brief
from .files import check_outputs
from .flags import JsonFlag, flag, with_options
from .output import exit_on_violations, print_json, progress_bar, scenario_object, tell

# With these set, every option that a plan can have applies.
_ANY_PLAN = BufferScenario(source="ska-plan", surprises=1)


def _size(
    source: Annotated[
        str, typer.Argument(metavar="PLAN", help="An observing plan, ska-plan or a .toml scenario.")
    ],
    report: Report = None,
    slides: Slides = None,
    out: Annotated[Path | None, flag("PAIRS.csv", "Write a row for each pair.")] = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Find the cheapest buffer and cluster for an observing plan, and write a brief.

    --islands, --layout and --capacity describe your current pair, which it is compared with.
    """
    require_plan(scenario := open_scenario(source, "buffer", options))
    check_outputs([source, *paths_of(scenario)], report, slides, out)
    with progress_bar() as progress:
        pairs = Pairs(run := execute(scenario, progress), progress)
    write_brief(brief := brief_of(pairs), report, slides)
    if out:
        write_file(out, to_csv(pairs.table()))
    if as_json:
        rows = {
            "recommended": pairs.cheapest and pairs.row(pairs.cheapest),
            "current": pairs.row(pairs.current),
            "pairs": [*map(pairs.row, pairs.tried)],
        }
        print_json(brief.words() | rows | {"scenario": scenario_object(scenario)})
    else:
        print_brief(brief)
    tell(run.input.notices)
    exit_on_violations(run.audit.violations)


size = with_options(_size, BufferScenario, filter(_ANY_PLAN.applies, BufferScenario.options()))

"""`schedscope break-even`."""

from typing import Annotated, Any, cast

from ..engine.batch.scenario import BatchScenario
from ..engine.core.home import write_file
from ..engine.core.quantities import Range, read
from ..engine.core.units import percent
from ..engine.sharing import open_scenario, paths_of, title_of
from ..engine.studies import break_even as study
from ..engine.studies.sweep.runner import Runner
from .files import check_outputs
from .flags import JsonFlag, PluginFlag, ReportFlag, SourceArgument, flag, with_options
from .output import print_json, print_table, say, say_paragraph, scenario_object, tell
from .running import Fresh, Scheduler, Workers, resumable

_SHARES = ",".join(map(percent, study.SHARES))


def _break_even(
    source: SourceArgument,
    shares: Annotated[str, flag("LIST", "The shares of communication to try.")] = _SHARES,
    metric: Annotated[str, flag("NAME", "What to compare: a wait or a slowdown.")] = study.METRIC,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    report: ReportFlag = None,
    as_json: JsonFlag = False,
    plugin: PluginFlag = None,
    **options: Any,
) -> None:
    """Find the share of communication from which boxes, or optical links, beat scattering."""
    runner = Runner(workers, scheduler, fresh)
    scenario = cast(BatchScenario, open_scenario(source, "batch", options))
    tried = [read(each, "percent", "A share", Range(0, 1), "shares") for each in shares.split(",")]
    check_outputs([source, *paths_of(scenario)], report)
    with resumable(runner, lambda: "some of the runs") as progress:
        found = study.break_even(scenario, runner, progress, tried, metric)
    if report:
        from ..dashboard.report.sweeps import break_even_report

        write_file(report, break_even_report(found))
    tell(found.notes())
    if as_json:
        print_json(
            {
                "scenario": scenario_object(scenario),
                "metric": found.metric,
                "break_even": {name: found.share(name) for name in found.rivals},
                "values": found.table().reset_index().to_dict("records"),
                "findings": found.findings(),
            }
        )
    else:
        header, rows = found.rows()
        say(f"{title_of(scenario)}\n")
        print_table(rows, header)
        say_paragraph([*found.findings(), found.method()])


break_even = with_options(
    _break_even, BatchScenario, [name for name in BatchScenario.options() if name != "comm_share"]
)

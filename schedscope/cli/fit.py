"""`schedscope fit`."""

from pathlib import Path
from typing import Annotated, Any

from ..engine.core.home import write_file
from ..engine.sites import summary
from ..engine.sites.stored import to_toml
from ..engine.studies.fit.fit import OPTIONS, fit_site, open_log, run_on
from ..engine.traces.load import load_trace
from ..engine.traces.options import TraceOptions
from .files import check_outputs
from .flags import JsonFlag, SourceArgument, flag, with_options
from .output import exit_on_violations, print_json, progress_bar, say_trust, tell, trust_object
from .sites import describe

_UNTIL = (
    "Fit on what had happened by then: a time into the log (14d), or a date. Default: the rules on "
    "the first half, and the nodes and partitions on the whole log."
)


def _fit(
    source: SourceArgument,
    out: Annotated[Path | None, flag("SITE.toml", "Write the site, to use or to edit.")] = None,
    until: Annotated[str | None, flag("TIME", _UNTIL)] = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Infer a site from the earlier part of a job log, and judge it on the rest."""
    log = open_log(source, options)
    check_outputs([source, log.source], out)
    with progress_bar() as progress:
        site = fit_site(log, until, progress)
        if out:
            write_file(out, to_toml(site))
        run, trust = run_on(site, log, progress)
    tell(load_trace(log).intake.changes())
    if as_json:
        values = site.model_dump(mode="json") | {"totals": summary.totals(site)}
        print_json({"site": values, "trust": trust_object(trust)})
    else:
        describe(site)
        say_trust(trust)
    if not out:
        tell(["The site was not saved. Give --out SITE.toml to keep it."])
    exit_on_violations(run.audit.violations)


fit = with_options(_fit, TraceOptions, only=OPTIONS)

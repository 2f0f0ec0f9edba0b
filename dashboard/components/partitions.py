"""How the mean wait of each partition of a site has moved, on one line."""

from typing import Any

from dash import html

from ...engine.core.run import Run
from ...engine.core.units import duration
from ...engine.studies import compare
from ...engine.studies.trust import doubt_about
from ...engine.traces.trust.verdict import Trust


def by_partition(
    baseline: Run, other: Run, trust: Trust | None, lead: str, since: str = ""
) -> list[html.Span]:
    """With `since`, which says whose they are, the baseline's waits stand only in tooltips."""

    def part(each: compare.PartitionWait) -> html.Span:
        verdict = compare.verdict_on(each.before, each.after, compare.WAIT)
        was, now = duration(each.before), duration(each.after)
        shown = now if since or was == now else f"{was} → {now}"
        words: list[Any] = [html.B(each.name), f" {shown} "]
        same = "unchanged" if each.before == each.after else "about the same"
        said, title = each.change or same, f"{was} {since or 'before'}"
        if each.moved and (doubt := doubt_about(trust, "partition", each.name)):
            verdict, said = "neutral", f"{said}, uncertain"
            title += f". Uncertain, as {doubt}."
        change = html.Span(said, className=f"change {verdict * each.moved}")
        return html.Span([*words, change], className="partition", title=title)

    if not (waits := compare.partition_waits(baseline, other)[: compare.MOST_PARTITIONS]):
        return []
    lead = lead.replace("wait", "time queued") if waits[0].whole else lead
    return [html.Span(lead), *map(part, waits)]

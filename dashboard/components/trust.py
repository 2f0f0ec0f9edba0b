"""How close a simulation comes to its log's record, as it stands on a page."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ...engine.core.run import Run
from ...engine.studies.reporting import AUDIT, AUDIT_PASSED
from ...engine.traces.trust.verdict import CLOSE, LABEL, MISFIT, OFF, Trust
from .cards import plain_table, prose_card, sentences, tile


def trust_tile(trust: Trust) -> html.Div:
    tone = {CLOSE: "better", **dict.fromkeys((*OFF, MISFIT), "worse")}.get(trust.verdict, "")
    return tile(LABEL, trust.verdict, tone=tone, id="trust-tile", title=trust.summary)


def trust_line(
    run: Run, trust: Trust | None, name: str = "", cure: Sequence[Component] = ()
) -> list[html.Div]:
    """One line under the headline, which unfolds. A passed audit stands here, and has no tile."""
    if trust is None:
        return []
    brief = html.Summary(f"{name}: {trust.brief}" if name else trust.brief)
    parts: list[Component] = [html.Details([brief, sentences(trust.sentences())]), *cure]
    if run.audit.passed:
        parts.append(html.Span(f"{AUDIT} passed", id="audit", title=about_audit(run)))
    return [html.Div(parts, id="trust-line", className="trust-line")]


def about_audit(run: Run) -> str:
    found = run.audit.violations or [f"An independent check found that {AUDIT_PASSED}"]
    return " ".join([*found, run.audit.checked]).strip()


def trust_card(lines: Sequence[str], table: Sequence[Sequence[str]] = ()) -> list[html.Section]:
    figures = [plain_table(table[0], table[1:])] if table else []
    return [prose_card("How far to trust it", lines, *figures, id="trust")] if lines else []

"""The report of a log's history."""

from ...engine.studies.history import tables, words
from ...engine.studies.history.history import History
from ..figures.history import history_figures
from .page import Report, Table, render


def history_report(history: History, title: str | None = None, notes: str = "") -> str:
    files = tables.files(history)
    offered = {by: [f"by-{by}.csv"] for by in history.breakdowns}
    offered[history.by].append("periods.csv")
    return render(
        Report(
            title=title or words.title(history),
            # Under a title of the user's own, the log and the selection must still be named.
            subtitle=f"{words.title(history)}. " * bool(title) + words.subtitle(history),
            notes=notes,
            notices=words.notices(history),
            tiles=tables.tiles(history),
            findings=words.findings(history),
            figures=history_figures(history),
            tables=[
                Table(*tables.group_rows(history, by), {name: files[name] for name in names})
                for by, names in offered.items()
            ],
            assumptions=words.assumptions(history),
            scenarios=[history.question.command],
        )
    )

"""The feedback lab's part of the page."""

from typing import Any

import numpy as np
import pandas as pd

from ...engine.core.run import Run
from ...engine.feedback.changes import parse_changes
from ...engine.feedback.explain import explain
from ...engine.feedback.lab import LAB
from ...engine.feedback.record import Post
from ...engine.feedback.samples import GENERATED
from ..packing import pack, pack_table
from ..panels.feedback import FEEDBACK, MODES, TIME
from ..panels.findings import FINDINGS
from .base import Detail, LabView, Window, pack_explanation

_QUEUE_SHOWN = 60  # more tasks than fit across the picture
_STEPS = ["sent_step", "delivered_step", "start_step", "end_step"]


class FeedbackView(LabView):
    scene = "feedback"
    panels = (FINDINGS, TIME, FEEDBACK, MODES)
    details = (
        Detail("Size", "work", "number"),
        Detail("Sent", "sent", "duration"),
        Detail("Starts", "start", "duration"),
        Detail("Ends", "end", "duration"),
        Detail("Result in", "received", "duration"),
        Detail("Copies", "copies", "count"),
    )
    kept_groups = ("Scheduler", "Processors", "Links")

    def opening_step(self, run: Run) -> int:
        """Part of the way in, just as a large batch sets out."""
        messages, until = run.tables["messages"], run.facts["until"]
        batches = messages[(messages["kind"] == Post.BATCH) & (messages["sent"] >= until / 4)]
        batches = batches.head(2 * run.resources.count)
        return int(batches.at[batches["tasks"].idxmax(), "sent_step"]) if len(batches) else 0

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        tables, options, (first, end, _) = run.tables, LAB.scenario_of(run), window
        times, steps = run.events["time"].to_numpy(), np.arange(first, end)
        since, until = times[first], times[min(end, len(times) - 1)]
        copies, messages, gaps = tables["copies"], tables["messages"], tables["gaps"]
        counted = copies["fate"] == "counted"
        shown = copies[["job", "processor", *_STEPS, "start", "end"]].assign(wasted=~counted)
        recent = (messages["arrives"] >= since - options.patience) & (messages["sent"] <= until)
        queue, beliefs = tables["task_queue"], tables["beliefs"]
        earlier = beliefs[beliefs["step"] < first].drop_duplicates("processor", keep="last")
        stays = _during(queue, "born", "died", window)
        outlasts = (stays["died"] >= end) & (stays["born"] == 0)
        return {
            "patience": options.patience,
            "size": 1 if options.source in GENERATED else float(run.jobs["work"].mean()),
            "sorted": options.sort,
            "changes": [
                {**change._asdict(), "text": str(change), "words": change.in_words()}
                for change in parse_changes(options.events)
            ],
            "queued": pack(_so_far(queue["born"], steps) - _so_far(queue["died"], steps)),
            "done": pack(_so_far(copies["received_step"][counted], steps)),
            "normal": pack(tables["processors"]["pace"]),
            "copies": pack_table(_during(shown, "sent_step", "end_step", window)),
            "messages": pack_table(messages[recent].drop(columns=["life", "served"])),
            "tasks": pack_table(stays[~outlasts | (outlasts.cumsum() <= _QUEUE_SHOWN)]),
            "requests": pack_table(_during(tables["processor_queue"], "born", "died", window)),
            "beliefs": pack_table(
                pd.concat([earlier, beliefs[beliefs["step"].between(first, end - 1)]])
            ),
            "spells": pack_table(tables["spells"].drop(columns="action")),
            "gaps": pack_table(
                gaps.loc[(gaps["end"] >= since) & (gaps["start"] <= until), "processor":"end"]
            ),
        }

    def why(self, run: Run, step: int, job: int | None) -> dict[str, Any]:
        if job is None:
            return {}
        at = float(run.events["time"].iat[step])
        return {"selected": pack_explanation(explain(run, job, at, step))}


def _during(table: pd.DataFrame, born: str, died: str, window: Window) -> pd.DataFrame:
    return table[(table[born] < window.end) & (table[died] >= window.first)]


def _so_far(happens: pd.Series, steps: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(happens), steps, "right")


VIEW = FeedbackView()

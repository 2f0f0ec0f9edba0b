"""Where an observation is, and why."""

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import clock, duration, percent, plural
from .words import amount, options_of


def explain(run: Run, job: int, at: float | None) -> Explanation:
    row = run.jobs.iloc[job]
    name, island = f"Observation {row['job_id']}", int(row["island"]) + 1
    place, telescope, home = run.resources.names[island], ((0, 1),), ((island, island + 1),)
    if at is None:
        return Explanation("story", _story(run, job), telescope + home)
    if at < row["submit"]:
        return Explanation("planned", f"{name} is planned for {clock(row['submit'])}.")
    if at < row["start"]:
        waits = run.tables["deferrals"]
        now = waits[(waits["start"] <= at) & (at < waits["end"]) & (waits["job"] == job)]
        if now.empty:
            text = f"{name} is due, but earlier observations have run late."
            return Explanation("behind", text, telescope)
        text = (
            f"{name} is deferred: the risk of overflow is {percent(now['risk'].iloc[0])}, above "
            f"the threshold of {percent(options_of(run).threshold)}."
        )
        return Explanation("deferred", text, telescope)
    if at < row["observed"]:
        spells = run.tables["spells"]
        if not ((spells["start"] <= at) & (at < spells["end"])).any():
            return Explanation("observing", f"{name} is pouring into the buffer.", telescope)
        if options_of(run).when_full == "block":
            text = f"{name} meets a full buffer, and goes only as fast as room is freed."
            return Explanation("blocked", text, telescope)
        return Explanation("losing", f"{name} meets a full buffer, and is losing data.", telescope)
    if at < row["copying"]:
        ahead = plural((run.jobs["end"].iloc[:job] > at).sum(), "earlier observation")
        text = (
            f"{name} waits in the buffer with {ahead}. Its turn comes at {clock(row['copying'])}."
        )
        return Explanation("queued", text, home)
    if at < row["processing"]:
        return Explanation("copying", f"{name} is crossing the link to {place}.", home)
    if at < row["end"]:
        text = f"{name} is being processed, and will be freed at {clock(row['end'])}."
        return Explanation("processing", text, home)
    return Explanation("done", f"{name} left the buffer at {clock(row['end'])}.", home)


def _story(run: Run, job: int) -> str:
    row = run.jobs.iloc[job]
    late = round(row["start"] - row["submit"], 6)
    text = f"Observation {row['job_id']} started " + (
        f"{duration(late)} late" if late else "on time"
    )
    if row["deferred"]:
        text += f" (it was itself deferred for {duration(row['deferred'])})"
    text += f" and brought {amount(run, row['amount'])}."
    if row["lost"]:
        text += f" A full buffer lost {amount(run, row['lost'])} of that."
    elif row["full"]:
        text += f" A full buffer held it back for {duration(row['full'])}."
    return f"{text} It was freed {duration(max(0, row['end'] - row['observed']))} after it ended."

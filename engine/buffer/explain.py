"""Where an observation is, and why."""

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import duration, percent, plural
from .replay import rows_of
from .words import amount, options_of


def explain(run: Run, job: int, at: float | None) -> Explanation:
    row = run.jobs.iloc[job]
    name, (beam, island) = f"Observation {row['job_id']}", (int(r[job]) for r in rows_of(run.jobs))
    place, telescope = run.resources.names[island], ((beam, beam + 1),)
    home = ((island, island + 1),)
    if at is None:
        return Explanation("story", _story(run, job), telescope + home)
    if at < row["submit"]:
        return Explanation("planned", f"{name} is planned for {run.when(row['submit'])}.")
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
        # A full buffer blocks the whole telescope, but loses only the data that is meant for it.
        blocks, pours = options_of(run).when_full == "block", run.tables["pours"]
        spells = run.tables["spells"] if blocks else pours[pours["full"] & (pours["job"] == job)]
        if not ((spells["start"] <= at) & (at < spells["end"])).any():
            return Explanation("observing", f"{name} is pouring into the buffer.", telescope)
        if blocks:
            text = f"{name} meets a full buffer, and goes only as fast as room is freed."
            return Explanation("blocked", text, telescope)
        return Explanation("losing", f"{name} meets a full buffer, and is losing data.", telescope)
    if at < row["copying"]:
        before = run.jobs.sort_values("observed", kind="stable").loc[:job].iloc[:-1]
        ahead = plural((before["end"] > at).sum(), "earlier observation")
        turn = run.when(row["copying"])
        text = f"{name} waits in the buffer with {ahead}. Its turn comes at {turn}."
        return Explanation("queued", text, home)
    if at < row["processing"]:
        return Explanation("copying", f"{name} is crossing the link to {place}.", home)
    if at < row["end"]:
        text = f"{name} is being processed, and will be freed at {run.when(row['end'])}."
        return Explanation("processing", text, home)
    return Explanation("done", f"{name} left the buffer at {run.when(row['end'])}.", home)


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
    if row.get("at_peak"):
        text += f" It makes up {amount(run, row['at_peak'])} of the plan's peak."
    return f"{text} It was freed {duration(max(0, row['end'] - row['observed']))} after it ended."

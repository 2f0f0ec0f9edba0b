"""The edge of an export's time window."""

import pandas as pd

from ..core.units import plural


def early_jobs(jobs: pd.DataFrame, windowed: bool) -> str | None:
    """sacct's window takes in every job that was waiting or running when it opened."""
    submit, few, began = jobs["submit"], len(jobs) // 50, jobs["recorded_start"].min()
    ended, last = (jobs["recorded_start"] + jobs["runtime"]).min(), submit.iloc[-1]
    if few >= 4 and submit[few] > max(86400, last / (10 if windowed else 4)):
        who, edge = "Under 2% of the jobs were submitted", submit[few]
    elif windowed and last > began > max(3600, last / 10):
        who, edge = "Nothing ran, and few jobs were submitted", began
        if (submit < began).mean() > 0.5:
            return None
    elif windowed and len(jobs) > 4 and submit[few + 1] > max(86400, last / 2):
        who = f"Only {plural(few + 1, 'job')} {'were' if few else 'was'} submitted"
        edge = submit[few + 1]
    elif windowed and ended > max(12 * 3600, last / 20) and _then_ends_often(submit, ended):
        who, edge = "No job ended", ended
    else:
        return None
    unit, amount = ("day", edge // 86400) if edge >= 86400 else ("hour", edge // 3600)
    return (
        f"{who} in the first {plural(amount, unit)}, as when an export includes older "
        f"jobs that were still around. That lowers utilisation; set Since to {amount:.0f}{unit[0]} "
        "to leave them out, or export a longer period."
    )


def _then_ends_often(submit: pd.Series, ended: float) -> bool:
    """Most jobs came later, and at their pace ten would have ended by then."""
    later = (submit >= ended).sum()
    return bool(later * 2 >= len(submit) and later * ended > 10 * (submit.iloc[-1] - ended) > 0)

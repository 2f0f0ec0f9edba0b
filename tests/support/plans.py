"""Small plans: on a log whose load is known, and on outcomes that are made up."""

import numpy as np

from schedscope.engine.studies.plans.briefing import brief_of
from schedscope.engine.studies.plans.stored import from_values
from schedscope.engine.studies.plans.study import Study
from schedscope.engine.studies.sweep.outcomes import Outcome
from schedscope.engine.studies.sweep.runner import Runner


def steady_log(folder, jobs=160):
    """Eight users keep four nodes busy on average, with jobs of one node. No starts are given."""
    rng = np.random.default_rng(1)
    runtimes = rng.permutation(np.linspace(600, 4200, jobs).round())
    submits = np.sort(rng.integers(600 * jobs, size=jobs))
    rows = [f"{n},{submits[n]},{runtimes[n]},1,4200,u{n % 8},a{n % 2}" for n in range(jobs)]
    path = folder / "steady.csv"
    path.write_text("\n".join(["job_id,submit,runtime,size,requested,user,account", *rows]))
    return str(path)


def study_of(folder, *options, baseline=None, **plan):
    baseline = {"source": steady_log(folder), "machine": 5} | (baseline or {})
    return Study(from_values({"baseline": baseline, "option": options, **plan}, folder))


def finished(study, progress=None, **where):
    with Runner(**(where or {"workers": 1})) as runner:
        study.run(runner, progress)
    return study


def fill(study, waits, trust=None, groups=None, **metrics):
    """With a mean wait, and any other metrics, for each candidate and workload."""
    study.outcomes = {study.real: Outcome({"jobs": 1}, trust=trust and trust.plain())}
    for row, cells in enumerate(study._cells):
        for at, cell in enumerate(cells):
            wait = float(waits[row][at])
            figures = {"jobs": 100, "rejected": 0, "killed": 0, "lost_work": 0}
            figures |= dict.fromkeys(("mean_wait", "mean_queued", "p95_wait"), wait)
            figures |= {name: values[row][at] for name, values in metrics.items()}
            queued = {name: [50, each[row][at]] for name, each in (groups or {}).items()}
            nodes = int(cell.machine)
            study.outcomes[cell] = Outcome(
                figures,
                queued={"partition": queued},
                node_time=[[nodes, 0, 0, 0, 4000, 1000 * nodes - 4000, 0]],
            )
    study.complete = True
    return study


def decided(study):
    return study.decision(study.results())


def words(study):
    brief = brief_of(study)
    sentences = (line for section in brief.sections for line in section.sentences)
    return " ".join([brief.headline, *brief.reasons, *brief.would_change, *sentences])

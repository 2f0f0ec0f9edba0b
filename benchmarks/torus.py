"""Whole logs on a torus

Gaia under EASY. A crowded run has its first 50,000 jobs at `--load 8`, so that up to 35,000 wait.
Each of those is timed once.
"""

import os
import sys
import tempfile
import time
from functools import partial

from playwright.sync_api import sync_playwright
from yardstick import bare_loop, best_times, browser_support, holds, note, report, trace_path

from schedscope.engine import sharing
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.traffic.convexity import counterparts
from schedscope.engine.batch.results.traffic.sharing import with_traffic
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.traces.load import load_trace


def routing() -> None:
    sample = BatchScenario.parse({"source": "blue-waters", **LAB.samples["blue-waters"].preset})
    for scenario in counterparts(sample):
        run = LAB.simulate(scenario.replace(traffic=False), Progress())
        [seconds] = best_times(lambda run=run: with_traffic(run, Progress()), rounds=3)
        figure = f"{1000 * seconds / len(run.jobs):.2f} ms a job"
        note(f"Routing `blue-waters`, {scenario.placement}", figure)


def whole_log(gaia: BatchScenario) -> bool:
    scenario = gaia.replace(machine="4x8x8x8")
    bare, seconds = best_times(
        bare_loop(load_trace(gaia).jobs), lambda: LAB.simulate(scenario, Progress()), rounds=3
    )
    return report("All of it on 4x8x8x8", seconds, bare, 25)


def crowded(gaia: BatchScenario) -> bool:
    wired = gaia.replace(first=50_000, load=8, machine="4x8x8x8")
    cases = {
        "wired": (wired, 29),
        "with 2 terminals": (wired.replace(fso=2), 70),
        "under best-fit": (wired.replace(placement="best-fit"), 52),
    }
    loop, met = bare_loop(load_trace(wired).jobs), []
    for name, (scenario, target) in cases.items():
        [bare] = best_times(loop, rounds=3)
        [seconds] = best_times(partial(LAB.simulate, scenario, Progress()), rounds=1)
        met.append(report(f"Crowded, {name}", seconds, bare, target))
    return all(met)


def passes_audit(scenario: BatchScenario) -> bool:
    began = time.process_time()
    run = LAB.simulate(scenario, Progress())
    simulated = time.process_time()
    violations, metrics = LAB.audit(run), run.metrics
    return holds(
        "The same jobs on 24x24x24, with 3 terminals",
        metrics["jobs"] == 50_000 and metrics["fso_jobs"] > 0 and not violations,
        f"{simulated - began:.1f} s, and {time.process_time() - simulated:.1f} s for the audit",
        "passes the audit",
    )


def opens_in_browser(scenario: BatchScenario) -> bool:
    support = browser_support()
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["SCHEDSCOPE_HOME"] = home
        query = sharing.to_query(sharing.shareable(scenario))
        with (
            support.serving(home) as server,
            support.watched_page(support.launch(playwright)) as page,
        ):
            page.set_default_timeout(600_000)
            support.open_replay(page, f"{server}/?{query}")
            last = page.evaluate("schedscope.player.lanes[0].replay.steps") - 1
            page.evaluate("(step) => schedscope.player.goToSteps([step])", last)
            page.wait_for_selector(f'#clock[data-step="{last}"]')
            step, audit = support.cursor(page)[0], page.inner_text("#audit")
    met = "passed" in audit and step >= 3 * 50_000 - 1
    return holds("It opens in the browser, to the last step", met)


def main() -> bool:
    routing()
    gaia = BatchScenario(source=trace_path("UniLu-Gaia"))
    # Gaia had a seventh of these nodes, so its jobs must come faster to crowd them.
    large = gaia.replace(first=50_000, load=8, machine="24x24x24", fso=3)
    return all([whole_log(gaia), crowded(gaia), passes_audit(large), opens_in_browser(large)])


if __name__ == "__main__":
    sys.exit(not main())

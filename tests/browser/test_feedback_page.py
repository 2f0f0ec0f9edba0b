from playwright.sync_api import expect

import schedscope as ss
from support.browser import cursor, metric, open_replay, rerun

OPTIONS = {"tasks": 40, "scheduler_time": 1.5, "times": "10,5,2"}

# For every step: where each task is, and whom the picture shows as next to be served.
_WALK = """async () => {
  const { Moment } = await import("schedscope/feedback/moment.js");
  const { replay } = schedscope.player.lanes[0];
  return Array.from({ length: replay.steps }, (_, step) => {
    const { tasks, requests } = new Moment(replay, step);
    const { kind, job, a } = replay.event(step);
    return { kind, job, processor: a, task: tasks[0]?.job, request: requests[0]?.index };
  });
}"""


def test_a_processor_fails_at_the_cursor_and_the_scheduler_adapts(server, page):
    query = "&".join(f"{name}={value}" for name, value in OPTIONS.items())
    open_replay(page, f"{server}/feedback?source=equal-tasks&{query}")
    healthy = ss.simulate("equal-tasks", **OPTIONS)
    page.evaluate("schedscope.player.seek(20.25)")
    before = cursor(page)
    page.select_option("#machine-processor", "P3")
    expect(page.locator("#machine-revive")).to_be_disabled()
    with rerun(page):
        page.press("#machine-fail", "Enter")
    assert cursor(page) == (before[0] + 1, 20.25)
    expect(page.locator("#machine-status")).to_have_text("is down")
    expect(page.locator("#machine-events")).to_contain_text("P3 fails")
    page.wait_for_url("**events=20.25:fail:P3*")
    failed = healthy.vary(events="20.25:fail:P3")
    assert metric(page, "makespan") == failed.metrics["makespan"] > healthy.metrics["makespan"]

    # Whatever the picture shows at the head of both queues is what the engine serves next.
    steps = page.evaluate(_WALK)
    served = [(steps[at - 1], step) for at, step in enumerate(steps) if step["kind"] == "assign"]
    assert len(served) > 10
    for shown, step in served:
        assert (shown["task"], shown["request"]) == (step["job"], step["processor"])

    with rerun(page):
        page.get_by_role("button", name="Remove: P3 fails").click()
    assert cursor(page) == before
    assert metric(page, "makespan") == healthy.metrics["makespan"]

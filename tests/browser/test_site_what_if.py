"""What a change to a site does, as the Batch page and the editor show it."""

from playwright.sync_api import expect

import schedscope as ss
from schedscope.engine.core.units import duration
from support.browser import open_replay, settling, type_in

DEMO = "/?source=busy-site&site=busy-site"


def cpu_wait(**options):
    jobs = ss.simulate("busy-site", site="busy-site", **options).jobs.query("partition == 'cpu'")
    return duration((jobs["start"] - jobs["eligible"]).mean())


def test_two_cpu_nodes_help_the_cpu_queue_and_not_the_gpu_queue(page, server):
    with settling(page):
        open_replay(page, server + DEMO)
    expect(page.locator("#by-partition")).to_have_count(0)
    with settling(page):
        type_in(page, "add_nodes", "cpu:2")
    cpu, gpu = (page.locator("#by-partition .partition", has_text=name) for name in ("cpu", "gpu"))
    two = cpu_wait(add_nodes="cpu:2")
    expect(cpu).to_contain_text(f"{cpu_wait()} → {two} ▼")
    expect(gpu).to_contain_text("about the same")
    expect(page.locator(".key.added")).to_have_text("2 nodes added")

    with settling(page):
        page.click("#pin")
    type_in(page, "add_nodes", "cpu:4")
    expect(page.locator("#by-partition")).to_contain_text("since the baseline")
    expect(cpu).to_contain_text(f"{two} → {cpu_wait(add_nodes='cpu:4')}")


def test_the_editor_numbers_its_lines_and_takes_a_correction(page, server):
    with settling(page):
        page.goto(f"{server}/library?site=busy-site&scenario=source%3Dbusy-site%26site%3Dbusy-site")
        box, gutter = page.locator("#site-text"), page.locator("#site-lines")
        lines = box.input_value().replace("cpu[01-08]", "cpu[01-12]").split("\n")
    box.fill("\n".join([*lines, "oops"]))
    expect(gutter).to_have_text(" ".join(map(str, range(1, len(lines) + 2))))
    box.evaluate("(box) => box.scrollTo(0, 190)")
    expect(gutter).to_have_js_property("scrollTop", 190)

    with settling(page):
        box.fill("\n".join(lines))
        page.click("#site-corrects input")
    page.click("#save-site")
    expect(page.locator("#trust-tile")).to_contain_text("too short")

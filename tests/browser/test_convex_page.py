"""A teacher steps through the method, edits the instance, and sends it to a colleague."""

import json
import re

from playwright.sync_api import expect

import schedscope as ss
from support.browser import metric, open_replay, rerun

MARKUP = "<img src=x onerror=console.error(1)>;@,"


def test_stepping_editing_generating_and_uploading(server, page):
    page.emulate_media(reduced_motion="reduce")
    open_replay(page, f"{server}/convex")
    assert (metric(page, "makespan"), metric(page, "lower_bound")) == (20, 15)
    pictures = set()
    for phase in page.locator("#machine-phases button").all():
        phase.click()
        expect(phase).to_have_attribute("aria-current", "step")
        pictures.add(page.locator("#machine canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 8

    with rerun(page):
        page.click("#machine-nodes-4")
    expect(page.locator("#machine-nodes-4")).to_have_attribute("aria-selected", "true")
    page.focus("#machine-nodes")
    for key in "ArrowRight", "+", "End", "Delete":  # quicker than the runs that they start
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"@2:add%3B@1[34]:drop"))

    pin = page.get_by_label("I/O of job a")
    pin.fill("@0")
    pin.press("Enter")
    expect(page.locator("#machine-refusal")).to_contain_text("node 0, which is a compute node")
    expect(pin).to_have_value("@3")
    with rerun(page):
        pin.fill("@5")
        pin.press("Enter")
    expect(page).to_have_url(re.compile("a:io%3D@5"))
    edits = page.input_value("#control-edits input")
    assert ss.simulate("classroom", algorithm="lp", edits=edits).metrics["makespan"] == metric(
        page, "makespan"
    )
    with rerun(page):
        page.get_by_title("Undo the last edit").click()
    expect(pin).to_have_value("@3")

    with rerun(page):
        page.click("#generate")
    expect(page).to_have_url(re.compile(r"source=random&seed=1&algorithm=lp&step"))

    jobs = [{"id": MARKUP, "time": 4, "compute": 1, "io": [1]}]
    content = json.dumps({"nodes": "CIC", "jobs": jobs}).encode()
    with page.expect_file_chooser() as chooser:
        page.click("#upload")
    with rerun(page):
        chooser.value.set_files({"name": "a.json", "mimeType": "text/json", "buffer": content})
    expect(page.locator(".job-list .tag")).to_have_text(MARKUP)
    with rerun(page):
        page.click("#add-job")
    assert metric(page, "makespan") == 8
    with rerun(page):
        page.get_by_label(f"Remove job {MARKUP}").click()
    expect(page.locator(".job-list .tag")).to_have_text("j2")

"""A presenter bookmarks moments, presents them, saves them and hands them out."""

import pytest
from playwright.sync_api import expect

import schedscope as ss
from support.browser import bookmark, cursor, downloaded, open_replay

MARKUP = "</script><img src=x onerror=console.error(1)>"
# With a sentence of many lines in one lane: what is cut off it, and how far the Gantts are apart.
LENGTHEN = """() => {
  const words = document.querySelector(".commentary");
  words.querySelector(".step p > :last-child").textContent = "Job 72 overtakes job 71. ".repeat(10);
  const [a, b] = [...document.querySelectorAll(".timeline")].map((chart) => chart.offsetTop);
  return [words.scrollHeight - words.clientHeight, a - b];
}"""


def turn(page, key, number):
    page.keyboard.press(key)
    page.wait_for_selector(f"#slide[data-moment='{number}']")


def test_presenting_and_handing_out_moments_of_several_labs(page, server, tmp_path):
    open_replay(page, f"{server}/workflow?source=topcuoglu&step=3")
    bookmark(page, MARKUP)
    open_replay(page, f"{server}/compare")
    page.evaluate("schedscope.player.seek(4000)")
    bookmark(page, "Two policies")
    open_replay(page, f"{server}/?source=three-jobs&machine=5x5&topology=mesh&step=3")

    small = page.locator("#clock").bounding_box()
    page.keyboard.press("p")
    for control in (".masthead", ".sidebar", "#play", "#tabs"):
        expect(page.locator(control)).to_be_hidden()
    assert page.locator("#clock").bounding_box()["height"] > 1.3 * small["height"]
    for part in ("#machine", "#gantt", "#clock"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    # The pointer still finds what it is over.
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    area = page.locator("#gantt .plot-area").bounding_box()
    page.mouse.click(area["x"] + area["width"] / 2, area["y"] + area["height"] - 3)
    end = ss.simulate("three-jobs", machine="5x5", topology="mesh").metrics["makespan"]
    assert cursor(page)[1] == pytest.approx(end / 2, rel=0.03)
    page.keyboard.press("n")
    page.keyboard.press("f")
    bookmark(page, "A job")
    place, zoom = cursor(page), page.get_attribute("#gantt", "data-until")
    job = page.inner_text("#job .tag")
    card, queue = (page.locator(part).bounding_box() for part in ("#job", ".rest"))
    assert card["y"] + card["height"] <= queue["y"] + 1
    expect(page.locator("#job")).to_be_in_viewport(ratio=0.99)

    def go_through():
        expect(page.locator("#moment-caption")).to_have_text(MARKUP)
        expect(page.locator("#slide")).to_contain_text("1 min 20 s")
        assert cursor(page)[0] == 3
        page.keyboard.press("Shift+ArrowRight")
        assert cursor(page)[0] == 4
        turn(page, "ArrowRight", 2)
        expect(page.locator(".lane-name")).to_have_text(["A: policy fcfs", "B: policy easy"])
        assert cursor(page)[1] == 4000
        assert page.evaluate(LENGTHEN) == [0, 0]
        turn(page, "PageDown", 3)
        expect(page.locator("#job .tag")).to_have_text(job)
        assert (cursor(page), page.get_attribute("#gantt", "data-until")) == (place, zoom)

    turn(page, "ArrowRight", 1)
    go_through()
    page.keyboard.press("p")
    saved = downloaded(page, "#save-moments", tmp_path)
    captions = page.locator("#moment-list textarea")
    page.get_by_role("button", name="Move moment 3 earlier").click()
    expect(captions.nth(1)).to_have_value("A job")
    page.click("#clear-moments")
    expect(page.get_by_text("No moments yet")).to_be_visible()
    expect(page.locator("#moments .empty")).to_contain_text("the bookmark button")
    page.click("#undo-moments")
    expect(captions).to_have_count(3)
    (damaged := tmp_path / "damaged.toml").write_text("version = 1\n[[moment]]\nruns = ['fso=x']")
    page.set_input_files("#moments-file", damaged)
    expect(page.locator("#moments-error")).to_contain_text("Moment 1:")
    assert "400" in page.faults.pop()
    page.set_input_files("#moments-file", saved)
    expect(captions.nth(1)).to_have_value("Two policies")

    page.click("#open-share")
    open_replay(page, downloaded(page, "#download-report", tmp_path).as_uri())
    expect(page.locator("#moment-index li")).to_have_text([MARKUP, "Two policies", "A job"])
    page.keyboard.press("p")
    expect(page.locator("#assumptions")).to_be_hidden()
    go_through()

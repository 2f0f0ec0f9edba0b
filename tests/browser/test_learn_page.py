import re

import pytest
from playwright.sync_api import expect

from schedscope.dashboard.lessons.shelf import BUILT_IN, Shelf
from schedscope.engine.teaching.lesson import read_lesson
from support.browser import cursor, listening, settling, watched_page
from support.layout import PHONE, TABLET, resize
from support.lessons import WRONG, changed

SMALL = {"width": 960, "height": 620}  # fewer pixels to paint
MARKUP = "<img src=x> </script>"
# Done in the page, since a round trip for each click would cost more than the lessons do.
PLAY = """async (rights) => {
  const desk = () => document.querySelector(".desk"), seen = [];
  const until = async (state) => {
    while (desk()?.dataset.showing !== state) {
      const problem = document.querySelector("#learn .warning:not([hidden])");
      if (problem) throw new Error(problem.textContent);
      await new Promise((go) => {
        const watcher = new MutationObserver(() => go(watcher.disconnect()));
        const attributeFilter = ["data-showing", "hidden"];
        watcher.observe(document.body, { subtree: true, attributeFilter });
      });
    }
  };
  for (const [index, right] of rights.entries()) {
    await until(`question ${index + 1}`);
    document.querySelectorAll(".choice")[right].click();
    await until(`answer ${index + 1}`);
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    const { lanes, playing } = schedscope.player, { replay, step } = lanes.at(-1);
    const { kind, job } = replay.event(step);
    seen.push({ lanes: lanes.length, playing, kind, job: replay.idOf(job) });
    document.getElementById("lesson-next").click();
  }
  await until("summary");
  return seen;
}"""


def showing(page, state):
    page.wait_for_selector(f'.desk[data-showing="{state}"]', state="attached")


def test_lessons_are_restored_played_uploaded_and_handed_out(page, server, tmp_path):
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size(SMALL)
    page.goto(f"{server}/learn?lesson=fcfs-blocking&step=2&answers=21")
    showing(page, "answer 2")
    assert (cursor(page)[1], page.text_content("#verdict")) == (900, "Not quite. ")
    page.click("#all-lessons")
    page.click(".course a")
    play_every_lesson(page)
    play_offline(page, upload_and_export(page, tmp_path))


def play_every_lesson(page):
    for name in BUILT_IN:
        lesson = read_lesson(Shelf().content(name))
        rights = [[choice.right for choice in step.choices].index(True) for step in lesson.steps]
        for step, seen in zip(lesson.steps, page.evaluate(PLAY, rights), strict=True):
            assert (seen["lanes"], seen["playing"]) == (1 + bool(step.show.beside), False)
            if not step.show.settle:
                assert step.show.event in (None, seen["kind"]), name
                assert step.show.job in (None, seen["job"]), name
        assert page.text_content("h1") == lesson.title
        assert f"{len(rights)} of {len(rights)}" in page.text_content("#score")
        page.dispatch_event("#learn-next", "click")
    expect(page.locator(".course")).to_contain_text("You be the scheduler")


def upload(page, content):
    with page.expect_file_chooser() as chooser:
        page.click("#add-lesson")
    chooser.value.set_files({"name": "mine.toml", "mimeType": "text/plain", "buffer": content})


def upload_and_export(page, folder):
    upload(page, WRONG)
    expect(page.locator("#learn-error")).to_contain_text("is marked right, but is false")
    upload(page, changed(("Short jobs first", MARKUP), ("It falls", MARKUP)))
    showing(page, "question 1")
    page.keyboard.press("End")
    assert cursor(page) == (3, 120)  # the future stays hidden

    page.keyboard.press("1")
    showing(page, "answer 1")
    expect(page).to_have_url(re.compile("step=1&answers=1"))
    assert (cursor(page)[1], page.text_content("#verdict")) == (600, "Not quite. ")
    assert "run=short&step=5" in page.locator(".lab-links a").last.get_attribute("href")
    with page.expect_download() as saved:
        page.click("#lesson-html")
    saved.value.save_as(folder / "handout.html")
    return folder / "handout.html"


def play_offline(page, handout):
    requests = []
    page.goto("about:blank")
    page.emulate_media(reduced_motion="no-preference")  # so that the replay glides to its answer
    with listening(page, request=lambda sent: requests.append(sent.url)):
        page.goto(handout.as_uri())
        showing(page, "question 1")
        assert page.text_content("h1") == page.locator(".choice span").last.text_content() == MARKUP
        seen = page.evaluate(PLAY, [1])
    assert seen == [{"lanes": 2, "playing": False, "kind": "start", "job": "C"}]
    assert not [address for address in requests if address.startswith("http")]


def drag(page, first, last):
    page.drag_and_drop(f'[data-node="{first}"]', f'[data-node="{last}"]')


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_a_game_is_played_with_pointer_and_keys(page, server):
    message = page.locator("#game-message")
    page.set_viewport_size(SMALL)
    page.goto(f"{server}/learn?round=3")
    showing(page, "move 0")
    drag(page, 0, 6)
    expect(message).to_have_text("Job A needs 4 nodes, and you chose 6.")
    drag(page, 0, 3)
    showing(page, "move 1")
    drag(page, 0, 5)
    expect(message).to_have_attribute("data-cause", "busy")
    page.click('[data-job="E"]')
    page.click("#game-start")
    expect(message).to_have_attribute("data-cause", "not submitted")
    page.click("#game-wait")
    showing(page, "move 2")
    page.click("#game-undo")
    showing(page, "move 1")
    drag(page, 4, 7)
    showing(page, "move 2")

    row = "Shift+ArrowRight " * 3
    press(page, f"ArrowDown ArrowDown {row} Enter")  # C takes the bottom row, round the edge
    showing(page, "move 3")
    press(page, "h Enter")
    showing(page, "move 4")
    press(page, f"{row} Shift+ArrowDown Space")  # E takes the bottom row and the top one
    showing(page, "result")
    expect(page.locator("#verdict")).to_have_text("You beat EASY by 6 min a job.")
    expect(page.locator("#game-audit")).to_contain_text("passed")
    assert page.locator(".lane-name").all_text_contents() == ["You", "FCFS", "EASY"]
    expect(page).to_have_url(re.compile(r"moves=A.*E%3A0\.1\.2\.3\.12\.13\.14\.15$"))
    page.click("#game-restart")
    showing(page, "move 0")


def test_a_good_schedule_is_shown_beside_the_learners_own(page, server):
    # C is made to wait for B's end with D, so two of four jobs wait 5 min where one had to.
    moves = "A:0.1.2.3.4.5.6.7,B:8.9.10.11,wait,C:12.13.14.15,D:8.9.10.11"
    page.set_viewport_size(SMALL)
    page.goto(f"{server}/learn?round=1&moves={moves}")
    showing(page, "result")
    address = page.url
    page.click("#game-solution")
    showing(page, "good schedule")
    expect(page.locator("#verdict")).to_have_text("You trail FCFS by 1 min 15 s a job.")
    assert page.locator(".lane-name").all_text_contents() == ["You", "A good schedule"]
    waits = page.locator(".words tr", has_text="Mean wait").locator("td")
    expect(waits).to_have_text(["2 min 30 s", "1 min 15 s"])
    assert page.url == address
    page.click("#game-undo")
    showing(page, "move 4")


def test_a_game_is_played_and_scored_on_a_touch_screen(browser, server):
    moves = "A:0.1.2.3.4.5.6.7,B:8.9.10.11,wait,C:12.13.14.15"
    with watched_page(browser, has_touch=True, is_mobile=True) as page:
        resize(page, PHONE)
        page.goto(f"{server}/learn?round=1&moves={moves}")
        showing(page, "move 4")
        expect(page.get_by_text("By keyboard")).to_be_hidden()
        for part in ("#board", "#game-start", "#game-hint", "#game-wait"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        page.tap("#game-hint")
        page.tap("#game-start")
        showing(page, "result")
        parts = (".picture", ".timeline > .save", ".timeline")
        torus, buttons, gantt = (page.locator(part).first.bounding_box() for part in parts)
        assert torus["y"] + torus["height"] <= buttons["y"] <= gantt["y"] - buttons["height"]

        with settling(page):
            resize(page, TABLET)
        canvas = page.locator(".picture canvas").first
        shown, drawn = canvas.bounding_box(), canvas.evaluate("c => [c.width, c.height]")
        assert shown["width"] < drawn[0]  # too narrow to be drawn at its own size
        assert shown["width"] / shown["height"] == pytest.approx(drawn[0] / drawn[1], rel=0.02)


def test_keys_work_at_once_and_cards_remember_how_far_the_learner_came(page, server):
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size(SMALL)
    page.goto(f"{server}/learn?round=1")
    showing(page, "move 0")
    press(page, "Shift+ArrowRight " * 3 + "Shift+ArrowDown Enter")
    showing(page, "move 1")
    page.click("#all-lessons")
    lesson, round = (
        page.locator("li", has_text=text) for text in ("One job blocks", "First moves")
    )
    expect(round.locator(".so-far")).to_have_text("Begun")
    round.click()
    showing(page, "move 1")

    page.goto(f"{server}/learn?lesson=fcfs-blocking")
    showing(page, "question 1")
    page.keyboard.press("2")
    showing(page, "answer 1")
    page.goto(f"{server}/learn?lesson=fcfs-blocking&answers=111")  # somebody else's
    showing(page, "answer 1")
    page.click("#all-lessons")
    expect(lesson.locator(".so-far")).to_have_text("1 of 3 answered")
    lesson.click()
    for number in (2, 3):
        showing(page, f"question {number}")
        page.keyboard.press("1")
        showing(page, f"answer {number}")
        page.dispatch_event("#lesson-next", "click")
    page.click("#all-lessons")
    expect(lesson.locator(".so-far")).to_have_text("✓ Finished, with 2 of 3 right")
    lesson.click()
    showing(page, "summary")
    page.click("text=Start again")
    page.click("#all-lessons")
    expect(lesson).to_be_visible()
    expect(lesson.locator(".so-far")).to_have_count(0)


def test_a_question_on_a_plan_shows_the_next_choice_and_not_its_answer(page, server):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{server}/learn?lesson=critical-path")
    showing(page, "question 1")
    expect(page.locator(".rivals")).to_have_text("3 ready for the next step")
    expect(page.locator(".scene")).not_to_contain_text("Critical path")
    page.keyboard.press("3")
    showing(page, "answer 1")
    expect(page.locator(".rivals")).to_have_text("3 ready, by longest path ahead")
    expect(page.locator(".scene")).to_contain_text("Critical path")

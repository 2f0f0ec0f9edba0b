import random

import pytest
from playwright.sync_api import expect

import schedscope as ss
from schedscope.dashboard.learn.board import position
from schedscope.dashboard.learn.bundles import bundle, handout
from schedscope.engine.core.quantities import read_if_able
from schedscope.engine.teaching.rounds import ROUNDS
from support.homework import data_of
from support.layout import PHONE, resize
from support.lessons import changed, numbered

TYPED = {
    "duration": ["440", "7 min 20 s", "1.5H", "1,200 s", "0:07:20", "day 1 00:00:05", "−2 days"],
    "percent": ["12.5 %", "0.3"],
    "bytes": ["1.5 TB", "20"],
    "node": ["4 nodes", "1,024"],
    "number": ["-3.25", "5%"],
}
UNREAD = ["", "soon", "1,5", "2 s 5 s", "4 cats"]
CALL = """async ([module, name, calls]) => {
  const found = (await import(`schedscope/${module}.js`))[name];
  return JSON.parse(JSON.stringify(calls.map((each) => found(...each))));
}"""


def showing(page, state):
    page.wait_for_selector(f'.desk[data-showing="{state}"]', state="attached")


def test_homework_is_done_on_a_phone_saved_reopened_and_graded(page, tmp_path):
    wide = changed(("runtime (min)\n", "runtime (min),user,account,partition,project,comment\n"))
    (tmp_path / "lesson.toml").write_bytes(wide)
    made = ss.homework(tmp_path / "lesson.toml", ["a"], tmp_path, seed=1, rounds=[3])
    choice, number, moves = made.key["answer"]
    resize(page, PHONE)
    page.goto(made.files["a"].as_uri())
    page.get_by_label(choice).check()
    page.fill(".number input", number)
    expect(page.locator(".number p")).to_contain_text(f"Read as {number}")
    page.reload()
    expect(page.locator("#work-state")).to_contain_text("2 of 3 answered. Save")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    edges = "cells => cells.map((cell) => cell.getBoundingClientRect().right / innerWidth)"
    assert 0.5 < max(page.locator(".input td").evaluate_all(edges)) < 1

    page.click("#next")
    for made_so_far, move in enumerate(moves.split(",")):
        showing(page, f"move {made_so_far}")
        job, _, nodes = move.partition(":")
        page.dispatch_event("#game-wait" if job == "wait" else f'[data-job="{job}"]', "click")
        for node in filter(None, nodes.split(".")):
            page.click(f'[data-node="{node}"]')
    showing(page, "result")
    with page.expect_download() as saved:
        page.click("#save-answers")
    saved.value.save_as(tmp_path / "in" / saved.value.suggested_filename)
    assert ss.grade(tmp_path, tmp_path / "in").table["total"].tolist() == [3]

    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#work-state")).to_contain_text("0 of 3")
    for file, outcome in (("key.csv", "no answer file"), ("in/*", "3 of 3 answered. Saved")):
        with page.expect_file_chooser() as chooser:
            page.click("#open-answers")
        chooser.value.set_files(next(tmp_path.glob(file)))
        expect(page.locator(".homework")).to_contain_text(outcome)

    numbers_are_read_as_the_engine_reads_them(page)
    moves_are_taken_as_the_engine_takes_them(page, data_of(made.files["a"])["questions"][1])
    page.evaluate("localStorage.clear()")
    a_lesson_takes_a_number(page, tmp_path / "lesson.html")


def numbers_are_read_as_the_engine_reads_them(page):
    cases = [(text, unit) for unit, texts in TYPED.items() for text in (*texts, *UNREAD)]
    found = page.evaluate(CALL, ["learn/number", "readNumber", cases])
    assert found == pytest.approx([read_if_able(*case) for case in cases])


def moves_are_taken_as_the_engine_takes_them(page, question):
    rules, rng, games = question["parts"][0]["round"], random.Random(0), []
    jobs = tuple((job["submit"] // 60, job["size"], job["runtime"] // 60) for job in rules["jobs"])
    level, moves = ROUNDS[2]._replace(jobs=jobs), []
    while len(games) < 40:
        job = rng.choice(rules["jobs"])
        nodes = rng.choice([*rules["boxes"][str(job["size"])], [0], [0, 2, 5, 7], [0, 2, 8, 10]])
        move = "wait" if rng.random() < 0.3 else f"{job['job_id']}:{'.'.join(map(str, nodes))}"
        games.append(([*moves, move], position(level, ",".join([*moves, move]))))
        moves = [] if games[-1][1]["over"] else games[-1][1]["moves"]
    found = page.evaluate(CALL, ["homework/referee", "positionOf", [[rules, g[0]] for g in games]])
    for ours, (_, theirs) in zip(found, games, strict=True):
        for each in (ours, theirs):
            each["refusal"] = each["refusal"] and each["refusal"]["cause"]
        same = ["moves", "refusal", "over"] + ["now", "owners", "nextEvent"] * (not ours["over"])
        assert [ours[name] for name in same] == [theirs[name] for name in same]
    assert {"busy", "not a box", "started", None} <= {each["refusal"] for each in found}


def a_lesson_takes_a_number(page, path):
    content = numbered("short.mean_wait", "30 s")
    path.write_text(handout("lesson", content, bundle(content)), "utf-8")
    page.emulate_media(reduced_motion="reduce")
    page.goto(path.as_uri())
    for typed, verdict in (("7 min", "Right. "), ("6 min", "Not quite. ")):
        showing(page, "question 1")
        page.locator(".number input").press_sequentially(f"{typed}\n")
        expect(page.locator("#verdict")).to_have_text(verdict)
        expect(page.locator("#figure")).to_have_text(f"7 min 20 s. You said {typed}.")
        page.click("#lesson-next")
        page.get_by_text("Start again").click()

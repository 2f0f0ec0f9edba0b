"""Fat-trees and dragonflies in the player, in a report that needs no server."""

from playwright.sync_api import expect

from schedscope.dashboard.report.runs import run_report
from support.batch import J, run_jobs
from support.browser import open_replay, picture

MISPLACED = """() => {
  const { drawing, nodes } = schedscope.player.lanes[0].scene;
  const { width, height } = drawing.layout;
  return [...nodes.owner.keys()].filter((node) => {
    const [x, y] = drawing.centre(node);
    return drawing.nodeAt(x, y) !== node || !(0 < x && x < width && 0 < y && y < height);
  });
}"""


def test_each_node_has_its_own_place_and_a_selected_job_shows_its_switches(page, tmp_path):
    for topology, machine, words in (
        ("fat-tree", "1000", "Job 1: 9 leaf switches, joined at level 3"),
        ("dragonfly", "2x4x9", "Job 1: 36 routers in 9 groups"),
    ):
        run = run_jobs(
            [J(0, 10, 70), J(1, 10, 1)], source="tour", machine=machine, topology=topology
        )
        (report := tmp_path / f"{topology}.html").write_text(run_report(run), encoding="utf-8")
        open_replay(page, report.as_uri())
        before = picture(page)
        page.evaluate("schedscope.player.select('1')")
        expect(page.locator(".key.note")).to_have_text(words)
        assert picture(page) != before
        assert page.evaluate(MISPLACED) == []

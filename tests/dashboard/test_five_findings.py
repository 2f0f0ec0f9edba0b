"""Every report opens with at most five findings, and keeps the rest."""

import html
import re

import pytest

import schedscope as ss
from schedscope.dashboard.report import comparisons, history, page, runs, sweeps
from schedscope.engine.labs import MODULES
from schedscope.engine.sharing import from_query

ABOUT_ONE_JOB = re.compile("loses most|largest loss|They first differ")
CHANGES = {
    "batch": ("policy", "fcfs", "conservative"),
    "buffer": ("islands", 3, 5),
    "convex": ("algorithm", "greedy", "lp"),
    "feedback": ("tasks", 20, 30),
    "workflow": ("algorithm", "round-robin", "sandwich"),
}


@pytest.fixture
def findings_of(tmp_path, monkeypatch):
    """A result's report: its opening findings, and the further ones."""
    # The figures and the replay would take most of the time.
    monkeypatch.setattr(runs, "figures_of", lambda run: {"timeline": None})
    monkeypatch.setattr(comparisons, "comparison_figures", lambda *_: {})
    monkeypatch.setattr(sweeps, "sweep_figures", lambda *_: {})
    monkeypatch.setattr(history, "history_figures", lambda *_: {})
    monkeypatch.setattr(page, "_replays", lambda report: ([], []))

    def read(result):
        result.report(tmp_path / "out.html")
        text = (tmp_path / "out.html").read_text("utf-8").partition("<main")[2]
        parts = (re.search(f'(?s)id="{id}findings".*?</section>', text) for id in ("", "further-"))
        opening, further = (re.findall("<li>(.*?)</li>", part[0]) if part else [] for part in parts)
        assert 1 <= len(opening) <= 5 and (len(opening) == 5 or not further)
        assert text.index('id="findings"') < text.index('class="sentences"'), "nothing is before it"
        return [*map(html.unescape, opening)], [*map(html.unescape, further)]

    return read


@pytest.mark.parametrize("lab", MODULES)
def test_a_run_and_a_comparison_of_each_lab(lab, findings_of):
    run, (option, *values) = ss.simulate(from_query(lab, {}).source, lab), CHANGES[lab]
    opening, further = findings_of(run)
    assert {*run.findings()} - {*(run.trust.sentences() if run.trust else ())} <= {
        *opening,
        *further,
    }

    others = [run.vary(**{option: value}) for value in values]
    opening, further = findings_of(ss.compare(run, *others))
    assert not any(map(ABOUT_ONE_JOB.search, opening))
    kept = [line[13:] for line in opening + further if line.startswith("B against A: ")]
    assert kept and kept == ss.compare(run, others[0]).findings()[: len(kept)]
    if lab == "batch":
        assert [line[0] for line in opening] == [*"BCBCB"]
        assert any(map(ABOUT_ONE_JOB.search, further))


def test_a_pair_opens_with_totals_and_with_who_gains(findings_of):
    run = ss.simulate("tour", policy="fcfs")
    opening, further = findings_of(ss.compare(run, run.vary(policy="easy")))
    assert opening[0].startswith("Mean wait falls")
    assert any(re.match(r"Of \d+ users", line) for line in opening)
    assert [bool(ABOUT_ONE_JOB.search(line)) for line in further[-3:]] == [False, True, True]


def test_a_run_on_a_site_opens_with_the_waits_of_its_partitions(findings_of):
    opening, further = findings_of(ss.simulate("busy-site", site="busy-site", first=60))
    assert any(line.startswith("The mean wait by partition") for line in opening) and further


def test_a_sweep_a_search_and_a_history(findings_of):
    sweep = ss.sweep("tour", {"machine": [16, 24, 32, 48, 64]}, workers=1)
    search = ss.search("tour", {"machine": range(16, 65, 8)}, "mean_wait<=1h", workers=1)
    for result in sweep, search, ss.history("busy-site"):
        opening, further = findings_of(result)
        assert opening + further == result.findings()[: len(opening + further)]

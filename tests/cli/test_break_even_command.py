"""The break-even: its sentences for given curves, and the command on a case worked by hand."""

import json

import pytest

from schedscope.engine.studies.break_even import SCATTERED, BreakEven
from schedscope.engine.studies.sweep.outcomes import Outcome


def study(boxes, **more):
    """Scattered, the mean response is 10, 20, 30 and 40."""
    sides = {
        SCATTERED: [Outcome({"mean_response": value, **more}) for value in (10, 20, 30, 40)],
        "Boxes": [Outcome({"mean_response": value}) for value in boxes],
    }
    return BreakEven(None, "mean_response", [0, 0.2, 0.4, 1], sides)


@pytest.mark.parametrize(
    ("boxes", "share", "words"),
    [
        ((25, 25, 25, 25), 0.3, "about 30%: not at 20%, but at 40% and at each larger share"),
        ((5, 25, 35, 35), 0.7, "not at 40%, but at 100%. They are also ahead at 0%."),
        ((5, 5, 5, 5), 0, "at every communication share"),
        ((10, 20, 30, 40), None, "at no communication share"),
        ((25, 15, 35, 45), None, "at 20%, but not at a communication share of 100%"),
    ],
)
def test_the_sentence_says_only_what_the_curves_show(boxes, share, words):
    (sentence,) = study(boxes).findings()
    assert words in sentence and study(boxes).share("Boxes") == pytest.approx(share)


def test_a_lead_that_comes_from_killing_jobs_is_called_out():
    assert "at 0%, the run “Scattered” kills 3 more jobs" in study([25] * 4, killed=3).findings()[1]


def test_the_command_finds_the_share_worked_by_hand(cli, tmp_path):
    # From 10 s, nodes 0 and 2 of a line are free. The last job takes them at once and runs for
    # 100 (1 + share / 2) s, or waits 20 s for a box, or 5 s for an optical link.
    rows = [(10, 1), (30, 1), (10, 1), (30, 1), (100, 2)]
    (tmp_path / "log.csv").write_text(
        "submit,runtime,size\n" + "".join(f"0,{t},{n}\n" for t, n in rows)
    )
    words = "log.csv --machine 4 --topology mesh --comm-pattern neighbours --shares 0,25%,1"
    code, out, _ = cli("break-even", *words.split(), "--workers", 1, "--json", "--report", "r.html")
    expected = {"Boxes": 0.4, "Optical links (FSO 2)": 0.1}
    assert code == 0 and json.loads(out)["break_even"] == pytest.approx(expected)
    assert "about 40%" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--machine 128", "On a flat machine"),
        ("--machine 8x16 --shares 0.5", "two shares or more"),
        ("--machine 8x16 --shares 0,200%", "--shares"),
        ("--machine 8x16 --metric jobs", "--metric"),
    ],
)
def test_bad_input_is_refused(cli, words, said):
    code, _, err = cli("break-even", "tour", *words.split())
    assert code == 2 and said in err

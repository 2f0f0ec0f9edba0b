"""The lessons on sites and on placement, against figures worked by hand. Times are in minutes."""

import math
import tempfile
from functools import cache

import pytest

from schedscope.dashboard.learn.bundles import bundle
from schedscope.dashboard.lessons.shelf import Shelf
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute
from schedscope.engine.teaching.formulas import Formulas
from schedscope.engine.teaching.lesson import read_lesson
from schedscope.engine.teaching.rehearsal import rehearse, scenarios_of

STARTS = {
    "fair-share": {
        # In CPU-hours, physics has used 8 when A ends, and biology 4 when C ends.
        "equal": {"A": 0, "C": 60, "E": 90, "D": 110, "B": 130},
        # Physics has 8 of 12 and then 10.7 of 14.7, both under three quarters.
        "paid": {"A": 0, "C": 60, "D": 90, "B": 110, "E": 130},
        "brief": {"A": 0, "C": 60, "D": 90, "E": 110, "B": 130},
        "owner": {"A": 0, "C": 60, "E": 90},
    },
    "stranded-cores": {
        "base": {"A": 0, "B": 0, "C": 0, "D": 60, "E": 30},
        "cores": {"A": 0, "B": 0, "C": 0, "D": 60, "E": 30},
        "memory": {"A": 0, "B": 0, "C": 0, "D": 5, "E": 30},
        "open": {"A": 0, "B": 0, "C": 0, "D": 5, "E": 65},
    },
    "draining": {
        "drain": {"A": 0, "B": 180, "C": 50, "D": 210},
        "sudden": {"A": 0, "B": 40, "C": 70, "D": 70},
        "rolling": {"A": 0, "B": 240, "C": 50, "D": 70},
    },
    "placement": {"small": {"A": 0, "B": 0, "C": 12}, "compact": {"A": 0, "B": 0, "C": 40}},
}
# With a half-life of 15, 8 CPUs that run for ever come to this many CPU-minutes.
FULL = 8 * 15 / math.log(2)


@cache
def rehearsed(name):
    with rehearse(read_lesson(Shelf().content(name))) as ready:
        return ready


def changed(name, old, new):
    text = Shelf().content(name).decode()
    assert old in text
    return text.replace(old, new, 1).encode()


def starts(run):
    return dict(zip(run.jobs["job_id"], run.jobs["start"] / 60, strict=True))


@pytest.mark.parametrize("name", STARTS)
def test_jobs_start_when_worked_by_hand(name):
    assert {run: starts(rehearsed(name).runs[run]) for run in STARTS[name]} == STARTS[name]


@pytest.mark.parametrize("name", ["fair-share", "stranded-cores", "draining"])
def test_slurms_own_timers_move_no_start_by_more_than_a_pass(name):
    with scenarios_of(read_lesson(Shelf().content(name))) as scenarios:
        for run, expected in STARTS[name].items():
            found = starts(execute(scenarios[run].replace(policy="slurm")))
            assert found == pytest.approx(expected, abs=1), run


@pytest.mark.parametrize(
    ("name", "formula", "value"),
    [
        # Fair Tree gives three users 3/3, 2/3 and 1/3 of the weight.
        ("fair-share", "equal.priority[E](90 * minute)", 3000),
        ("fair-share", "equal.priority[D](90 * minute)", 2000),
        ("fair-share", "equal.priority[B](90 * minute)", 1000),
        ("fair-share", "paid.priority[D](90 * minute)", 3000),
        ("fair-share", "paid.share[biology]", 0.25),
        ("fair-share", "equal.usage[root](90 * minute) / hour", 12),
        ("fair-share", "brief.usage[physics](90 * minute) / minute", FULL * (1 / 4 - 1 / 64)),
        ("fair-share", "brief.usage[biology](90 * minute) / minute", FULL * (1 - 1 / 4)),
        # 8 GB are left on each of two nodes, which feed 2 of its idle cores at the usual 4 GB.
        ("stranded-cores", "base.stranded(5 * minute) * base.resources", 2 * (6 - 2)),
        ("stranded-cores", "cores.stranded(5 * minute) * cores.resources", 2 * (14 - 2)),
        ("stranded-cores", "base.utilization(10 * minute)", 6 / 24),
        ("stranded-cores", "base.node_memory[gpu1] - base.memory[C]", 24 * 1024),
        ("stranded-cores", "base.node_gpus[gpu1] + base.gpus[E] + base.node_gpus[cpu1]", 4),
        ("draining", "sudden.end[D] / minute", 180 + 60),
        ("draining", "(rolling.down_until - rolling.down_from) / minute", 120),
        # Half of 20 is tripled; or it grows by half, as does half of the 25 that B shares.
        ("placement", "small.runtime[C] / minute", 10 + 3 * 10),
        ("placement", "large.runtime[C] / minute", 10 + 1.5 * 10),
        ("placement", "large.slowed[B] / minute", 25 - 25 / 1.25),
        ("placement", "chatty.makespan / minute", 12 + 2 + 3 * 18),
        ("placement", "chatty.utilization", (10 + 2 * 40 + 2 * 56) / (4 * 68)),
        ("placement", "patient.utilization", (10 + 2 * 40 + 2 * 20) / (4 * 60)),
    ],
)
def test_a_figure_is_that_worked_by_hand(name, formula, value):
    assert Formulas(rehearsed(name).runs).number(formula) == pytest.approx(value)


def test_the_words_hold_those_figures():
    idle = rehearsed("draining").steps[2]
    assert (idle.choices, idle.right) == (["4", "8", "9.33"], 1)  # 4 x 140 min, less C's 2 x 40
    row = rehearsed("stranded-cores").steps[2].table[-1]
    assert row == ["E", "10 min", "6", "24 GB", "2", "30 min"]


@pytest.mark.parametrize(
    ("name", "formula", "message"),
    [
        ("fair-share", "equal.usage[physic](0)", "Did you mean 'physics'"),
        ("fair-share", "equal.share[bio1]", "no account 'bio1'"),
        ("fair-share", "equal.node_cpus[A]", "no node 'A'"),
        ("fair-share", "equal.priority[Z](0)", "no job 'Z'"),
        ("fair-share", "equal.priority[B](-1)", "cannot be negative"),
        ("fair-share", "equal.start[B](0)", r"run.priority\[job\]\(time\)"),
        ("fair-share", "equal.site", "no metric or option"),
        ("fair-share", "equal.down_from", "no metric or option"),
        ("placement", "small.priority[B](0)", "Only a run on a site"),
    ],
)
def test_a_question_that_a_run_cannot_answer_is_refused(name, formula, message):
    with pytest.raises(InputError, match=message):
        Formulas(rehearsed(name).runs).number(formula)


def test_a_colour_that_the_jobs_do_not_state_is_refused():
    with pytest.raises(InputError, match=r"coloured by 'qos'.*user, account"):
        bundle(changed("fair-share", 'colour = "account"', 'colour = "qos"'))


def test_a_lessons_site_reads_no_other_file_and_shows_no_path(tmp_path):
    (other := tmp_path / "more.conf").write_text("NodeName=secret CPUs=8\n")
    with pytest.raises(InputError, match=r"more\.conf"):
        bundle(changed("stranded-cores", "GresTypes=gpu", f"Include {other.as_posix()}"))
    bundled = bundle(Shelf().content("stranded-cores"))
    assert "gpu1" in bundled and tempfile.gettempdir() not in bundled

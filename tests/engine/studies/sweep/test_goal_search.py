import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute, get_lab
from schedscope.engine.studies.sweep import local
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.sweep.findings import trust
from schedscope.engine.studies.sweep.goals import parse_goal
from schedscope.engine.studies.sweep.outcomes import Outcome
from schedscope.engine.studies.sweep.plan import plan_sweep
from schedscope.engine.studies.sweep.runner import Runner
from schedscope.engine.studies.sweep.search import Search
from schedscope.engine.studies.sweep.sweep import Sweep
from support.sweeps import busy_log, write_log

LAB, TOUR = get_lab("batch"), BatchScenario(source="tour")


def searched(base, vary, *goals, **more):
    search = Search(base, [parse_axis(vary)], [parse_goal(goal, TOUR) for goal in goals], **more)
    with Runner(workers=1, fresh=True) as runner:
        search.run(runner)
    return search


@pytest.fixture
def meeting(tmp_path, monkeypatch):
    """A search in which exactly the machines that pass `test` have no wait."""

    def search(test, vary, **more):
        def run_cell(scenario, progress):
            return Outcome({"mean_wait": 0 if test(int(scenario.machine)) else 99, "rejected": 0})

        monkeypatch.setattr(local, "run_cell", run_cell)
        return searched(busy_log(tmp_path), vary, "mean_wait<1", **more)

    return search


@pytest.mark.parametrize(
    ("text", "limit"),
    [("p95_wait <= 2h", 7200), ("utilization>=80%", 0.8), ("utilization>0.8", 0.8), ("jobs≥3", 3)],
)
def test_a_limit_is_read_in_its_metrics_unit(text, limit):
    assert parse_goal(text, TOUR).limit == limit


def test_a_goal_in_words_keeps_an_abbreviation():
    assert str(parse_goal("gpu_utilization>=50%", TOUR)).startswith("GPU utilisation at least 50")


@pytest.mark.parametrize("text", ["p95_wait", "wait<2h", "p95_wait<soon", "utilization>80"])
def test_a_bad_goal_is_refused(text):
    with pytest.raises(InputError):
        parse_goal(text, TOUR)


def test_ten_jobs_of_seven_nodes_need_seventy_to_start_at_once(tmp_path):
    base = BatchScenario(source=write_log(tmp_path / "log.csv", [(0, 100, 7)] * 10))
    search = searched(base, "machine=7..500", "max_wait<=0")
    assert search.answer.value == "70"
    assert len(search.trials) < 30
    assert "smallest found" in search.findings()[0]


@pytest.mark.parametrize("threshold", [1, 2, 37, 38, 150, 199, 200])
def test_a_monotonic_threshold_is_found_exactly(meeting, threshold):
    assert meeting(lambda n: n >= threshold, "machine=1..200").answer.value == str(threshold)
    largest = meeting(lambda n: n <= threshold, "machine=1..200", largest=True)
    assert largest.answer.value == str(threshold)


def test_values_just_short_of_the_answer_are_tried(meeting):
    search = meeting(lambda n: n >= 100 or n in (97, 94), "machine=1..200")
    assert search.answer.value == "94"


def test_an_exhaustive_search_finds_a_lucky_value_and_reports_the_relapse(meeting):
    quick = meeting(lambda n: n >= 50 or n == 3, "machine=1..60")
    assert quick.answer.value == "50" and "might also meet" in quick.findings()[-1]
    whole = meeting(lambda n: n >= 50 or n == 3, "machine=1..60", exhaustive=True)
    assert (whole.answer.value, whole.untried) == ("3", 0)
    assert "not monotonic" in whole.findings()[1]


def test_a_machine_that_rejects_the_large_jobs_is_no_answer(tmp_path):
    base = BatchScenario(source=write_log(tmp_path / "log.csv", [(0, 100, 1), (0, 100, 8)]))
    search = searched(base, "machine=12,1..11", "max_wait<=0")
    assert search.answer.value == "9"
    assert search.trials[0].worst == (0,) and "rejects 1 job" in search.trials[0].note
    assert searched(base, "machine=1..12", "max_wait<=0", "rejected<=1").answer.value == "1"


def test_a_goal_must_hold_in_every_window_and_on_the_whole_log(tmp_path):
    base = busy_log(tmp_path)

    def worst(nodes):
        whole = base.replace(machine=nodes)
        return max(execute(each).metrics["mean_wait"] for each in (whole, *LAB.repeats(whole, 3)))

    search = searched(base, "machine=12..60:8", "mean_wait<=30", windows=3)
    expected = next(nodes for nodes in range(12, 61, 8) if worst(nodes) <= 30)
    assert search.answer.value == str(expected)
    assert execute(search.answer.scenario).metrics["mean_wait"] == worst(expected)


def test_an_unreachable_goal_names_the_nearest_miss(tmp_path):
    search = searched(busy_log(tmp_path), "machine=12,13,24", "mean_wait<=0")
    assert search.answer is None
    assert "The nearest is machine=24" in search.findings()[1]


def test_a_cancelled_search_keeps_the_values_it_finished_and_claims_no_answer(tmp_path):
    def listen(fraction, text):
        progress.cancelled = fraction > 0.4

    progress, goals = Progress(listen), [parse_goal("mean_wait<=1d", TOUR)]
    search = Search(busy_log(tmp_path), [parse_axis("machine=12..21")], goals)
    with pytest.raises(Cancelled), Runner(workers=1) as runner:
        search.run(runner, progress)
    assert list(search.trials) == [0, 1, 2, 3, 4]
    assert "stopped early" in search.findings()[0]


@pytest.mark.parametrize(
    ("vary", "advice"),
    [("machine=32..256:32", ["search between 128 and 160."]), ("machine=140..150", [])],
)
def test_a_coarse_answer_names_the_gap_in_which_the_limit_lies(meeting, vary, advice):
    found = meeting(lambda machine: machine >= 145, vary).findings()
    assert [line.partition("answer, ")[2] for line in found if "finer" in line] == advice


def test_a_stopped_sweep_says_that_the_model_is_not_yet_judged():
    def listen(fraction, text):
        progress.cancelled = fraction > 0

    progress, base = Progress(listen), BatchScenario(source="busy-site", first=30)
    sweep = Sweep(plan_sweep(base, [parse_axis("load=2..6")]))
    with Runner(workers=1, fresh=True) as runner:
        with pytest.raises(Cancelled):
            sweep.run(runner, progress)
        assert "is judged once all runs have ended" in trust(sweep)[0]
        sweep.run(runner)
    assert trust(sweep)[0].startswith("In the unchanged scenario (load=1)")

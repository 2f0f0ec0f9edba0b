"""Settings are chosen on the earlier part of a log, and judged on the later."""

import json
import shlex
from itertools import product
from random import Random

import pytest

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard.figures.tuning import tuning_figures
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.sweep.outcomes import Outcome
from schedscope.engine.studies.sweep.runner import Runner
from schedscope.engine.studies.tune import words
from schedscope.engine.studies.tune.tuning import EARLIER, Tuning
from support.random_sites import sacct_row, write_sacct, write_site
from support.sweeps import write_log

FEW = [
    "order=saf,lifo",
    "promote_after=default,5min",
    "predictor=requested",
    "backfill_order=queue",
]
SLOWDOWN = "mean_bounded_slowdown"


def crowded(folder, later_seed=1):
    """Thirty jobs before 2,000 s, and thirty others after."""
    rows = []
    for rng, since in ((Random(0), 0), (Random(later_seed), 2000)):
        times = range(since, since + 1800, 60)
        rows += [(at, rng.choice([10, 30, 400]), rng.choice([1, 3, 8])) for at in times]
    return write_log(folder / f"log-{later_seed}.csv", rows)


def tuned(log, **options):
    return ss.tune(log, **{"machine": 8, "split": 2000, "vary": FEW, "workers": 1} | options)


class MadeUp:
    """A backend with figures from a formula. It remembers the order of its runs."""

    def __init__(self, figures):
        self.figures, self.ran = figures, []

    def run(self, tasks, pulse):
        for key, scenario in tasks.items():
            self.ran.append(scenario)
            slowdown, longest, *killed = self.figures(scenario, bool(scenario.since))
            metrics = {SLOWDOWN: slowdown, "max_wait": longest, "killed": sum(killed)}
            yield key, Outcome(metrics | {"jobs": 30, "rejected": 0})

    def close(self):
        pass


def made_up(base, figures, vary=(), limit=None):
    tuning, backend = Tuning(base, None, limit, [*map(parse_axis, vary)]), MadeUp(figures)
    tuning.run(Runner(backend=backend, fresh=True))
    later = [bool(each.since) for each in backend.ran]
    assert later == sorted(later)
    return tuning


def test_the_choice_is_the_best_of_plain_runs_of_the_earlier_part(tmp_path):
    log, found = crowded(tmp_path), {}
    for order, after in [("fifo", None), *product(("saf", "lifo"), (None, "5min"))]:
        run = ss.simulate(log, machine=8, until=2000, order=order, promote_after=after)
        found[order, after] = run.metrics[SLOWDOWN], run.metrics["max_wait"]
    most = 2 * found["fifo", None][1]
    best = min((each for each in found if found[each][1] <= most), key=found.get)

    tuning = tuned(log)
    assert (tuning.chosen.get("order", "fifo"), tuning.chosen.get("promote_after")) == best
    row, later = tuning.table.iloc[0], tuning.run(0)
    assert row["chosen"] and (row[f"earlier_{SLOWDOWN}"], row["earlier_max_wait"]) == found[best]
    assert (later.metrics["jobs"], later.metrics[SLOWDOWN]) == (30, row[f"later_{SLOWDOWN}"])
    assert len(later.jobs) > 30  # it starts warm
    marked = {trace.name: trace for trace in tuning.figures()["later-part"].data}
    assert list(marked["Chosen"].y) == [row[f"later_{SLOWDOWN}"]]
    assert list(marked["Current"].y) == tuning.table.query("current")[f"later_{SLOWDOWN}"].tolist()


def test_other_later_jobs_change_nothing_about_the_choice(tmp_path):
    one, other = (tuned(crowded(tmp_path, seed)).table for seed in (1, 2))
    assert one.filter(regex="^(?!later)").equals(other.filter(regex="^(?!later)"))
    assert not one.filter(like="later").equals(other.filter(like="later"))


@pytest.mark.parametrize(
    ("earlier", "later", "limit", "verdict", "begins"),
    [
        ((5, 150), (6, 190), None, "held up", "Use queue order saf: on the later part"),
        ((5, 150), (6, 210), None, "over the limit", "The earlier part favours queue order saf"),
        ((5, 150), (9.9, 90), None, "no gain", "The earlier part favours queue order saf"),
        ((9.9, 90), (1, 90), None, "current kept", "Keep the current setting"),
        ((5, 210), (1, 90), None, "current kept", "Keep the current setting"),
        ((5, 90, 1), (1, 90), None, "current kept", "Keep the current setting"),
        ((12, 50), (12, 50), "1min", "held up", "Use queue order saf"),
        ((5, 70), (5, 50), "1min", "none found", "No setting that was tried keeps"),
    ],
)
def test_the_answer_says_how_the_choice_held_up(tmp_path, earlier, later, limit, verdict, begins):
    def figures(scenario, is_later):
        return (10, 100) if scenario.order == "fifo" else later if is_later else earlier

    vary = ["order=saf", "promote_after=default", *FEW[2:]]
    tuning = made_up(BatchScenario(source=crowded(tmp_path)), figures, vary, limit)
    assert words.verdict(tuning) == verdict
    assert words.answer(tuning).startswith(begins)
    assert words.findings(tuning)[0].startswith("The choice was made on the earlier part alone")


def test_a_gain_that_shrinks_is_owned_up_to_and_no_point_lies_under_the_choice(tmp_path):
    def figures(scenario, is_later):
        slowdown = {"fifo": 10, "saf": 9 if is_later else 4, "wfp": 8.99 if is_later else 6}
        return slowdown[scenario.order], 100

    vary = ["order=saf,wfp", "promote_after=default", *FEW[2:]]
    tuning = made_up(BatchScenario(source=crowded(tmp_path)), figures, vary)
    assert "The gain shrank from 60% to 10%." in words.answer(tuning)
    drawn = {
        part: sorted(y for trace in figure.data if trace.mode == "markers" for y in trace.y)
        for part, figure in tuning_figures(tuning).items()
    }
    assert drawn == {"earlier-part": [4, 6, 10], "later-part": [9, 10]}


def test_the_usual_settings_are_distinct_and_the_front_is_what_none_beats(tmp_path):
    rng = Random(0)

    def figures(scenario, _):
        return rng.uniform(1, 9), 8 * 3600 if scenario.order == "fifo" else rng.uniform(1, 9e4)

    tuning = made_up(BatchScenario(source=crowded(tmp_path)), figures)
    assert len(tuning.tried) == (1 + 3 * 4) * 3 * 2
    assert {each.promote_after for each in tuning.tried} == {None, "2h", "4h", "8h"}
    results = {each: tuning.result(each, EARLIER) for each in tuning.tried}
    beaten = {
        each
        for (each, own), other in product(results.items(), results.values())
        if other != own and other.slowdown <= own.slowdown and other.longest <= own.longest
    }
    assert set(tuning.front(EARLIER)) == results.keys() - beaten


def test_a_sites_weights_are_searched_and_only_what_slurm_can_do_is_chosen(tmp_path):
    site = {"nodes": [{"names": "n1", "cpus": 8, "memory": 8000}], "priority": {"age": 1000}}
    base = BatchScenario(
        source=write_sacct(tmp_path / "log.txt", [sacct_row(n, 9 * n, 50) for n in range(1, 31)]),
        site=write_site(tmp_path / "site.toml", site),
    )

    def figures(scenario, _):
        """A lower weight on age helps only once size has one, so it takes a second pass."""
        size = scenario.weight_job_size == 10_000
        gain = 5 * size + 2 * (size and scenario.weight_age == 100)
        return 1 if scenario.order == "saf" else 10 - gain, 100

    tuning = made_up(base, figures)
    assert tuning.changes(tuning.chosen) == {"weight_age": 100, "weight_job_size": 10_000}
    assert words.configuration(tuning)[1:] == [
        "PriorityWeightAge=100",
        "PriorityWeightJobSize=10000",
    ]
    assert any("Slurm has no setting for queue order saf" in s for s in words.findings(tuning))
    assert not any(each.weight_age == 1000 or each.weight_qos for each in tuning.tried)


def test_a_cancelled_tuning_chooses_nothing_and_resumes(tmp_path):
    base = BatchScenario(source=crowded(tmp_path), machine="8")
    first, again = (Tuning(base, vary=[*map(parse_axis, FEW)]) for _ in "ab")
    progress = Progress(lambda *_: setattr(progress, "cancelled", len(first.outcomes) > 1))
    with pytest.raises(Cancelled):
        first.run(Runner(1), progress)
    assert first.chosen is None and words.answer(first).startswith("Nothing is chosen yet")
    again.run(runner := Runner(1))
    assert again.complete and runner.reused == len(first.outcomes) == 2


def test_the_command_that_the_page_gives_prints_the_same_answer(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tuning = tuned(crowded(tmp_path), longest_wait="3h")
    command = shlex.split(words.command(tuning._tuning, "2000", "3h"))[1:]
    for flags in ([], ["--json"]):
        with pytest.raises(SystemExit, match="0"):
            main([*command, "--workers", "1", *flags])
    said, _, printed = capsys.readouterr().out.partition("{")
    found = json.loads("{" + printed)
    assert said.startswith(found["answer"]) and found["answer"] == tuning.findings()[0]
    assert (found["chosen"], found["later"]) == (tuning.chosen, {"jobs": 30, "limit": 10_800})


@pytest.mark.parametrize(
    ("options", "said", "option"),
    [
        ({"split": "2min"}, "leaves 2 jobs before it", "split"),
        ({"split": "soon"}, "Cannot tell when", "split"),
        ({"longest_wait": "long"}, "such as 2x", "longest_wait"),
        ({"longest_wait": "0x"}, "cannot be '0'", "longest_wait"),
        ({"vary": "load=1,2"}, "the same jobs", "vary"),
        ({"vary": "site=/etc"}, "the same site", "vary"),
        ({"vary": "order=best"}, "queue order", "vary"),
        ({"branch": "1h:order=saf"}, "Clear the branch", "branch"),
        ({"policy": "recorded"}, "has no settings", "policy"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, options, said, option):
    with pytest.raises(InputError, match=said) as refused:
        tuned(crowded(tmp_path), **options)
    assert refused.value.option == option

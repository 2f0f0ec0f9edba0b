import pytest

from schedscope.engine.labs import execute
from schedscope.engine.studies.papers.verdicts import Verdict
from support.papers import reproduce, verdicts_on


def test_the_genetic_speed_up_is_the_ratio_of_the_two_makespans():
    def briefly(scenario, progress):
        return execute(scenario.replace(generations=10), progress)

    result = reproduce("memo-genetic", run_of=briefly)
    makespan = result.results.curve("makespans", "Makespan")
    assert (makespan["Round robin"], makespan["HEFT"]) == (131, 80)
    assert result.results.value("gains", "Genetic", "Round robin") == 131 / makespan["Genetic"]
    assert not result.violations


@pytest.mark.parametrize(
    ("gain", "verdict"), [(1.2, Verdict.HOLDS), (1.1, Verdict.PARTLY), (0.9, Verdict.FAILS)]
)
def test_the_genetic_verdict_follows_the_speed_up(gain, verdict):
    assert verdicts_on("memo-genetic", lambda point: gain)[0] is verdict


@pytest.mark.parametrize(
    ("name", "favourite"), [("memo-caeft", "CAEFT"), ("memo-sandwich", "Sandwich")]
)
def test_a_claim_holds_only_if_its_favourite_wins(name, favourite):
    assert verdicts_on(name, lambda point: 1 + (point.series != favourite))[0] is Verdict.HOLDS
    assert verdicts_on(name, lambda point: 1)[0] is Verdict.FAILS

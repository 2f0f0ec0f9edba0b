import pytest

from schedscope.engine.studies.papers.verdicts import Verdict
from support.papers import verdicts_on

HOLDS, FAILS = Verdict.HOLDS, Verdict.FAILS


@pytest.mark.parametrize(
    ("efficiency", "verdicts"),
    [
        (lambda point: 1 - point.x / 40, [HOLDS, HOLDS]),
        (lambda point: 1 / point.x, [HOLDS, FAILS]),
        (lambda point: point.x / 40, [FAILS, FAILS]),
    ],
)
def test_the_efficiency_verdicts_follow_the_curve(efficiency, verdicts):
    assert verdicts_on("rizvi-efficiency", efficiency) == verdicts


def test_the_look_ahead_claims_hold_only_if_the_sorted_scheduler_wins():
    assert (
        verdicts_on("rizvi-lookahead", lambda point: 1 if point.scenario.sort else 3) == [HOLDS] * 3
    )
    assert verdicts_on("rizvi-lookahead", lambda point: 1) == [FAILS] * 3

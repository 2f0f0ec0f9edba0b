import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import Cancelled
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import MODULES
from schedscope.engine.sharing import from_query
from schedscope.engine.workers.places import HEAD_START, MOST_UNPLACED, Lane, Places, Turn
from schedscope.engine.workers.tasks import lane_of

LONG = HEAD_START + 1


def arriving(places, lane, seconds=LONG):
    """A turn that stays in line if it must wait, and that has worked `seconds` if not."""
    turn = Turn(lane)
    try:
        places.enter(turn, Progress(cancelled=True))
    except Cancelled:
        return turn
    turn.seconds = seconds
    return turn


def test_a_full_lane_holds_up_no_other_and_the_processes_are_bounded():
    places = Places(2)
    for lane in (Lane.FILE, Lane.SAMPLE):
        heavy = [arriving(places, lane) for _ in range(30)]
        placed = 2 * (lane is Lane.FILE)
        assert sum(turn.admitted for turn in heavy) == placed + MOST_UNPLACED
        assert sum(turn.must_pause for turn in heavy) == MOST_UNPLACED
    upload = arriving(places, Lane.BOUNDED)
    assert upload.admitted and not upload.must_pause
    assert arriving(places, Lane.BOUNDED).admitted
    assert not arriving(places, Lane.SWEEP).admitted


def test_places_go_in_order_of_arrival():
    places = Places(1)
    turns = [arriving(places, lane) for lane in (Lane.SAMPLE, Lane.SWEEP, Lane.FILE, Lane.SAMPLE)]
    while turns:
        assert [turn.placed for turn in turns] == [True] + [False] * (len(turns) - 1)
        places.leave(turns.pop(0))


def test_a_burst_of_short_work_needs_one_process_more_than_the_places():
    places = Places(2)
    assert sum(arriving(places, Lane.SAMPLE, 0.01).admitted for _ in range(30)) == 3


@pytest.mark.parametrize("lab", MODULES)
def test_each_lab_s_opening_run_has_the_lane_that_no_heavy_run_can_enter(lab):
    assert lane_of(from_query(lab, {})) is Lane.BOUNDED


def test_other_runs_have_the_lane_of_their_input():
    assert lane_of(from_query("convex", {"algorithm": "exact"})) is Lane.SAMPLE
    assert lane_of(BatchScenario(source="mine.csv")) is Lane.FILE
    assert lane_of(BatchScenario(source="teaching", site="slurm.conf")) is Lane.FILE

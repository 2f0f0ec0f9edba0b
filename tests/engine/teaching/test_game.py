from itertools import combinations

import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.teaching.game import goal_met, play, rival_run
from schedscope.engine.teaching.rounds import ROUNDS

FIRST, GAP, ROOM, HOLD, RUSH = ROUNDS


def waits(run):
    return ((run.jobs["start"] - run.jobs["submit"]) / 60).tolist()


@pytest.mark.parametrize(
    ("level", "solved", "fcfs", "easy"),
    [
        (FIRST, [0, 0, 0, 5], [0, 0, 0, 5], [0, 0, 0, 5]),
        (GAP, [0, 25, 0, 5, 0], [0, 25, 20, 15, 10], [0, 25, 0, 5, 0]),
        (ROOM, [0, 0, 0, 0, 0], [0, 0, 0, 0, 30], [0, 0, 0, 0, 30]),
        (HOLD, [15, 0, 5, 5], [0, 55, 60, 60], [0, 55, 0, 0]),
    ],
)
def test_waits_are_those_worked_by_hand(level, solved, fcfs, easy):
    game = play(level, level.solution)
    assert waits(game.run) == solved
    assert game.run.metrics["mean_wait"] == pytest.approx(60 * sum(solved) / len(solved))
    assert [waits(rival_run(level, policy)) for policy in ("fcfs", "easy")] == [fcfs, easy]


@pytest.mark.parametrize("level", ROUNDS, ids=lambda level: level.title)
def test_a_goal_can_be_reached_and_following_hints_in_order_is_fcfs(level):
    solved = play(level, level.solution)
    assert solved.over and solved.refusal is None and goal_met(level, solved.run)

    game = play(level, "")
    while not game.over:
        head, box = next(iter(game.hints.items()))
        move = f"{head}:{'.'.join(map(str, box))}" if box else "wait"
        game = play(level, ",".join([*game.moves, move]))
        assert game.refusal is None
    assert game.run.audit.passed
    assert waits(game.run) == waits(rival_run(level, "fcfs"))
    assert goal_met(level, game.run) == (level is FIRST)


@pytest.mark.parametrize(
    ("moves", "cause", "words", "nodes"),
    [
        ("C:0.1.2.3", "not submitted", "arrives at 5 min", ()),
        ("B:0.1.2", "wrong size", "needs 4 nodes, and you chose 3", (0, 1, 2)),
        ("B:", "wrong size", "you chose 0", ()),
        ("B:0.1.2.4", "not a box", "4×1 or 2×2 or 1×4", (0, 1, 2, 4)),
        ("B:0.1.4.5,A:4.5.6.7.8.9.10.11", "busy", "B holds 2 of those nodes until 10 min", (4, 5)),
        ("B:0.1.4.5,B:2.3.6.7", "started", "already started", ()),
        ("wait,wait", "stuck", "Start a job", ()),
        (FIRST.solution + ",wait", "over", "no move to make", ()),
    ],
)
def test_an_illegal_move_is_explained_and_changes_nothing(moves, cause, words, nodes):
    game = play(FIRST, moves)
    assert (game.refusal.cause, game.refusal.nodes) == (cause, nodes)
    assert words in game.refusal.text
    before = play(FIRST, moves.rpartition(",")[0])
    assert (game.moves, game.now, game.hints) == (before.moves, before.now, before.hints)


def test_two_nodes_are_legal_just_when_they_are_neighbours():
    level = FIRST._replace(machine="4x3", jobs=((0, 2, 10),))
    for a, b in combinations((0, 1, 2, 3, 4, 5, 8, 11), 2):
        across, down = (b % 4 - a % 4) % 4, (b // 4 - a // 4) % 3
        near = (across in (1, 3) and not down) or (down and not across)
        game = play(level, f"A:{a}.{b}")
        assert game.over == game.run.audit.passed == bool(near), (a, b)


def test_a_box_may_wrap_round_both_edges():
    assert play(FIRST, "B:0.3.12.15").refusal is None


def test_waiting_goes_to_the_next_arrival_or_end():
    game = play(GAP, "A:0.1.2.3.4.5.6.7.8.9.10.11")
    assert (game.now, game.next_event, game.hints) == (300, 600, {"B": []})
    game = play(GAP, ",".join([*game.moves, "wait", "wait", "wait"]))
    assert (game.now, game.next_event) == (1200, 1800)


@pytest.mark.parametrize("moves", ["A", "A:1.", "Z:0", "A:16", "wait," * 200 + "wait"])
def test_damaged_moves_are_refused(moves):
    with pytest.raises(InputError, match="Restart the round"):
        play(FIRST, moves)

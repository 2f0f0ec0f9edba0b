"""The rounds of the game. Each job runs for exactly the time that it asks for."""

from typing import NamedTuple

RIVALS = {"fcfs": "FCFS", "easy": "EASY"}


class Round(NamedTuple):
    title: str
    brief: str
    machine: str
    jobs: tuple[tuple[int, int, int], ...]  # minute of arrival, nodes, minutes; named A, B, C...
    rival: str  # the policy to measure up to
    to_win: bool  # whether to beat it, or only to match it
    solution: str  # moves that reach the goal
    moral: str

    @property
    def goal(self) -> str:
        return f"{'beat' if self.to_win else 'match'} {RIVALS[self.rival]}"


ROUNDS = (
    Round(
        "First moves",
        "Give each job a box of free nodes as soon as you can.",
        "4x4",
        ((0, 8, 20), (0, 4, 10), (5, 4, 20), (5, 4, 10)),
        "fcfs",
        False,
        "A:0.1.2.3.4.5.6.7,B:8.9.10.11,C:12.13.14.15,wait,D:8.9.10.11",
        "When the machine is full, someone has to wait.",
    ),
    Round(
        "Fill the gap",
        "A large job will not fit for a while. The others need not wait behind it.",
        "4x4",
        ((0, 12, 30), (5, 8, 20), (10, 4, 10), (15, 2, 10), (20, 2, 10)),
        "fcfs",
        True,
        "A:0.1.2.3.4.5.6.7.8.9.10.11,wait,C:12.13.14.15,wait,wait,D:12.13,E:14.15,wait,"
        "B:0.1.2.3.4.5.6.7",
        "Small jobs can use a gap at no cost to the head of the queue. That is all that EASY does.",
    ),
    Round(
        "Leave room",
        "Look at who ends when, and at who is coming. A box may wrap round the edges.",
        "4x4",
        ((0, 4, 10), (0, 4, 40), (0, 4, 10), (0, 4, 40), (10, 8, 20)),
        "easy",
        True,
        "A:0.1.2.3,B:4.5.6.7,C:12.13.14.15,D:8.9.10.11,E:0.1.2.3.12.13.14.15",
        "Jobs that end together should stand together, so that they leave one large hole.",
    ),
    Round(
        "Hold back",
        "You can see what is coming, and EASY cannot. Must a job start just because it fits?",
        "4x4",
        ((0, 4, 60), (5, 16, 10), (10, 4, 10), (10, 8, 10)),
        "easy",
        True,
        "wait,B:0.1.2.3.4.5.6.7.8.9.10.11.12.13.14.15,wait,wait,A:0.1.2.3,C:4.5.6.7,"
        "D:8.9.10.11.12.13.14.15",
        "Leaving nodes idle can pay, but only for a scheduler that knows the future.",
    ),
    Round(
        "Rush hour",
        "A larger machine, and everything at once: who starts, where, and when to hold back.",
        "6x4",
        ((0, 6, 40), (0, 4, 15), (5, 12, 20), (10, 8, 30), (15, 18, 10), (20, 4, 25)),
        "easy",
        True,
        "A:0.1.2.3.4.5,B:6.7.12.13,C:8.9.10.11.14.15.16.17.20.21.22.23,wait,wait,wait,"
        "E:6.7.8.9.10.11.12.13.14.15.16.17.18.19.20.21.22.23,wait,D:6.7.8.9.12.13.14.15,"
        "F:10.11.16.17",
        "Letting a short job go first lowers the mean wait. See who paid for it.",
    ),
)

"""A plan and its runs, which fill in as it goes. It can be read from another thread meanwhile."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from ...batch.scenario import BatchScenario
from ...core.errors import InputError, unknown
from ...core.progress import Progress
from ...core.scenario import Scenario
from ...core.stored import located
from ...core.units import listing
from ...fingerprint import run_key
from ...labs import get_lab
from ...traces.demand import compounded, stacked
from ...traces.trust.verdict import Trust
from ...traces.trust.what_ifs import unchanged
from ..sweep.goals import parse_goal
from ..sweep.outcomes import Outcome, figure, recall
from ..sweep.runner import Runner
from .candidates import candidates_of
from .costs import Meter
from .decision import Answer, Decision, decide
from .horizon import AHEAD_WORKLOADS, QUARTERS, Crossing
from .model import FEWEST_WORKLOADS, Plan
from .results import Results

STRESS = "+25%"  # the demand at which the best two are compared again


def measures(base: BatchScenario) -> list[str]:
    """The metrics by which its options can be ranked."""
    metrics = get_lab("batch").metrics.items()
    return [name for name, m in metrics if m.better and (not m.needs or getattr(base, m.needs))]


def _on(scenario: BatchScenario, workload: int) -> BatchScenario:
    """Each has its own failures too, or their luck would pass for an option's effect."""
    return scenario.replace(resample=workload, seed=(1000 * scenario.seed + workload) % 2**32)


def _with_demand(scenario: BatchScenario, demand: str) -> BatchScenario:
    return scenario.replace(demand=stacked(scenario.demand, demand))


class Study:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.candidates = plan, candidates_of(plan)
        self.base = base = self.candidates[0].scenario
        if plan.measure not in (usable := measures(base)):
            raise unknown("measure", plan.measure, usable, "measure")
        self._cells = [
            [_on(each.scenario, n + 1) for n in range(plan.workloads)] for each in self.candidates
        ]
        self._with_demand = cache(_with_demand)  # every sentence about growth asks again
        self.goal = parse_goal(plan.goal, base) if plan.goal else None
        if plan.growth:
            with located("growth", "growth"):
                get_lab("batch").check(self._grown(0, 1, compounded(plan.growth, 1)))
        self.meter = Meter(plan, base)
        self.real = unchanged(base)  # whose run shows how far to trust the rest
        self.outcomes: dict[Scenario, Outcome] = {}
        self.complete = False

    def run(self, runner: Runner, progress: Progress | None = None) -> None:
        """When it is cancelled, the finished runs stay."""
        watcher = progress or Progress()

        def obtain(wanted: Sequence[Scenario], doing: str, since: float, until: float) -> None:
            def report(done: int, total: int, news: str) -> None:
                text = f"{doing}: {done:,} of {total:,} runs{news}"
                watcher.report(since + (until - since) * done / total, text)

            runner.obtain(wanted, self.outcomes, report)

        self._work(obtain)

    def recall(self) -> None:
        """Take the outcomes that were stored earlier, and run nothing."""

        def obtain(wanted: Sequence[Scenario], *_: object) -> None:
            self.outcomes |= {each: known for each in wanted if (known := recall(run_key(each)))}
            if not self.outcomes.keys() >= {*wanted}:
                raise LookupError

        with suppress(LookupError):
            self._work(obtain)

    def _work(self, obtain: Callable[[Sequence[Scenario], str, float, float], None]) -> None:
        """Workload by workload, so that the first ranges come early."""
        main = [self.real, *(cell for column in zip(*self._cells, strict=True) for cell in column)]
        share, first = 0.5 if self.plan.growth else 0.8, 1 + len(self.candidates)
        obtain(main[:first], "Trying each option", 0, share * first / len(main))
        if error := self.outcomes[main[1]].error:
            raise InputError(f"The baseline cannot be run. {error}")
        obtain(main, "Comparing the options", 0, share)
        if results := self.results():
            stressed = [cell for row in self._stressed(self.decision(results)) for cell in row]
            obtain(stressed, "Trying more demand", share, share + 0.2)
        done = share + 0.2
        while wanted := [cell for _, cell in self._crossings() if cell]:
            obtain(wanted, "Looking ahead", done, done := done + (1 - done) / 4)
        self.complete = True

    @property
    def trust(self) -> Trust | None:
        known = self.outcomes.get(self.real)
        return Trust.from_plain(known.trust) if known and known.trust else None

    def results(self) -> Results | None:
        """None until enough workloads are done."""
        rows = range(len(self.candidates))
        return self._results(rows, self._cells) if self.real in self.outcomes else None

    def _results(self, rows: Iterable[int], cells: list[list[BatchScenario]]) -> Results | None:
        columns = [[self.outcomes.get(each) for each in c] for c in zip(*cells, strict=True)]
        done = [[each for each in column if each] for column in columns if all(column)]
        if len(done) < FEWEST_WORKLOADS:
            return None
        candidates = [self.candidates[row] for row in rows]
        return Results(candidates, list(zip(*done, strict=True)), self.meter)

    def decision(self, results: Results) -> Decision:
        return decide(self.plan, results, self.goal, self.trust)

    def _grown(self, row: int, workload: int, demand: str) -> BatchScenario:
        return self._with_demand(self._cells[row][workload - 1], demand)

    def _stressed(self, decision: Decision) -> list[list[BatchScenario]]:
        rows = decision.ranked[:2] if decision.answer is Answer.CHOICE else []
        workloads = range(1, min(self.plan.workloads, AHEAD_WORKLOADS) + 1)
        return [[self._grown(row, n, STRESS) for n in workloads] for row in rows]

    def stress(self, decision: Decision) -> Results | None:
        """Of the choice and any runner-up, with more demand."""
        cells = self._stressed(decision)
        return self._results(decision.ranked[:2], cells) if cells else None

    def _crossings(self) -> list[tuple[Crossing, BatchScenario | None]]:
        """By candidate, then workload: how far each has come, and the run that it needs next."""
        if not (self.plan.growth and (goal := self.goal)):
            return []
        found = []
        for row, cells in enumerate(self._cells):
            for workload, today in enumerate(cells[:AHEAD_WORKLOADS], 1):
                crossing, cell = Crossing(round(self.plan.costs.lifetime * QUARTERS)), None
                while cell is None and (quarter := crossing.next) is not None:
                    demand = compounded(self.plan.growth, quarter / QUARTERS)
                    cell = self._grown(row, workload, demand) if quarter else today
                    if outcome := self.outcomes.get(cell):
                        crossing.met[quarter] = goal.is_met(figure(outcome, goal.metric))
                        cell = None
                found.append((crossing, cell))
        return found

    def horizons(self) -> list[list[float]]:
        """By candidate and workload, the years until the goal is missed. Empty until all are in."""
        years = [crossing.years for crossing, _ in self._crossings()] if self.complete else []
        each = len(years) // len(self.candidates)
        return [years[at : at + each] for at in range(0, len(years), each or 1)]

    @property
    def notes(self) -> list[str]:
        """What each candidate's first run says of its input. Any that some lack say whose."""
        whose: dict[str, list[str]] = {}
        for candidate, cells in zip(self.candidates, self._cells, strict=True):
            for note in self.outcomes.get(cells[0], Outcome()).notes:
                whose.setdefault(note, []).append(candidate.name)
        return [
            note if names[0] == self.candidates[0].name else f"For {listing(names, 3)}: {note}"
            for note, names in whose.items()
        ]

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(each.error for each in [*self.outcomes.values()] if each.error))

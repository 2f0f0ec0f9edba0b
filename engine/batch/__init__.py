"""The batch lab: jobs queue for a flat machine, a network or a site.

    Jobs + Calendar + Allocator + rules -> Engine (State) -> Journal -> Run

Start at `scheduling/backfill.py`, which is FCFS, EASY and conservative backfilling in one pass, or
for a site at `scheduling/slurm/scheduler.py`. Imports run down this list:

- `agents/`, `subclassing.py`: agents, and the built-in policies as plug-ins
- `results/`, `audit/`: from the journal to a Run, its metrics and its causes of waiting; the checks
- `simulation.py`: a scenario's options become rules, which each branch changes
- `logged.py`, `preparation.py`, `on_site/`: from a log to the jobs, and to what they ask of a site
- `scheduling/`, `predictors/`, `plugin_view.py`: policies, queue orders and estimates
- `kernel/`: the `State` and its actions, the `Journal`, and the `Engine` that keeps the clock
- `allocators/`: the free resources over time, for each kind of machine
- `topology/`: geometry, routes, and a graph for the audit
- `model/`: immutable inputs, and the kinds of step

Every part keeps to these rules:

- The caller owns the loop. `Engine.advance` may stop before a decision, which the caller then
  makes, as the game does. `fork` is a deep copy that shares whatever subclasses `Shared`, so state
  belongs in plain objects, never in a closure or a generator.
- Only `State`'s methods change the cluster, and each writes its own step. A timer carries its
  job's attempt number, which cancels it when the job is stopped.
- Only the engine holds true runtimes and future failures. A part that needs a runtime asks
  `Hindsight`, and the run then lists that among its assumptions.
- Policies do no arithmetic on free resources. They ask a `Plan`: `Shadow` for one reservation,
  and `Timetable` for more.
- Jobs are numbered as they become eligible, which is the order of `Run.jobs` too. Its `row` gives
  the log's order where that differs. A cap or feedback moves arrivals but keeps the numbers, so
  queues go by `Job.turn`, and finished runs by `turn_step`.
- On a site, the machine's "nodes" are CPUs, jobs are numbered as submitted, and the scheduler
  works on *entries*: a job in one of its partitions.
- A warm-up's jobs are in `Run.jobs`, but in no figure. Use `counted` or `counted_only`.
- A job may start more than once. In `by_segment(run)`, each row is one attempt.
"""

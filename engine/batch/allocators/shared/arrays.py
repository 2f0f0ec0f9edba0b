"""The tables that node selection and the backfill plan work on, and the names of their columns.

A *set* of nodes is a row of words, with BITS nodes in each.
"""

from typing import Any, NamedTuple

# Of `Tables.nodes`. A node's shares are the rows FIRST to FIRST + HELD of `shares` and `ends`.
CPUS, WEIGHT, PLACE, THREADS, LEAF, FIRST, HELD = range(7)
# Of `Tables.shares`, after which come its resources. In `Tables.taken` the first is the node.
JOB, RANK, AMOUNTS = range(3)
NODE = 0
# Of `Tables.shapes`. Its nodes are `pools[POOL:POOL_END]`.
MIN_NODES, MAX_NODES, TOTAL, LEAST, MOST, STEP, PER_NODE, PER_CPU, GPUS, GPU_COLUMN = range(10)
EXCLUSIVE, RESERVATION, PARTITION, POOL, POOL_END = range(10, 15)
POOL_SET = 15  # its row in `Readiness.pools`
FEWEST = 16  # nodes that could hold it
NEED = 17  # the same for shapes that need the same of each node
SPREAD = 18  # it takes the emptiest nodes
PREEMPTOR = 19  # its row in `Tables.preempts`, or -1
RULE = 20  # by which its nodes are chosen:
RUNS, TREE, DRAGONFLY = range(3)
# Of `Tables.switches`, as in `sites.switches.Tree`. From LIGHTEST on they are for work.
PARENT, LEVEL, TOP, LIGHTEST, OPEN_NODES, OPEN_CPUS, USED, TURN = range(8)
# The rows of `Tables.work`. A FAVOURED node comes before others of its weight.
CANDIDATE, OFFER, RUN_START, RUN_END, RUN_CPUS, KEPT, OPEN, FAVOURED = range(8)

BITS = 63  # so that a word is never negative
HEAVIEST = 2**62
NOW = -1.0  # as a time: before any running job has ended
NEVER = float("inf")
MOMENT = 1e-3  # seconds; enough to make a start later than now

Array = Any  # NumPy's where the kernels are compiled, and else a memoryview, which is quicker


class Tables(NamedTuple):
    nodes: Array
    free: Array  # by node and resource
    shares: Array  # what running jobs hold of each node, soonest end first
    ends: Array
    shapes: Array  # a row for each distinct request
    pools: Array
    preempts: Array  # by the preemptor's and the running job's rank
    taken: Array  # the last choice of nodes
    work: Array
    changed: Array  # how often a node has changed, and then the latest such nodes, in a ring
    switches: Array  # None if the site has none


class Access(NamedTuple):
    """By node, what keeps a job off it."""

    closed: Array  # it is out of service, or kept for a job that comes first
    booked: Array  # it is spoken for before the job's time limit


class Readiness(NamedTuple):
    """When each node will have enough for a need. Rows last between passes, and needs share them.

    `levels` are sets: the first has the nodes that are ready now, and each other one adds those
    that are ready a fixed time later. They only save work, and decide nothing.
    """

    known: Array  # by row: its need, the changes that it has seen, and its `Pass.epoch`
    times: Array  # by row and node
    levels: Array
    pools: Array  # sets
    smallest: Array


class Plan(NamedTuple):
    """Which nodes are not booked when. Slot i lasts from `times[i]` until the next."""

    size: Array  # the number of slots
    times: Array
    rows: Array  # by slot: its row in these two
    unbooked: Array  # sets
    reopens: Array  # whether a booking ends as it begins
    sets: Array  # for work


CLEAR, CHOSEN, WITNESS = range(3)  # the rows of `Plan.sets`


class Pass(NamedTuple):
    now: float
    horizon: float  # no later start is booked
    resolution: float  # 0 for exact times, and then running jobs are freed one by one
    rate: float  # levels in a second
    epoch: int  # whole levels from time 0 until now
    first_word: int  # the words that hold the nodes of this plan
    end_word: int


class Waiting(NamedTuple):
    """The jobs of a pass, and the running jobs that they wait for."""

    shapes: Array
    limits: Array
    kinds: Array  # the same for jobs of one shape and time limit
    books: Array  # one that may not can still start now
    bounds: Array  # by kind: a time before which it cannot start
    left: Array  # by partition: how many more jobs may book
    ends: Array  # of each running job on each of its nodes, soonest first
    holders: Array  # for each of those: job << 32 | rank << 16 | node

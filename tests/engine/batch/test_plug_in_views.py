"""What plug-ins are shown, where I/O needs and long queues meet them."""

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from support.batch import J, run_jobs, starts

LINE = {"machine": "8", "topology": "mesh", "io_at": "2,6"}


def test_the_queue_is_sorted_again_after_a_policy_has_disturbed_it():
    @ss.register
    class Untidy(ss.Policy):
        def schedule(self, cluster):
            if cluster.arrivals and (spot := cluster.fit(cluster.queue[0])):
                cluster.start(cluster.queue[0], spot)
            elif not cluster.running:
                cluster.start(cluster.queue[-1], cluster.fit(cluster.queue[-1]))
            cluster.queue.reverse()

    jobs = [J(0, 10, 9), J(1, 10, 5), J(2, 10, 7), J(3, 10, 6), J(10, 10, 8)]
    assert starts(jobs, machine=9, policy="untidy", order="smallest")[1] == 10


def test_a_placement_is_asked_only_about_real_jobs():
    asked = set()

    @ss.register
    class Nosy(ss.Placement):
        def choose(self, openings):
            asked.add((openings.job.index, openings.job.estimate))
            return next(iter(openings))

    run_jobs([J(0, 10, 3), J(0, 5, 2, io_pins="2")], **LINE, placement="nosy")
    assert asked == {(0, 10), (1, 5)}


def test_an_explanation_follows_an_order_that_reads_io_needs():
    @ss.register
    class IoFirst(ss.Order):
        def key(self, job, now):
            return not job.io

    jobs = [J(0, 10, 3), J(1, 5, 1), J(1, 5, 2, io_pins="2")]
    run = run_jobs(jobs, **LINE, policy="fcfs", order="io-first")
    assert LAB.explain(run, 1, 4).endswith("may not overtake job 3.")

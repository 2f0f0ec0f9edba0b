"""One plug-in of each kind. Try them with:

schedscope run tour --machine 8x16 --plugin examples/my_plugins.py --policy greedy
schedscope --plugin examples/my_plugins.py
"""

import networkx as nx

import schedscope as ss


@ss.register
class Greedy(ss.Policy):
    """Start whatever fits, and reserve nothing."""

    def schedule(self, cluster: ss.Cluster) -> None:
        for job in list(cluster.queue):
            if allocation := cluster.fit(job):
                cluster.start(job, allocation)


@ss.register
class LeastWork(ss.Order):
    """Least processor time first."""

    power = ss.Parameter(1.0, "The power to which a job's size is raised.", least=0, most=4)

    def key(self, job: ss.Job, now: float) -> float:
        return job.size**self.power * job.estimate


@ss.register
class LastFit(ss.Placement):
    """The box with the highest origin."""

    def choose(self, openings: ss.Openings) -> ss.Box:
        return max(openings, key=lambda box: box.origin)


@ss.register
class LastRun(ss.Predictor):
    """As long as the user's last job ran."""

    def __init__(self, scenario: object) -> None:
        self.last: dict[str, float] = {}

    def predict(self, job: ss.Job) -> float | None:
        return self.last.get(job.user)

    def learn(self, job: ss.Job, runtime: float) -> None:
        self.last[job.user] = runtime


@ss.register
class Hypercube(ss.Network):
    """Nodes are linked if their numbers differ in one bit."""

    def build(self, nodes: int) -> nx.Graph:
        return nx.hypercube_graph(max(1, (nodes - 1).bit_length()))

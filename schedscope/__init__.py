"""A scheduling laboratory.

>>> import schedscope as ss
>>> run = ss.simulate("teaching", machine="4x4", policy="easy", fso=2)
>>> run.audit.passed
True

Only the names here are public. Each is imported when first used, so `import schedscope` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.comparisons import Comparison as Comparison
    from .api.comparisons import compare as compare
    from .api.history import History as History
    from .api.history import history as history
    from .api.homework import Grades as Grades
    from .api.homework import Homework as Homework
    from .api.homework import grade as grade
    from .api.homework import homework as homework
    from .api.logs import Log as Log
    from .api.logs import fetch as fetch
    from .api.logs import inspect as inspect
    from .api.papers import Reproduction as Reproduction
    from .api.papers import reproduce as reproduce
    from .api.plans import Plan as Plan
    from .api.plans import plan as plan
    from .api.runs import Run as Run
    from .api.runs import simulate as simulate
    from .api.server import serve as serve
    from .api.sites import FittedSite as FittedSite
    from .api.sites import Site as Site
    from .api.sites import fit as fit
    from .api.sites import site as site
    from .api.sweeps import Search as Search
    from .api.sweeps import Sweep as Sweep
    from .api.sweeps import search as search
    from .api.sweeps import sweep as sweep
    from .api.telescope import Sizing as Sizing
    from .api.telescope import size as size
    from .api.tuning import Tuning as Tuning
    from .api.tuning import tune as tune
    from .engine.batch.agents.decisions import Agent as Agent
    from .engine.batch.allocators.boxes.placement.base import Box as Box
    from .engine.batch.allocators.boxes.placement.base import Openings as Openings
    from .engine.batch.allocators.boxes.placement.base import Placement as Placement
    from .engine.batch.model.job import Job as Job
    from .engine.batch.plugin_view import Cluster as Cluster
    from .engine.batch.plugin_view import Policy as Policy
    from .engine.batch.predictors.base import Predictor as Predictor
    from .engine.batch.scheduling.orders import Biggest as Biggest
    from .engine.batch.scheduling.orders import FairShare as FairShare
    from .engine.batch.scheduling.orders import Fifo as Fifo
    from .engine.batch.scheduling.orders import Lifo as Lifo
    from .engine.batch.scheduling.orders import Order as Order
    from .engine.batch.scheduling.orders import Saf as Saf
    from .engine.batch.scheduling.orders import Shortest as Shortest
    from .engine.batch.scheduling.orders import Smallest as Smallest
    from .engine.batch.scheduling.orders import Wfp as Wfp
    from .engine.batch.subclassing import Conservative as Conservative
    from .engine.batch.subclassing import Easy as Easy
    from .engine.batch.subclassing import Fcfs as Fcfs
    from .engine.batch.topology.graph import Network as Network
    from .engine.core.errors import InputError as InputError
    from .engine.core.parameters import Parameter as Parameter
    from .engine.plugins import register as register

__version__ = "0.3.0"

_HOMES = {
    "Agent": ".engine.batch.agents.decisions",
    "Biggest": ".engine.batch.scheduling.orders",
    "Box": ".engine.batch.allocators.boxes.placement.base",
    "Cluster": ".engine.batch.plugin_view",
    "Comparison": ".api.comparisons",
    "Conservative": ".engine.batch.subclassing",
    "Easy": ".engine.batch.subclassing",
    "FairShare": ".engine.batch.scheduling.orders",
    "Fcfs": ".engine.batch.subclassing",
    "Fifo": ".engine.batch.scheduling.orders",
    "FittedSite": ".api.sites",
    "Grades": ".api.homework",
    "History": ".api.history",
    "Homework": ".api.homework",
    "InputError": ".engine.core.errors",
    "Job": ".engine.batch.model.job",
    "Lifo": ".engine.batch.scheduling.orders",
    "Log": ".api.logs",
    "Network": ".engine.batch.topology.graph",
    "Openings": ".engine.batch.allocators.boxes.placement.base",
    "Order": ".engine.batch.scheduling.orders",
    "Parameter": ".engine.core.parameters",
    "Placement": ".engine.batch.allocators.boxes.placement.base",
    "Plan": ".api.plans",
    "Policy": ".engine.batch.plugin_view",
    "Predictor": ".engine.batch.predictors.base",
    "Reproduction": ".api.papers",
    "Run": ".api.runs",
    "Saf": ".engine.batch.scheduling.orders",
    "Search": ".api.sweeps",
    "Shortest": ".engine.batch.scheduling.orders",
    "Site": ".api.sites",
    "Sizing": ".api.telescope",
    "Smallest": ".engine.batch.scheduling.orders",
    "Sweep": ".api.sweeps",
    "Tuning": ".api.tuning",
    "Wfp": ".engine.batch.scheduling.orders",
    "compare": ".api.comparisons",
    "fetch": ".api.logs",
    "fit": ".api.sites",
    "grade": ".api.homework",
    "history": ".api.history",
    "homework": ".api.homework",
    "inspect": ".api.logs",
    "plan": ".api.plans",
    "register": ".engine.plugins",
    "reproduce": ".api.papers",
    "search": ".api.sweeps",
    "serve": ".api.server",
    "simulate": ".api.runs",
    "site": ".api.sites",
    "size": ".api.telescope",
    "sweep": ".api.sweeps",
    "tune": ".api.tuning",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'schedscope' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]

import gc

import pytest
from hypothesis import HealthCheck, Phase, settings

from schedscope.engine.batch.allocators.boxes.placement import PLACEMENTS
from schedscope.engine.batch.predictors import PREDICTORS
from schedscope.engine.batch.scheduling import POLICIES
from schedscope.engine.batch.scheduling.orders import ORDERS
from schedscope.engine.batch.topology.kinds import TOPOLOGIES
from support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a simulation takes minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Whole folders and files that are slow. A single test takes @pytest.mark.slow.
SLOW = [
    "browser",
    "dashboard/test_load.py",
    "engine/studies/sweep/test_cluster.py",
    "engine/studies/sweep/test_workers.py",
    "test_changing_plugins.py",
    "test_docs.py",
    "test_limits.py",
    "test_packaging.py",
]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")


def pytest_itemcollected(item):
    if any(item.path.is_relative_to(ROOT / "tests" / path) for path in SLOW):
        item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_collection_finish():
    """The collector would otherwise walk every module and test again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own empty SCHEDSCOPE_HOME."""
    folder = tmp_path / "home"
    monkeypatch.setenv("SCHEDSCOPE_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_plugins_left_over():
    yield
    for registry in (POLICIES, ORDERS, PLACEMENTS, PREDICTORS, TOPOLOGIES):
        registry.plugged.clear()

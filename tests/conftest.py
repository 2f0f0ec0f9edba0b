import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own empty SCHEDSCOPE_HOME."""
    folder = tmp_path / "home"
    monkeypatch.setenv("SCHEDSCOPE_HOME", str(folder))
    return folder

"""The built-in workflows."""

from ..core.sources import Sample

SAMPLES = {
    "imaging": Sample("Imaging pipeline", preset={"noise": 0.2}),
    "topcuoglu": Sample("Ten tasks (Topcuoglu et al.)", "topcuoglu.csv", {"noise": 0.2}),
    "layered": Sample("Random layers"),
    "fork-join": Sample("Fork and join"),
    "skewed": Sample("Layers with skewed sizes"),
    "independent": Sample("Independent tasks"),
}
DEFAULT_TASKS = {"imaging": 35, "layered": 49, "fork-join": 37, "skewed": 100, "independent": 40}

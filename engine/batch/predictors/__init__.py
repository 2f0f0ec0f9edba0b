"""How long a job is expected to run."""

from ...core.registry import Registry
from .base import Oracle, Predictor, Requested
from .clustered import Clustered
from .habit import Habit
from .last_two import LastTwo

PREDICTORS: Registry[type[Predictor]] = Registry(
    "predictor",
    {
        "requested": Requested,
        "oracle": Oracle,
        "last-two": LastTwo,
        "cluster": Clustered,
        "habit": Habit,
    },
)

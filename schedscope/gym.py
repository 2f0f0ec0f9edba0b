"""The batch engine as a Gymnasium environment. It needs the extra `schedscope[gym]`."""

import sys
from collections.abc import Callable
from copy import copy, deepcopy
from typing import Any, Self, SupportsIndex, cast

import numpy as np
from numpy.typing import NDArray

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "The environment needs Gymnasium. Install it with: pip install 'schedscope[gym]'",
        name=error.name,
    ) from error

from .api.frames import Input, source_of
from .engine import plugins
from .engine.batch.agents.decisions import Agent, Observation, shapes_for
from .engine.batch.agents.episode import REWARDS, Episode, Reward
from .engine.batch.agents.windows import Windows
from .engine.batch.scenario import BatchScenario
from .engine.core.errors import InputError, unknown
from .engine.sharing import open_scenario

__all__ = ["SchedulingEnv"]


class SchedulingEnv(gymnasium.Env[Observation, SupportsIndex]):
    """An agent chooses among the first `slots` waiting jobs, on windows of `window` jobs.

    `source` and `options` are `simulate`'s. `reward` is "slowdown", "wait", "node-wait", or a
    function of a job, its wait and its runtime. With `backfill`, choosing a job that does not fit
    reserves for it. Settings that plan with true runtimes are refused without `hindsight`.

    An observation has these arrays, with times in seconds:

    - `queue`: for each waiting job its wait, its request (0 if none), its nodes and whether it fits
    - `running`: for each running job the time left by its request, and its nodes
    - `machine`: the idle nodes, all nodes and the waiting jobs
    - `action_mask`: each place in the queue, and then waiting for the next event

    The named rewards are paid as a job ends: minus its bounded slowdown, its hours of waiting, or
    those times its nodes. `backfill` does not work on a site.
    """

    def __init__(
        self,
        source: Input,
        *,
        window: int | None = None,
        slots: int = Agent.slots,
        reward: str | Reward = "slowdown",
        backfill: bool = Agent.backfill,
        hindsight: bool = False,
        render_mode: None = None,
        **options: Any,
    ) -> None:
        if render_mode:
            raise InputError("The environment draws nothing. Register the agent, and replay it.")
        if not callable(reward) and reward not in REWARDS:
            raise unknown("reward", str(reward), REWARDS)
        self._reward = reward if callable(reward) else REWARDS[reward]
        self.slots, self.backfill = slots, backfill
        most = float(np.finfo(np.float32).max)
        parts: dict[str, spaces.Space[Any]] = {
            name: spaces.Box(0, most, shape) for name, shape in shapes_for(slots).items()
        }
        parts["action_mask"] = spaces.MultiBinary([slots + 1])
        self.observation_space = cast("spaces.Space[Observation]", spaces.Dict(parts))
        self.action_space = spaces.Discrete(slots + 1)

        scenario = cast(BatchScenario, open_scenario(source_of(source), "batch", options))
        if "policy" in options or scenario.branch:
            raise InputError("The agent is the policy throughout. Give no policy and no branch.")
        self._windows = Windows(scenario.replace(policy="easy" if backfill else "fcfs"), window)
        if not hindsight:
            self._windows.require_no_hindsight()
        self.notices = list(self._windows.whole.intake.notices)
        self._episode: Episode | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a window. `simulate(**info["scenario"], policy=...)` runs the same jobs."""
        if options:
            raise InputError("Give options when you make the environment, not when you reset it.")
        super().reset(seed=seed)
        scenario, workload = self._windows.draw(self.np_random)
        self._episode = episode = Episode(scenario, workload, self.slots, self.backfill)
        if episode.over:
            raise InputError("No job of this window can run. Choose a larger machine or window.")
        settings = {name: each for name, each in scenario.settings().items() if name != "policy"}
        return episode.decisions.observe(), {"scenario": settings, "time": episode.engine.state.now}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action does what FCFS or EASY would, and sets `info["masked"]`."""
        episode = self._episode
        if episode is None or episode.over:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        decisions = episode.decisions
        masked = not decisions.mask[decisions.slot_of(action)]
        episode.step(action)
        info = {"time": episode.engine.state.now, "masked": masked}
        return decisions.observe(), episode.earned(self._reward), episode.over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The observation's mask, by the name that MaskablePPO asks for."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        return self._episode.decisions.mask.astype(bool)

    def fork(self) -> Self:
        """An independent copy, which carries on exactly as this one would."""
        twin = copy(self)
        twin._episode, twin._np_random = deepcopy((self._episode, self._np_random))
        return twin

    def register(self, act: Callable[[Observation], SupportsIndex], name: str) -> type[Agent]:
        """Make a function from an observation to an action the policy `name`."""
        members = {
            "act": staticmethod(act),
            "slots": self.slots,
            "backfill": self.backfill,
            "__doc__": "An agent.",
            # What `--plugin` must load is the module that registers it.
            "__module__": sys._getframe(1).f_globals.get("__name__", "__main__"),
        }
        return plugins.register(cast(type[Agent], type("Registered", (Agent,), members)), name)


gymnasium.register("SchedScope-v0", f"{__name__}:SchedulingEnv")

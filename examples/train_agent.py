"""Learn whom to start next, with NumPy alone, and judge that on jobs that training never saw.

python examples/train_agent.py LOG [GENERATIONS]

The agent scores each waiting job by a weighted sum, and picks the best. The cross-entropy method
learns the weights on the first half of the log.
"""

import sys

import numpy as np

import schedscope as ss
from schedscope.gym import SchedulingEnv

FEATURES = ("log wait", "log request", "log nodes", "fits")
SETTINGS = {"backfill": True, "overrun": "kill", "reward": "slowdown"}


def agent(weights):
    def act(observation):
        scores = np.log1p(observation["queue"]) @ weights
        return np.where(observation["action_mask"][:-1], scores, -np.inf).argmax()

    return act


def play(env, act, seed):
    """The return on one window."""
    observation, _ = env.reset(seed=seed)
    total, over = 0.0, False
    while not over:
        observation, reward, over, _, _ = env.step(act(observation))
        total += reward
    return total


def train(env, generations=8, population=16, windows=8, seed=0):
    """From no preference at all, which is EASY. A generation's agents play the same windows."""
    random = np.random.default_rng(seed)
    mean, spread = np.zeros(len(FEATURES)), np.ones(len(FEATURES))
    for _ in range(generations):
        seeds = random.integers(2**31, size=windows).tolist()
        tried = random.normal(mean, spread, (population, len(FEATURES)))
        returns = [sum(play(env, agent(each), seed) for seed in seeds) for each in tried]
        best = tried[np.argsort(returns)[-population // 4 :]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.1
    return mean


def main(log, generations=8, window=256, trials=40, **training):
    # Backfilling would plan a job that has no request by its true runtime.
    jobs = ss.inspect(log).jobs.dropna(subset="requested")
    _, nodes, _ = SchedulingEnv(log).reset()[0]["machine"]
    settings = {"machine": int(nodes), "window": window, **SETTINGS}
    half = str(jobs["submit"].median() - jobs["submit"].min())
    earlier = SchedulingEnv(jobs, until=half, **settings)
    later = SchedulingEnv(jobs, since=half, **settings)
    print(f"{len(jobs):,} jobs have a request.")
    weights = train(earlier, int(generations), **training)
    print("Weights:", dict(zip(FEATURES, weights.round(2).tolist(), strict=True)))

    # As a policy it is audited, and can be compared with any other on the later windows.
    later.register(agent(weights), "learned")
    held_out = [later.reset(seed=seed)[1]["scenario"] for seed in range(trials)]
    slowdowns = {}
    for name, rules in {
        "EASY": {},
        "SAF": {"order": "saf"},
        "Learned": {"policy": "learned"},
    }.items():
        runs = [ss.simulate(**scenario, **rules) for scenario in held_out]
        assert all(run.audit.passed for run in runs)
        slowdowns[name] = np.mean([run.metrics["mean_bounded_slowdown"] for run in runs])
        longest = max(run.metrics["max_wait"] for run in runs) / 3600
        print(f"{name:8} slowdown {slowdowns[name]:6.1f}, longest wait {longest:.0f} h")
    return slowdowns


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])

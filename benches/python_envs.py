"""The speed and memory of the Python environments, with random actions and resets included.

Run it with the package installed: `python benches/python_envs.py`. EnvPool's `Racetrack-v0` is
timed too if `envpool` is installed. The exit status is 1 if a target is missed.
"""

import argparse
import functools
import importlib.util
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

import chicane

RACE = "chicane/Race-v0"

# Each kind of environment, as what it changes in the plain one.
KINDS: dict[str, dict[str, Any]] = {
    "state": {"observation": "state"},
    "lidar": {"observation": "lidar"},
    "line and lidar": {"observation": ["line", "lidar"]},
    "surfaces and fuel drawn": {"surface": [1, 2], "fuel": (20, 150)},
    "a new narrow track each episode": {"track": "narrow"},
    "the crew's stops": {"pits": "crew"},
    "the agent's stops": {"pits": "agent"},
    "a residual on k1999": {"action": "residual", "base": "k1999"},
    "champion as the expert": {"expert": "champion"},
    "two rivals from a pool": {"rivals": chicane.Pool({"k1999": 1, "novice": 1}, 2)},
}


def rate(
    step: Callable[[int], object], size: int, seconds: float, wall: bool = False
) -> float:
    """Steps a second of processor time, or of wall time: the best of five runs."""
    clock = time.perf_counter if wall else time.process_time
    rates, calls = [], 0
    for _ in range(5):
        start, first = clock(), calls
        while (elapsed := clock() - start) < seconds / 5:
            for calls in range(calls + 1, calls + 51):  # noqa: B020
                step(calls)
        rates.append(size * (calls - first) / elapsed)
    return max(rates)


def stepper(env: Any) -> Callable[[int], object]:
    """Takes random actions in turn, which were drawn beforehand."""
    env.reset(seed=1)
    env.action_space.seed(1)
    is_single = isinstance(env, gym.Env)
    actions = [env.action_space.sample() for _ in range(1009 if is_single else 61)]

    def step(call: int) -> object:
        result = env.step(actions[call % len(actions)])
        if is_single and (result[2] or result[3]):
            env.reset()
        return result

    return step


def snapshot_us(env: Any, seconds: float) -> float:
    """The time to take a snapshot and restore it, a few steps into an episode."""
    step = stepper(env)
    for call in range(20):
        step(call)
    return 1e6 / rate(lambda _: env.restore(env.snapshot()), 1, seconds)


def envpool_rate(seconds: float) -> float:
    import envpool

    envs = envpool.make_gymnasium("Racetrack-v0", num_envs=64, num_threads=1)
    envs.reset()
    actions = np.stack([envs.action_space.sample() for _ in range(64)])
    return rate(lambda _: envs.step(actions), 64, seconds)


def memory_mb(steps: int) -> tuple[float, float]:
    """The whole process's peak with 10,000 environments: once they are warm, and at the end."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    step = stepper(gym.make_vec(RACE, num_envs=10_000))
    for call in range(300):
        step(call)
    warm = peak()
    for call in range(steps // 10_000):
        step(call)
    return warm, peak()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0, help="for each speed")
    parser.add_argument("--memory-steps", type=float, default=1e8)
    arguments = parser.parse_args()
    timed = functools.partial(rate, seconds=arguments.seconds)
    missed = []

    def report(
        name: str, value: float, least: float = 0.0, most: float = float("inf")
    ) -> None:
        is_met = least <= value <= most
        missed.append(not is_met)
        print(f"{name:<52}{value:>14,.2f}{'' if is_met else '  MISSED'}", flush=True)

    # A child's peak starts from its parent's, so this comes first.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        warm, last = pool.apply(memory_mb, [int(arguments.memory_steps)])
    report("10,000 environments, MB", last, most=200)
    report(f"  growth over {arguments.memory_steps:.0e} steps, MB", last - warm, most=1)

    alone = timed(stepper(gym.make_vec(RACE, num_envs=1024)), 1024)
    report("1,024 cars, each alone, steps/s", alone, least=4e6)
    for kind, settings in KINDS.items():
        envs = gym.make_vec(RACE, num_envs=1024, **settings)
        report(f"  {kind}", timed(stepper(envs), 1024))
    for kind, env, most in [
        ("alone", chicane.Env(), 100),
        ("with three champions", chicane.Env(rivals=["champion"] * 3), 1000),
        ("64 cars, each alone", chicane.VectorEnv(64), 1000),
    ]:
        microseconds = snapshot_us(env, arguments.seconds)
        report(f"snapshot and restore, {kind}, µs", microseconds, most=most)
    races = chicane.vector_parallel_env(170, cars=6)
    step = stepper(races)
    racing = np.mean([step(call)[4]["racing"].mean() for call in range(2000)])  # type: ignore[index]
    report(
        "170 races of 6, steps/s of agents still racing",
        timed(step, 1020) * racing,
        least=2e6,
    )
    single, cart = (timed(stepper(gym.make(name)), 1) for name in (RACE, "CartPole-v1"))
    report("one environment, steps/s", single, least=cart)
    report("  Gymnasium's CartPole-v1", cart)

    steps = [
        stepper(gym.make_vec(RACE, num_envs=1024, threads=threads))
        for threads in (1, 2)
    ]
    one, two = (timed(step, 1024, wall=True) for step in steps)
    report("two threads over one, in wall time", two / one, least=1.7)

    if importlib.util.find_spec("envpool"):
        peer = envpool_rate(arguments.seconds)
        report("EnvPool's Racetrack-v0, steps/s", peer)
        report("  1,024 cars over that", alone / peer, least=300)
    return any(missed)


if __name__ == "__main__":
    sys.exit(main())
